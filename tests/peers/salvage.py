"""Checks `parqodec salvage` on damaged files of pyarrow, DuckDB and Polars."""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from values import Mismatch, expect

GROUP = 2048  # DuckDB's smallest row group
PAGE = 256
SECTOR = 512
ROWS = range(5 * GROUP)
WORDS = ["ash", "birch", None, "cedar", "elm", "fir", "oak"]


def tables() -> dict[str, pa.Table]:
    ids = [row * 7919 for row in ROWS]
    words = [WORDS[row * row % 11 % 7] for row in ROWS]
    lists = [None if row % 9 == 0 else list(range(row, row + row % 4)) for row in ROWS]
    pairs = [None if row % 6 == 0 else {"x": row / 8, "s": words[row]} for row in ROWS]
    return {
        "flat": pa.table(
            {
                "id": ids,
                "word": words,
                "price": pa.array([Decimal(row) / 100 for row in ROWS], pa.decimal128(9, 2)),
                "flag": [row % 3 == 0 for row in ROWS],
            }
        ),
        "nested": pa.table({"id": ids, "list": lists, "pair": pairs}),
        "alike": pa.table({"a": ids, "b": ids[::-1], "c": [row / 4 for row in ROWS], "w": words}),
    }


@dataclass
class Sample:
    name: str
    path: Path
    has_checksums: bool = False


def samples(folder: Path) -> Iterator[Sample]:
    settings: list[dict[str, Any]] = [
        {"compression": "snappy"},
        {"compression": "zstd", "data_page_version": "2.0", "write_page_checksum": True},
        {"compression": "none", "use_dictionary": False, "write_page_checksum": True},
        {"compression": "gzip", "write_page_index": True, "write_page_checksum": True},
        {"compression": "lz4", "data_page_version": "2.0", "use_dictionary": False},
        {"compression": "brotli", "compression_level": 1},
    ]
    path = folder / "original.parquet"
    for name, table in tables().items():
        for options in settings:
            pq.write_table(table, path, row_group_size=GROUP, max_rows_per_page=PAGE, **options)
            has_checksums = "write_page_checksum" in options
            yield Sample(f"pyarrow {name} {options}", path, has_checksums=has_checksums)
        for version in ("V1", "V2"):
            options_text = f"ROW_GROUP_SIZE {GROUP}, PARQUET_VERSION {version}"
            with duckdb.connect(config={"threads": 1}) as connection:
                connection.register("source", table)
                connection.execute(f"COPY source TO '{path}' ({options_text})")
            yield Sample(f"DuckDB {name} {version}", path)
        pl.DataFrame(table).write_parquet(path, row_group_size=GROUP, data_page_size=4096)
        yield Sample(f"Polars {name}", path)
    alike = tables()["alike"]
    pq.write_table(alike, path, row_group_size=GROUP, max_rows_per_page=16, use_dictionary=False)
    yield Sample("pyarrow with small pages", path)
    grades = pa.DictionaryArray.from_arrays([row % 2 for row in ROWS], ["low", "high", "unused"])
    graded = alike.append_column("grade", grades)
    pq.write_table(graded, path, row_group_size=GROUP, max_rows_per_page=PAGE)
    yield Sample("pyarrow with a categorical", path)


class Check:
    def __init__(self, binary: str, sample: Sample) -> None:
        self.binary, self.sample = binary, sample
        self.file = sample.path.read_bytes()
        self.table = pq.read_table(sample.path)
        metadata = pq.read_metadata(sample.path)
        self.groups = [metadata.row_group(group) for group in range(metadata.num_row_groups)]

    def salvage(self, damaged: bytes, *options: str) -> list[dict[str, Any]]:
        """Returns the report, after checking that the output lacks just the rows that it lists."""
        source, output = (self.sample.path.with_name(name) for name in ("in", "out"))
        source.write_bytes(damaged)
        output.unlink(missing_ok=True)
        command = [self.binary, "salvage", str(source), "-o", str(output), "--format", "jsonl"]
        done = subprocess.run([*command, *options], capture_output=True, text=True, check=False)
        report = [json.loads(line) for line in done.stdout.splitlines()]
        expect(bool(report), done.stderr)
        keep = [True] * len(ROWS)
        for loss in report[:-1]:
            end = len(ROWS) if loss["last_row"] is None else loss["last_row"] + 1
            keep[loss["first_row"] : end] = [False] * (end - loss["first_row"])
        expect(done.returncode == (len(report) > 1), f"exit code {done.returncode}")
        expect(output.exists() == any(keep), "the output exists if and only if rows do")
        if any(keep):
            expect(pq.read_table(output).equals(self.table.filter(keep)), f"wrong rows: {report}")
        return report

    def missing_last_byte(self) -> None:
        report = self.salvage(self.file[:-1])
        expect(len(report) == 1, f"rows were lost: {report}")

    def cut(self, share: float) -> None:
        size = int(len(self.file) * share)
        ends = [end_of(group.column(group.num_columns - 1)) for group in self.groups]
        whole = sum(
            group.num_rows for group, end in zip(self.groups, ends, strict=True) if end <= size
        )
        report = self.salvage(self.file[:size], "--like", str(self.sample.path))
        # The last row of a list column might go on past a cut just after it.
        least = whole - (share != 0.7)
        expect(report[-1]["rows_kept"] >= least, f"cut at {size}, {whole} rows are whole: {report}")

    def damaged_page(self, column: int) -> None:
        chunk = self.groups[2].column(column)
        # Without checksums, a body hides damage, and a first byte puts the page before in doubt.
        offsets = [chunk.data_page_offset + 2]
        if self.sample.has_checksums:
            offsets += [chunk.data_page_offset, end_of(chunk) - 1]
        for offset in offsets:
            damaged = bytearray(self.file)
            damaged[offset] ^= 0xFF
            report = self.salvage(bytes(damaged))
            most = PAGE if self.sample.name.startswith("pyarrow") else self.groups[2].num_rows
            # The row before a version 1 page of lists might go on in it.
            most += "list" in chunk.path_in_schema
            expect(0 < report[-1]["rows_lost"] <= most, f"damage at {offset}: {report}")

    def zeroed_sector(self, column: int) -> None:
        chunk = self.groups[2].column(column)
        for header in (chunk.data_page_offset, end_of(chunk)):
            start = header // SECTOR * SECTOR
            self.salvage(self.file[:start] + bytes(SECTOR) + self.file[start + SECTOR :])


def end_of(chunk: Any) -> int:
    start = chunk.dictionary_page_offset or chunk.data_page_offset
    return int(start + chunk.total_compressed_size)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the parqodec command")
    parser.add_argument("--cuts", type=int, default=2, help="cuts of each file, besides at 70%%")
    arguments = parser.parse_args()
    failures = files = 0
    with TemporaryDirectory() as folder:
        for files, sample in enumerate(samples(Path(folder)), 1):
            check = Check(arguments.binary, sample)
            # Multiples of the golden ratio spread evenly, and differ from file to file.
            shares = [(files * arguments.cuts + n) * 0.618034 % 1 for n in range(arguments.cuts)]
            try:
                check.missing_last_byte()
                check.damaged_page(files % 4)
                check.zeroed_sector(files % 4)
                for share in [0.7, *shares]:
                    check.cut(share)
            except Mismatch as error:
                failures += 1
                print(f"{sample.name}: {error}")
    print(f"{files} files, each cut at {1 + arguments.cuts} places; {failures} failed")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
