"""Polars, pyarrow and DuckDB, each on one thread and at several settings."""

import io
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from .cases import TAKE, Case, Results, Settings
from .race import Entry, race

pa.set_cpu_count(1)
pa.set_io_thread_count(1)
VERSIONS = {
    "Polars": pl.__version__,
    "pyarrow": pa.__version__,
    "DuckDB": duckdb.__version__,
}


def connect() -> duckdb.DuckDBPyConnection:
    """Open a database in memory."""
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


def quoted(path: Path) -> str:
    """Write a path as an SQL string."""
    return "'" + str(path).replace("'", "''") + "'"


def drain(batches: Iterable[object]) -> None:
    """Produce each batch and drop it, so that its memory is used again."""
    deque(batches, maxlen=0)


def read(case: Case, rounds: int, *, only_polars: bool = False) -> Results:
    """Time decoding every value of a file."""
    data, batch, skip = case.path.read_bytes(), case.settings.batch, case.settings.skip

    def arrow_file(**options: Any) -> pq.ParquetFile:
        source = pa.BufferReader(data)
        return pq.ParquetFile(source, pre_buffer=False, page_checksum_verification=True, **options)

    def arrow_batches(**options: Any) -> None:
        drain(arrow_file(**options).iter_batches(batch or 32_768, use_threads=False))

    def polars_batches() -> None:
        drain(pl.scan_parquet(data).collect_batches(chunk_size=batch))

    entries = [
        Entry("polars", "batches", polars_batches),
        Entry("pyarrow", "views", lambda: arrow_batches(binary_type=pa.binary_view())),
        Entry("pyarrow", "batches", arrow_batches),
    ]
    if skip:
        # Reading all rows, as the other entries do, may be the faster way to skip.
        wanted = pl.col("row") % (skip + TAKE) >= skip
        query = pl.scan_parquet(data, row_index_name="row").filter(wanted).drop("row")
        entries.append(Entry("polars", "filter", query.collect))
    with connect() as database:
        # This runs the scan of all columns and drops its vectors. Aggregates would
        # skip decoding or add work, and a table or an Arrow result adds a copy.
        scan = f"EXPLAIN ANALYZE SELECT * FROM read_parquet({quoted(case.path)})"
        if not batch:
            entries += [
                Entry("polars", "whole", lambda: pl.read_parquet(data)),
                Entry("pyarrow", "whole", lambda: arrow_file().read(use_threads=False)),
                Entry("duckdb", None, lambda: database.execute(scan).fetchall()),
            ]
        return race([it for it in entries if it.peer == "polars" or not only_polars], rounds)


def write(case: Case, rounds: int, scratch: Path, *, only_polars: bool = False) -> Results:
    """Time writing a file's decoded values, from each peer's own memory."""
    table, frame = pq.ParquetFile(case.path).read(), pl.read_parquet(case.path)
    settings, level = case.settings, 1 if case.codec == "zstd" else None
    codec: Any = "uncompressed" if case.codec == "none" else case.codec
    if settings.batch:
        table = pa.Table.from_batches(table.to_batches(settings.batch))
        frame = pl.concat(frame.iter_slices(settings.batch), rechunk=False)
    # Filled, so that no writer pays for page faults. Footers can outweigh the values.
    memory = bytearray(b"\1") * (2 * (table.nbytes + case.path.stat().st_size) + 2**24)
    stream = io.BytesIO(memory[: len(memory) // 2])

    def write_polars() -> int:
        stream.seek(0)
        frame.write_parquet(
            stream,
            compression=codec,
            compression_level=level,
            row_group_size=settings.row_group_rows,
            data_page_size=settings.page_size,
        )
        return stream.tell()

    def write_pyarrow() -> int:
        sink = pa.FixedSizeBufferWriter(pa.py_buffer(memory))
        pq.write_table(
            table,
            sink,
            compression=case.codec,
            compression_level=level,
            row_group_size=settings.row_group_rows,
            data_page_size=settings.page_size,
            max_rows_per_page=len(table) if settings.page_size else None,
        )
        return int(sink.tell())

    output = scratch / "duckdb.parquet"
    options = f"FORMAT parquet, COMPRESSION {codec}"
    options += f", COMPRESSION_LEVEL {level}" if level else ""

    def write_duckdb() -> int:
        database.execute(f"COPY decoded TO {quoted(output)} ({options})")
        return output.stat().st_size

    entries = [Entry("polars", None, write_polars), Entry("pyarrow", None, write_pyarrow)]
    if only_polars:
        return race(entries[:1], rounds)
    with connect() as database:
        # DuckDB cannot write such small row groups, and has no batch or page size.
        if settings == Settings():
            source = f"read_parquet({quoted(case.path)})"
            database.execute(f"CREATE TABLE decoded AS FROM {source}")
            entries.append(Entry("duckdb", None, write_duckdb))
        return race(entries, rounds)


def disagreeing_readers(original: Path, written: Path) -> list[str]:
    """Name those of pyarrow and DuckDB that read other values in `written`."""

    def digest(path: Path) -> object:
        rows = f"read_parquet({quoted(path)}, file_row_number = true) AS t"
        # A row's hash is an XOR over its fields, so only a second one ties them together.
        return database.execute(f"SELECT sum(hash(hash(t))) FROM {rows}").fetchall()

    with connect() as database:
        agrees = {"DuckDB": digest(original) == digest(written)}
    expected, actual = (pq.ParquetFile(path).read() for path in (original, written))
    agrees["pyarrow"] = expected.equals(actual.cast(expected.schema))
    return [reader for reader, same in agrees.items() if not same]
