"""The files to rewrite, none of them written by parqodec."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import tables


@dataclass(eq=False)
class Source:
    path: Path
    # What pyarrow was given, if it wrote the file.
    table: pa.Table | None = None
    options: dict[str, Any] = field(default_factory=dict)
    # The same rows in a file that every peer reads, where this one is not.
    twin: Path | None = None
    # The rules of `parqodec verify` under which its writer has made an error.
    broken_rules: tuple[str, ...] = ()

    @property
    def readable(self) -> Path:
        return self.twin or self.path

    def variant(self, label: str, columns: list[str] | None = None, **changes: Any) -> Path:
        """Has pyarrow write the same rows with other options."""
        table = pq.read_table(self.readable) if self.table is None else self.table
        path = self.path.with_stem(f"{self.path.stem}.{label}")
        if not path.exists():
            table = table.select(columns or table.column_names)
            pq.write_table(table, path, **self.options | changes)
        return path


def by_pyarrow(path: Path, table: pa.Table, **changes: Any) -> Source:
    options = {
        "row_group_size": tables.GROUP_ROWS,
        "max_rows_per_page": tables.PAGE_ROWS,
        "data_page_version": "1.0",
        "write_page_index": True,
        # Without Arrow's schema, readers must take the types from Parquet's.
        "store_schema": False,
    } | changes
    pq.write_table(table, path, **options)
    return Source(path, table, options)


def by_duckdb(path: Path, rows: Source, options: str) -> Source:
    """The rows as DuckDB understands them, and the types that only it writes."""
    with duckdb.connect() as database:
        database.execute(f"""
            COPY (
                SELECT *,
                    to_months(id % 30) + to_days(id) + to_milliseconds(id * 7) AS interval,
                    ['low', 'mid', 'high', NULL][id % 4 + 1]::ENUM ('low', 'mid', 'high') AS enum
                FROM read_parquet($rows)
            ) TO $path (FORMAT parquet, {options})
        """, {"rows": str(rows.path), "path": str(path)})  # fmt: skip
    return Source(path)


def null_arrays(directory: Path) -> Source:
    """DuckDB gives each slot of a null fixed-size array an entry. The twin has lists instead."""
    paths = directory / "null_arrays.parquet", directory / "null_lists.parquet"
    for path, size in zip(paths, ("2", ""), strict=True):
        with duckdb.connect() as database:
            database.execute(f"""
                COPY (
                    SELECT a::INT[{size}] AS a, b::INT[{size}][{size}] AS b, c::INT[{size}][] AS c
                    FROM (VALUES
                        ([1, 2], [[1, 2], NULL], [NULL, [1, NULL]]),
                        (NULL, NULL, NULL),
                        ([3, NULL], [NULL, [3, 4]], []),
                        (NULL, [NULL, NULL], [NULL, NULL])
                    ) t(a, b, c)
                ) TO $path (FORMAT parquet)
            """, {"path": str(path)})  # fmt: skip
    return Source(paths[0], twin=paths[1], broken_rules=("list-levels",))


def by_polars(path: Path, rows: Source, **options: Any) -> Source:
    """The rows as Polars understands them, and its enum and array types."""
    frame = pl.scan_parquet(rows.path).drop("decimal_60")
    frame.with_columns(
        enum=(pl.col("id") % 3).cast(pl.String).cast(pl.Enum(["0", "1", "2"])),
        array=pl.concat_arr("int8", "int8"),
    ).collect().write_parquet(path, row_group_size=tables.GROUP_ROWS, **options)
    return Source(path)
