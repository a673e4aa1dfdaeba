"""Prints a Parquet file's rows as Polars reads them."""

import polars as pl
import pyarrow as pa

from protocol import main


def read(path: str) -> pa.Table:
    return pl.read_parquet(path, glob=False).to_arrow()


if __name__ == "__main__":
    main(read)
