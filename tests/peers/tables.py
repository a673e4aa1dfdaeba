"""Seeded Arrow tables that cover every type and the awkward values of each."""

import json
import math
import struct
from collections.abc import Sequence
from decimal import Decimal
from random import Random
from typing import Any

import pyarrow as pa

GROUP_ROWS = 300
ROWS = 3 * GROUP_ROWS
PAGE_ROWS = 70
DAY = 86_400
# The days from 1970 to 0001-01-01 and to 9999-12-31.
FIRST_DAY, LAST_DAY = -719_162, 2_932_896
PER_SECOND = {"ms": 10**3, "us": 10**6, "ns": 10**9}
LETTERS = "abcXYZ 09\"'\\\n\x7féßЖ中\ud7ff\ue000😀\U0010ffff"

Columns = dict[str, pa.Array]


def spread(rng: Random, pool: Sequence[Any]) -> list[Any]:
    """An ascending, a shuffled and a descending row group, apart in range so that filters prune."""
    values = sorted([*pool, *rng.choices(pool, k=ROWS - len(pool))])
    low, middle, high = (values[at : at + GROUP_ROWS] for at in range(0, ROWS, GROUP_ROWS))
    rng.shuffle(middle)
    return low + middle + high[::-1]


def optional(rng: Random, values: list[Any], kind: pa.DataType) -> pa.Array:
    """Scatters nulls and fills whole pages with them, sparing the extremes."""
    mask = [row % GROUP_ROWS != 0 and rng.random() < 0.1 for row in range(ROWS)]
    mask[PAGE_ROWS : 2 * PAGE_ROWS + 5] = [True] * (PAGE_ROWS + 5)
    return pa.array([None if null else v for v, null in zip(values, mask, strict=True)], kind)


def integers(rng: Random, low: int, high: int) -> list[int]:
    """Both limits, and numbers of every magnitude between them."""
    pool = [rng.randint(low, high) >> rng.choice([0, rng.randrange(64)]) for _ in range(250)]
    return spread(rng, [low, high, 0, *pool])


def floats(rng: Random, code: str, largest: float, tiniest: float) -> list[float]:
    pool = [rng.uniform(-1, 1) * rng.choice([1, 1000, largest]) for _ in range(250)]
    pool += [0.0, -0.0, tiniest, -tiniest, largest, -largest, math.inf, -math.inf]
    return spread(rng, [struct.unpack(code, struct.pack(code, value))[0] for value in pool])


def words(rng: Random, longest: int) -> list[str]:
    return ["".join(rng.choices(LETTERS, k=rng.randint(0, longest))) for _ in range(250)]


def decimals(rng: Random, *kinds: pa.DataType) -> Columns:
    columns = {}
    for kind in kinds:
        limit = 10**kind.precision - 1
        values = [Decimal(f"{n}e-{kind.scale}") for n in integers(rng, -limit, limit)]
        columns[f"decimal_{kind.precision}"] = optional(rng, values, kind)
    return columns


def numbers(rng: Random) -> Columns:
    columns = {"boolean": optional(rng, spread(rng, [False, True]), pa.bool_())}
    for bits in (8, 16, 32, 64):
        half = 1 << (bits - 1)
        for name, low, high in ((f"int{bits}", -half, half - 1), (f"uint{bits}", 0, 2 * half - 1)):
            columns[name] = optional(rng, integers(rng, low, high), pa.type_for_alias(name))
    for name, code, largest, tiniest in (
        ("float16", "e", 65504.0, 6e-8),
        ("float32", "f", 3.4028234e38, 1e-45),
        ("float64", "d", 1.7976931348623157e308, 5e-324),
    ):
        values = floats(rng, code, largest, tiniest)
        with_nan = [math.nan if math.isinf(v) or rng.random() < 0.02 else v for v in values]
        with_nan[GROUP_ROWS : 2 * GROUP_ROWS] = [math.nan] * GROUP_ROWS
        with_nan[-PAGE_ROWS * 2 :] = [math.nan] * (PAGE_ROWS * 2)
        zeros = [0.0] * GROUP_ROWS + [-0.0] * GROUP_ROWS + rng.choices([0.0, -0.0], k=GROUP_ROWS)
        for suffix, variant in (("", values), ("_nan", with_nan), ("_zeros", zeros)):
            column = optional(rng, variant, pa.float64())
            columns[name + suffix] = column.cast(pa.type_for_alias(name))
    # The differences between neighbours overflow.
    columns["int32_swings"] = pa.array([-(2**31), 2**31 - 1, 0] * GROUP_ROWS, pa.int32())
    columns["int64_swings"] = pa.array([-(2**63), 2**63 - 1, 0] * GROUP_ROWS, pa.int64())
    kinds = pa.decimal128(2, 2), pa.decimal128(18, 0), pa.decimal128(38, 10), pa.decimal256(60, 20)
    return columns | decimals(rng, *kinds)


def times(rng: Random) -> Columns:
    columns = {"date": optional(rng, integers(rng, FIRST_DAY, LAST_DAY), pa.date32())}
    for unit, ticks in PER_SECOND.items():
        kind = pa.time32(unit) if unit == "ms" else pa.time64(unit)
        columns[f"time_{unit}"] = optional(rng, integers(rng, 0, DAY * ticks - 1), kind)
        low, high = max(FIRST_DAY * DAY * ticks, -(9 * 10**18)), LAST_DAY * DAY * ticks
        for suffix, zone in (("", None), ("_utc", "UTC"), ("_tokyo", "Asia/Tokyo")):
            values = integers(rng, low, min(high, 9 * 10**18))
            columns[f"timestamp_{unit}{suffix}"] = optional(rng, values, pa.timestamp(unit, zone))
    return columns


def byte_arrays(rng: Random) -> Columns:
    def fixed(size: int) -> pa.Array:
        pool = [bytes(size), b"\xff" * size, *(rng.randbytes(size) for _ in range(250))]
        return optional(rng, spread(rng, pool), pa.binary(size))

    # Bounds are cut at 64 bytes: inside a character, and after ones that have no successor.
    stems = ["a" * 63 + "😀", "m" * 61 + "\ud7ff", "n" * 63 + "\x7f", "z" + "\U0010ffff" * 20]
    long_text = [stem + word for stem in stems for word in words(rng, 8)[:60]] + ["b" * 20_000]
    long_bytes = [
        stem + rng.randbytes(9)
        for stem in (bytes(70), b"\x7f" * 70, b"\x80" + b"\xff" * 70, b"\xff" * 70)
        for _ in range(50)
    ]
    binary = [rng.randbytes(rng.randrange(20)) for _ in range(250)]
    documents = [json.dumps({"word": word}) for word in words(rng, 12)]
    return {
        "string": optional(rng, spread(rng, words(rng, 10)), pa.string()),
        "string_long": optional(rng, spread(rng, long_text), pa.string()),
        "binary": optional(rng, spread(rng, binary), pa.binary()),
        "binary_long": optional(rng, spread(rng, long_bytes), pa.binary()),
        "json": optional(rng, spread(rng, documents), pa.string()).cast(pa.json_()),
        "uuid": fixed(16).cast(pa.uuid()),
        "fixed_1": fixed(1),
        "fixed_7": fixed(7),
    }


def table(columns: Columns) -> pa.Table:
    """Puts row numbers first. Columns without nulls are required."""
    rows = len(next(iter(columns.values())))
    columns = {"id": pa.array(range(rows), pa.int32())} | columns
    fields = [pa.field(name, array.type, array.null_count > 0) for name, array in columns.items()]
    return pa.table(list(columns.values()), pa.schema(fields))


def flat() -> pa.Table:
    rng = Random(1)
    columns = numbers(rng) | times(rng) | byte_arrays(rng)
    columns["null_type"] = pa.nulls(ROWS)
    for name in ("boolean", "int64", "float64", "string", "fixed_7"):
        present = columns[name].drop_null()
        columns[f"{name}_required"] = present.take(rng.choices(range(len(present)), k=ROWS))
        columns[f"{name}_single"] = pa.repeat(present[-GROUP_ROWS], ROWS)
        columns[f"{name}_all_null"] = pa.nulls(ROWS, present.type)
    return table(columns)


def nested() -> pa.Table:
    rng = Random(2)
    pools: dict[pa.DataType, Sequence[Any]] = {
        pa.bool_(): [False, True],
        pa.int32(): integers(rng, -(2**31), 2**31 - 1),
        pa.uint64(): integers(rng, 0, 2**64 - 1),
        pa.float64(): [math.nan if math.isinf(v) else v for v in floats(rng, "d", 1e300, 5e-324)],
        pa.string(): words(rng, 10),
        pa.decimal128(20, 2): [Decimal(f"{n}e-2") for n in integers(rng, -(10**19), 10**19)],
    }

    def value(field: pa.Field) -> Any:
        kind = field.type
        if field.nullable and rng.random() < 0.15:
            return None
        if pa.types.is_struct(kind):
            return {child.name: value(child) for child in kind}
        size = rng.choice([0, 1, 1, 2, 3])
        if pa.types.is_map(kind):
            return list(
                {value(kind.key_field): value(kind.item_field) for _ in range(size)}.items()
            )
        if pa.types.is_list(kind):
            return [value(kind.value_field) for _ in range(size)]
        return rng.choice(pools[kind])

    record = pa.struct([pa.field("n", pa.int32(), False), ("x", pa.float64()), ("s", pa.string())])
    deep = pa.uint64()
    for _ in range(4):
        deep = pa.struct([("flag", pa.bool_()), ("inner", pa.list_(deep))])
    fields = [
        pa.field("list", pa.list_(pa.int32())),
        pa.field("list_required", pa.list_(pa.field("element", pa.string(), False)), False),
        pa.field("list_of_lists", pa.list_(pa.list_(pa.decimal128(20, 2)))),
        pa.field("list_of_structs", pa.list_(record)),
        pa.field("struct", record),
        pa.field("struct_required", record, False),
        pa.field("map", pa.map_(pa.string(), pa.float64())),
        pa.field("map_of_lists", pa.map_(pa.int32(), pa.list_(pa.string()))),
        pa.field("deep", deep),
    ]
    columns = {f.name: pa.array([value(f) for _ in range(ROWS)], f.type) for f in fields}
    lengths = [3000 if row == 400 else 0 for row in range(ROWS)]
    columns["list_long_row"] = pa.array([range(n) for n in lengths], pa.list_(pa.int64()))
    return table(columns)


def everything() -> pa.Table:
    left, right = flat(), nested().drop_columns("id")
    return pa.table(left.columns + right.columns, pa.schema([*left.schema, *right.schema]))


def other_storage() -> pa.Table:
    """For the types that pyarrow writes on request: INT96, integer decimals and UTC times."""
    rng = Random(3)
    columns = {
        "int96": optional(rng, integers(rng, -(9 * 10**18), 9 * 10**18), pa.timestamp("ns")),
        "time_utc": optional(rng, integers(rng, 0, DAY * 10**6 - 1), pa.time64("us")),
    }
    return table(columns | decimals(rng, pa.decimal128(9, 2), pa.decimal128(18, 6)))


def overflowing(kind: pa.DataType, rows: int) -> pa.Table:
    """Starts with few distinct values, so a dictionary is begun, and then never repeats one."""
    keys = [row % 10 if row < 2000 else row * 0x9E3779B1 for row in range(rows)]
    values = [f"{key:016x}" * 256 for key in keys] if kind == pa.string() else keys
    return pa.table({"overflowing": pa.array(values, kind)})
