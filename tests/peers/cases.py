"""The rewrites to check."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import cycle, product
from pathlib import Path

import pyarrow as pa

import tables
from sources import Source, by_duckdb, by_polars, by_pyarrow, null_arrays

# Each codec's name on the command line and in the format.
CODECS = {
    "none": "UNCOMPRESSED",
    "snappy": "SNAPPY",
    "gzip": "GZIP",
    "zstd": "ZSTD",
    "lz4": "LZ4_RAW",
    "brotli": "BROTLI",
}
FIXED = "FIXED_LEN_BYTE_ARRAY"
ALL_TYPES = {"BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY", FIXED}
# Each encoding's name in the format, and the physical types that must get it.
ENCODINGS: dict[str, tuple[str, set[str]]] = {
    "default": ("", set()),
    "auto": ("", set()),
    "dictionary": ("RLE_DICTIONARY", ALL_TYPES - {"BOOLEAN"}),
    "plain": ("PLAIN", ALL_TYPES),
    "rle": ("RLE", {"BOOLEAN"}),
    "delta-binary-packed": ("DELTA_BINARY_PACKED", {"INT32", "INT64"}),
    "delta-length-byte-array": ("DELTA_LENGTH_BYTE_ARRAY", {"BYTE_ARRAY"}),
    "delta-byte-array": ("DELTA_BYTE_ARRAY", {"BYTE_ARRAY", FIXED}),
    "byte-stream-split": ("BYTE_STREAM_SPLIT", {"INT32", "INT64", "FLOAT", "DOUBLE", FIXED}),
}
VERSIONS = 1, 2


@dataclass(frozen=True)
class Case:
    source: Source
    # Without an encoding, pages are copied or only recompressed.
    encoding: str | None = None
    codec: str | None = None
    version: int | None = None
    page_rows: int | None = None
    page_size: int | None = None
    statistics: str | None = None
    header_statistics: bool = False
    column_encodings: dict[str, str] = field(default_factory=dict)
    column_codecs: dict[str, str] = field(default_factory=dict)
    omitted: tuple[str, ...] = ()
    falls_back: bool = False
    # Whether to check `cat` on the source too.
    is_printed: bool = False
    # Which of the source's filters to run.
    filters: slice | None = None

    def arguments(self) -> list[str]:
        options = [
            ("--encoding", self.encoding),
            ("--compression", self.codec),
            ("--page-version", self.version),
            ("--page-rows", self.page_rows),
            ("--page-size", self.page_size),
            ("--statistics", self.statistics),
            *(("--encoding", "=".join(pair)) for pair in self.column_encodings.items()),
            *(("--compression", "=".join(pair)) for pair in self.column_codecs.items()),
            *(("--omit-stats", column) for column in self.omitted),
        ]
        arguments = [str(word) for option in options if option[1] is not None for word in option]
        flags = {"--reencode": self.encoding, "--page-header-statistics": self.header_statistics}
        return arguments + [flag for flag, is_set in flags.items() if is_set]

    def has_statistics(self, column: str) -> bool:
        return self.statistics != "none" and column.split(".")[0] not in self.omitted

    def __str__(self) -> str:
        return " ".join([self.source.path.name, *self.arguments()])


def matrix(source: Source, stride: int) -> Iterator[Case]:
    """Every encoding, codec and page version. Each case runs one filter in `stride`."""
    for index, (encoding, codec, version) in enumerate(product(ENCODINGS, CODECS, VERSIONS)):
        filters = slice(index % stride, None, stride)
        yield Case(source, encoding, codec, version, tables.PAGE_ROWS, filters=filters)


def options(source: Source) -> Iterator[Case]:
    usual = Case(source, "default", filters=slice(0, None, 7))
    yield usual
    yield replace(usual, page_rows=tables.PAGE_ROWS, filters=slice(None))
    yield replace(usual, page_rows=1)
    yield replace(usual, page_size=100, version=2)
    yield replace(usual, statistics="chunk")
    yield replace(usual, statistics="none", version=2)
    yield replace(usual, omitted=("string_long", "int32", "map"))
    for version in VERSIONS:
        yield replace(usual, version=version, page_rows=tables.PAGE_ROWS, header_statistics=True)
    for codec in "gzip:1", "gzip:9", "zstd:1", "zstd:19", "brotli:0", "brotli:9":
        yield Case(source, "plain", codec)
    encodings = {"int64": "delta-binary-packed", "string": "delta-byte-array", "map": "plain"}
    codecs = {"string": "gzip", "struct": "none", "float64": "lz4"}
    yield Case(source, "dictionary", "zstd", column_encodings=encodings, column_codecs=codecs)


def copies(source: Source) -> Iterator[Case]:
    yield Case(source, omitted=("string",))
    yield from (Case(source, codec=codec) for codec in CODECS)


def foreign(directory: Path, rows: Source) -> Iterator[Case]:
    """Files from DuckDB and Polars, over their options."""
    usual = by_duckdb(directory / "duckdb.parquet", rows, "PARQUET_VERSION V1")
    yield from copies(usual)
    for encoding, version in product(ENCODINGS, VERSIONS):
        yield Case(usual, encoding, "zstd", version, tables.PAGE_ROWS)

    yield Case(null_arrays(directory), "default", is_printed=True)

    twin = by_polars(directory / "polars.parquet", rows).path
    codecs = "uncompressed", "snappy", "gzip", "zstd", "lz4", "brotli"
    layouts = "V2", "V2, DICTIONARY_SIZE_LIMIT 0", "V1, DICTIONARY_SIZE_LIMIT 10"
    for codec, layout, statistics in zip(codecs, cycle(layouts), cycle([True, False])):
        is_printed = codec == "snappy"
        path = directory / f"duckdb_{codec}.parquet"
        source = by_duckdb(path, rows, f"COMPRESSION {codec}, PARQUET_VERSION {layout}")
        # DuckDB's V2 gives unsigned INT32 deltas more than 32 bits, which pyarrow refuses.
        yield Case(replace(source, twin=usual.path), "default", "snappy", is_printed=is_printed)

        path = directory / f"polars_{codec}.parquet"
        source = by_polars(path, rows, compression=codec, statistics=statistics, data_page_size=500)
        source = replace(source, twin=twin)
        yield Case(source, is_printed=is_printed)
        # A source without statistics gets them only on request.
        yield Case(source, "default", "snappy", statistics=None if statistics else "all")


def all_cases(directory: Path) -> Iterator[Case]:
    table = tables.everything()
    everything = by_pyarrow(directory / "everything.parquet", table)
    yield from matrix(everything, stride=53)
    yield from options(everything)
    yield from copies(everything)
    yield Case(everything, filters=slice(0, None, 3), is_printed=True)
    v2 = by_pyarrow(directory / "v2.parquet", table, data_page_version="2.0", store_schema=True)
    yield from copies(v2)
    yield Case(v2, "default")

    storage = by_pyarrow(
        directory / "storage.parquet",
        tables.other_storage(),
        use_deprecated_int96_timestamps=True,
        store_decimal_as_integer=True,
        write_time_adjusted_to_utc=True,
    )
    yield from matrix(storage, stride=11)
    yield Case(storage, is_printed=True)

    # Gaps apply to chunks, so a file without any cannot hold a type that is in one.
    for short in table.slice(0, 0).drop_columns("decimal_60"), table.slice(0, 1):
        source = by_pyarrow(directory / f"rows_{len(short)}.parquet", short)
        yield Case(source, is_printed=True)
        yield from (Case(source, name, version=v) for name, v in zip(ENCODINGS, cycle(VERSIONS)))

    for encoding, kind, rows in ("default", pa.int64(), 150_000), ("dictionary", pa.string(), 6500):
        path = directory / f"overflowing_{kind}.parquet"
        source = by_pyarrow(
            path, tables.overflowing(kind, rows), row_group_size=rows, max_rows_per_page=None
        )
        for version in VERSIONS:
            yield Case(source, encoding, version=version, page_rows=1000, falls_back=True)

    yield from foreign(directory, everything)
