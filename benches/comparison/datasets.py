"""Folders of parts: writing their summary, and writing partitions."""

import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from . import programs
from .bench import Bench
from .cases import SUMMARY_PARTS, SUMMARY_SPEED, Case, Results, fastest_peer, ratio
from .markdown import Row, number, table, times
from .python_peers import connect, quoted
from .race import Entry, race

# The keys of a partitioned write: one whose rows are in runs, and one whose rows alternate.
KEYS = ("month", "dest")
PARTITION_SPEED = 2  # times faster


def make_parts(bench: Bench) -> Case:
    """A folder of small parts."""
    source, folder = bench.scratch / "rows.parquet", bench.scratch / "parts"
    rows = pq.read_table(bench.data_set("flights", "snappy")).slice(0, SUMMARY_PARTS)
    pq.write_table(rows.replace_schema_metadata().select(range(10)), source)
    programs.run_quietly([str(programs.COMMAND), "split", str(source), f"-o{folder}", "--rows=1"])
    source.unlink()
    return Case("parts", "snappy", folder)


def read_footers(folder: Path) -> list[pq.FileMetaData]:
    """Each part's footer, with its path."""
    footers = []
    for path in sorted(folder.glob("*.parquet")):
        footers.append(pq.read_metadata(path))
        footers[-1].set_file_path(path.name)
    return footers


def write_summary(case: Case, rounds: int, *, collected: bool) -> Results:
    """Ours and pyarrow, whose summaries must have the same row groups."""
    theirs, held = case.path.with_name("summary"), read_footers(case.path) if collected else None

    def write() -> None:
        footers = held or read_footers(case.path)
        pq.write_metadata(footers[0].schema.to_arrow_schema(), theirs, footers)

    results = race([Entry("pyarrow", None, write)], rounds)
    results |= programs.harness("summary", case, rounds, *["--collected"] * collected)
    a, b = pq.read_metadata(theirs), pq.read_metadata(case.path / "_metadata")
    groups = range(b.num_row_groups)
    if a.num_rows != b.num_rows or any(a.row_group(i) != b.row_group(i) for i in groups):
        sys.exit(f"the summaries of {case.path} differ")
    theirs.unlink()
    return results


def write_partitions(case: Case, key: str, rounds: int, folder: Path) -> Results:
    """From a file to a folder. Every contender's folder must have the file's rows."""
    source = quoted(case.path)

    def ours() -> None:
        options = [f"-o{folder}", f"--partition-on={key}", "--threads=1"]
        programs.run_quietly([str(programs.COMMAND), "rewrite", str(case.path), *options])

    def arrow() -> None:
        rows = pq.read_table(case.path, use_threads=False).combine_chunks()
        snappy = ds.ParquetFileFormat().make_write_options(compression="snappy")
        options = {
            "partitioning": [key],
            "partitioning_flavor": "hive",
            "min_rows_per_group": 2**20,
        }
        ds.write_dataset(rows, folder, format="parquet", file_options=snappy, **options)

    def polars() -> None:
        pl.read_parquet(case.path).write_parquet(folder, partition_by=key, compression="snappy")

    with connect() as database:

        def copy() -> None:
            target = f"{quoted(folder)} (FORMAT parquet, PARTITION_BY ({key}))"
            database.execute(f"COPY (FROM read_parquet({source})) TO {target}")

        def digest(files: str) -> object:
            text = ", ".join(f'"{name}"::VARCHAR' for name in pq.read_schema(case.path).names)
            return database.execute(f"SELECT count(*), sum(hash({text})) FROM {files}").fetchall()

        expected = digest(f"read_parquet({source})")
        checked: set[str] = set()

        def entry(name: str, write: Callable[[], None]) -> Entry:
            def tidy() -> None:
                parts = f"read_parquet({quoted(folder / '*' / '*.parquet')})"
                if name not in checked and digest(parts) != expected:
                    sys.exit(f"{name} has other rows than {case.path}")
                checked.add(name)
                shutil.rmtree(folder)

            return Entry(name, None, write, tidy=tidy)

        peers = [entry("polars", polars), entry("duckdb", copy), entry("pyarrow", arrow)]
        return race(peers, rounds) | race([entry("ours", ours)], rounds)


def row(job: str, results: Results, target: float) -> Row:
    """A line of the table."""
    milliseconds = {name: number(result.ms) for name, result in sorted(results.items())}
    line = {"job": job, "ours": milliseconds.pop("ours")} | milliseconds
    return line | {"against": fastest_peer(results), "ratio": times(ratio(results), target)}


def datasets(bench: Bench) -> str:
    """Summaries and partitions against the fastest peer."""
    if bench.plan.library_only:
        return ""
    rounds, rows = bench.rounds("write"), []
    for case in bench.cases(["flights"], ["snappy"]):
        for key in KEYS:
            job = f"partition {case.name} on {key}"
            work = partial(write_partitions, case, key, rounds, bench.scratch / "partitions")
            rows.append(row(job, bench.once(job, case, work), PARTITION_SPEED))
        parts = make_parts(bench)
        for job, measure in SUMMARY_JOBS.items():
            rows.append(
                row(job, bench.once(job, parts, partial(measure, parts, rounds)), SUMMARY_SPEED)
            )
        shutil.rmtree(parts.path)
    note = (
        f"Milliseconds on one thread. `_metadata` has {SUMMARY_PARTS:,} parts of 10 columns.\n"
        f"Targets: {SUMMARY_SPEED}x for it, {PARTITION_SPEED}x for partitions. "
        "Our partitioned write is a whole process."
    )
    return table("Data sets", note, rows)


# Each takes the folder of parts and the rounds.
SUMMARY_JOBS: dict[str, Callable[[Case, int], Results]] = {
    "write _metadata from footers": partial(write_summary, collected=True),
    "write _metadata from files": partial(write_summary, collected=False),
}
