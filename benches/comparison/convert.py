"""`parqodec convert` against Polars, pyarrow and DuckDB, turning CSV into Parquet with Snappy."""

import sys
from dataclasses import replace
from pathlib import Path

import duckdb

from . import affinity, cat, convert_peer
from .cases import Result, Results
from .programs import COMMAND, peak, run_for_peak
from .python_peers import quoted

CONTENTION = 1.3  # a peer that is this far behind the best gets no more rounds


def digest(path: Path, ours: Path) -> tuple[int, int]:
    """Count and hash the rows of a file, as the types that we inferred."""
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        columns = database.execute(f"DESCRIBE FROM read_parquet({quoted(ours)})").fetchall()
        cells = ", ".join(f'"{name}"::{kind}' for name, kind, *_ in columns)
        query = f"SELECT count(*), sum(hash({cells})) FROM read_parquet({quoted(path)})"
        ((count, total),) = database.execute(query).fetchall()
        return count, total


def measure(source: Path, threads: int, rounds: int, scratch: Path) -> Results:
    """Time each contender on `source` as CSV. The bytes of a result are its peak of memory."""
    text, tiny = scratch / "rows.csv", scratch / "tiny.csv"
    ours, theirs = scratch / "ours.parquet", scratch / "theirs.parquet"
    cat.run(["cat", str(source), "--format=csv"], str(text))
    cat.run(["cat", str(source), "--format=csv", "--limit=100"], str(tiny))

    def run_ours() -> Result:
        ours.unlink(missing_ok=True)
        options = [f"--output={ours}", "--compression=snappy", f"--threads={threads}"]
        return peak([str(COMMAND), "convert", str(text), *options], scratch)

    def run_peer(peer: str) -> Result:
        arguments = [convert_peer.__file__, peer, str(threads), str(tiny), str(text), str(theirs)]
        seconds, size = run_for_peak([sys.executable, *arguments], scratch)
        return Result(1000 * float(seconds), bytes=size)

    with affinity.cpus(threads):
        results = {"ours": min((run_ours() for _ in range(rounds)), key=lambda run: run.ms)}
        expected = digest(ours, ours)
        for peer in convert_peer.PEERS:
            results[peer] = run_peer(peer)
            if (found := digest(theirs, ours)) != expected:
                sys.exit(f"{source} as CSV: count and hash {found} from {peer}, not {expected}")
        best = min(results[peer].ms for peer in convert_peer.PEERS)
        for peer in convert_peer.PEERS:
            for _ in range(1, rounds if results[peer].ms < CONTENTION * best else 0):
                results[peer] = replace(results[peer], ms=min(results[peer].ms, run_peer(peer).ms))
    for path in (text, tiny, ours, theirs):
        path.unlink()
    return results
