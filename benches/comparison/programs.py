"""The Rust programs: the harness in benches/peers, and the parqodec command."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from . import affinity
from .cases import ROOT, TAKE, Case, Result, Results

HARNESS = ROOT / "target" / "peers" / "release" / "peers"
COMMAND = ROOT / "target" / "release" / "parqodec"


def build(*, with_command: bool) -> None:
    """Build for any CPU of this architecture, as a user would."""
    builds = [(ROOT / "benches" / "peers", HARNESS)]
    if with_command:
        builds.append((ROOT / "cli", COMMAND))
    with affinity.all_cpus():
        for package, program in builds:
            target = f"--target-dir={program.parents[1]}"
            cargo = ["cargo", "build", "--release", target]
            subprocess.run(cargo, cwd=package, check=True)


def simd_level() -> str:
    """Name the instruction set that our kernels choose here."""
    return subprocess.check_output([HARNESS, "simd"], text=True).strip()


def harness(job: str, case: Case, rounds: int, *options: str, simd: str | None = None) -> Results:
    """Run the harness, which fails unless our values equal the crate's."""
    settings = case.settings
    flags = {"rounds": rounds, "batch": settings.batch}
    if job == "write":
        flags["page-size"] = settings.page_size
        flags["row-group-rows"] = settings.row_group_rows
    elif settings.skip:
        flags |= {"skip": settings.skip, "take": TAKE}
    arguments = [f"--{name}={value}" for name, value in flags.items() if value]
    if job == "write" and settings.alp:
        arguments.append("--alp")
    output = subprocess.check_output(
        [HARNESS, job, case.path.absolute(), *arguments, *options],
        env=os.environ | ({"PARQODEC_SIMD": simd} if simd else {}),
    )
    return {
        line["contender"]: Result(line["ms"], line.get("setting"), line.get("bytes"))
        for line in map(json.loads, output.splitlines())
    }


def command(job: str, case: Case, output: Path) -> list[str]:
    """The command line that does `job` on one thread."""
    source = str(case.path.absolute())
    if job == "read":
        return [str(COMMAND), "scan", source, "--threads=1"]
    codec = "zstd:1" if case.codec == "zstd" else case.codec
    options = ["--force", "--reencode", f"--compression={codec}", "--threads=1"]
    return [str(COMMAND), "rewrite", source, "-o", str(output), *options]


def run_quietly(arguments: list[str]) -> str:
    """Run a program away from the terminal, where it would draw its progress."""
    done = subprocess.run(arguments, capture_output=True, check=False)
    if done.returncode:
        sys.stderr.buffer.write(done.stderr)
    done.check_returncode()
    return done.stdout.decode()


def time_process(job: str, case: Case, rounds: int, scratch: Path) -> Results:
    """Time the command from its start to its exit, and `dd` moving as many bytes."""
    output, copy = scratch / "process.parquet", scratch / "copy"

    def best(arguments: list[str], made: Path) -> float:
        times = []
        for _ in range(rounds):
            made.unlink(missing_ok=True)
            start = time.perf_counter()
            run_quietly(arguments)
            times.append(time.perf_counter() - start)
        return 1000 * min(times)

    process = best(command(job, case, output), output)
    io = best(["dd", f"if={case.path}", "of=/dev/null", "bs=256k"], copy)
    if job == "write":
        blocks = f"count={output.stat().st_size // 2**18 + 1}"
        io += best(["dd", "if=/dev/zero", f"of={copy}", "bs=256k", blocks], copy)
        output.unlink()
        copy.unlink()
    return {"process": Result(process), "io": Result(io)}


def peak_memory(job: str, case: Case, scratch: Path) -> Result:
    """Measure the peak of reading or writing."""
    output = scratch / "process.parquet"
    result = peak(command(job, case, output), scratch)
    output.unlink(missing_ok=True)
    return result


def peak(arguments: list[str], scratch: Path) -> Result:
    """Measure the command's time and its peak resident set."""
    start = time.perf_counter()
    _, size = run_for_peak(arguments, scratch)
    return Result(1000 * (time.perf_counter() - start), bytes=size)


def run_for_peak(arguments: list[str], scratch: Path) -> tuple[str, int]:
    """Run a program, and return what it printed and the bytes of its peak resident set.

    GNU time measures that, because a child of this process would inherit its peak.
    """
    gnu_time = shutil.which("gtime") or shutil.which("time")
    if not gnu_time:
        sys.exit("peaks of memory need GNU time; install it, or pass --kind")
    figure = scratch / "time.txt"
    printed = run_quietly([gnu_time, "--format=%M", f"--output={figure}", *arguments])
    return printed, 1024 * int(figure.read_text())
