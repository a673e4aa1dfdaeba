"""Fails if a reader disagrees with generated files in a way that the manual does not explain.

Usage: conformance.py PARQODEC [FILES]

The explained disagreements are the tables of docs/format-support.md. They are left out of the
files, so that none can hide a new one. Our own `cat` and `verify` get files with every feature.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
READERS = "pyarrow", "DuckDB", "Polars"


def explained(reader: str) -> list[str]:
    """The features in the first column of the table under the reader's heading."""
    manual = (ROOT / "docs/format-support.md").read_text()
    section = manual.split(f"\n### {reader}\n")[1].split("\n#")[0]
    cells = re.findall(r"^\|([^|]*)\|", section, re.MULTILINE)
    return re.findall(r"`([^`]+)`", " ".join(cells))


def main(parqodec: str, files: str = "400") -> int:
    verified = '"$0" verify "$1" >&2 && exec "$0" cat --format jsonl "$1"'
    runs = {"parqodec": ["--reader", shlex.join(["sh", "-c", verified, parqodec, "{}"])]}
    for reader in READERS:
        adapter = [sys.executable, str(ROOT / f"adapters/read_{reader.lower()}.py")]
        without = ",".join(explained(reader))
        runs[reader] = ["--reader", shlex.join(adapter), "--session", "--without", without]
    failed = False
    for reader, arguments in runs.items():
        kept = Path(tempfile.mkdtemp(prefix="conformance-"))
        command = [parqodec, "conform", "--count", files, "--timeout", "60", "-o", str(kept)]
        run = subprocess.run(command + arguments, stdout=subprocess.PIPE, text=True, check=False)
        # What follows the support table.
        print(f"{reader}:", run.stdout.partition("\n\n")[2].strip(), flush=True)
        if run.returncode == 0:
            kept.rmdir()
        failed |= run.returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
