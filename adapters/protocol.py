"""What an adapter does besides reading: `parqodec conform`'s two ways of asking for rows."""

import json
import sys
from collections.abc import Callable

import pyarrow as pa

from rows import rows_of

# What a Rust program exits with after a panic.
CRASHED = 101


def answer(read: Callable[[str], pa.Table], path: str) -> tuple[str, str]:
    """Prints the rows, and returns the verdict with its message."""
    try:
        table = read(path)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        # A panic in a Rust extension is no `Exception`.
        verdict = "refused" if isinstance(error, Exception) else "crashed"
        return verdict, " ".join(f"{type(error).__name__}: {error}".split())
    for row in rows_of(table):
        print(json.dumps(row))
    return "ok", ""


def main(read: Callable[[str], pa.Table]) -> None:
    """Reads the file named by the argument, or else each that a line of standard input names."""
    if len(sys.argv) == 1:
        for line in sys.stdin:
            print(*answer(read, line.removesuffix("\n")), flush=True)
        return
    verdict, message = answer(read, sys.argv[1])
    if verdict != "ok":
        print(message, file=sys.stderr)
        sys.exit(CRASHED if verdict == "crashed" else 1)
