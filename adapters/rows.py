"""An Arrow table as the JSON rows that `parqodec conform` expects.

Dates and times are spelled from their integers, since Python's types hold too few of them.
"""

import math
from datetime import date
from typing import Any

import pyarrow as pa
from pyarrow import types

DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}
DAYS_IN_400_YEARS = 146_097
EPOCH = date(1970, 1, 1).toordinal()


def rows_of(table: pa.Table) -> list[dict[str, Any]]:
    columns = [[value(cell) for cell in column] for column in table.columns]
    return [dict(zip(table.column_names, row, strict=True)) for row in zip(*columns, strict=True)]


def value(cell: pa.Scalar) -> Any:
    kind = cell.type
    if not cell.is_valid:
        return None
    if isinstance(kind, pa.BaseExtensionType) or types.is_dictionary(kind):
        return value(cell.value)
    if types.is_struct(kind):
        return {field.name: value(cell[index]) for index, field in enumerate(kind)}
    if types.is_map(kind):
        return [{"key": value(pair[0]), "value": value(pair[1])} for pair in cell.values]
    if types.is_nested(kind):
        return [value(item) for item in cell.values]
    if types.is_date32(kind):
        return day(cell.value)
    if types.is_time(kind):
        return clock(cell.value, kind.unit)
    if types.is_timestamp(kind):
        days, rest = divmod(cell.value, 86_400 * 10 ** DIGITS[kind.unit])
        return f"{day(days)}T{clock(rest, kind.unit)}{'Z' if kind.tz else ''}"
    return plain(cell.as_py())


def plain(item: Any) -> Any:
    if isinstance(item, bytes):
        return item.hex()
    if isinstance(item, pa.MonthDayNano):
        seconds, nanos = divmod(item.nanoseconds, 10**9)
        return f"P{item.months}M{item.days}DT{seconds}.{nanos:09}S"
    if isinstance(item, float) and not math.isfinite(item):
        return str(item)
    return item if isinstance(item, bool | int | float | str) else str(item)


def day(days: int) -> str:
    cycles, rest = divmod(days + EPOCH - 1, DAYS_IN_400_YEARS)
    near = date.fromordinal(rest + 1)
    year = near.year + 400 * cycles
    return f"{'-' if year < 0 else ''}{abs(year):04}-{near.month:02}-{near.day:02}"


def clock(count: int, unit: str) -> str:
    seconds, fraction = divmod(count, 10 ** DIGITS[unit])
    time = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{time}.{fraction:0{DIGITS[unit]}}"
