"""The other implementations, behind one interface."""

import math
import operator
import os
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bounds import Reported, Truth
from values import Key, key_of_physical, key_of_text

COMPARISONS = {"=": operator.eq, "<": operator.lt, ">=": operator.ge}
IS_NULL = "IS NULL"


@dataclass(frozen=True)
class Filter:
    """Compares a column with its own value in one row of `reference`."""

    reference: Path
    column: str
    test: str
    row: int

    def __str__(self) -> str:
        return f"{self.column} {self.test}" + ("" if self.test == IS_NULL else f" row {self.row}")


class Peer(ABC):
    name: str
    shows_statistics = True

    @abstractmethod
    def read(self, path: Path, columns: list[str]) -> pa.Table:
        """These top-level columns."""

    @abstractmethod
    def select(self, path: Path, where: Filter) -> list[int]:
        """The `id` of each matching row, found with all the pruning that the peer has."""

    def statistics(self, path: Path, chunks: list[Truth]) -> list[Reported]:
        """The statistics of each chunk, if the peer shows them."""
        return []


class PyArrow(Peer):
    name = "pyarrow"

    def read(self, path: Path, columns: list[str]) -> pa.Table:
        table = pq.ParquetFile(path, page_checksum_verification=True).read(columns)
        table.validate(full=True)
        return table

    def select(self, path: Path, where: Filter) -> list[int]:
        field = pc.field(where.column)
        literal = whole_table(where.reference)[where.column][where.row]
        test = field.is_null() if where.test == IS_NULL else COMPARISONS[where.test](field, literal)
        table = pq.read_table(path, columns=["id"], filters=test, arrow_extensions_enabled=False)
        return list(table["id"].to_pylist())

    def statistics(self, path: Path, chunks: list[Truth]) -> list[Reported]:
        footer, reports = pq.read_metadata(path), []
        for index, chunk in enumerate(chunks):
            group, column = divmod(index, footer.num_columns)
            stored = footer.row_group(group).column(column).statistics
            low = high = None
            if stored is not None and stored.has_min_max:
                low, high = (
                    key_of_physical(v, chunk.kind) for v in (stored.min_raw, stored.max_raw)
                )
            reports.append(Reported(low, high, None if stored is None else stored.null_count))
        return reports


@cache
def whole_table(path: Path) -> pa.Table:
    """With JSON and UUID as their storage types, which pyarrow can compare."""
    return pq.read_table(path, arrow_extensions_enabled=False)


class DuckDb(Peer):
    name = "DuckDB"

    def __init__(self) -> None:
        self.database = duckdb.connect(config={"autoinstall_known_extensions": False})
        self.database.execute("SET TimeZone = 'UTC'; SET arrow_lossless_conversion = true")

    def rows(self, query: str, *parameters: object) -> list[Any]:
        return self.database.execute(query, parameters).fetchall()

    def read(self, path: Path, columns: list[str]) -> pa.Table:
        names = ", ".join(f'"{name}"' for name in columns)
        return self.database.read_parquet(str(path)).select(names).to_arrow_table()

    def select(self, path: Path, where: Filter) -> list[int]:
        column = f'"{where.column}"'
        query = f"SELECT id FROM read_parquet(?) WHERE {column} {where.test}"
        if where.test == IS_NULL:
            return [row for (row,) in self.rows(query, str(path))]
        literal = f"SELECT {column}::VARCHAR, typeof({column}) FROM read_parquet(?) WHERE id = ?"
        [(text, kind)] = self.rows(literal, str(where.reference), where.row)
        return [row for (row,) in self.rows(f"{query} ?::VARCHAR::{kind}", str(path), text)]

    def statistics(self, path: Path, chunks: list[Truth]) -> list[Reported]:
        query = """
            SELECT stats_min_value, stats_max_value, stats_null_count, stats_nan_count,
                min_is_exact, max_is_exact
            FROM parquet_metadata(?) ORDER BY row_group_id, column_id
        """
        reports = []
        for (low, high, nulls, nans, *exact), chunk in zip(
            self.rows(query, str(path)), chunks, strict=True
        ):
            if nulls is not None:
                low, high = (
                    self.bound(low, chunk.low, chunk.kind),
                    self.bound(high, chunk.high, chunk.kind),
                )
            reports.append(
                Reported(low, high, nulls, nans, tuple(exact) if low is not None else None)
            )
        return reports

    @staticmethod
    def bound(text: str | None, extreme: Key | None, kind: pa.DataType) -> Key | None:
        """Parses DuckDB's rendering, which omits infinities and rounds the widest decimals."""
        if text is None:
            return extreme if extreme in (math.inf, -math.inf) else None
        if pa.types.is_decimal256(kind) and isinstance(extreme, int):
            is_close = math.isclose(float(text), extreme / 10**kind.scale, rel_tol=1e-14)
            return extreme if is_close else key_of_text(text, kind)
        if not isinstance(extreme, bytes):
            return key_of_text(text, kind)
        if kind in (pa.string(), pa.large_string()):
            return text.encode()
        if kind == pa.binary(16):
            return bytes.fromhex(text.replace("-", ""))
        return re.sub(r"\\x(..)", lambda code: chr(int(code[1], 16)), text).encode("latin-1")


class Polars(Peer):
    name = "Polars"
    shows_statistics = False

    def __init__(self) -> None:
        # Otherwise it panics on any file with an INTERVAL column, whichever columns are read.
        os.environ["POLARS_IMPORT_INTERVAL_AS_STRUCT"] = "1"
        pl.Config.reload_env_vars()

    def read(self, path: Path, columns: list[str]) -> pa.Table:
        return pl.read_parquet(path, columns=columns).to_arrow()

    def select(self, path: Path, where: Filter) -> list[int]:
        column = pl.col(where.column)
        if where.test == IS_NULL:
            test = column.is_null()
        else:
            series = pl.read_parquet(where.reference, columns=[where.column]).to_series()
            # Python's own times would lose the nanoseconds.
            exact = series.to_physical() if series.dtype.is_temporal() else series
            test = COMPARISONS[where.test](column, pl.lit(exact[where.row], series.dtype))
        return pl.scan_parquet(path).filter(test).select("id").collect().to_series().to_list()
