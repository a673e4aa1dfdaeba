"""`parqodec convert` against Polars, pyarrow and DuckDB, turning text into Parquet with Snappy."""

import sys
from dataclasses import replace
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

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


def codecs(path: Path) -> set[str]:
    """Name the codecs of a file's first row group."""
    group = pq.read_metadata(path).row_group(0)
    return {group.column(index).compression for index in range(group.num_columns)}


def measure(source: Path, form: str, threads: int, rounds: int, scratch: Path) -> Results:
    """Time each contender on `source` as csv or jsonl. A result's bytes are its peak of memory."""
    text, tiny = scratch / f"rows.{form}", scratch / f"tiny.{form}"
    ours, theirs = scratch / "ours.parquet", scratch / "theirs.parquet"
    cat.run(["cat", str(source), f"--format={form}"], str(text))
    cat.run(["cat", str(source), f"--format={form}", "--limit=100"], str(tiny))

    def run_ours() -> Result:
        ours.unlink(missing_ok=True)
        options = [f"--output={ours}", "--compression=snappy", f"--threads={threads}"]
        return peak([str(COMMAND), "convert", str(text), *options], scratch)

    def run_peer(peer: str) -> Result:
        theirs.unlink(missing_ok=True)
        arguments = [convert_peer.__file__, peer, str(threads), str(tiny), str(text), str(theirs)]
        seconds, size = run_for_peak([sys.executable, *arguments], scratch)
        return Result(1000 * float(seconds), bytes=size)

    with affinity.cpus(threads):
        results = {"ours": min((run_ours() for _ in range(rounds)), key=lambda run: run.ms)}
        expected = digest(ours, ours), {"SNAPPY"}
        if expected[0][0] != pq.read_metadata(source).num_rows or codecs(ours) != {"SNAPPY"}:
            sys.exit(f"{source} as {form}: we wrote other rows, or another codec")
        for peer in convert_peer.PEERS:
            results[peer] = run_peer(peer)
            if (found := (digest(theirs, ours), codecs(theirs))) != expected:
                sys.exit(f"{source} as {form}: {found} from {peer}, not {expected}")
        best = min(results[peer].ms for peer in convert_peer.PEERS)
        for peer in convert_peer.PEERS:
            for _ in range(1, rounds if results[peer].ms < CONTENTION * best else 0):
                results[peer] = replace(results[peer], ms=min(results[peer].ms, run_peer(peer).ms))
    for path in (text, tiny, ours, theirs):
        path.unlink()
    return results
