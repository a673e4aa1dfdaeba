"""`parqodec cat` beside pyarrow's reading of the same file."""

import json
import re
import struct
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from values import expect, is_list, key_of_text, keys, simplified

INTERVAL = re.compile(r"P(\d+)M(\d+)DT(\d+)\.(\d{3})S")
TEXT_WRAPPERS = pa.JsonType, pa.DictionaryType


def expected_rows(array: pa.Array) -> list[Any]:
    """Lists for all that is nested, with keys for leaves."""
    array = simplified(array)
    if pa.types.is_struct(array.type):
        children = zip(*map(expected_rows, array.flatten()), strict=True)
        rows = zip(array.is_valid().to_pylist(), children, strict=True)
        return [list(row) if is_valid else None for is_valid, row in rows]
    if is_list(array.type):
        items = iter(expected_rows(array.flatten()))
        lengths = array.value_lengths().to_pylist()
        return [None if n is None else [next(items) for _ in range(n)] for n in lengths]
    return [int(key) if isinstance(key, bool) else key for key in keys(array)]


def parsed(value: Any, kind: pa.DataType) -> Any:
    """A printed value in the form of `expected_rows`."""
    if value is None:
        return None
    if pa.types.is_map(kind):
        return [
            [parsed(e["key"], kind.key_type), parsed(e["value"], kind.item_type)] for e in value
        ]
    if pa.types.is_struct(kind):
        return [parsed(value[field.name], field.type) for field in kind]
    if is_list(kind):
        return [parsed(item, kind.value_type) for item in value]
    if isinstance(kind, TEXT_WRAPPERS) or kind in (pa.string(), pa.large_string()):
        return value.encode()
    if kind == pa.binary(12) and (interval := INTERVAL.fullmatch(value)):
        months, days, seconds, milliseconds = map(int, interval.groups())
        return struct.pack("<3I", months, days, 1000 * seconds + milliseconds)
    if pa.types.is_fixed_size_binary(kind) or kind in (pa.binary(), pa.large_binary(), pa.uuid()):
        return bytes.fromhex(value.replace("-", ""))
    return key_of_text(value, kind) if isinstance(value, str) else int(value)


def expect_same_print(path: Path, output: str) -> None:
    table = pq.read_table(path)
    # Numbers stay text until their type is known, which keeps the sign of "-0".
    rows = [json.loads(line, parse_int=str, parse_float=str) for line in output.split("\n")[:-1]]
    expect(all(list(row) == table.column_names for row in rows), "other columns")
    for field, column in zip(table.schema, table.columns, strict=True):
        for index, (row, expected) in enumerate(zip(rows, expected_rows(column), strict=True)):
            # Unlike ==, repr matches NaNs and tells the zeros apart.
            actual = repr(parsed(row[field.name], field.type))
            expect(
                actual == repr(expected),
                f"{field.name} in row {index}: {actual:.80} for {expected!r:.80}",
            )
