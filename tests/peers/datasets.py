"""Folders that `rewrite` writes, read by Dask, pyarrow and DuckDB.

Usage: python tests/peers/datasets.py target/debug/parqodec
"""

import datetime
import decimal
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import dask
import dask.dataframe as dd
import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from values import expect

Rows = list[dict[str, Any]]
Write = Callable[..., str]

TEXTS = [
    "a/b",
    "x=y",
    "..",
    ".",
    "%",
    "%2F",
    "",
    " a b+",
    "a",
    "A",
    "01234",
    "null",
    "é☃",
    "*?[",
    None,
]


def by_id(rows: Iterable[dict[str, Any]]) -> Rows:
    return sorted(rows, key=lambda row: row["id"])


def read_pyarrow(folder: Path, keys: pa.Schema) -> Rows:
    partitioning = ds.partitioning(keys, flavor="hive")
    return by_id(ds.dataset(folder, partitioning=partitioning).to_table().to_pylist())


def read_summary(folder: Path, keys: pa.Schema) -> Rows:
    partitioning = ds.partitioning(keys, flavor="hive")
    found = ds.parquet_dataset(folder / "_metadata", partitioning=partitioning)
    return by_id(found.to_table().to_pylist())


def read_dask(folder: Path, keys: pa.Schema) -> Rows:
    dataset = {"partitioning": {"flavor": "hive", "schema": keys}} if len(keys) else {}
    frame = dd.read_parquet(folder, dataset=dataset, dtype_backend="pyarrow").compute()
    return by_id(pa.Table.from_pandas(frame, preserve_index=False).to_pylist())


def read_duckdb(folder: Path, keys: pa.Schema) -> Rows:
    with duckdb.connect() as database:
        empty = database.from_arrow(keys.empty_table()) if len(keys) else None
        pairs = zip(keys.names, empty.types, strict=True) if empty is not None else ()
        types = ", ".join(f"'{name}': '{kind}'" for name, kind in pairs)
        hive = f", hive_types = {{{types}}}" if types else ""
        found = database.sql(f"FROM read_parquet('{folder}/**/*.parquet'{hive})")
        return by_id(found.to_arrow_table().to_pylist())


def expect_rows(folder: Path, table: pa.Table, keys: list[str]) -> None:
    schema = pa.schema([table.schema.field(key) for key in keys])
    readers = [read_pyarrow, read_dask, read_duckdb]
    if (folder / "_metadata").exists():
        readers.append(read_summary)
    for read in readers:
        found = read(folder, schema)
        expect(found == by_id(table.to_pylist()), f"{read.__name__} on {keys}: {found}")


def sample(first: int) -> pa.Table:
    rows = range(first, first + 45)
    return pa.table(
        {
            "text": [TEXTS[row % len(TEXTS)] for row in rows],
            "id": list(rows),
            "day": [datetime.date(2024, 2, 28 + row % 2) if row % 3 else None for row in rows],
            "small": pa.array([row % 3 - 1 for row in rows], pa.int16()),
            "flag": [row % 2 == 0 for row in rows],
            "time": [
                datetime.datetime.fromisoformat(f"2024-01-01 12:30:0{row % 2}") for row in rows
            ],
            "list": [[row] * (row % 3) for row in rows],
        }
    )


def check_partitions(write: Write, folder: Path) -> None:
    cases: list[list[str]] = [[], ["text"], ["day", "small"], ["flag", "time"]]
    for keys in cases:
        options = [f"--partition-on={key}" for key in keys] + ["--part-rows=20"]
        write(sample(0), *options, "--force")
        expect_rows(folder, sample(0), keys)
        write(sample(45), *options, "--append", "--write-metadata-file", "--sort-by=id:desc")
        write(sample(90), *options, "--append", "--part-name={uuid}.{codec}.parquet")
        expect_rows(folder, pa.concat_tables(map(sample, [0, 45, 90])), keys)
        expect(pq.read_metadata(folder / "_metadata").num_rows == 135, "a stale summary")


def check_defaults(write: Write, folder: Path) -> None:
    """Readers that are told no types, and a key whose name would hide its folder."""
    table = pa.table({"id": [0, 1, 2], "_k": ["a/b", "..", "x=y"]})
    write(table, "--partition-on=_k", "--write-metadata-file")
    expect(by_id(pq.read_table(folder).to_pylist()) == table.to_pylist(), "pyarrow")
    frame = dd.read_parquet(folder).compute().sort_values("id")
    expect(list(frame["_k"]) == table["_k"].to_pylist(), f"{frame}")
    found = duckdb.execute(f"FROM '{folder}/*/*.parquet' ORDER BY id").fetchall()
    expect(found == [(0, "a/b"), (1, ".."), (2, "x=y")], f"{found}")


def check_appending_with_dask(write: Write, folder: Path) -> None:
    def batch(first: int) -> pd.DataFrame:
        return pd.DataFrame({"id": [first, first + 1], "k": ["a", "b"]})

    options: dict[str, Any] = {"partition_on": ["k"], "write_index": False}
    dd.from_pandas(batch(0)).to_parquet(folder, write_metadata_file=True, **options)
    write(pa.Table.from_pandas(batch(2)), "--partition-on=k", "--append")
    dd.from_pandas(batch(4)).to_parquet(folder, append=True, **options)
    expect_rows(folder, pa.table({"id": range(6), "k": ["a", "b"] * 3}), ["k"])


def check_metadata(write: Write, folder: Path) -> None:
    sizes = pd.Categorical(["S", "L", "S", "M"], ["XS", "S", "M", "L"], ordered=True)
    times = pd.date_range("2024-01-01", periods=4, tz="Asia/Tokyo")
    frame = pd.DataFrame({"k": [1, 2, 1, 2], "id": range(4), "size": sizes, "time": times})
    table = pa.Table.from_pandas(frame.assign(shape=b"").set_axis(pd.RangeIndex(10, 14)))
    shape = {"encoding": "WKB", "geometry_types": [], "bbox": [0, 0, 1, 1]}
    geo = json.dumps({"primary_column": "shape", "columns": {"shape": shape}})
    table = table.replace_schema_metadata(table.schema.metadata | {b"geo": geo})
    options = ["--sort-by=id:desc", "--drop=shape", "--remove-metadata=geo", "--row-group-rows=1"]
    expect("RangeIndex" in write(table, "--partition-on=k", *options), "no note on the index")
    expected = frame[frame["k"] == 2].drop(columns="k")[::-1].reset_index(drop=True)
    part = pq.ParquetFile(folder / "k=2" / "part.0.parquet")
    pd.testing.assert_frame_equal(part.read().to_pandas(), expected)
    expect(part.metadata.row_group(1).sorting_columns == (pq.SortingColumn(0, True),), "order")

    write(table, "--partition-on=k", "--force", "--write-metadata-file")
    for name in "k=1/part.0.parquet", "_metadata", "_common_metadata":
        schema = pq.read_schema(folder / name)
        expect(schema.field("time").type.tz == "Asia/Tokyo", f"{schema}")
        expect("bbox" not in json.loads(schema.metadata[b"geo"])["columns"]["shape"], name)


def check_joining(write: Write, folder: Path) -> None:
    """Partition columns of every type come back, beside types that only Arrow's schema has."""
    moment = datetime.datetime(2024, 2, 29, 13, 5, 9, tzinfo=datetime.UTC)
    keys = {
        "text": pa.array(["a/b"]),
        "bytes": pa.array([b"ab"]),
        "flag": pa.array([True]),
        "small": pa.array([7], pa.uint8()),
        "int": pa.array([7], pa.int32()),
        "long": pa.array([7]),
        "single": pa.array([1.5], pa.float32()),
        "double": pa.array([1.5]),
        "price": pa.array([decimal.Decimal("1.50")]),
        "day": pa.array([moment.date()]),
        "time": pa.array([moment.time()]),
        "moment": pa.array([moment], pa.timestamp("ms", "UTC")),
        "local": pa.array([moment], pa.timestamp("ns")),
    }
    size = pa.DictionaryArray.from_arrays([1], ["S", "M", "L"], ordered=True)
    table = pa.table({"span": pa.array([3], pa.duration("ms"))} | keys | {"size": size})
    for mode in "--force", "--append":
        write(table, *(f"--partition-on={key}" for key in keys), mode)
    one, both = folder.with_name("one.parquet"), pa.concat_tables([table, table])
    subprocess.run([sys.argv[1], "rewrite", folder, "-o", one], check=True)
    expect(pq.read_table(one).combine_chunks() == both.combine_chunks(), "pyarrow")
    pq.write_table(both, folder.with_name("both.parquet"))
    ours, theirs = pl.read_parquet(one), pl.read_parquet(folder.with_name("both.parquet"))
    expect(ours.schema == theirs.schema and ours.equals(theirs), f"{ours}")


def run(check: Callable[[Write, Path], None], binary: Path, place: Path) -> None:
    def write(table: pa.Table, *options: str) -> str:
        pq.write_table(table, place / "in.parquet", row_group_size=16)
        line = [str(binary), "rewrite", "in.parquet", "-o", "out", *options]
        done = subprocess.run(line, capture_output=True, check=False, text=True, cwd=place)
        expect(done.returncode == 0, f"{line}: {done.stderr}")
        return done.stderr

    print(check.__name__)
    check(write, place / "out")


def main() -> None:
    dask.config.set({"scheduler": "synchronous", "dataframe.convert-string": False})
    checks = check_defaults, check_appending_with_dask, check_metadata, check_partitions
    for check in *checks, check_joining:
        with tempfile.TemporaryDirectory() as place:
            run(check, Path(sys.argv[1]).resolve(), Path(place))


if __name__ == "__main__":
    main()
