"""Record batches in both directions, against the parquet crate and Polars."""

from . import affinity, programs, python_peers
from .bench import Bench
from .cases import WRITE_TARGETS, Case, Results
from .markdown import Row, number, table, times

SPEED = 2  # times the crate's, except under zstd
ROUNDS = 2


def measure(bench: Bench, job: str, case: Case) -> Results:
    """Run Polars, then the harness, which fails unless our batches equal the crate's."""
    rounds = bench.plan.rounds or ROUNDS
    if job == "read":
        results = python_peers.read(case, rounds, only_polars=True)
    else:
        results = python_peers.write(case, rounds, bench.scratch, only_polars=True)
    with affinity.all_cpus():
        return results | programs.harness(f"arrow-{job}", case, rounds)


def row(bench: Bench, job: str, case: Case) -> Row:
    """All times of one case."""
    results = bench.once(f"arrow {job}", case, lambda: measure(bench, job, case))
    ms = {name: result.ms for name, result in results.items()}
    target = 1 if case.codec == "zstd" else SPEED
    cells: Row = {
        "data": case.name,
        "codec": case.codec,
        "parqodec": number(ms["ours"]),
        "crate": number(ms["arrow"]),
        "ratio": times(ms["arrow"] / ms["ours"], target),
        "parqodec views": number(ms["ours-views"]),
        "crate views": number(ms["views"]),
        "views ratio": times(ms["views"] / ms["ours-views"], target),
        "Polars": number(ms["polars"]),
        "to Polars": times(ms["polars"] / ms["ours-views"], 1),
    }
    if job == "read":
        cells["two threads"] = times(ms["ours"] / ms["threads"])
    return cells


def job_table(bench: Bench, job: str) -> str:
    """Reading or writing every large data set."""
    note = (
        "Milliseconds on one thread, with strings as Utf8 and as views. Polars has only views.\n"
        f"Targets: {SPEED}x the crate, or ahead of it under zstd, and ahead of Polars."
    )
    rows = [row(bench, job, case) for case in bench.cases(WRITE_TARGETS)]
    return table(f"Arrow {job}", note, rows)


def arrow_read(bench: Bench) -> str:
    """Reading into record batches."""
    return job_table(bench, "read")


def arrow_write(bench: Bench) -> str:
    """Writing record batches."""
    return job_table(bench, "write")
