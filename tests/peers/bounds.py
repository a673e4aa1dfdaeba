"""Statistics computed from the data, and what the stored ones must be beside them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from values import Key, expect, is_list, is_nan, keys, simplified

# Longer byte arrays may be truncated in bounds.
EXACT_BYTES = 64


@dataclass(frozen=True)
class Truth:
    """One column chunk of a source."""

    name: str
    kind: pa.DataType
    # Whether the format defines bounds for the type.
    is_ordered: bool
    low: Key | None
    high: Key | None
    nulls: int
    nans: int


@dataclass(frozen=True)
class Reported:
    """What a peer says of one column chunk."""

    low: Key | None = None
    high: Key | None = None
    nulls: int | None = None
    # Not every peer shows these.
    nans: int | None = None
    exact: tuple[bool, bool] | None = None


def leaves(array: pa.Array, nulls: int = 0) -> Iterator[tuple[pa.Array, int]]:
    """Each leaf's values, and how many nulls and empty lists stand where a value could."""
    array = simplified(array)
    nulls += array.null_count
    array = array.drop_null()
    if pa.types.is_struct(array.type):
        for child in array.flatten():
            yield from leaves(child, nulls)
    elif is_list(array.type):
        yield from leaves(array.flatten(), nulls + array.value_lengths().to_pylist().count(0))
    else:
        yield array, nulls


@cache
def truths(source: Path) -> list[Truth]:
    """All chunks, row group by row group."""
    file, chunks = pq.ParquetFile(source), []
    for group in range(file.num_row_groups):
        table = file.read_row_group(group)
        if table.num_rows == 0:
            continue
        arrays = (leaf for array in table.columns for leaf in leaves(array))
        for column, (array, nulls) in zip(file.schema, arrays, strict=True):
            logical = column.logical_type.type
            ordered = column.physical_type != "INT96" and logical not in ("INTERVAL", "UNKNOWN")
            values = keys(array) if ordered else []
            numbers = [value for value in values if not is_nan(value)]
            low, high = min(numbers, default=None), max(numbers, default=None)
            nans = len(values) - len(numbers)
            chunks.append(Truth(column.path, array.type, ordered, low, high, nulls, nans))
    return chunks


def expect_bound(bound: Key | None, extreme: Key | None, is_max: bool, exact: bool | None) -> None:
    message = f"the {'max' if is_max else 'min'} is {bound!r:.80} for {extreme!r:.80}"
    if isinstance(extreme, bytes) and isinstance(bound, bytes) and len(extreme) > EXACT_BYTES:
        expect(bound >= extreme if is_max else bound <= extreme, message)
        # A bound that shares nothing with the data would be safe, but of no use.
        expect(bound[:1] == extreme[:1] or (is_max and bound[0] == extreme[0] + 1), message)
    else:
        expect(bound == extreme, message)
    if isinstance(bound, float) and bound == 0:
        expect(math.copysign(1, bound) == (1 if is_max else -1), message)
    if bound is not None and exact is not None:
        expect(exact == (bound == extreme), f"{message}, flagged exact={exact}")


def expect_safe(reported: Reported, truth: Truth) -> None:
    """For copied bounds, which may be missing or loose."""
    pairs: list[tuple[Any, Any]] = [(reported.low, truth.low), (truth.high, reported.high)]
    is_safe = all(below is None or above is None or below <= above for below, above in pairs)
    expect(is_safe, f"{reported!r:.200} leaves values out")


def expect_true(reported: Reported, truth: Truth) -> None:
    low_is_exact, high_is_exact = reported.exact or (None, None)
    expect_bound(reported.low, truth.low, False, low_is_exact)
    expect_bound(reported.high, truth.high, True, high_is_exact)
    # Peers drop all statistics of a type without an order.
    if truth.is_ordered or reported.nulls is not None:
        expect(reported.nulls == truth.nulls, f"{reported.nulls} nulls for {truth.nulls}")
    expect(reported.nans in (None, truth.nans), f"{reported.nans} NaNs for {truth.nans}")
