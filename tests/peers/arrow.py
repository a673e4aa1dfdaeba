"""pyarrow reads what the Arrow writer writes, and the Arrow reader reads pyarrow's files.

python3 tests/peers/arrow.py target/debug/examples/arrow_ipc
"""

import struct
import subprocess
import sys
import tempfile
import uuid
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from values import expect

ROWS = 70
ZONE = "Asia/Kolkata"


def column(kind: Any, *values: Any) -> Any:
    """The values and a null, over and over."""
    return pa.array(([*values, None] * ROWS)[:ROWS], kind)


def leaves() -> list[Any]:
    texts = ("", "né", "long enough to need a buffer")
    arrays = [pa.nulls(ROWS), column(pa.bool_(), True, False, False)]
    for bits in (8, 16, 32, 64):
        arrays.append(column(f"int{bits}", -(2 ** (bits - 1)), 2 ** (bits - 1) - 1))
        arrays.append(column(f"uint{bits}", 0, 2**bits - 1))
    floats = column(pa.float64(), -0.5, 1024.0, float("inf"))
    arrays += [floats.cast(kind) for kind in (pa.float16(), pa.float32(), pa.float64())]
    decimals = [(pa.decimal32, 9), (pa.decimal64, 18), (pa.decimal128, 5), (pa.decimal128, 38)]
    for make, digits in [*decimals, (pa.decimal256, 76)]:
        most = "9" * (digits - 2) + ".99"
        arrays.append(column(make(digits, 2), Decimal(most), Decimal(f"-{most}"), Decimal("-0.01")))
    arrays += [column(pa.date32(), -1, 20_000), column(pa.date64(), -86_400_000, 0)]
    for unit in ("s", "ms", "us", "ns"):
        arrays.append(column((pa.time32 if unit in ("s", "ms") else pa.time64)(unit), 0, 86_399))
        kinds = [pa.timestamp(unit), pa.timestamp(unit, ZONE), pa.duration(unit)]
        arrays += [column(kind, -1, 1_700_000_000) for kind in kinds]
    for kind in ("string", "large_string", "string_view", "binary", "large_binary", "binary_view"):
        arrays.append(column(getattr(pa, kind)(), *texts))
    arrays.append(column(pa.binary(3), b"JFK", b"\0\xff\0"))
    ids = column(pa.binary(16), uuid.UUID(int=7).bytes)
    arrays.append(pa.ExtensionArray.from_storage(pa.uuid(), ids))
    arrays.append(pa.ExtensionArray.from_storage(pa.json_(), column(pa.string(), "[1]", "{}")))
    sizes = pa.array(["S", "M", "L", "XL"])
    arrays.append(pa.DictionaryArray.from_arrays(column(pa.int8(), 2, 0), sizes, ordered=True))
    return arrays


def nested() -> list[Any]:
    # pyarrow reads an element under the name that the file has for it.
    element = pa.field("element", pa.string())
    lists: tuple[list[str | None], ...] = (["a", None], [], ["b"])
    point = pa.struct([pa.field("x", pa.int32(), nullable=False), ("tags", pa.list_(element))])
    points = ({"x": 1, "tags": ["a"]}, {"x": 2, "tags": None})
    kinds = (pa.list_, pa.large_list, pa.list_view, pa.large_list_view)
    return [
        *(column(make(element), *lists) for make in kinds),
        pa.array([["a", None]] * ROWS, pa.list_(element, 2)),
        column(point, *points),
        column(pa.list_(pa.field("element", point)), [*points, None], []),
        column(pa.map_(pa.string(), point), [("k", points[0]), ("l", None)], []),
    ]


def sample() -> Any:
    arrays = leaves() + nested()
    fields = [
        pa.field(f"c{index}", array.type, metadata={"PARQUET:field_id": str(index), "unit": "m"})
        for index, array in enumerate(arrays)
    ]
    return pa.table(arrays, pa.schema(fields, {"origin": "test"})).slice(3)


def expect_same(found: Any, expected: Any, what: str) -> None:
    expect(found.schema.metadata == expected.schema.metadata, f"{what}: {found.schema.metadata}")
    for field, other in zip(found.schema, expected.schema, strict=True):
        expect(field.equals(other), f"{what}: {field} for {other}")
        expect(field.metadata == other.metadata, f"{what}: {field.metadata} in {field}")
        ours, theirs = found[field.name], expected[field.name]
        expect(ours.equals(theirs), f"{what}: other values in {field}")


def main() -> None:
    example, table = Path(sys.argv[1]).absolute(), sample()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def read(file: str) -> Any:
            subprocess.run([example, "from-parquet", file, f"{file}.arrows"], cwd=name, check=True)
            return pa.ipc.open_stream((folder / f"{file}.arrows").read_bytes()).read_all()

        def write(rows: Any, file: str) -> None:
            with pa.ipc.new_stream(str(folder / f"{file}.in"), rows.schema) as stream:
                stream.write_table(rows, max_chunksize=25)
            subprocess.run([example, "to-parquet", f"{file}.in", file], cwd=name, check=True)

        write(table, "ours")
        pq.write_table(table, folder / "theirs", row_group_size=40)

        # pyarrow changes a few types on the way through its own files too.
        ours, theirs = (pq.ParquetFile(folder / file).read() for file in ("ours", "theirs"))
        expect_same(ours, theirs, "pyarrow on our file")
        pairs = zip(table.schema.types, ours.schema.types, strict=True)
        changed = {str(written).split(",")[0] for written, kind in pairs if written != kind}
        known = {"date64[ms]", "time32[s]", "timestamp[s]", "timestamp[s"}
        expect(changed <= known, f"pyarrow reads other types for {changed}")
        expect_same(ours.cast(table.schema), table, "pyarrow on our file, cast back")
        expect_same(read("ours"), table, "our reader on our file")
        expect_same(read("theirs"), table, "our reader on pyarrow's file")

        # These come back as what Parquet stores.
        interval = pa.array([(1, 2, 3_000_000)] * 2, pa.month_day_nano_interval())
        runs = pa.RunEndEncodedArray.from_arrays([2], ["a"])
        write(pa.table({"interval": interval, "runs": runs}), "odd")
        row = {"interval": struct.pack("<3I", 1, 2, 3), "runs": "a"}
        found = pq.ParquetFile(folder / "odd").read().to_pylist()
        expect(found == [row, row], f"pyarrow reads {found}")
    print(f"{table.num_columns} types agree with pyarrow {pa.__version__} in both directions")


if __name__ == "__main__":
    main()
