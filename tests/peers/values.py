"""Exact comparison of tables, and values in a form that sorts as Parquet does."""

import json
import math
import struct
from decimal import Context, Decimal
from typing import Any

import pyarrow as pa

from tables import PER_SECOND

# Times and unscaled decimals are integers, and text is its UTF-8.
Key = int | float | bytes


class Mismatch(Exception):
    """A check failed."""


def expect(condition: bool, message: str) -> None:
    if not condition:
        raise Mismatch(message)


def is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def simplified(array: pa.Array) -> pa.Array:
    """Without a dictionary or an extension type at the top, and with a map as a list of pairs."""
    if isinstance(array, pa.ChunkedArray):
        return pa.concat_arrays([simplified(c) for c in array.chunks or [pa.nulls(0, array.type)]])
    if isinstance(array, pa.ExtensionArray):
        return array.storage
    if isinstance(array, pa.DictionaryArray):
        return array.dictionary_decode()
    if isinstance(array, pa.MapArray):
        return array.cast(pa.list_(pa.struct([array.type.key_field, array.type.item_field])))
    return array


def is_identical(left: pa.Array, right: pa.Array) -> bool:
    """Compares floats by their bits, so that NaN equals NaN and the zeros differ."""
    left, right = simplified(left), simplified(right)
    kind = left.type
    if pa.types.is_floating(kind):
        bits = pa.binary(kind.byte_width)
        return bool(left.view(bits).equals(right.view(bits)))
    if pa.types.is_struct(kind):
        children = zip(left.flatten(), right.flatten(), strict=True)
        return left.is_null().equals(right.is_null()) and all(is_identical(*c) for c in children)
    if is_list(kind):
        same_lengths = left.value_lengths().equals(right.value_lengths())
        return same_lengths and is_identical(left.flatten(), right.flatten())
    return bool(left.equals(right))


def expect_equal(actual: pa.Table, expected: pa.Table) -> None:
    expect(actual.column_names == expected.column_names, f"the columns are {actual.column_names}")
    different = [
        name
        for name in expected.column_names
        if actual[name].type != expected[name].type
        or not is_identical(actual[name], expected[name])
    ]
    expect(not different, f"other types or values in {', '.join(different)}")


def unscaled(value: Decimal, kind: pa.DataType) -> int:
    return int(value.scaleb(kind.scale, Context(prec=100)))


def keys(array: pa.Array) -> list[Any]:
    """The keys of an array that is not nested, with None for nulls."""
    kind = array.type
    if pa.types.is_decimal(kind):
        return [None if value is None else unscaled(value, kind) for value in array.to_pylist()]
    if pa.types.is_temporal(kind):
        array = array.view(pa.type_for_alias(f"int{kind.bit_width}"))
    elif pa.types.is_floating(kind):
        array = array.cast(pa.float64())
    return [value.encode() if isinstance(value, str) else value for value in array.to_pylist()]


def key_of_physical(value: Key, kind: pa.DataType) -> Key:
    """Interprets a value of one of Parquet's physical types."""
    if isinstance(value, bytes) and pa.types.is_decimal(kind):
        return int.from_bytes(value, "big", signed=True)
    if isinstance(value, bytes) and pa.types.is_float16(kind):
        return float(struct.unpack("<e", value)[0])
    if isinstance(value, int) and pa.types.is_unsigned_integer(kind):
        return value % (1 << int(kind.bit_width))
    return value


def key_of_text(text: str, kind: pa.DataType) -> Key:
    """Parses a boolean, a number, or a date or time in ISO 8601."""
    if pa.types.is_decimal(kind):
        return unscaled(Decimal(text), kind)
    if pa.types.is_floating(kind):
        code = {16: "e", 32: "f", 64: "d"}[kind.bit_width]
        return float(struct.unpack(code, struct.pack(code, float(text)))[0])
    if pa.types.is_time(kind):
        hours, minutes, seconds = text.removesuffix("+00").removesuffix("Z").split(":")
        return int(
            (int(hours) * 3600 + int(minutes) * 60 + Decimal(seconds)) * PER_SECOND[kind.unit]
        )
    if pa.types.is_temporal(kind):
        return int(pa.scalar(text).cast(kind).value)
    return int(json.loads(text))


def is_nan(key: Key) -> bool:
    return isinstance(key, float) and math.isnan(key)
