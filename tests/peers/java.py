"""parquet-java, from the jars in the pyspark package. Spark itself is not started."""

import subprocess
from importlib.util import find_spec
from os import pathsep
from pathlib import Path

import pyarrow as pa

from bounds import Reported, Truth
from peers import Filter, Peer
from values import Key, Mismatch, key_of_physical

JARS = "parquet-", "hadoop-client-", "slf4j-api", "snappy-", "zstd-", "aircompressor", "jts-"


def pyspark_jars() -> Path | None:
    package = find_spec("pyspark")
    return Path(package.origin).with_name("jars") if package and package.origin else None


class ParquetJava(Peer):
    name = "parquet-java"

    def __init__(self, jars: Path) -> None:
        chosen = (str(jar) for jar in sorted(jars.glob("*.jar")) if jar.name.startswith(JARS))
        probe = Path(__file__).with_name("Probe.java")
        command = [
            "java",
            "-Dslf4j.internal.verbosity=ERROR",
            "-cp",
            pathsep.join(chosen),
            str(probe),
        ]
        # It exits when its input closes, as this process ends.
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )

    def ask(self, *request: object) -> list[str]:
        assert self.process.stdin and self.process.stdout
        print(*request, sep="\t", file=self.process.stdin, flush=True)
        status, *answer = self.process.stdout.readline().rstrip("\n").split("\t")
        if status != "ok":
            raise Mismatch(" ".join(answer) or "Java has exited")
        return answer

    def read(self, path: Path, columns: list[str]) -> pa.Table:
        """One row, with a digest of each column's type, levels and values."""
        return pa.table([[digest] for digest in self.ask("read", path, *columns)], columns)

    def select(self, path: Path, where: Filter) -> list[int]:
        rows = self.ask("select", path, where.reference, where.column, where.test, where.row)
        return [int(row) for row in rows]

    def statistics(self, path: Path, chunks: list[Truth]) -> list[Reported]:
        reports = []
        for answer, chunk in zip(self.ask("statistics", path), chunks, strict=True):
            nulls, *bounds = answer.split(" ")
            low = high = None
            if bounds:
                low, high = (key_of_physical(parse(bound), chunk.kind) for bound in bounds)
            reports.append(Reported(low, high, None if nulls == "-1" else int(nulls)))
        return reports


def parse(text: str) -> Key:
    tag, value = text[0], text[1:]
    return bytes.fromhex(value) if tag == "x" else float(value) if tag == "f" else int(value)
