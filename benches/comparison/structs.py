"""Rust structs, against parquet_derive and serde_arrow."""

from functools import partial

from . import affinity, programs
from .bench import Bench
from .cases import Case, Results, ratio
from .markdown import megabytes, number, table, times

SPEED = 2  # times faster
# Each struct's data set, and the rows taken from it.
STRUCTS = {
    "numbers": ("lineitem", 500_000),
    "line": ("lineitem", 300_000),
    "event": ("events", 100_000),
}
# parquet_derive holds a whole row group, and is slower on larger ones.
ROW_GROUP_ROWS = 100_000
NAMES = {"ours": "parqodec", "columns": "parquet_derive", "arrow": "serde_arrow"}


def measure(case: Case, struct: str, job: str, rounds: int) -> Results:
    """Run the harness, which fails unless all contenders agree on the rows."""
    options = [f"--of={struct}", f"--rows={STRUCTS[struct][1]}", "--threads=2"]
    options += [f"--row-group-rows={ROW_GROUP_ROWS}", *(["--read"] if job == "read" else [])]
    with affinity.all_cpus():
        return programs.harness("structs", case, rounds, *options)


def structs(bench: Bench) -> str:
    """Reading and writing structs."""
    rows = []
    for job in ("read", "write"):
        for struct, (name, _) in STRUCTS.items():
            for case in bench.cases([name], bench.plan.codec or ["none", "snappy"]):
                run = partial(measure, case, struct, job, bench.rounds(job))
                results = bench.once(f"structs {job} {struct}", case, run)
                row = {"job": job, "struct": struct, "codec": case.codec}
                for key, head in NAMES.items():
                    row[head] = number(results[key].ms) if key in results else "-"
                row["ratio"] = times(ratio(results), SPEED)
                row["two threads"] = times(results["ours"].ms / results["threads"].ms)
                row["our MB"] = megabytes(results["ours"].bytes)
                row["serde_arrow MB"] = megabytes(results["arrow"].bytes)
                rows.append(row)
    note = (
        "Milliseconds on one thread. A read makes and drops every struct, batch by batch.\n"
        f"serde_arrow works with the crate's Arrow reader and writer. Target: {SPEED}x."
    )
    return table("Structs", note, rows)
