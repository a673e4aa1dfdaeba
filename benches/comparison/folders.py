"""Reading a folder of many small parts: its summary, its count and its rows."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from .bench import DATA, Bench, ensure
from .cases import CAT_SPEED, Case, Results, fastest_peer, ratio
from .markdown import number, table, times
from .programs import COMMAND
from .python_peers import connect, quoted
from .race import Entry, race

PARTITIONS, PARTS_IN_EACH, ROWS_IN_EACH, COLUMNS = 100, 100, 30, 10
NAME = "parts.parquet"
OPEN_SPEED = 4  # times faster

Work = Callable[[], object]


def make(source: Path, place: Path) -> None:
    """Have pyarrow write the parts, and their `_metadata`."""
    folder = place / NAME
    rows = pq.read_table(source).select(range(COLUMNS)).replace_schema_metadata()
    footers: list[pq.FileMetaData] = []
    for index in range(PARTITIONS * PARTS_IN_EACH):
        name = f"k={index // PARTS_IN_EACH}/part.{index % PARTS_IN_EACH}.parquet"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        part = rows.slice(index * ROWS_IN_EACH % (len(rows) - ROWS_IN_EACH), ROWS_IN_EACH)
        pq.write_table(part, folder / name, metadata_collector=footers)
        footers[-1].set_file_path(name)
    pq.write_metadata(rows.schema, folder / "_metadata", footers)


def ours(*arguments: object) -> bytes:
    """Run the command on one thread, from its start to its exit."""
    command = [str(COMMAND), *map(str, arguments), "--threads=1"]
    return subprocess.run(command, capture_output=True, check=True).stdout


def counts(contenders: dict[str, Work], rounds: int) -> Results:
    """Race ways to count rows, which must all give the same number."""
    found = set()

    def entry(name: str) -> Entry:
        return Entry(name, None, lambda: found.add(int(str(contenders[name]()))))

    peers = [entry(name) for name in contenders if name != "ours"]
    results = race(peers, rounds) | race([entry("ours")], 3 * rounds)
    if len(found) != 1:
        sys.exit(f"the contenders count {found} rows")
    return results


def our_count(*arguments: object) -> Work:
    """Count with the command."""
    return lambda: int(ours("count", *arguments))


def read_summary(folder: Path, rounds: int) -> Results:
    """Read `_metadata` as a file."""
    path = folder / "_metadata"
    return counts(
        {"ours": our_count(path), "pyarrow": lambda: pq.read_metadata(path).num_rows}, rounds
    )


def open_by_summary(folder: Path, rounds: int) -> Results:
    """Open the data set. Only we also list the folder, to see whether the summary is stale."""

    def arrow() -> object:
        return ds.parquet_dataset(folder / "_metadata", partitioning="hive")

    results = race([Entry("pyarrow", None, arrow)], rounds)
    if ds.parquet_dataset(folder / "_metadata").count_rows() != our_count(folder)():
        sys.exit(f"pyarrow counts other rows in {folder}")
    return results | counts({"ours": our_count(folder)}, 3 * rounds)


def count_parts(folder: Path, rounds: int, *, key: int | None) -> Results:
    """Count without the summary: all rows, or those of one partition."""
    files, is_all = folder / "*" / "*.parquet", key is None
    condition = "true" if is_all else f"k = {key}"

    def polars() -> object:
        frame = pl.scan_parquet(files, hive_partitioning=True)
        return (frame if is_all else frame.filter(k=key)).select(pl.len()).collect().item()

    def arrow() -> object:
        wanted = None if is_all else ds.field("k") == key
        return ds.dataset(folder, partitioning="hive").count_rows(filter=wanted)

    with connect() as database:
        query = f"SELECT count(*) FROM read_parquet({quoted(files)}) WHERE {condition}"
        options = [] if is_all else [f"--where={condition}"]
        contenders: dict[str, Work] = {
            "ours": our_count(folder, "--ignore-metadata-file", *options),
            "polars": polars,
            "duckdb": lambda: database.execute(query).fetchall()[0][0],
            "pyarrow": arrow,
        }
        return counts(contenders, rounds)


def print_rows(folder: Path, rounds: int) -> Results:
    """Write all rows as CSV. Ours must be those that Polars reads."""
    files = folder / "*" / "*.parquet"
    frame = pl.scan_parquet(files, hive_partitioning=True)
    expected = frame.collect()
    printed = pl.read_csv(ours("cat", folder, "--format=csv"), schema=expected.schema)
    if not printed.sort(pl.all()).equals(expected.sort(pl.all())):
        sys.exit(f"cat prints other rows of {folder} than Polars reads")

    def cat() -> None:
        command = [str(COMMAND), "cat", str(folder), "--format=csv", "--threads=1"]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)

    def polars() -> None:
        pl.scan_parquet(files, hive_partitioning=True).sink_csv(os.devnull)

    with connect() as database:
        target = f"'{os.devnull}' (FORMAT csv, USE_TMP_FILE false)"
        copy = partial(database.execute, f"COPY (FROM read_parquet({quoted(files)})) TO {target}")
        peers = [Entry("polars", None, polars), Entry("duckdb", None, copy)]
        return race(peers, rounds) | race([Entry("ours", None, cat)], rounds)


# Each with its target. It takes the folder and the rounds.
JOBS: dict[str, tuple[Callable[[Path, int], Results], float]] = {
    "read _metadata (read_metadata)": (read_summary, OPEN_SPEED),
    "open by _metadata (parquet_dataset)": (open_by_summary, OPEN_SPEED),
    "count, from each footer": (partial(count_parts, key=None), 2),
    "count one partition": (partial(count_parts, key=7), 2),
    "cat as CSV": (print_rows, CAT_SPEED),
}


def folders(bench: Bench) -> str:
    """Each job against the fastest peer."""
    rows = []
    for source in [] if bench.plan.library_only else bench.cases(["flights"], ["snappy"]):
        folder = DATA / f"folders-seed{bench.plan.seed}" / NAME
        ensure(folder, partial(make, source.path))
        case = Case("parts", "snappy", folder)
        for job, (measure, target) in JOBS.items():
            results = bench.once(job, case, partial(measure, folder, bench.plan.rounds or 2))
            row = {"job": job} | {
                name: number(results[name].ms) if name in results else ""
                for name in ("ours", "pyarrow", "polars", "duckdb")
            }
            rows.append(
                row | {"against": fastest_peer(results), "ratio": times(ratio(results), target)}
            )
    note = (
        f"Milliseconds on one thread, for {PARTITIONS * PARTS_IN_EACH:,} parts in {PARTITIONS} "
        f"partitions, each of {ROWS_IN_EACH} rows and {COLUMNS} columns.\n"
        f"Ours is a whole process. Targets: {OPEN_SPEED}x for `_metadata`, 2x for the others."
    )
    return table("Folders", note, rows)
