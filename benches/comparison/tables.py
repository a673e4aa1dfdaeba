"""One function for each kind of table."""

from collections.abc import Callable
from statistics import geometric_mean

from . import cases
from . import sorting as sorts
from .arrow import arrow_read, arrow_write
from .bench import Bench
from .cases import CODECS, PEERS, Case, Results, fastest_peer, ratio
from .datasets import datasets
from .folders import folders
from .markdown import Row, marked, megabytes, number, table, times
from .structs import structs

NAMES = {
    "ours": "parqodec",
    "columns": "crate columns",
    "arrow": "crate Arrow",
    "views": "crate views",
    "polars": "Polars",
    "pyarrow": "pyarrow",
    "duckdb": "DuckDB",
    "floor": "floor",
}
TARGETS = {"read": cases.READ_TARGETS, "write": cases.WRITE_TARGETS}


def label(case: Case) -> Row:
    """Start a row."""
    return {"data": case.name, "codec": case.codec}


def size(results: Results, contender: str) -> int:
    """The bytes that a contender reported."""
    reported = results[contender].bytes
    assert reported is not None
    return reported


def crate_size(results: Results) -> int:
    """The smallest file of the crate's three writers."""
    return min(size(results, writer) for writer in ("columns", "arrow", "views"))


def size_against_crate(results: Results) -> str:
    """Compare our file with the crate's."""
    share = size(results, "ours") / crate_size(results)
    return marked(f"{share - 1:+.1%}", met=share <= cases.LARGEST_SIZE)


def speed_row(bench: Bench, job: str, case: Case) -> Row:
    """All times of one case."""
    results = bench.libraries(job, case) | bench.variants(job, case)
    target = TARGETS[job][case.name][CODECS.index(case.codec)]
    row = label(case) | {NAMES[key]: number(results[key].ms) for key in NAMES}
    row |= {"ratio": times(ratio(results), target), "target": f"{target:.1f}x"}
    if "avx2" in results:
        row["AVX2"] = times(ratio(results, "avx2"), cases.AVX2_SHARE * target)
    if "process" in results:
        steps = [results] + ([bench.libraries("read", case)] if job == "write" else [])
        peer = sum(step[fastest_peer(step)].ms for step in steps)
        row["process"] = number(results["process"].ms)
        row["file I/O"] = number(results["io"].ms)
        row["process ratio"] = times(peer / results["process"].ms)
    return row


def read(bench: Bench) -> str:
    """Reading against every peer."""
    note = (
        "Milliseconds on one thread; ratios are to the fastest peer. `process` is\n"
        "`parqodec scan` from start to exit, and `file I/O` is `dd` reading the file.\n"
        "The floor is decompression or a copy.\n"
        "Values plus levels is less work than the Arrow arrays that most peers make:\n"
        "the kind `arrow_read` compares like with like."
    )
    rows = [speed_row(bench, "read", case) for case in bench.cases(TARGETS["read"])]
    return table("Read", note, rows)


def write(bench: Bench) -> str:
    """Writing against every peer, and the sizes of the files."""
    note = (
        "Milliseconds on one thread, zstd at level 1; ratios are to the fastest peer.\n"
        "`process` is `parqodec rewrite --reencode`, against the fastest read plus the\n"
        "fastest write, and `file I/O` is `dd` moving as many bytes in and out.\n"
        "The floor is compressing and copying our own pages."
    )
    rows, sizes = [], []
    for case in bench.cases(TARGETS["write"]):
        rows.append(speed_row(bench, "write", case))
        results = bench.libraries("write", case)
        row = label(case) | {"parqodec": megabytes(size(results, "ours"))}
        row["crate"] = megabytes(crate_size(results))
        for peer in ("polars", "pyarrow", "duckdb"):
            row[NAMES[peer]] = megabytes(size(results, peer))
        sizes.append(row | {"to crate": size_against_crate(results)})
    limit = f"MB. Ours may be {cases.LARGEST_SIZE - 1:.0%} larger than the crate's."
    return table("Write", note, rows) + table("File sizes", limit, sizes)


def footer(bench: Bench) -> str:
    """Opening a file of 100,000 chunks."""
    rows = []
    for case in bench.cases(["wide"], ["snappy"]):
        results = bench.footer(case)
        ours, crate = size(results, "ours"), size(results, "columns")
        row = {
            "data": case.name,
            "parqodec ms": number(results["ours"].ms),
            "crate ms": number(results["columns"].ms),
            "faster": times(ratio(results), cases.FOOTER_SPEED),
            "parqodec MB": megabytes(ours),
            "crate MB": megabytes(crate),
            "smaller": times(crate / ours, cases.FOOTER_MEMORY),
        }
        rows.append(row)
    note = (
        "Opening a file in memory, schema included, and the peak of the heap.\n"
        f"Targets: {cases.FOOTER_SPEED}x faster, {cases.FOOTER_MEMORY}x smaller."
    )
    return table("Footer", note, rows)


def lookup(bench: Bench) -> str:
    """Finding the rows of one key in a sorted column."""
    rows = []
    for case in bench.cases(["lineitem"]):
        results = bench.lookup(case)
        share = size(results, "ours") / size(results, "file")
        row = label(case) | {NAMES[key]: number(results[key].ms) for key in NAMES if key in results}
        row["ratio"] = times(ratio(results), cases.LOOKUP_SPEED)
        rows.append(row | {"read": marked(f"{share:.2%}", met=share < cases.LOOKUP_SHARE)})
    note = (
        "Milliseconds on one thread to open a file with a page index and decode all\n"
        "columns of one order, as a mean of several. `read` is the most that parqodec\n"
        f"fetches. Targets: {cases.LOOKUP_SPEED}x, under {cases.LOOKUP_SHARE:.0%} of the file."
    )
    return table("Lookup", note, rows)


def auto(bench: Bench) -> str:
    """The size and the cost of choosing encodings by sampling."""
    rows = []
    for codec in CODECS:
        shares, costs = [], []
        for case in bench.cases(cases.FLAT, [codec]):
            results = bench.libraries("write", case)
            peer = min(PEERS, key=lambda peer: size(results, peer))
            shares.append(size(results, "auto") / size(results, peer))
            costs.append(results["auto"].ms / results["ours"].ms)
            row = {
                "auto MB": megabytes(size(results, "auto")),
                "default MB": megabytes(size(results, "ours")),
                "peer MB": megabytes(size(results, peer)),
                "smallest peer": NAMES[peer],
                "saving": f"{1 - shares[-1]:.1%}",
                "time": times(costs[-1], most=cases.AUTO_TIME),
            }
            rows.append(label(case) | row)
        if len(shares) == len(cases.FLAT):
            saving, target = 1 - geometric_mean(shares), cases.AUTO_SAVINGS.get(codec)
            met = target is None or saving >= target
            mean = {
                "data": "geometric mean",
                "codec": codec,
                "saving": marked(f"{saving:.1%}", met=met),
                "time": times(geometric_mean(costs), most=cases.AUTO_TIME),
                "target": f"{target:.0%}" if target else "",
            }
            rows.append(mean)
    note = (
        "The saving is against the smallest of the peers' files at that codec.\n"
        f"The time is against our default write, and may be {cases.AUTO_TIME}x.\n"
        "The crate, pyarrow and DuckDB read the right values from each file."
    )
    return table("Auto encoding", note, rows)


def encrypted(bench: Bench) -> str:
    """Reading encrypted files against the crate."""
    rows = []
    for case in bench.cases(["lineitem", "events", "logs"]):
        results = bench.encrypted(case)
        row = label(case) | {NAMES[key]: number(results[key].ms) for key in NAMES if key in results}
        rows.append(row | {"ratio": times(ratio(results), cases.ENCRYPTED_SPEED)})
    note = (
        "Milliseconds on one thread to read a copy that is encrypted with AES-128-GCM.\n"
        f"Only the crate's Arrow reader can decrypt. Target: {cases.ENCRYPTED_SPEED}x."
    )
    return table("Encrypted", note, rows)


def cat(bench: Bench) -> str:
    """The command's JSON lines and CSV against Polars and DuckDB."""
    rows, names = [], [] if bench.plan.library_only else [*cases.FLAT, "events"]
    for threads, to_file in [(1, False), (2, False), (1, True)]:
        for case in bench.cases(names, bench.plan.codec or ["snappy"]):
            for text in ["jsonl", "csv"] if case.name in cases.FLAT else ["jsonl"]:
                results = bench.cat(case, text, threads, to_file=to_file)
                row = {"format": text, "to": "file" if to_file else "null", "threads": str(threads)}
                row |= {NAMES[key]: number(results[key].ms) for key in NAMES if key in results}
                rows.append(label(case) | row | {"ratio": times(ratio(results), cases.CAT_SPEED)})
    note = (
        "Milliseconds to write all rows as text: ours as a whole process, the peers in a\n"
        f"warm one. The floor is `scan`, plus writing as many bytes. Target: {cases.CAT_SPEED}x."
    )
    return table("Rows as text", note, rows)


def sorting(bench: Bench) -> str:
    """Sorts and a recipe against DuckDB and Polars, and the peak of a large sort."""
    if bench.plan.library_only:
        return ""
    speeds, peaks, rounds = [], [], bench.plan.rounds or 1
    tiny = bench.data_set("tiny", "snappy").absolute()

    def measure(case: Case, mebibytes: int, job: str, *arguments: object) -> Results:
        what = f"sorting {job} {mebibytes}"
        return bench.once(what, case, lambda: sorts.measure(mebibytes, job, *arguments))

    def add(row: Row, results: Results) -> None:
        row |= {NAMES[key]: number(results[key].ms) for key in NAMES if key in results}
        speeds.append(row | {"ratio": times(ratio(results), cases.SORT_SPEED)})

    for case in bench.cases(sorts.KEYS, bench.plan.codec or ["snappy"]):
        source, (key, budget) = case.path.absolute(), sorts.KEYS[case.name]
        for mebibytes in (0, 256):
            results = measure(case, mebibytes, "sort", source, key, tiny, rounds)
            add({"data": case.name, "by": key, "MiB": str(mebibytes or "-")}, results)
        results = measure(case, budget, "memory", source, key)
        row = {"data": case.name, "rows MB": megabytes(size(results, "rows")), "MiB": str(budget)}
        row |= {"ms": number(results["ours"].ms), "peak MB": megabytes(size(results, "ours"))}
        peaks.append(
            row | {"ratio": times(size(results, "ours") / (budget << 20), most=cases.SORT_PEAK)}
        )
    if not bench.plan.only:
        results = measure(Case("samples", "snappy", tiny), 0, "recipe", bench.plan.seed, rounds)
        add(
            {"data": f"recipe, {sorts.SAMPLES} files", "by": ", ".join(sorts.SORTS), "MiB": "-"},
            results,
        )
    note = (
        "Milliseconds on two threads, without a memory budget and with one: ours as a whole\n"
        f"process, the peers in a warm one. Only ours is stable. Target: {cases.SORT_SPEED}x."
    )
    limit = f"Peak RSS over the budget, sorting ten times that. Target: {cases.SORT_PEAK}x."
    return table("Sorting", note, speeds) + table("Sorting on disk", limit, peaks)


CONVERSIONS = [
    ("uuid21", "csv", 1),
    ("uuid21", "csv", 2),
    ("lineitem", "csv", 2),
    ("flights", "csv", 2),
    ("logs", "csv", 2),
    ("tiny", "csv", 2),
    ("events", "jsonl", 2),
    ("logs", "jsonl", 2),
]


def convert(bench: Bench) -> str:
    """The command, turning text into Parquet."""
    rows = []
    for name, text, threads in [] if bench.plan.library_only else CONVERSIONS:
        for case in bench.cases([name], ["snappy"]):
            results = bench.convert(case, text, threads)
            ours = size(results, "ours")
            least = min(size(results, peer) for peer in results.keys() & PEERS)
            row = {"data": name, "text": text, "threads": str(threads)}
            row |= {NAMES[key]: number(results[key].ms) for key in NAMES if key in results}
            row["ratio"] = times(ratio(results), 0 if name == "tiny" else cases.CONVERT_SPEED)
            row |= {"our MiB": number(ours / 2**20), "least peer MiB": number(least / 2**20)}
            rows.append(row | {"memory ratio": times(least / ours, cases.CONVERT_MEMORY)})
    note = (
        "Milliseconds from text to Parquet with Snappy, with types inferred: ours as a whole\n"
        "process, the peers in a warm one. Memory is the peak of the process, with a peer's\n"
        f"interpreter. Targets: {cases.CONVERT_SPEED}x, and {cases.CONVERT_MEMORY}x less memory."
    )
    return table("Text to Parquet", note, rows)


def threads(bench: Bench) -> str:
    """Two threads against one."""
    rows = []
    for case in bench.cases(
        ["lineitem", "uuid21", "events", "logs"], bench.plan.codec or ["snappy"]
    ):
        row = label(case)
        for job in ("read", "write"):
            results = bench.threads(job, case)
            one, two = results["ours"].ms, results["threads"].ms
            row |= {f"{job} 1": number(one), f"{job} 2": number(two)}
            row[f"{job} gain"] = times(one / two, cases.THREADS_GAIN)
            row[f"{job} ceiling"] = times(2 * one / results["copies"].ms)
        rows.append(row)
    note = (
        f"Milliseconds on one thread and on two. Target: {cases.THREADS_GAIN}x.\n"
        "The bytes written do not depend on the number of threads. The ceiling is\n"
        "the gain from doing the whole job on each of two threads at once."
    )
    return table("Threads", note, rows)


def memory(bench: Bench) -> str:
    """The command's peak resident set."""
    limits = {"read": ("scan", cases.SCAN_MIB), "write": ("rewrite", cases.REWRITE_MIB)}
    rows = []
    for case in [] if bench.plan.library_only else bench.cases(["lineitem"]):
        results, row = bench.memory(case), label(case)
        for job, (command, limit) in limits.items():
            peak = size(results, job) / 2**20
            row[command] = marked(number(peak), met=peak < limit)
        rows.append(row)
    note = (
        "Peak resident MiB on one thread. Targets: "
        f"{cases.SCAN_MIB:g} to scan, {cases.REWRITE_MIB:g} to rewrite."
    )
    return table("Memory", note, rows)


def corners(bench: Bench) -> str:
    """Unusual inputs against the fastest peer."""
    rows = []
    for case in bench.corners():
        row = label(case)
        for job in ["read"] if case.settings.skip else ["read", "write"]:
            results = bench.libraries(job, case)
            peer = fastest_peer(results)
            row[job] = number(results["ours"].ms)
            row[f"{job} peer"] = f"{NAMES[peer]} {number(results[peer].ms)}"
            row[f"{job} ratio"] = times(ratio(results), 1)
            if job == "write":
                row["size to crate"] = size_against_crate(results)
        rows.append(row)
    note = "Milliseconds on one thread. No case may be slower than the fastest peer."
    return table("Corners", note, rows)


TABLES: dict[str, Callable[[Bench], str]] = {
    make.__name__: make
    for make in (
        read,
        write,
        footer,
        lookup,
        encrypted,
        auto,
        cat,
        datasets,
        folders,
        sorting,
        convert,
        threads,
        memory,
        corners,
    )
}
TABLES |= {make.__name__: make for make in (arrow_read, arrow_write, structs)}
