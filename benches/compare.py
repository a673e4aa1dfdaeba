"""Compare parqodec with the parquet crate, Polars, pyarrow and DuckDB.

    python3 benches/compare.py

This installs the peers and makes the data under target/, builds, and prints
Markdown tables. It needs Python 3.11, and GNU time for the table of memory.
Progress goes to stderr. A missed target is marked, and is not an error.
"""

import argparse
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from comparison import affinity
from comparison.cases import CODECS, KINDS, ROOT, Plan

REQUIREMENTS = ROOT / "benches" / "requirements.txt"
VENV = ROOT / "target" / "bench-venv"


def parse_plan() -> Plan:
    """Read the command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--kind", nargs="+", choices=KINDS, help="tables (default: all but corners)")
    add("--only", nargs="+", metavar="NAME", help="data sets or corners")
    add("--codec", nargs="+", choices=CODECS, help="default: all; snappy for cat, threads, corners")
    add("--data", type=Path, metavar="DIR", help="where the data sets are, or go")
    add("--seed", type=int, default=0, help="seed of the data that has to be made")
    add("--scale", type=float, default=1.0, help="its row multiplier")
    add("--rounds", type=int, help="default: 5 for reads, 3 for writes and cat, 2 for Arrow")
    add("--library-only", action="store_true", help="neither build nor time the CLI")
    add("--json", type=Path, metavar="FILE", help="save every measurement")
    add("--chart", type=Path, metavar="FILE.svg", help="draw read and write ratios")
    args = parser.parse_args()
    if args.scale <= 0 or args.seed < 0 or (args.rounds is not None and args.rounds < 1):
        parser.error("--scale and --rounds must be positive, and --seed not negative")
    args.kind = args.kind or [kind for kind in KINDS if kind != "corners"]
    if args.chart and not {"read", "write"} & set(args.kind):
        parser.error("--chart needs the kind read or write")
    for path in filter(None, [args.json, args.chart]):
        if not path.parent.is_dir():
            parser.error(f"there is no directory {path.parent}")
    return Plan(**vars(args))


def has_peers() -> bool:
    """Whether this interpreter has exactly the pinned packages."""
    pins = (line.split("==") for line in REQUIREMENTS.read_text().split())
    try:
        return all(metadata.version(name) == version for name, version in pins)
    except metadata.PackageNotFoundError:
        return False


def install_peers() -> None:
    """Return in an interpreter that has the peers, starting again if need be."""
    if has_peers():
        return
    python = VENV / "bin" / "python"
    if Path(sys.prefix).resolve() != VENV.resolve():
        if not (VENV / "bin" / "pip").exists():
            subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
        os.execv(python, [str(python), *sys.argv])
    install = ["-m", "pip", "install", "--quiet", "--requirement", str(REQUIREMENTS)]
    subprocess.run([python, *install], check=True, stdout=sys.stderr)


def main() -> None:
    """Install, then measure."""
    plan = parse_plan()
    install_peers()
    # Thread pools take their size and their CPUs when the peers are imported.
    os.environ["POLARS_MAX_THREADS"] = "1"
    affinity.pin()
    from comparison.report import report

    report(plan)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{' '.join(map(str, error.cmd))} failed with {error.returncode}")
