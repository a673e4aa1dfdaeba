"""Filtered reads, in which peers prune by the stored statistics and page index."""

from functools import cache
from pathlib import Path

import pyarrow as pa

from peers import IS_NULL, Filter, Peer
from sources import Source
from tables import GROUP_ROWS
from values import expect, is_nan, keys, simplified


@cache
def filters_of(source: Source) -> list[Filter]:
    """For each flat column: its extremes, which wrong bounds lose first, two ranges, and nulls."""
    assert source.table is not None
    reference = source.variant(
        "bare", write_statistics=False, write_page_index=False, use_dictionary=False
    )
    filters = []
    for name in source.table.column_names[1:]:
        array = simplified(source.table[name])
        if pa.types.is_nested(array.type):
            continue
        tests = [(IS_NULL, 0)]
        present = [(k, row) for row, k in enumerate(keys(array)) if k is not None and not is_nan(k)]
        if rows := [row for _, row in sorted(present)]:
            step = GROUP_ROWS // 4
            tests += [("=", rows[0]), ("=", rows[-1]), ("<", rows[step]), (">=", rows[-step])]
        filters += [Filter(reference, name, test, row) for test, row in tests]
    return filters


@cache
def matches(peer: Peer, where: Filter) -> list[int]:
    """The rows that the peer finds where it has nothing to prune with."""
    rows = peer.select(where.reference, where)
    if where.test in ("=", ">="):
        expect(where.row in rows, "the literal's own row is missing without statistics")
    return rows


def expect_same_rows(peer: Peer, path: Path, where: Filter) -> None:
    expected, actual = matches(peer, where), peer.select(path, where)
    expect(actual == expected, f"{len(actual)} rows for {len(expected)}")
