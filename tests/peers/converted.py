"""Check that pyarrow, DuckDB and Polars read the right values from what `convert` writes.

    python3 tests/peers/converted.py target/debug/parqodec

Python's own `csv`, `json` and `gzip` write the text from the values that the peers must find.
"""

import csv
import gzip
import io
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow.parquet as pq

from servers import Files, Server
from values import expect

Row = dict[str, Any]

# Their text is past the first MiB, from which a schema is inferred.
ROWS = 12_000
TEXTS = ["plain", 'a "quote"', "a,b;c\td", "two\nlines", "é😀", "=1+1"]
TAGS = """
name=id, type=INT32, convertedtype=UINT_16, encoding=DELTA_BINARY_PACKED
name=price, type=INT64, convertedtype=DECIMAL, precision=12, scale=2, repetitiontype=OPTIONAL
name=at, type=INT64, convertedtype=TIMESTAMP_MILLIS, omitstats=true
"""


def flat_rows(rng: random.Random) -> list[Row]:
    """Return rows whose last widens two columns."""

    def mostly(value: object) -> object:
        return None if rng.random() < 0.1 else value

    rows: list[Row] = [
        {
            "id": n,
            "zip": mostly(f"{rng.randrange(20_000):05}"),
            "card": Decimal(rng.randrange(10**19, 10**20)),
            "ratio": mostly(rng.uniform(-1, 1)),
            "ok": mostly(rng.random() < 0.5),
            "day": mostly(date(1999, 1, 1) + timedelta(days=rng.randrange(10_000))),
            "at": datetime(2024, 2, 29) + timedelta(milliseconds=rng.randrange(10**10)),
            "text": mostly(rng.choice(TEXTS)),
            "count": float(n),
            "code": str(n),
        }
        for n in range(ROWS)
    ]
    rows[-1] |= {"count": 0.5, "code": "A7"}
    return rows


def nested_rows(rng: random.Random) -> list[Row]:
    def item() -> Row:
        return {"sku": rng.choice(TEXTS), "sizes": rng.choice([None, [], [1, None, 2**62]])}

    return [
        {
            "id": n,
            "place": rng.choice([None, {"lat": rng.random(), "open": True}]),
            "items": rng.choice([None, [], [item()], [item(), None, item()]]),
        }
        for n in range(2000)
    ]


def as_csv(rows: list[Row], delimiter: str = ",") -> bytes:
    def cell(value: object) -> object:
        return int(value) if isinstance(value, float) and value.is_integer() else value

    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(rows[0])
    writer.writerows(map(cell, row.values()) for row in rows)
    return text.getvalue().encode()


def as_lines(rows: list[Row]) -> bytes:
    return "".join(json.dumps(row, default=str) + "\n" for row in rows).encode()


def readings(path: Path) -> Iterator[tuple[str, list[Row]]]:
    yield "pyarrow", pq.read_table(path).to_pylist()
    yield "Polars", pl.read_parquet(path).to_dicts()
    relation = duckdb.read_parquet(str(path))
    yield "DuckDB", [dict(zip(relation.columns, row, strict=True)) for row in relation.fetchall()]


def main(program: str, folder: Path) -> None:
    rng = random.Random(0)
    flat, nested = flat_rows(rng), nested_rows(rng)
    priced = [
        {"id": n, "price": Decimal(n - 50) / 100 if n % 3 else None, "at": flat[n]["at"]}
        for n in range(100)
    ]
    files = {
        "flat.csv": as_csv(flat),
        "flat.tsv.gz": gzip.compress(as_csv(flat, "\t"), 1),
        "head.csv": as_csv(flat[:100]),
        "tail.csv": as_csv(flat[-100:], ";"),
        "nested.jsonl": as_lines(nested),
        "nested.json": json.dumps(nested, indent=2, ensure_ascii=False).encode(),
        "priced.csv": as_csv(priced),
        "priced.jsonl": as_lines(priced),
        "tags": TAGS.encode(),
    }
    served = Files()
    for name, content in files.items():
        (folder / name).write_bytes(content)
        served.files[f"/{name}"] = content
    # The server is on 127.0.0.1.
    url = Server(served).url
    cases = [
        ("flat.csv --row-group-rows 5000 --page-version 2", flat),
        (f"{url}/flat.tsv.gz?version=1 --compression zstd", flat),
        ("head.csv tail.csv", flat[:100] + flat[-100:]),
        ("nested.json --encoding auto", nested),
        ("-", nested),
        ("priced.csv --schema tags", priced),
        ("priced.jsonl --schema tags", priced),
    ]
    for arguments, expected in cases:
        line = [str(Path(program).resolve()), "convert", *arguments.split(), "-o", "out", "--force"]
        subprocess.run(line, cwd=folder, env={}, input=files["nested.jsonl"], check=True)
        for peer, rows in readings(folder / "out"):
            expect(len(rows) == len(expected), f"{arguments}: {peer} has {len(rows)} rows")
            wrong = next(
                (pair for pair in zip(rows, expected, strict=True) if pair[0] != pair[1]), None
            )
            expect(wrong is None, f"{arguments}: {peer} and the text have {wrong}")
    print(f"pyarrow, DuckDB and Polars read {len(cases)} conversions")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
