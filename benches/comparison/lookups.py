"""A point lookup in lineitem, which is sorted by its order key."""

import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from . import programs
from .cases import Case, Result, Results
from .python_peers import connect, quoted
from .race import Entry, race

KEY, KEYS = "l_orderkey", 8


def measure(case: Case, rounds: int, scratch: Path) -> Results:
    """Time every contender on the copy with a page index that the harness makes."""
    column = pq.read_table(case.path, columns=[KEY])[KEY]
    rows = random.Random(0).sample(range(len(column)), KEYS)
    keys = [column[row].as_py() for row in rows]
    expected = sum(pc.sum(pc.equal(column, key)).as_py() for key in keys)
    indexed = scratch / "indexed.parquet"
    options = (f"--by={KEY}", f"--key={','.join(map(str, keys))}", f"--keep={indexed}")
    results = programs.harness("lookup", case, rounds, *options)
    data = indexed.read_bytes()

    def entry(peer: str, find: Callable[[int], int]) -> Entry:
        def work() -> None:
            if (found := sum(map(find, keys))) != expected:
                raise RuntimeError(f"{peer} found {found} rows of {expected}")

        return Entry(peer, None, work)

    def in_polars(key: int) -> int:
        return len(pl.scan_parquet(data).filter(pl.col(KEY) == key).collect())

    def in_pyarrow(key: int) -> int:
        fragment = ds.ParquetFileFormat().make_fragment(pa.BufferReader(data))
        return len(fragment.to_table(filter=pc.field(KEY) == key, use_threads=False))

    def in_duckdb(key: int) -> int:
        query = f"FROM read_parquet({quoted(indexed)}) WHERE {KEY} = {key}"
        return len(database.execute(query).fetchall())

    with connect() as database:
        finders = {"polars": in_polars, "pyarrow": in_pyarrow, "duckdb": in_duckdb}
        peers = race([entry(peer, find) for peer, find in finders.items()], rounds)
    indexed.unlink()
    means = {peer: replace(result, ms=result.ms / KEYS) for peer, result in peers.items()}
    return results | means | {"file": Result(0, bytes=len(data))}
