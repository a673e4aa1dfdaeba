"""Checks that pyarrow finds its own geospatial statistics in those that we compute."""

import argparse
import math
import random
import struct
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

from values import expect

ROWS, GROUP_ROWS = 2000, 4


class Wkb(pa.ExtensionType):  # type: ignore[misc]
    """pyarrow writes a column of this type as GEOMETRY."""

    def __init__(self) -> None:
        super().__init__(pa.binary(), "geoarrow.wkb")

    def __arrow_ext_serialize__(self) -> bytes:
        return b"{}"

    @classmethod
    def __arrow_ext_deserialize__(cls, storage: object, serialized: bytes) -> "Wkb":
        return cls()


def shape(rng: random.Random, kind: int, dimensions: int) -> bytes:
    order = rng.choice("<>")

    def vertex() -> bytes:
        count = [2, 3, 3, 4][dimensions]
        numbers = [math.nan if rng.random() < 0.1 else rng.uniform(-1e6, 1e6) for _ in range(count)]
        return struct.pack(f"{order}{count}d", *numbers)

    def counted(parts: list[bytes]) -> bytes:
        return struct.pack(f"{order}I", len(parts)) + b"".join(parts)

    def path() -> bytes:
        return counted([vertex() for _ in range(rng.randrange(5))])

    parts = range(rng.randrange(3))
    if kind <= 2:
        body = vertex() if kind == 1 else path()
    elif kind == 3:
        body = counted([path() for _ in parts])
    else:
        kinds = [rng.randint(1, 7) if kind == 7 else kind - 3 for _ in parts]
        body = counted([shape(rng, member, dimensions) for member in kinds])
    return struct.pack(f"{order}BI", order == "<", 1000 * dimensions + kind) + body


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the parqodec command")
    binary = parser.parse_args().binary.resolve()
    rng = random.Random(1)
    shapes = [shape(rng, rng.randint(1, 7), rng.randrange(4)) for _ in range(ROWS)]
    table = pa.table({"g": pa.ExtensionArray.from_storage(Wkb(), pa.array(shapes, pa.binary()))})
    with TemporaryDirectory() as name:
        theirs, bare, ours = (Path(name) / file for file in ("theirs", "bare", "ours"))
        pq.write_table(table, theirs, row_group_size=GROUP_ROWS)
        subprocess.run([binary, "verify", theirs], check=True, stdout=subprocess.DEVNULL)
        for source, copy, level in (theirs, bare, "none"), (bare, ours, "all"):
            command = [binary, "rewrite", source, "-o", copy, "--statistics", level]
            subprocess.run(command, check=True)
        expect(pq.read_table(ours)["g"].to_pylist() == shapes, "the shapes differ")
        files = [pq.read_metadata(path) for path in (theirs, bare, ours)]
    for group in range(ROWS // GROUP_ROWS):
        wanted, none, found = (file.row_group(group).column(0).geo_statistics for file in files)
        expect(none is None, f"row group {group} kept {none}")
        expect(found.to_dict() == wanted.to_dict(), f"row group {group}: {found} for {wanted}")
    print(f"{ROWS // GROUP_ROWS} row groups have pyarrow's statistics")


if __name__ == "__main__":
    main()
