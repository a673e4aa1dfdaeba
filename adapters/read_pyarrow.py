"""Prints a Parquet file's rows as pyarrow reads them."""

import pyarrow as pa
import pyarrow.parquet as pq

from protocol import main


def read(path: str) -> pa.Table:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        table = file.read(use_threads=False)
    table.validate(full=True)
    return table


if __name__ == "__main__":
    main(read)
