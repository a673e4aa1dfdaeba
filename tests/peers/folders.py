"""Check that the commands read the folders that Dask, pyarrow, pandas, DuckDB and Polars write.

python3 tests/peers/folders.py target/debug/parqodec
"""

import datetime
import decimal
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import dask.dataframe as dd
import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 48
TEXTS = ["a/b", "x=y", "..", "é 日+%41", "NULL", "", "01234", None]
# Dask writes names without escapes, so no reader can restore a slash or a per cent sign.
PLAIN_TEXTS = ["x=y", "..", "é 日+%", "NULL", "", "01234", None]
CONDITIONS = [
    "n = 10 OR x > 40",
    "NOT (n = 10 OR x > 40)",
    "n IS NULL AND s <> 'x=y'",
    "s IS NULL OR (s IN ('..', 'NULL', '') AND NOT n > 2)",
]

Row = dict[str, object]
Writer = Callable[[pa.Table, Path, list[str]], object]


def expect(found: object, expected: object, what: object) -> None:
    """Stop unless the two are equal."""
    if found != expected:
        raise AssertionError(f"{what}: {found} is not {expected}")


def run(*arguments: object, notice: str = "") -> list[Row]:
    """Return the objects that a command prints. It must succeed, with only this notice."""
    command = [sys.argv[1], *map(str, arguments), "--format=jsonl"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    is_noted = notice in done.stderr if notice else not done.stderr
    expect((done.returncode, is_noted), (0, True), (arguments, done.stderr))
    return [json.loads(line) for line in done.stdout.splitlines()]


def rows_of(*arguments: object, names: list[str]) -> list[Row]:
    """Return what `cat` prints, by `x`, without the index that Dask adds."""
    rows = [{name: row[name] for name in names} for row in run("cat", *arguments)]
    return sorted(rows, key=lambda row: int(str(row["x"])))


def cycle(values: Sequence[object]) -> list[object]:
    """Return a value for each row."""
    return [values[row % len(values)] for row in range(ROWS)]


def by_pyarrow(table: pa.Table, path: Path, keys: list[str]) -> None:
    """Write without a summary, and so without any record of the keys' types."""
    pq.write_to_dataset(table, path, keys)


def by_pyarrow_with_summary(table: pa.Table, path: Path, keys: list[str]) -> None:
    """Write both summaries, as pyarrow's manual does."""
    footers: list[pq.FileMetaData] = []
    pq.write_to_dataset(table, path, keys, metadata_collector=footers, write_page_index=True)
    pq.write_metadata(table.schema, path / "_common_metadata")
    pq.write_metadata(table.drop_columns(keys).schema, path / "_metadata", footers)


def by_pandas(table: pa.Table, path: Path, keys: list[str]) -> None:
    """Write parts whose pandas metadata has the keys' types."""
    table.to_pandas().to_parquet(path, partition_cols=keys)


def by_dask(table: pa.Table, path: Path, keys: list[str], *, summary: bool = False) -> None:
    """Write twelve parts, or fewer in each partition."""
    frame = dd.from_pandas(table.to_pandas(), npartitions=2 if keys else 12)
    frame.to_parquet(path, partition_on=keys, write_metadata_file=summary)


def by_dask_with_summary(table: pa.Table, path: Path, keys: list[str]) -> None:
    """Write both summaries."""
    by_dask(table, path, keys, summary=True)


def by_duckdb(table: pa.Table, path: Path, keys: list[str]) -> None:
    """Write with PARTITION_BY."""
    duckdb.from_arrow(table).write_parquet(str(path), partition_by=keys)


def by_polars(table: pa.Table, path: Path, keys: list[str]) -> None:
    """Write parts that have the keys as columns too."""
    pl.DataFrame(table).write_parquet(path, partition_by=keys)


def odd_values(write: Writer, path: Path) -> None:
    """Two levels with nulls and odd text give their rows, and those that DuckDB finds in memory."""
    texts = PLAIN_TEXTS if "dask" in write.__name__ else TEXTS
    table = pa.table({"x": range(ROWS), "n": cycle([2, 10, None]), "s": cycle(texts)})
    write(table, path, ["n", "s"])
    names = table.column_names
    expect(rows_of(path, names=names), table.to_pylist(), path)
    expect(rows_of(path / "**/*.parquet", names=names), table.to_pylist(), path)
    for condition in CONDITIONS:
        matches = duckdb.from_arrow(table).filter(f"({condition}) IS TRUE")
        expected = [dict(zip(names, row, strict=True)) for row in matches.fetchall()]
        expect(rows_of(path, "--where", condition, names=names), expected, (path, condition))
        expect(run("count", path, "--where", condition), [{"rows": len(expected)}], condition)
    subprocess.run([sys.argv[1], "rewrite", path, "-o", path.with_suffix(".parquet")], check=True)
    joined = pq.read_table(path.with_suffix(".parquet"), columns=names).sort_by("x")
    expect(joined.to_pylist(), table.to_pylist(), path)
    expect(run("count", path), [{"rows": ROWS}], path)
    expect(run("meta", path)[0]["summary"], "summary" in write.__name__, path)
    expect(run("scan", path)[-1]["rows"], ROWS, path)
    expect(run("size", path)[-1]["size"], sum(p.stat().st_size for p in parts_of(path)), path)
    expect(run("verify", path)[-1]["files"], len(parts_of(path)), path)


def parts_of(path: Path) -> list[Path]:
    """Return the data files."""
    return sorted(path.rglob("*.parquet"))


def recorded_types(write: Writer, path: Path) -> None:
    """Where the writer records the types, values print as they do from a file."""
    moment = datetime.datetime(2024, 2, 29, 13, 5, 9, 250, tzinfo=datetime.UTC)
    keys: dict[str, list[object]] = {
        "digits": ["1", "2"],
        "flag": [True, False],
        "ratio": [1.0, 1e20],
        "moment": [moment, moment.replace(microsecond=0)],
    }
    if "dask" not in write.__name__:
        keys |= {"day": [moment.date()], "price": [decimal.Decimal("1.50")]}
    table = pa.table({"x": range(ROWS)} | {name: cycle(values) for name, values in keys.items()})
    write(table, path, list(keys))
    pq.write_table(table, path.with_suffix(".parquet"))
    expect(rows_of(path, names=table.column_names), run("cat", path.with_suffix(".parquet")), path)


def stale_summary(path: Path) -> None:
    """Dask's parts come in its order, and a part that is rewritten in place counts as it is."""
    table = pa.table({"x": range(ROWS)})
    by_dask_with_summary(table, path, [])
    expect(run("cat", path, "--column=x"), table.to_pylist(), path)
    part = path / "part.5.parquet"
    changed = pq.read_table(part).set_column(0, "x", pa.array([100, 101, 102, 103]))
    pq.write_table(changed, part)
    notice = '_metadata is not used: "part.5.parquet"'
    expect(run("count", path, "--where=x >= 100", notice=notice), [{"rows": 4}], path)


def main() -> None:
    """Run all checks."""
    with_types: list[Writer] = [by_pyarrow_with_summary, by_pandas, by_dask_with_summary, by_polars]
    with tempfile.TemporaryDirectory() as directory:
        for write in [by_pyarrow, by_dask, by_duckdb, *with_types]:
            odd_values(write, Path(directory, write.__name__))
        for write in with_types:
            recorded_types(write, Path(directory, f"typed_{write.__name__}"))
        stale_summary(Path(directory, "stale"))
    print("The folders of Dask, pyarrow, pandas, DuckDB and Polars have the right rows.")


if __name__ == "__main__":
    main()
