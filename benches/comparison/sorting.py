"""`rewrite --sort-by` against DuckDB and Polars, and `convert --recipe` against DuckDB."""

import json
import math
import os
import random
import subprocess
import sys
import tempfile
import uuid
from dataclasses import asdict
from pathlib import Path

import duckdb
import polars as pl
import pyarrow.parquet as pq

from . import affinity
from .cases import Result, Results
from .programs import COMMAND, peak, run_quietly
from .python_peers import connect, quoted
from .race import Entry, race

THREADS = 2
# The column to sort by, and the MiB in which to sort ten times as much.
KEYS = {"lineitem": ("l_partkey", 128), "logs": ("url", 256)}
SAMPLES, SAMPLE_ROWS = 2000, 1000
SORTS = ("uuid", "species")
RECIPE = f"""
table_name: genes
input_path_suffix: /tables/genes.tsv
columns: {{gene: VARCHAR, reads: INTEGER, abundance: DOUBLE}}
header: {{version: 1, names: 2}}
columns_to_split:
  gene: {{delimiter: '[|.]', parts: {{family: 1, genus: 2, species: 3}}}}
columns_to_sort: {list(SORTS)}
"""
# Splitting once, and without a regular expression, is DuckDB's fastest way.
TABLE = """
CREATE OR REPLACE TABLE genes AS
WITH heads AS (
    SELECT filename, parse_path(filename)[-3] AS uuid, string_split(content[:200], chr(10)) AS lines
    FROM read_text($files)
), samples AS MATERIALIZED (
    SELECT filename, uuid, lines[1] AS version, lines[2] AS names FROM heads
), cells AS (
    SELECT *, string_split(replace(gene, '.', '|'), '|') AS parts
    FROM read_csv($files, columns = {gene: 'VARCHAR', reads: 'INTEGER', abundance: 'DOUBLE'},
                  delim = chr(9), skip = 2, header = false, auto_detect = false, filename = true)
)
SELECT parts[1] AS family, parts[2] AS genus, parts[3] AS species, gene, reads, abundance,
       uuid, version, names
FROM cells JOIN samples USING (filename)
"""


def measure(mebibytes: int, *arguments: object) -> Results:
    """Race in a new interpreter, because Polars reads its settings when it is imported."""
    polars = {"POLARS_MAX_THREADS": str(THREADS)}
    with affinity.cpus(THREADS), tempfile.TemporaryDirectory() as spill:
        if mebibytes:
            polars["POLARS_OOC_MEMORY_BUDGET_MB"] = str(mebibytes * 2**20 // 10**6)
            polars["POLARS_OOC_SPILL_DIR"] = spill
        printed = subprocess.check_output(
            [sys.executable, "-m", __name__, *map(str, [mebibytes, *arguments])],
            cwd=Path(__file__).parents[1],
            env=os.environ | polars,
        )
    return {name: Result(**result) for name, result in json.loads(printed).items()}


def ours(*arguments: object) -> list[str]:
    """A command line."""
    return [str(COMMAND), *map(str, arguments), "--force", f"--threads={THREADS}"]


def database(folder: Path) -> duckdb.DuckDBPyConnection:
    """DuckDB on the same threads, and spilling to the same disk."""
    connection = connect()
    connection.execute(f"SET threads = {THREADS}; SET temp_directory = {quoted(folder / 'spill')}")
    return connection


def expect_same(files: list[Path], key: str) -> None:
    """All must have the same rows and the same key in each place. The peers are not stable."""
    query = f"""SELECT count(*), sum(hash(*COLUMNS(* EXCLUDE file_row_number))),
        sum(hash(file_row_number, {key})) FROM read_parquet(?, file_row_number = true)"""
    with database(files[0].parent) as connection:
        digests = {file: connection.execute(query, [str(file)]).fetchone() for file in files}
    if len(set(digests.values())) > 1:
        sys.exit(f"the rows sorted by {key} differ: {digests}")


def sort(source: Path, key: str, mebibytes: int, rounds: int, folder: Path) -> Results:
    """Sort a file into another, within a budget unless that is 0."""
    budget = [f"--memory={mebibytes}MiB"] if mebibytes else []
    line = ours("rewrite", source, "-o", folder / "ours.parquet", f"--sort-by={key}", *budget)
    query = f"FROM read_parquet({quoted(source)}) ORDER BY {key}"
    copy = f"COPY ({query}) TO {quoted(folder / 'duckdb.parquet')} (COMPRESSION snappy)"

    def polars() -> None:
        frame = pl.scan_parquet(source).sort(key, nulls_last=True)
        frame.sink_parquet(folder / "polars.parquet", compression="snappy")

    with database(folder) as connection:
        peers = [
            Entry("duckdb", None, lambda: connection.execute(copy)),
            Entry("polars", None, polars),
        ]
        if mebibytes:
            connection.execute(f"SET memory_limit = '{mebibytes}MiB'")
        results = race(peers, rounds)
    results |= race([Entry("ours", None, lambda: run_quietly(line))], rounds)
    expect_same([folder / f"{name}.parquet" for name in results], key)
    return results


def make_samples(folder: Path, seed: int) -> None:
    """Each sample has some of 100,000 genes, of which a quarter name no species."""
    rng = random.Random(seed)
    genes = [
        f"Family90_{rng.getrandbits(32):08X}"
        + (f"|g__Genus{kind // 5}.s__Genus{kind // 5}_species{kind}" if kind < 1500 else "")
        for kind in rng.choices(range(2000), k=100_000)
    ]
    for number in range(SAMPLES):
        path = folder / str(uuid.UUID(int=rng.getrandbits(128))) / "tables" / "genes.tsv"
        path.parent.mkdir(parents=True)
        chosen = rng.choices(genes, k=rng.randrange(SAMPLE_ROWS // 2, SAMPLE_ROWS * 3 // 2))
        rows = (
            f"{gene}\t{rng.getrandbits(12)}\t{1 / (1.001 - rng.random()):.5f}\n" for gene in chosen
        )
        path.write_text(
            f"#profiler 4.{number % 3}\n# Gene\treads\tRPK of {number}\n{''.join(rows)}"
        )


def recipe(seed: int, rounds: int, folder: Path) -> Results:
    """Gather the samples into a file for each of SORTS."""
    samples, yaml = folder / "samples", folder / "recipe.yaml"
    make_samples(samples, seed)
    yaml.write_text(RECIPE)
    line = ours("convert", "--recipe", yaml, samples, "-o", folder / "out")

    def sql() -> None:
        connection.execute(TABLE, {"files": str(samples / "*" / "tables" / "genes.tsv")})
        for key in SORTS:
            target = quoted(folder / f"{key}.parquet")
            connection.execute(f"COPY (FROM genes ORDER BY {key}) TO {target} (COMPRESSION snappy)")

    with database(folder) as connection:
        results = race([Entry("duckdb", None, sql)], rounds)
    results |= race([Entry("ours", None, lambda: run_quietly(line))], rounds)
    for key in SORTS:
        expect_same([folder / f"{key}.parquet", folder / "out" / f"genes_{key}.parquet"], key)
    return results


def memory(source: Path, key: str, mebibytes: int, folder: Path) -> Results:
    """The peak of a sort of copies of `source` that take ten times the budget as Arrow arrays."""
    size = sum(batch.nbytes for batch in pq.ParquetFile(source).iter_batches())
    copies = math.ceil(10 * mebibytes * 2**20 / size)
    large, output = folder / "large.parquet", folder / "sorted.parquet"
    run_quietly(ours("concat", *[source] * copies, "-o", large))
    line = ours("rewrite", large, "-o", output, f"--sort-by={key}", f"--memory={mebibytes}MiB")
    result = peak(line, folder)
    keys = pl.read_parquet(output, columns=[key])[key]
    if len(keys) != pq.read_metadata(large).num_rows or not keys.is_sorted():
        sys.exit(f"the sort of {copies} copies of {source} has lost rows or their order")
    return {"ours": result, "rows": Result(0, bytes=copies * size)}


def main() -> None:
    """Take the arguments of `measure`, and print its results."""
    with tempfile.TemporaryDirectory() as name:
        match sys.argv[1:]:
            case [mebibytes, "sort", source, key, tiny, rounds]:
                # A peer's first call loads code and starts threads, which must not count.
                sort(Path(tiny), pq.read_schema(tiny).names[0], 0, 1, Path(name))
                results = sort(Path(source), key, int(mebibytes), int(rounds), Path(name))
            case [mebibytes, "memory", source, key]:
                results = memory(Path(source), key, int(mebibytes), Path(name))
            case [_, "recipe", seed, rounds]:
                results = recipe(int(seed), int(rounds), Path(name))
    print(json.dumps({name: asdict(result) for name, result in results.items()}))


if __name__ == "__main__":
    main()
