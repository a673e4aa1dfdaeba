"""What the peers cannot do. Each use of an entry is proven on another writer's file."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from cases import FIXED
from layout import Chunk
from peers import Filter, Peer
from sources import Source
from values import expect, expect_equal

# A panic in Polars is no `Exception`.
FAILURES = Exception, pl.exceptions.PanicException


@dataclass(frozen=True)
class ReadGap:
    """Chunks that a peer cannot read. An empty field matches all."""

    peer: str
    column: str = ""
    encoding: str = ""
    physical_type: str = ""
    codec: str = ""
    unless: Callable[[Chunk], bool] = lambda _: False

    def covers(self, chunk: Chunk) -> bool:
        return (
            self.column in ("", chunk.column)
            and self.encoding in ("", *chunk.encodings)
            and self.physical_type in ("", chunk.physical_type)
            and self.codec in ("", chunk.codec)
            and not self.unless(chunk)
        )

    def __str__(self) -> str:
        parts = self.column, self.encoding, self.physical_type, self.codec
        return f"{self.peer} cannot read {' '.join(filter(None, parts))}"


@dataclass(frozen=True)
class FilterGap:
    """Comparisons that a peer refuses or gets wrong."""

    peer: str
    columns: tuple[str, ...]
    tests: tuple[str, ...] = ("=", "<", ">=")
    # Whether it needs statistics that were copied from pyarrow.
    is_for_copies: bool = False

    def __str__(self) -> str:
        text = f"{self.peer} cannot filter {', '.join(self.columns)} by {' '.join(self.tests)}"
        return text + (" with pyarrow's statistics" if self.is_for_copies else "")


WITH_NAN = "float16_nan", "float32_nan", "float64_nan"
READ_GAPS = [
    ReadGap(
        "DuckDB",
        "",
        "BYTE_STREAM_SPLIT",
        FIXED,
        unless=lambda c: c.is_all_null and len(c.path) == 1,
    ),
    ReadGap("Polars", "decimal_60", "", FIXED),
    ReadGap("Polars", "interval"),
    ReadGap("Polars", "", "BYTE_STREAM_SPLIT", FIXED, unless=lambda c: "float16" in c.column),
    ReadGap("Polars", "", "DELTA_BYTE_ARRAY", FIXED),
    ReadGap("parquet-java", codec="BROTLI"),
]
FILTER_GAPS = [
    # These two rank NaN above every number, yet prune by bounds that leave it out. DuckDB is
    # right where there is a NaN count, which pyarrow does not write.
    FilterGap("DuckDB", WITH_NAN, (">=",), is_for_copies=True),
    FilterGap("parquet-java", WITH_NAN, (">=",)),
    FilterGap("pyarrow", ("float16", "float16_nan", "float16_zeros")),
    FilterGap("parquet-java", ("boolean", "boolean_required", "boolean_single"), ("<", ">=")),
]


def read_gap(peer: Peer, chunk: Chunk) -> ReadGap | None:
    return next((gap for gap in READ_GAPS if gap.peer == peer.name and gap.covers(chunk)), None)


def filter_gap(peer: Peer, where: Filter, is_copy: bool) -> FilterGap | None:
    gaps = (
        gap for gap in FILTER_GAPS if gap.peer == peer.name and (is_copy or not gap.is_for_copies)
    )
    return next((g for g in gaps if where.column in g.columns and where.test in g.tests), None)


def expect_failure(attempt: Callable[[], object]) -> None:
    try:
        attempt()
    except FAILURES:
        return
    expect(False, "it works on another writer's file, so it must not be left out")


def prove_read_gap(gap: ReadGap, peer: Peer, source: Source, leaf: tuple[str, ...]) -> None:
    column, name = leaf[0], ".".join(leaf)
    if gap.column:
        # The source is pyarrow's, or DuckDB's for INTERVAL, which pyarrow cannot write.
        expect_failure(lambda: peer.read(source.readable, [column]))
        return
    expected = peer.read(source.variant(column, [column]), [column])
    unusual = source.variant(
        f"{name}.{gap.encoding}.{gap.codec}",
        [column],
        use_dictionary=False,
        column_encoding={name: gap.encoding or "PLAIN"},
        compression=gap.codec or "SNAPPY",
    )
    expect_failure(lambda: expect_equal(peer.read(unusual, [column]), expected))
