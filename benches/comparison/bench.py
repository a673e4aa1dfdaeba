"""The files of a run, and each measurement on them, taken once."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from pathlib import Path

import make_datasets

from . import affinity, cat, convert, lookups, programs, python_peers
from .cases import CODECS, FLAT, ROOT, Case, Plan, Results, fastest_peer
from .corners import CORNERS

DATA = ROOT / "target" / "bench-data"
ROUNDS = {"read": 5, "write": 3, "footer": 10, "lookup": 5, "cat": 3, "convert": 2}


def ensure(path: Path, make: Callable[[Path], None]) -> Path:
    """If `path` is missing, have `make` fill a directory, and move in what is new."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as staging:
            with redirect_stdout(sys.stderr):
                make(Path(staging))
            for made in Path(staging).glob("*.parquet"):
                if not (path.parent / made.name).exists():
                    made.rename(path.parent / made.name)
    return path


class Bench:
    """Measures on demand, so that tables which share a measurement agree."""

    def __init__(self, plan: Plan, scratch: Path) -> None:
        self.plan, self.scratch = plan, scratch
        self.simd = programs.simd_level()
        self.taken: dict[tuple[str, Case], Results] = {}
        # A peer's first call loads code and starts threads, which must not count against it.
        tiny = Case("tiny", "snappy", self.data_set("tiny", "snappy"))
        python_peers.read(tiny, 1)
        python_peers.write(tiny, 1, scratch)

    def cases(self, names: Iterable[str], codecs: Iterable[str] = CODECS) -> list[Case]:
        """Those of these data sets that the plan asks for."""
        return [
            Case(name, codec, self.data_set(name, codec))
            for name in names
            for codec in codecs
            if name in (self.plan.only or [name]) and codec in (self.plan.codec or CODECS)
        ]

    def corners(self) -> list[Case]:
        """The corners that the plan asks for."""
        return [
            Case(name, codec, self.corner(name, codec), corner.settings)
            for name, corner in CORNERS.items()
            for codec in self.plan.codec or ["snappy"]
            if name in (self.plan.only or [name])
        ]

    def data_set(self, name: str, codec: str) -> Path:
        """Find or make the file of a data set."""
        seed, scale = self.plan.seed, self.plan.scale
        directory = self.plan.data or DATA / f"seed{seed}-scale{scale:g}"
        return ensure(
            directory / f"{name}.{codec}.parquet",
            lambda staging: make_datasets.write(name, staging, seed, scale),
        )

    def corner(self, name: str, codec: str) -> Path:
        """Find or make the file of a corner."""
        file, seed = f"{name}.{codec}.parquet", self.plan.seed
        return ensure(
            DATA / f"corners-seed{seed}" / file,
            lambda staging: CORNERS[name].make(staging / file, codec, seed),
        )

    def rounds(self, job: str) -> int:
        """The rounds to take the best of."""
        return self.plan.rounds or ROUNDS[job]

    def once(self, what: str, case: Case, measure: Callable[[], Results]) -> Results:
        """Measure, unless that has been done."""
        if (what, case) not in self.taken:
            print(f"{what}: {case.name}, {case.codec}", file=sys.stderr)
            self.taken[what, case] = measure()
        return self.taken[what, case]

    def libraries(self, job: str, case: Case) -> Results:
        """Ours, the floor and every peer, reading or writing."""
        return self.once(job, case, lambda: self.race(job, case))

    def race(self, job: str, case: Case) -> Results:
        """Run the Python peers, then at once the Rust contenders."""
        rounds, kept = self.rounds(job), self.scratch / "auto.parquet"
        only = "--only=ours,floor,columns,arrow,views"
        if case.settings.alp:
            return programs.harness(job, case, rounds, only)
        if job == "read":
            results = python_peers.read(case, rounds)
        else:
            results = python_peers.write(case, rounds, self.scratch)
        fastest = f"--peer-micros={1000 * results[fastest_peer(results)].ms:.0f}"
        if job == "write" and "auto" in self.plan.kind and case.name in FLAT:
            results |= programs.harness(job, case, rounds, fastest, f"--keep-auto={kept}")
            if readers := python_peers.disagreeing_readers(case.path, kept):
                sys.exit(f"auto on {case.path}: other values in {', '.join(readers)}")
            kept.unlink()
            return results
        return results | programs.harness(job, case, rounds, fastest, only)

    def variants(self, job: str, case: Case) -> Results:
        """Ours held to AVX2 where the CPU has more, and ours as a whole process."""

        def measure() -> Results:
            results, rounds = {}, self.rounds(job)
            if self.simd == "avx512":
                held = programs.harness(job, case, rounds, "--only=ours", simd="avx2")
                results["avx2"] = held["ours"]
            if not self.plan.library_only:
                results |= programs.time_process(job, case, rounds, self.scratch)
            return results

        return self.once(f"{job} variants", case, measure)

    def footer(self, case: Case) -> Results:
        """Ours and the crate, opening a file."""
        rounds = self.rounds("footer")
        return self.once("footer", case, lambda: programs.harness("footer", case, rounds))

    def lookup(self, case: Case) -> Results:
        """Ours and every peer, finding the rows of one key."""
        rounds = self.rounds("lookup")
        return self.once("lookup", case, lambda: lookups.measure(case, rounds, self.scratch))

    def cat(self, case: Case, text: str, threads: int, *, to_file: bool) -> Results:
        """The command, Polars and DuckDB, writing a file's rows as text."""
        output = self.scratch / "text" if to_file else Path(os.devnull)
        tiny, rounds = self.data_set("tiny", "snappy"), self.rounds("cat")
        what = f"cat {text} {threads} {'file' if to_file else 'null'}"
        return self.once(
            what, case, lambda: cat.measure(case.path, tiny, text, threads, rounds, output)
        )

    def convert(self, case: Case, text: str, threads: int) -> Results:
        """The command and the Python peers, turning a file's rows from text into Parquet."""
        rounds, what = self.rounds("convert"), f"convert {text} {threads}"
        return self.once(
            what, case, lambda: convert.measure(case.path, text, threads, rounds, self.scratch)
        )

    def threads(self, job: str, case: Case) -> Results:
        """Ours on one thread and on two."""
        options = ("--only=ours,threads,copies", "--threads=2")

        def measure() -> Results:
            with affinity.all_cpus():
                return programs.harness(job, case, self.rounds(job), *options)

        return self.once(f"{job} threads", case, measure)

    def encrypted(self, case: Case) -> Results:
        """Ours and the crate, reading an encrypted copy."""
        rounds = self.rounds("read")
        return self.once("decrypt", case, lambda: programs.harness("decrypt", case, rounds))

    def memory(self, case: Case) -> Results:
        """The peak memory of the command, reading and writing."""

        def measure() -> Results:
            jobs = ("read", "write")
            return {job: programs.peak_memory(job, case, self.scratch) for job in jobs}

        return self.once("memory", case, measure)
