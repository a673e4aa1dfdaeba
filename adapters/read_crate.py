"""Prints a Parquet file's rows as the Arrow reader of the `parquet` crate reads them.

Build the program first: cargo build --manifest-path adapters/parquet-crate/Cargo.toml
"""

import subprocess
from pathlib import Path

import pyarrow as pa

from protocol import main

PROGRAM = Path(__file__).parent / "parquet-crate/target/debug/parquet-crate"


def read(path: str) -> pa.Table:
    done = subprocess.run([PROGRAM, path], capture_output=True, check=False)
    if done.returncode != 0:
        failure = ValueError if done.returncode == 1 else SystemExit
        raise failure(done.stderr.decode())
    return pa.ipc.open_stream(done.stdout).read_all()


if __name__ == "__main__":
    main(read)
