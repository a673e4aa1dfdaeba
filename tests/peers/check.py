"""Checks that pyarrow, DuckDB, Polars and parquet-java read what parqodec writes."""

import argparse
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

import gaps
import layout
from bounds import Reported, expect_safe, expect_true, truths
from cases import Case, all_cases
from filters import expect_same_rows, filters_of
from java import ParquetJava, pyspark_jars
from peers import DuckDb, Filter, Peer, Polars, PyArrow
from printed import expect_same_print
from sources import Source
from values import Mismatch, expect, expect_equal
from verified import expect_errors, findings


@cache
def original(peer: Peer, source: Source, columns: tuple[str, ...]) -> pa.Table:
    return peer.read(source.readable, list(columns))


def expect_statistics(peer: Peer, case: Case, path: Path) -> None:
    chunks = truths(case.source.readable)
    reports = peer.statistics(path, chunks)
    # A copy has its source's statistics, and only pyarrow's are complete.
    is_complete = case.encoding is not None or case.source.table is not None
    wrong = []
    for reported, truth in zip(reports, chunks, strict=True):
        try:
            if not case.has_statistics(truth.name):
                expect(reported == Reported(), f"{reported} should be omitted")
            elif is_complete:
                expect_true(reported, truth)
            else:
                expect_safe(reported, truth)
        except Mismatch as error:
            wrong.append(f"{truth.name}: {error}")
    expect(not wrong, "; ".join(wrong))


def expect_checksums(path: Path) -> None:
    """Verification also passes where there are no checksums, so damage must make it fail."""
    chunk = pq.read_metadata(path).row_group(0).column(0)
    data = bytearray(path.read_bytes())
    data[
        (chunk.dictionary_page_offset or chunk.data_page_offset) + chunk.total_compressed_size - 1
    ] ^= 1
    try:
        pq.ParquetFile(pa.py_buffer(data), page_checksum_verification=True).read()
    except OSError as error:
        expect("checksum" in str(error), str(error))
    else:
        raise Mismatch("a damaged page was accepted")


class Checker:
    def __init__(self, binary: Path, peers: list[Peer]) -> None:
        self.binary, self.peers = binary, peers
        self.passed = self.failed = 0
        # For each gap, the uses that have been put to the proof.
        self.left_out: dict[str, set[object]] = defaultdict(set)
        self.verified: set[Path] = set()

    @contextmanager
    def check(self, label: str) -> Iterator[None]:
        try:
            yield
        except gaps.FAILURES as error:
            self.failed += 1
            print(f"FAILED {label}: {type(error).__name__}: {error!s:.600}", flush=True)
        else:
            self.passed += 1

    def parqodec(self, *arguments: str | Path) -> str:
        done = subprocess.run([self.binary, *arguments], capture_output=True, check=False)
        expect(done.returncode == 0, done.stderr.decode())
        return done.stdout.decode()

    def is_new(self, gap: object, use: object) -> bool:
        uses = self.left_out[str(gap)]
        is_new = use not in uses
        uses.add(use)
        return is_new

    def readable(self, peer: Peer, case: Case, chunks: list[layout.Chunk]) -> tuple[str, ...]:
        """The columns outside the peer's gaps."""
        source = case.source
        columns = dict.fromkeys(pq.read_schema(source.path).names)
        for chunk in chunks:
            gap = gaps.read_gap(peer, chunk)
            # Every peer must read what auto chooses, but for the one documented exception.
            is_exception = (peer.name, gap and gap.encoding) == ("Polars", "DELTA_BYTE_ARRAY")
            if gap and (is_exception or not (gap.encoding and case.encoding == "auto")):
                columns.pop(chunk.column, None)
                if self.is_new(gap, (source, chunk.path)):
                    with self.check(f"{gap}: {source.path.name} {chunk.column}"):
                        gaps.prove_read_gap(gap, peer, source, chunk.path)
        return tuple(columns)

    def filter(self, peer: Peer, case: Case, path: Path, where: Filter) -> None:
        gap = gaps.filter_gap(peer, where, is_copy=case.encoding is None)
        if gap is None:
            with self.check(f"{case}: {peer.name}, {where}"):
                expect_same_rows(peer, path, where)
        elif self.is_new(gap, where):
            with self.check(f"{gap}: {case.source.path.name} {where}"):
                gaps.expect_failure(lambda: expect_same_rows(peer, case.source.path, where))

    def rewrite(self, case: Case, path: Path) -> None:
        self.parqodec("rewrite", case.source.path, "-o", path, "--force", *case.arguments())

    def rewritten(self, case: Case, path: Path, job: Future[None]) -> None:
        chunks = None
        with self.check(f"{case}: rewrite"):
            job.result()
            chunks = layout.chunks(path)
            layout.expect_as_asked(case, chunks)
        if chunks is None:
            return
        self.verify(case, path)
        if chunks and case.encoding:
            with self.check(f"{case}: checksums"):
                expect_checksums(path)
        filters = filters_of(case.source)[case.filters] if case.filters else []
        for peer in self.peers:
            columns = self.readable(peer, case, chunks)
            if columns:
                with self.check(f"{case}: {peer.name}, values"):
                    expect_equal(
                        peer.read(path, list(columns)), original(peer, case.source, columns)
                    )
            if peer.shows_statistics:
                with self.check(f"{case}: {peer.name}, statistics"):
                    expect_statistics(peer, case, path)
            for where in filters:
                if where.column in columns:
                    self.filter(peer, case, path, where)

    def verify(self, case: Case, path: Path) -> None:
        source = case.source
        if source.path not in self.verified:
            self.verified.add(source.path)
            with self.check(f"{source.path.name}: verify"):
                expect_errors(findings(self.binary, source.path), source.broken_rules)
        with self.check(f"{case}: verify"):
            expect_errors(findings(self.binary, path), ())

    def cat(self, source: Source) -> None:
        with self.check(f"{source.path.name}: cat"):
            output = self.parqodec("cat", source.path, "--format", "jsonl")
            expect_same_print(source.readable, output)

    def categorical(self, directory: Path) -> None:
        """pyarrow takes the categories and their order from the dictionary page."""
        source, path = directory / "categorical.parquet", directory / "categorical_copy.parquet"
        array = pa.DictionaryArray.from_arrays([2, None, 0], ["low", "mid", "high"], ordered=True)
        pq.write_table(pa.table({"grade": array}), source)
        for option in "--reencode", "--encoding=auto", "--page-version=2":
            with self.check(f"{source.name} {option}"):
                self.parqodec("rewrite", source, "-o", path, "--force", option)
                read = pq.read_table(path)["grade"].chunk(0)
                expect(read.equals(array), str(read))

    def run(self, cases: list[Case], directory: Path) -> None:
        paths = [directory / f"rewritten_{index}.parquet" for index in range(len(cases))]
        # The rewrites run ahead while the peers read.
        with ThreadPoolExecutor(2) as pool:
            jobs = [pool.submit(self.rewrite, *pair) for pair in zip(cases, paths, strict=True)]
            try:
                for case, path, job in zip(cases, paths, jobs, strict=True):
                    self.rewritten(case, path, job)
                    if case.is_printed:
                        self.cat(case.source)
            finally:
                pool.shutdown(cancel_futures=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the parqodec command")
    parser.add_argument(
        "--java", action="store_true", help="also parquet-java (needs a JDK and pyspark)"
    )
    parser.add_argument(
        "--only", default="", metavar="TEXT", help="the cases whose names contain this"
    )
    arguments = parser.parse_args()
    if not arguments.binary.is_file():
        parser.error(f"{arguments.binary} is not a file")
    peers: list[Peer] = [PyArrow(), DuckDb(), Polars()]
    if arguments.java:
        jars = pyspark_jars() or parser.error("--java needs `pip install -r requirements-java.txt`")
        peers.append(ParquetJava(jars))

    checker = Checker(arguments.binary.resolve(), peers)
    with TemporaryDirectory() as name:
        directory = Path(name)
        cases = [case for case in all_cases(directory) if arguments.only in str(case)]
        if not cases:
            parser.error(f"no case contains {arguments.only!r}")
        checker.run(cases, directory)
        checker.categorical(directory)

    print(f"{len(cases)} rewrites read by {', '.join(peer.name for peer in peers)}")
    for gap in sorted(checker.left_out):
        print(f"left out: {gap}")
    print(f"{checker.passed} passed, {checker.failed} failed")
    return 1 if checker.failed else 0


if __name__ == "__main__":
    sys.exit(main())
