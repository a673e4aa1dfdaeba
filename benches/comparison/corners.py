"""Small inputs that the tuning did not look at. None may be slower than a peer."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.random import Generator

import make_datasets as data

from . import programs
from .cases import Case, Settings
from .python_peers import connect, quoted

Build = Callable[[Generator], pa.Table]


def small(build: Callable[[Generator, float], pa.Table], scale: float = 0.1) -> Build:
    """Shrink a main data set."""
    return lambda rng: build(rng, scale)


def mixed(rng: Generator, n: int = 250_000) -> pa.Table:
    """Numbers and strings, with few and with many distinct values."""
    words = data.random_strings(rng, 1_000, data.LOWER, 3, 20)
    return pa.table(
        {
            "small": rng.integers(0, 500, n, np.int32),
            "real": rng.random(n),
            "word": data.skewed(rng, words, n),
            "text": data.random_strings(rng, n, data.LOWER, 0, 24),
        }
    )


def nulls(share: float) -> Build:
    """`mixed` with nulls at random."""

    def build(rng: Generator) -> pa.Table:
        table = mixed(rng)
        columns = [data.with_nulls(rng, column, share) for column in table.columns]
        return pa.table(columns, names=table.column_names)

    return build


def deep(rng: Generator) -> pa.Table:
    """Eight lists within lists, and sixteen structs within structs."""

    def leaves(n: int) -> pa.Array:
        return data.with_nulls(rng, pa.array(rng.integers(0, 1_000, n)), 0.1)

    def lists(depth: int, n: int) -> pa.Array:
        if depth == 0:
            return leaves(n)
        return data.random_lists(rng, n, 3, lambda count: lists(depth - 1, count))

    n = 30_000
    structs = leaves(n)
    for _ in range(16):
        mask = pa.array(data.null_mask(rng, n, 0.05))
        structs = pa.StructArray.from_arrays([structs], ["inner"], mask=mask)
    return pa.table({"lists": lists(8, n), "structs": structs})


def megabyte_values(rng: Generator) -> pa.Table:
    """Strings of about 1 MiB."""
    return pa.table({"text": data.random_strings(rng, 24, data.HEX, 2**19, 3 * 2**19)})


def booleans(rng: Generator) -> pa.Table:
    """Coin flips, rare trues, long runs and nulls."""
    n = 2_000_000
    return pa.table(
        {
            "coin": rng.random(n) < 0.5,
            "rare": rng.random(n) < 0.01,
            "runs": np.cumsum(rng.random(n) < 0.001) % 2 == 0,
            "nullable": data.with_nulls(rng, pa.array(rng.random(n) < 0.5), 0.3),
        }
    )


def decimals(precision: int) -> Build:
    """Signed decimals. 16 digits take 7 bytes, and 38 take 16."""

    def column(rng: Generator, bound: int) -> pa.Array:
        n = 500_000
        low = rng.integers(-bound, bound, n)
        words = pa.py_buffer(np.stack([low, low >> 63], axis=1))
        return pa.Array.from_buffers(pa.decimal128(precision, 2), n, [None, words])

    return lambda rng: pa.table({"few": column(rng, 500), "many": column(rng, 10**15)})


def timestamps(rng: Generator) -> pa.Table:
    """Times that are all distinct, and times that repeat."""
    times = data.sorted_timestamps(rng, 500_000)
    return pa.table({"many": times, "few": data.skewed(rng, times[:1_000], len(times))})


KEYS = np.arange(20_000, dtype=np.uint64)


def drawn(rng: Generator, pools: dict[str, pa.Array], n: int) -> pa.Table:
    """Repeat each key often enough for a dictionary to pay."""
    return pa.table(pools).take(rng.integers(0, len(KEYS), n))


def colliding_integers(rng: Generator) -> pa.Table:
    """Keys that share a bucket under a mask, or under Fibonacci hashing."""
    pools = {f"times_2_{bits}": KEYS << np.uint64(bits) for bits in (20, 32, 48)}
    pools["fibonacci"] = KEYS * np.uint64(pow(0x9E3779B97F4A7C15, -1, 2**64))
    pools["equal_halves"] = KEYS * np.uint64(2**32 + 1)
    signed = {name: pa.array(keys.view(np.int64)) for name, keys in pools.items()}
    return drawn(rng, signed | {"whole": pa.array(KEYS.astype(float))}, 400_000)


def colliding_strings(rng: Generator) -> pa.Table:
    """Keys of equal length that differ only at the end, the start or the middle."""
    digits, same = pa.array([f"{key:05}" for key in KEYS]), "x" * 20
    pools = {
        "prefix": data.concat(same, same, digits),
        "suffix": data.concat(digits, same, same),
        "middle": data.concat(same, digits, same),
    }
    return drawn(rng, pools, 200_000)


def prices(rng: Generator, n: int) -> dict[str, Any]:
    """Decimals of few digits, and some whose digits change every 5,000 rows."""
    powers = 10.0 ** np.repeat(rng.integers(0, 5, n // 5_000), 5_000)
    return {
        "price": rng.lognormal(3, 1, n).round(2),
        "rate": rng.random(n).round(4),
        "changing": np.rint(100 * rng.random(n) * powers) / powers,
    }


def readings(rng: Generator, n: int) -> dict[str, Any]:
    """Measurements that drift, one of them with gaps and unrounded values."""
    pressure = (1_013 + np.cumsum(rng.normal(0, 0.01, n))).round(2)
    odd = np.where(rng.random(n) < 0.5, np.nan, pressure + rng.random(n))
    return {
        "temperature": (15 + 10 * np.sin(np.arange(n) / 5_000) + rng.normal(0, 0.3, n)).round(1),
        "latitude": (48 + np.cumsum(rng.normal(0, 1e-4, n))).round(6),
        "pressure": np.where(rng.random(n) < 0.02, odd, pressure),
    }


def noise(rng: Generator, n: int) -> dict[str, Any]:
    """Floats that use all their bits, which do not suit ALP."""
    return {
        "uniform": rng.random(n),
        "normal": rng.normal(0, 100, n),
        "any_size": np.exp(rng.uniform(-80, 80, n)),
    }


def floats(columns: Callable[[Generator, int], dict[str, Any]], bits: int) -> Build:
    """Columns as FLOAT or DOUBLE."""
    return lambda rng: pa.table(
        {name: values.astype(f"float{bits}") for name, values in columns(rng, 500_000).items()}
    )


@dataclass(frozen=True)
class Corner:
    """A table, who writes its file, and how the contenders treat it."""

    build: Build
    settings: Settings = field(default_factory=Settings)
    writer: str = "pyarrow"
    writer_options: dict[str, Any] = field(default_factory=dict)

    def make(self, path: Path, codec: str, seed: int) -> None:
        """Write the file. The main data sets are seeded in another way."""
        name = path.name.partition(".")[0]
        table = self.build(np.random.default_rng([seed, zlib.crc32(name.encode()), 1]))
        spelled_out: Any = "uncompressed" if codec == "none" else codec
        if self.writer == "polars":
            pl.DataFrame(table).write_parquet(path, compression=spelled_out)
        elif self.writer == "duckdb":
            options = f"FORMAT parquet, COMPRESSION {spelled_out}"
            with connect() as database:
                database.register("source", table)
                database.execute(f"COPY source TO {quoted(path)} ({options})")
        elif self.writer == "crate":
            source = Case(name, codec, path.with_suffix(".source"), self.settings)
            pq.write_table(table, source.path, compression=codec)
            programs.harness("write", source, 1, "--only=columns", f"--keep-columns={path}")
            source.path.unlink()
        else:
            pq.write_table(
                table,
                path,
                compression=codec,
                row_group_size=self.settings.row_group_rows,
                data_page_size=self.settings.page_size,
                max_rows_per_page=len(table) if self.settings.page_size else None,
                **self.writer_options,
            )


def million(rng: Generator) -> pa.Table:
    """Enough rows to fill the largest pages and batches."""
    return mixed(rng, 1_000_000).drop_columns("word")


LOGS, EVENTS = small(data.logs), small(data.events, 0.05)
CORNERS = {
    "seed_logs": Corner(LOGS),
    "seed_events": Corner(EVENTS),
    "seed_uuid21": Corner(small(data.uuid21, 0.05)),
    "seed_encodings": Corner(
        small(data.encodings), writer_options=data.DATA_SETS["encodings"].writer_options
    ),
    "duckdb_logs": Corner(LOGS, writer="duckdb"),
    "duckdb_events": Corner(EVENTS, writer="duckdb"),
    "polars_logs": Corner(LOGS, writer="polars"),
    "polars_events": Corner(EVENTS, writer="polars"),
    "pages_v1": Corner(LOGS, writer_options={"data_page_version": "1.0"}),
    "pages_8kb": Corner(
        mixed, Settings(page_size=8 << 10), writer_options={"write_batch_size": 64}
    ),
    "pages_8mb": Corner(million, Settings(page_size=8 << 20)),
    "batch_100": Corner(mixed, Settings(batch=100)),
    "batch_million": Corner(million, Settings(batch=1_000_000)),
    "nulls_1": Corner(nulls(0.01)),
    "nulls_50": Corner(nulls(0.5)),
    "nulls_99": Corner(nulls(0.99)),
    "deep": Corner(deep),
    "columns_10000": Corner(small(data.wide)),
    "row_groups_2000": Corner(lambda rng: mixed(rng, 20_000), Settings(row_group_rows=10)),
    "megabyte_values": Corner(megabyte_values),
    "booleans": Corner(booleans),
    "decimals_7": Corner(decimals(16)),
    "decimals_16": Corner(decimals(38)),
    "int96": Corner(timestamps, writer_options={"use_deprecated_int96_timestamps": True}),
    "skip_100": Corner(mixed, Settings(skip=100)),
    "skip_50000": Corner(mixed, Settings(skip=50_000)),
    "skip_nested": Corner(EVENTS, Settings(skip=1_000)),
    "colliding_integers": Corner(colliding_integers),
    "colliding_strings": Corner(colliding_strings),
    **{
        f"alp_{kind.__name__}_{bits}": Corner(floats(kind, bits), Settings(alp=True), "crate")
        for kind in (prices, readings, noise)
        for bits in (32, 64)
    },
}
