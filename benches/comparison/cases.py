"""What is measured, and what it should reach."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
KINDS = (
    "read",
    "write",
    "arrow_read",
    "arrow_write",
    "footer",
    "lookup",
    "encrypted",
    "auto",
    "cat",
    "datasets",
    "folders",
    "structs",
    "sorting",
    "convert",
    "threads",
    "memory",
    "corners",
)
CODECS = ("none", "snappy", "zstd")

# The ratio to the fastest peer, for each of CODECS.
READ_TARGETS = {
    "lineitem": (3.5, 2.2, 1.6),
    "flights": (4, 4, 2.3),
    "flights_v1": (4, 4, 2.3),
    "uuid21": (2.8, 2, 1.3),
    "events": (8, 7, 2.8),
    "logs": (2.5, 2.3, 1.3),
    "encodings": (3, 2.7, 1.5),
    "tiny": (3, 2, 3.5),
}
WRITE_TARGETS = {
    "lineitem": (6, 2.7, 2.3),
    "flights": (5, 4.5, 3.3),
    "uuid21": (5, 2, 2),
    "events": (4, 4, 3),
    "logs": (3.5, 2, 2),
    "encodings": (3, 2, 2),
}
AVX2_SHARE = 0.85  # of those targets
LARGEST_SIZE = 1.01  # times the parquet crate's file
FOOTER_SPEED, FOOTER_MEMORY = 4, 5  # times faster, times smaller
LOOKUP_SPEED, LOOKUP_SHARE = 2, 0.02  # times faster, of the file's bytes
FLAT = ("lineitem", "flights", "uuid21", "logs", "encodings")
AUTO_SAVINGS = {"snappy": 0.18, "zstd": 0.14}  # geometric mean over FLAT
AUTO_TIME = 1.5  # times our default write
ENCRYPTED_SPEED = 2  # times faster
CAT_SPEED = 2  # times faster
SUMMARY_PARTS, SUMMARY_SPEED = 10_000, 4  # parts, times faster
SORT_SPEED, SORT_PEAK = 2, 1.5  # times faster, times the budget
CONVERT_SPEED, CONVERT_MEMORY = 2, 2  # times faster, times smaller
THREADS_GAIN = 1.7  # two against one
SCAN_MIB, REWRITE_MIB = 64, 1.5 * 128  # the second is 1.5 row groups


@dataclass(frozen=True)
class Plan:
    """The command line of compare.py."""

    kind: list[str]
    only: list[str] | None
    codec: list[str] | None
    data: Path | None
    seed: int
    scale: float
    rounds: int | None
    library_only: bool
    json: Path | None
    chart: Path | None


@dataclass(frozen=True)
class Settings:
    """Where a case departs from every contender's own best settings."""

    batch: int | None = None
    skip: int | None = None  # rows to skip before each TAKE rows that are read
    page_size: int | None = None
    row_group_rows: int | None = None
    alp: bool = False  # the file and the writes are ALP, which only the crate has


TAKE = 100


@dataclass(frozen=True)
class Case:
    """A file to read, and to write again with the same codec."""

    name: str
    codec: str
    path: Path
    settings: Settings = Settings()


@dataclass(frozen=True)
class Result:
    """The best that one contender did on one case."""

    ms: float
    setting: str | None = None
    bytes: int | None = None  # the file written, or the peak of memory


Results = dict[str, Result]
PEERS = ("columns", "arrow", "views", "polars", "pyarrow", "duckdb")


def fastest_peer(results: Results) -> str:
    """Name the peer with the lowest time."""
    return min(results.keys() & PEERS, key=lambda peer: results[peer].ms)


def ratio(results: Results, contender: str = "ours") -> float:
    """How many times faster `contender` is than the fastest peer."""
    return results[fastest_peer(results)].ms / results[contender].ms
