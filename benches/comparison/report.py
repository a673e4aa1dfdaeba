"""A whole run: build, measure, print and save."""

import json
import os
import platform
import re
import sys
import tempfile
import tomllib
from dataclasses import asdict
from pathlib import Path

import make_datasets

from . import programs, python_peers
from .bench import Bench
from .cases import ROOT, Plan, ratio
from .chart import Panel, chart
from .corners import CORNERS
from .markdown import MISS
from .tables import TABLES, TARGETS

MEMORY_DIRECTORY = "/dev/shm"


def processor() -> str:
    """Name the CPU."""
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    return found[1] if found else platform.machine()


def versions() -> dict[str, str]:
    """The version of each peer."""
    lock = tomllib.loads((ROOT / "benches" / "peers" / "Cargo.lock").read_text())
    crates = {package["name"]: package["version"] for package in lock["package"]}
    return {"the parquet crate": crates["parquet"]} | python_peers.VERSIONS


def save(bench: Bench, path: Path) -> None:
    """Write every measurement as JSON."""
    measurements = [
        {"kind": kind, "data": case.name, "codec": case.codec}
        | {"results": {name: asdict(result) for name, result in results.items()}}
        for (kind, case), results in bench.taken.items()
    ]
    run = {"cpu": processor(), "simd": bench.simd, "peers": versions()}
    whole = run | {"plan": asdict(bench.plan), "measurements": measurements}
    path.write_text(json.dumps(whole, indent=1, default=str) + "\n")


def draw(bench: Bench, path: Path) -> None:
    """Chart the ratios of the read and write tables."""
    panels: dict[str, Panel] = {}
    for job, names in TARGETS.items():
        for case in bench.cases(names) if job in bench.plan.kind else []:
            row = panels.setdefault(job.title(), {}).setdefault(case.name, {})
            row[case.codec] = ratio(bench.libraries(job, case))
    if not panels:
        sys.exit("there is no read or write to chart")
    path.write_text(chart(panels))


def report(plan: Plan) -> None:
    """Print each table as soon as it is complete."""
    known = [*make_datasets.DATA_SETS, *CORNERS]
    if unknown := set(plan.only or []) - set(known):
        sys.exit(f"there is no {min(unknown)}; choose from {', '.join(known)}")
    needs_command = bool(
        {"read", "write", "cat", "convert", "datasets", "folders", "sorting", "memory"}
        & set(plan.kind)
    )
    programs.build(with_command=needs_command and not plan.library_only)
    # Contenders that can only write files should not wait for a disk.
    in_memory = MEMORY_DIRECTORY if os.access(MEMORY_DIRECTORY, os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=in_memory) as scratch:
        bench = Bench(plan, Path(scratch))
        peers = ", ".join(f"{name} {version}" for name, version in versions().items())
        print(f"{processor()}, {bench.simd}. Peers: {peers}.")
        print(f"{MISS.strip()} marks a missed target.\n", flush=True)
        for kind in dict.fromkeys(plan.kind):
            print(TABLES[kind](bench), end="", flush=True)
    if not bench.taken:
        sys.exit("no case fits all of --kind, --only and --codec")
    if plan.json:
        save(bench, plan.json)
    if plan.chart:
        draw(bench, plan.chart)
