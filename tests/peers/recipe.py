"""`convert --recipe` and `rewrite --sort-by` against DuckDB's SQL, row for row and in order.

Usage: python tests/peers/recipe.py target/debug/parqodec
"""

import gzip
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

from remote import Rig
from values import expect
from verified import expect_errors, findings

SAMPLES = 30
COLUMNS = {
    "clade": "VARCHAR",
    "reads": "INTEGER",
    "share": "DOUBLE",
    "cost": "DECIMAL(20,2)",
    "day": "DATE",
    "kept": "BOOLEAN",
}
SORTS = ["uuid", "species", "share", "cost", "command"]
RECIPE = f"""
table_name: taxa
input_path_suffix: /lists/taxa.tsv.gz
columns: {COLUMNS}
header: {{version: 1, command: 2}}
columns_to_split:
  clade: {{delimiter: '[|.§]', parts: {{genus: 1, species: 2, strain: 4}}}}
columns_to_sort: {SORTS}
"""
TABLE = """
CREATE TABLE taxa AS
WITH lines AS (
    SELECT filename, list(line ORDER BY ordinality) AS lines
    FROM read_csv($files, columns = {line: 'VARCHAR'}, delim = chr(1), quote = '', header = false,
                  auto_detect = false, filename = true) WITH ORDINALITY
    GROUP BY filename
), cells AS (
    SELECT *, string_split_regex(clade, '[|.§]') AS parts
    FROM read_csv($files, columns = $columns, delim = chr(9), skip = 2, header = false,
                  auto_detect = false, filename = true) WITH ORDINALITY
)
SELECT parts[1] AS genus, parts[2] AS species, parts[4] AS strain,
       clade, reads, share, cost, day, kept,
       parse_path(filename)[-3] AS uuid, lines[1] AS version, lines[2] AS command, ordinality
FROM cells JOIN lines USING (filename)
"""


def row(rng: random.Random) -> str:
    names = ["Bos", "taurus", "", "Æschna", "a rather long name of a strain", "°"]
    clade = "".join(rng.choice(names) + rng.choice("|.§") for _ in range(rng.randrange(4)))
    cells = [
        clade + rng.choice(names),
        str(rng.randrange(-(2**31), 2**31)),
        rng.choice([repr(rng.uniform(-1, 1)), "1e-5", "0", "NaN", "-Infinity"]),
        f"{rng.randrange(-(10**17), 10**17) >> rng.randrange(60)}.{rng.randrange(100):02}",
        f"{rng.randrange(1960, 2030)}-02-{rng.randrange(1, 29):02}",
    ]
    return "\t".join([*(cell if rng.random() < 0.9 else "" for cell in cells), "true"]) + "\n"


def make_samples(folder: Path) -> None:
    rng = random.Random(1)
    for number in range(SAMPLES):
        path = folder / f"{rng.getrandbits(64):x}" / "lists" / "taxa.tsv.gz"
        path.parent.mkdir(parents=True)
        # One file is read in several pieces.
        rows = "".join(row(rng) for _ in range(rng.randrange(1, 50) if number else 16_000))
        path.write_bytes(gzip.compress(f"#v{number % 3}\n#run --seed {number}\n{rows}".encode(), 1))


def check(binary: Path, folder: Path) -> None:
    def run(*arguments: str) -> None:
        subprocess.run([binary, *arguments, "--memory=64MiB"], cwd=folder, check=True)

    def expect_order(name: str, order: str) -> None:
        expected = f"SELECT * EXCLUDE ordinality FROM taxa ORDER BY {order}, uuid, ordinality"
        ours, theirs = database.read_parquet(str(folder / name)), database.sql(expected)
        expect(
            (ours.columns, ours.types) == (theirs.columns, theirs.types), f"{name}: {ours.types}"
        )
        # As text, NaN equals itself.
        expect(repr(ours.fetchall()) == repr(theirs.fetchall()), f"{name} has other rows")
        expect_errors(findings(binary, folder / name), ())

    make_samples(folder / "samples")
    (folder / "recipe.yaml").write_text(RECIPE, encoding="utf-8")
    run("convert", "--recipe", "recipe.yaml", "samples", "-o", "out")
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        files = str(folder / "samples" / "*" / "lists" / "taxa.tsv.gz")
        database.execute(TABLE, {"files": files, "columns": COLUMNS})
        for column in SORTS:
            expect_order(f"out/taxa_{column}.parquet", column)
        keys = ["--sort-by=genus:desc", "--sort-by=share:desc:nulls-first"]
        run("rewrite", "out/taxa_uuid.parquet", "-o", "sorted.parquet", *keys)
        expect_order("sorted.parquet", "genus DESC NULLS LAST, share DESC NULLS FIRST")


def check_store(binary: Path, folder: Path) -> None:
    """The same samples on an S3 server on 127.0.0.1 give the same bytes."""
    rig = Rig(str(binary), folder)
    for path in folder.glob("samples/*/lists/*"):
        rig.put(path.relative_to(folder).as_posix(), path.read_bytes())
    line = ["convert", "--recipe=recipe.yaml", "s3://data/samples/", "-o=fetched", "--memory=64MiB"]
    rig.run(*line)
    for path in (folder / "out").iterdir():
        expect((folder / "fetched" / path.name).read_bytes() == path.read_bytes(), path.name)
    rig.s3.put_object(Bucket="data", Key="samples/0/other", Body=b"")
    rig.run(*line, "--force", code=1, error="0/lists/taxa.tsv.gz")
    rig.moto.stop()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        check(Path(sys.argv[1]).resolve(), Path(folder))
        check_store(Path(sys.argv[1]).resolve(), Path(folder))
    print(f"{SAMPLES} samples in {len(SORTS) + 1} orders have DuckDB's rows")


if __name__ == "__main__":
    main()
