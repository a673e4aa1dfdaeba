"""One peer turning text into Parquet, alone in its process so that the peak of memory is its own.

It takes a peer, a number of threads, a tiny input to warm up on, the input and the output, and
prints the seconds that the input took.
"""

import os
import sys
import time
from collections.abc import Callable

Converter = Callable[[str, str], object]
SAMPLE_ROWS = 2000  # about our MiB; Polars' own 100 would miss the types of sparse columns


def is_csv(source: str) -> bool:
    """Otherwise it is JSON lines."""
    return source.endswith(".csv")


def polars(threads: int) -> Converter:
    """The streaming engine."""
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars as pl

    def convert(source: str, output: str) -> None:
        if is_csv(source):
            frame = pl.scan_csv(source, try_parse_dates=True)
        else:
            frame = pl.scan_ndjson(source, infer_schema_length=SAMPLE_ROWS)
        frame.sink_parquet(output, compression="snappy")

    return convert


def pyarrow(threads: int) -> Converter:
    """Its streaming reader, feeding its writer."""
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.json
    import pyarrow.parquet as pq

    pa.set_cpu_count(threads)
    reading = pyarrow.csv.ReadOptions(use_threads=threads > 1, block_size=4 << 20)
    reading_json = pyarrow.json.ReadOptions(use_threads=threads > 1, block_size=4 << 20)
    nulls = pyarrow.csv.ConvertOptions(
        null_values=[""], strings_can_be_null=True, quoted_strings_can_be_null=False
    )

    def convert(source: str, output: str) -> None:
        if is_csv(source):
            batches = pyarrow.csv.open_csv(source, read_options=reading, convert_options=nulls)
        else:
            batches = pyarrow.json.open_json(source, read_options=reading_json)
        with pq.ParquetWriter(output, batches.schema, compression="snappy") as writer:
            for batch in batches:
                writer.write_batch(batch)

    return convert


def duckdb(threads: int) -> Converter:
    """COPY from its sniffing reader."""
    import duckdb

    database = duckdb.connect(config={"threads": threads, "autoinstall_known_extensions": False})

    def convert(source: str, output: str) -> None:
        rows = "read_csv($1, allow_quoted_nulls = false)" if is_csv(source) else "read_ndjson($1)"
        database.execute(f"COPY (FROM {rows}) TO $2 (COMPRESSION snappy)", [source, output])

    return convert


PEERS = {"polars": polars, "pyarrow": pyarrow, "duckdb": duckdb}


def main() -> None:
    """A peer's first call loads code and starts threads, which must not count against it."""
    peer, threads, tiny, source, output = sys.argv[1:]
    convert = PEERS[peer](int(threads))
    convert(tiny, output)
    start = time.perf_counter()
    convert(source, output)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
