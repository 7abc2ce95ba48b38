"""Times whole runs beside the peers, and on many kinds of input at two sizes. Prints Markdown. Linux only.

pip install ".[benchmark]"
python benchmarks/run.py                       everything, up to a hundred million rows
python benchmarks/run.py races api             some parts
python benchmarks/run.py wide --only classes   some rows
python benchmarks/run.py --scale 0.01          a quick try
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import synthetic

HERE = Path(__file__).parent
REPORTER = Path(sys.executable).with_name("reporter")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


@dataclass(frozen=True)
class Race:
    rows: int
    models: int
    formats: str
    peer: str | None
    turns: int
    make: Callable[..., synthetic.Config] = synthetic.binary


RACES = {
    "HTML": Race(10_000, 3, "html", "plain_report.py", turns=5),
    "PDF": Race(10_000, 3, "html,pdf", "plain_report.py --pdf", turns=5),
    "PDF, many models": Race(100_000, 20, "html,pdf", "plain_report.py --pdf", turns=3),
    "PDF, a million": Race(1_000_000, 3, "html,pdf", "plain_report.py --pdf", turns=3),
    "PDF, ten million": Race(10_000_000, 3, "html,pdf", "plain_report.py --pdf", turns=1),
    "Intervals": Race(100_000, 3, "json", "polars_ds_intervals.py", turns=1),
    "PDF, from Parquet": Race(100_000_000, 3, "html,pdf", None, turns=1, make=synthetic.parquet),
}

# Each runs at this size and at a tenth of it.
WIDE = {
    "Plain CSV (rows)": (synthetic.binary, 1_000_000),
    "Shuffled text ids (rows)": (synthetic.shuffled_text_ids, 1_000_000),
    "A truth file (rows)": (synthetic.truth_file, 1_000_000),
    "100 unused columns (rows)": (synthetic.wide_files, 300_000),
    "Semicolons, decimal commas (rows)": (synthetic.decimal_commas, 1_000_000),
    "gzip (rows)": (synthetic.gzipped, 1_000_000),
    "JSON Lines (rows)": (synthetic.json_lines, 1_000_000),
    "Excel (rows)": (synthetic.excel, 200_000),
    "Heavy ties (rows)": (synthetic.heavy_ties, 1_000_000),
    "Weights (rows)": (synthetic.weights, 1_000_000),
    "Costs per row (rows)": (synthetic.row_costs, 1_000_000),
    "Clusters of 5 (rows)": (synthetic.clusters, 1_000_000),
    "200 slice values (rows)": (synthetic.slice_values, 1_000_000),
    "10,000 rows (models)": (synthetic.many_models, 100),
    "1,000 classes, 2 models, Parquet (rows)": (synthetic.many_classes, 50_000),
    "100 labels, 2 models, Parquet (rows)": (synthetic.many_labels, 100_000),
    "History (runs)": (synthetic.long_history, 1000),
}


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float  # the peak of the largest process


def measure(*command: object) -> Usage:
    start = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, child.args)
    return Usage(time.perf_counter() - start, usage.ru_maxrss / 1024)


@contextmanager
def prepared(make: Callable[..., synthetic.Config], *sizes: int) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        # In a process of its own, because a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            config = pool.submit(make, Path(scratch), *sizes).result()
        Path(scratch, "config.yaml").write_text(json.dumps(config))
        yield Path(scratch)


def build(folder: Path, out: str = "out", formats: str = "html,pdf,md,json") -> Usage:
    return measure(REPORTER, "build", folder / "config.yaml", "--format", formats, "--out", folder / out)


def races(scale: float, only: str) -> Iterator[list[str]]:
    yield ["Work", "Models", "Rows", "reporter, s", "MB", "Peer", "Peer, s", "MB", "Share of its time"]
    for name, race in RACES.items():
        if only not in name:
            continue
        rows = max(1000, int(race.rows * scale))
        ours, theirs = [], []
        with prepared(race.make, rows, race.models) as folder:
            for turn in range(race.turns):
                ours.append(build(folder, f"out{turn}", race.formats))
                if race.peer:
                    script, *flags = race.peer.split()
                    theirs.append(measure(sys.executable, HERE / "peers" / script, folder, folder / "peer", *flags))
        against = ["none", "", "", ""]
        if theirs:
            share = median(one.seconds / other.seconds for one, other in zip(ours, theirs, strict=True))
            against = [f"`{race.peer}`", *summary(theirs), f"{share:.2f}"]
        yield [name, str(race.models), f"{rows:,}", *summary(ours), *against]


def summary(turns: list[Usage]) -> list[str]:
    return [f"{median(turn.seconds for turn in turns):.1f}", f"{max(turn.megabytes for turn in turns):,.0f}"]


def api(_scale: float, _only: str) -> Iterator[list[str]]:
    yield ["Work", "reporter, ms", "Peer", "Peer, ms", "Share of its time"]
    printed = subprocess.check_output([sys.executable, HERE / "api_race.py"], env=ENVIRONMENT)
    ours, theirs = (1000 * float(seconds) for seconds in printed.split())
    work = "`reporter.evaluate`, 3 frames of 10,000 rows"
    yield [work, f"{ours:.0f}", "scikit-learn's point metrics", f"{theirs:.0f}", f"{ours / theirs:.2f}"]
    yield [
        "`reporter --help`",
        f"{1000 * median(measure(REPORTER, '--help').seconds for _ in range(9)):.0f}",
        "",
        "",
        "",
    ]


def wide(scale: float, only: str) -> Iterator[list[str]]:
    yield ["Input (what grows)", "Size", "s", "MB", "Ten times the size", "s", "MB", "Time grows", "Memory grows"]
    for name, (make, size) in WIDE.items():
        if only not in name:
            continue
        tenth = max(1, int(size * scale / 10))
        cells, usages = [name], []
        for each in (tenth, 10 * tenth):
            with prepared(make, each) as folder:
                usages.append(build(folder))
            cells += [f"{each:,}", *summary(usages[-1:])]
        small, large = usages
        yield [*cells, f"{large.seconds / small.seconds:.1f}×", f"{large.megabytes / small.megabytes:.1f}×"]


PARTS = {"races": races, "api": api, "wide": wide}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--only", default="", metavar="TEXT", help="the rows whose name holds this text")
    options = parser.parse_args()
    with prepared(synthetic.binary, 1000) as folder:
        build(folder)  # compiles the bytecode and fills the font caches
    for part in options.parts:
        rows = PARTS[part](options.scale, options.only)
        header = next(rows)
        print(f"\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}", flush=True)
        for row in rows:
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
