"""Measures the peers' tables of docs/format-support.md, and prints them.

Usage: support.py PARQODEC [FILES]

Build adapters/parquet-crate first.
"""

import json
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyarrow.parquet.encryption as pe

from gaps import FAILURES
from peers import DuckDb, Filter, Polars, PyArrow
from values import expect

ADAPTERS = Path(__file__).resolve().parents[2] / "adapters"
READERS = {"crate": "`parquet` crate", "pyarrow": "pyarrow", "duckdb": "DuckDB", "polars": "Polars"}
ROWS, ROW, KEY = 8000, 7000, "0123456789abcdef"


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def table(heading: str, rows: Iterable[list[str]]) -> None:
    print(line([heading, *READERS.values()]), "|---" * (1 + len(READERS)) + "|", sep="\n")
    print(*map(line, rows), "", sep="\n")


def crate(path: Path, *options: str) -> pa.Table:
    command = [str(ADAPTERS / "parquet-crate/target/debug/parquet-crate"), str(path), *options]
    stream = subprocess.run(command, capture_output=True, check=True).stdout
    return pa.ipc.open_stream(stream).read_all()


def gives(expected: object, attempt: Callable[[], object]) -> str:
    try:
        return "yes" if attempt() == expected else "wrong"
    except FAILURES:
        return "no"


class Survey:
    def __init__(self, program: str, folder: Path) -> None:
        self.program, self.folder = program, folder

    def run(self, *arguments: object, check: bool = True) -> list[Any]:
        command = [self.program, *map(str, arguments)]
        done = subprocess.run(command, stdout=subprocess.PIPE, check=check)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def features(self, files: str) -> None:
        """What `conform` finds."""
        support: dict[str, list[str]] = {}
        totals = []
        for reader in READERS:
            adapter = shlex.join([sys.executable, str(ADAPTERS / f"read_{reader}.py")])
            options = "--session", "--timeout=60", "--format=jsonl", "-o", self.folder / reader
            for found in self.run(
                "conform", "--reader", adapter, "--count", files, *options, check=False
            ):
                if found["kind"] == "feature":
                    support.setdefault(found["feature"], []).append(found["support"])
                elif found["kind"] == "cause":
                    print(reader, found, file=sys.stderr)
                else:
                    totals.append(str(found["right"]))
        everywhere = [name for name, cells in support.items() if set(cells) == {"yes"}]
        rows = [[f"`{name}`", *cells] for name, cells in support.items() if name not in everywhere]
        table("Feature", [*rows, [f"Files read right, of {files}", *totals]])
        print("All read", ", ".join(f"`{name}`" for name in everywhere), "\n")

    def write(self, keys: list[int], *options: object) -> Path:
        # A new name each time, since peers.py caches tables by their path.
        source, path = self.folder / "source.parquet", self.folder / f"{uuid4()}.parquet"
        pq.write_table(pa.table({"key": keys, "id": range(ROWS)}), source)
        self.run("rewrite", source, "-o", path, "--encoding=plain", *options)
        return path

    def pruning(self, keys: list[int], *options: str) -> list[str]:
        """Who finds a key although the first page is wiped out, and only `options` rule it out."""
        path = self.write(keys, *options)
        file = bytearray(path.read_bytes())
        for page in self.run("pages", path, "--row-group=0", "--format=jsonl"):
            if page["page"] == 0:
                file[page["offset"] : page["offset"] + 100] = b"\xff" * 100
        damaged = self.folder / "damaged.parquet"
        damaged.write_bytes(file)
        ours = self.run("cat", damaged, "--format=jsonl", f"--where=key = {keys[ROW]}")
        expect(ours == [{"key": keys[ROW], "id": ROW}], "parqodec skips the page")

        def by_crate(file: Path) -> list[int]:
            rows = crate(file, "--find", str(keys[ROW])).to_pylist()
            return [row["id"] for row in rows if row["key"] == keys[ROW]]

        where = Filter(path, "key", "=", ROW)
        finders: list[Callable[[Path], list[int]]] = [by_crate]
        finders += [partial(peer.select, where=where) for peer in (PyArrow(), DuckDb(), Polars())]
        expect(all(find(path) == [ROW] for find in finders), "all find it in the intact file")
        return [gives([ROW], partial(find, damaged)) for find in finders]

    def decryption(self, *options: str) -> list[str]:
        """Who reads a file with one key for all."""
        (self.folder / "keys").write_text(f"footer = {KEY.encode().hex()}")
        path = self.write(list(range(ROWS)), "--encrypt", self.folder / "keys", *options)
        duckdb = DuckDb().database.execute(f"PRAGMA add_parquet_key('k', '{KEY}')")
        query = "FROM read_parquet(?, encryption_config = {footer_key: 'k'})"
        properties = pe.create_decryption_properties(KEY.encode())
        polars_keys = pl.ParquetDecryptionProperties(footer_key=KEY.encode())
        readers: list[Callable[[], pa.Table]] = [
            lambda: crate(path, "--key", KEY),
            lambda: pq.ParquetFile(path, decryption_properties=properties).read(),
            lambda: duckdb.sql(query, params=[str(path)]).to_arrow_table(),
            lambda: pl.scan_parquet(path, decryption=polars_keys).collect().to_arrow(),
        ]
        return [gives(list(range(ROWS)), partial(ids, read)) for read in readers]

    def probes(self) -> Iterator[list[str]]:
        # Each half of `mixed` spans nearly all keys.
        ordered, mixed = list(range(ROWS)), [*range(0, ROWS, 2), *range(1, ROWS, 2)]
        halves = f"--row-group-rows={ROWS // 2}", "--statistics=chunk"
        yield ["Skips row groups by statistics", *self.pruning(ordered, *halves)]
        yield ["Skips pages by the page index", *self.pruning(ordered, "--page-rows=1000")]
        yield [
            "Skips row groups by Bloom filters",
            *self.pruning(mixed, *halves, "--bloom-filter=key"),
        ]
        yield ["Decrypts AES_GCM_V1", *self.decryption()]
        yield ["Decrypts it under a plain footer", *self.decryption("--plain-footer")]
        yield ["Decrypts AES_GCM_CTR_V1", *self.decryption("--cipher=ctr")]


def ids(read: Callable[[], pa.Table]) -> list[int]:
    return list(read()["id"].to_pylist())


def main(program: str, files: str = "1000") -> None:
    with TemporaryDirectory() as folder:
        survey = Survey(program, Path(folder))
        table("The reader", survey.probes())
        survey.features(files)


if __name__ == "__main__":
    main(*sys.argv[1:])
