"""Prints a Parquet file's rows as DuckDB reads them."""

import glob

import duckdb
import pyarrow as pa

from protocol import main

DATABASE = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


def read(path: str) -> pa.Table:
    query = "FROM read_parquet(?, hive_partitioning = false)"
    try:
        return DATABASE.execute(query, [glob.escape(path)]).to_arrow_table()
    except (duckdb.InternalException, duckdb.FatalException) as error:
        # DuckDB's word for a failed assertion, after which the database may be unusable.
        raise SystemExit(error) from error


if __name__ == "__main__":
    main(read)
