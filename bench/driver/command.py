"""The command line."""
import argparse
import os
import platform
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from fnmatch import filter as matching
from pathlib import Path

from . import render
from .analyses import AnalysisSettings, AnalysisTable
from .graphs import GraphSettings, GraphTable
from .limits import MIB, Unmeasured
from .profiles import ProfileTable
from .results import Results, Row, load
from .session import Session
from .table import QUICK, Settings, Table
from .trials import COLUMNS, TrialSettings, TrialTable


def _at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"takes a whole number of at least {least}, not '{text}'")
        return int(text)
    return number


def _columns(text: str) -> tuple[str, ...]:
    chosen = text.split(",")
    if unknown := [name for name in chosen if name not in (*COLUMNS, "none")]:
        raise argparse.ArgumentTypeError(f"takes 'none' or some of {','.join(COLUMNS)}, not '{unknown[0]}'")
    return tuple(name for name in COLUMNS if name in chosen)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./dev bench", allow_abbrev=False,
        description="Measures BDMPI beside hand-written programs and MPICH; see docs/benchmarks.md.")
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help="a name or a pattern such as 'slow-*' (default: all)")
    add("--list", action="store_true", help="print the names of the rows that would run")
    add("--quick", action="store_true", help="fewer rows, runs and iterations")
    add("--swap", action="store_true", help="allow the runs with swap, which turn a swap file on")
    add("--swap-seconds", type=_at_least(1), default=90, metavar="S", help="of a run in the row swap (90)")
    add("--cap", type=_at_least(32), metavar="MIB", help="memory cap; sizes the data (512; quick: 256)")
    add("--ns", type=_at_least(2), default=24, metavar="N", help="slaves at four times the cap (24)")
    add("--iterations", type=_at_least(2), metavar="N", help="in a run; the first is not counted (5)")
    add("--repeats", type=_at_least(1), metavar="N", help="runs of a job (2)")
    add("--slow-disk", type=_at_least(1), default=150, metavar="MB", help="MB/s in the slow rows (150)")
    add("--scale", type=_at_least(10), default=24, metavar="S", help="of the graph in the graph rows (24)")
    for peer in ("GridGraph", "GraphChi", "GAP"):
        add(f"--{peer.lower()}", type=lambda text: Path(text).resolve(), metavar="DIR",
            help=f"a built checkout of {peer}, for the graph rows")
    add("--duckdb", type=lambda text: Path(text).absolute(), metavar="PYTHON",
        help="an interpreter that has DuckDB, for the row graph-text")
    add("--networkit", type=lambda text: Path(text).absolute(), metavar="PYTHON",
        help="an interpreter that has NetworKit, igraph and pyarrow, for the analysis- rows")
    add("--programs", type=lambda text: Path(text).resolve(), metavar="DIR",
        help="holds other people's programs, for the app- rows")
    add("--aside", action="store_true", help="allow the aside- rows, whose programs are kept from tuning")
    add("--columns", type=_columns, metavar="A,B", help=f"of the app- rows: {', '.join(COLUMNS)}, or none")
    add("--time-limit", type=_at_least(1), default=300, metavar="S", help="of their capped runs (300)")
    add("--record-turns", type=Path, metavar="DIR", help="of their paged runs, to add Belady's optimum")
    add("--reference", type=Path, metavar="FILE.json", help="take their runs in memory from these results")
    add("--scratch", type=Path, default=Path("/var/tmp"), metavar="DIR", help="on the disk to use (/var/tmp)")
    add("--output", type=Path, metavar="FILE.json", help="the results; FILE.md and FILE.svg go beside it")
    add("--update", action="store_true", help="keep the rows of the output file that are not run again")
    add("--render", type=Path, metavar="FILE.json", help="only write the table and the chart again")
    add("--build", type=Path, default=Path("build/release"), metavar="DIR", help="the build to measure")
    return parser


def _select(names: list[str], options: argparse.Namespace) -> list[str]:
    for pattern in options.rows:
        if not matching(names, pattern):
            raise ValueError(f"no row matches '{pattern}'; the rows are {', '.join(names)}")
    if "swap" in options.rows and not options.swap:
        raise ValueError("the row 'swap' turns on a swap file for the whole machine; allow that with --swap")
    allowed = [name for name in names
               if (name != "swap" or options.swap) and ("aside-" not in name or options.aside)]
    for pattern in options.rows:
        if "aside" in pattern and not matching(allowed, pattern):
            raise ValueError(f"'{pattern}' is kept aside until tuning is over; allow it with --aside")
    patterns = options.rows or ((*QUICK, "swap") if options.quick else ["*"])
    return [name for name in allowed if any(matching([name], pattern) for pattern in patterns)]


def _find(pattern: str, path: Path, default: str) -> str:
    match = re.search(pattern, path.read_text(), re.MULTILINE) if path.exists() else None
    return match[1] if match else default


def _machine() -> str:
    model = _find(r"^model name\s*: (.*)", Path("/proc/cpuinfo"), platform.machine())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return f"{model}, {len(os.sched_getaffinity(0))} cores, {memory:.0f} GiB, Linux {platform.release()}"


def _commit() -> str:
    try:
        return subprocess.run(["git", "describe", "--always", "--dirty"], cwd=Path(__file__).parent,
                              capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown"


def _publish(results: Results, path: Path) -> None:
    text = render.markdown(results)
    path.with_suffix(".md").write_text(text, encoding="utf-8")
    path.with_suffix(".svg").write_text(render.chart(results), encoding="utf-8")
    print(text, end="")
    print(f"The table and the chart are beside {path}", file=sys.stderr)


def _load_from_this_machine(path: Path) -> Results:
    results = load(path)
    if results.machine != _machine():
        raise ValueError(f"{path} was measured on another machine: {results.machine}")
    return results


def _trial_settings(options: argparse.Namespace, settings: Settings) -> TrialSettings:
    allowed = tuple(name for name in COLUMNS if options.swap or not name.startswith("swap"))
    columns = allowed if options.columns is None else options.columns
    if not set(columns) <= set(allowed):
        raise ValueError("the swap columns turn on a swap file for the whole machine; allow that with --swap")
    if options.programs and not options.programs.is_dir():
        raise ValueError(f"--programs takes a folder, and {options.programs} is not one")
    return TrialSettings(options.build.resolve(), options.scratch.resolve(), settings.mpiexec,
                         options.programs, columns, settings.repeats, options.time_limit, settings.slow_rate,
                         _load_from_this_machine(options.reference) if options.reference else None,
                         options.record_turns)


def _measure(options: argparse.Namespace, cleanup: ExitStack) -> int:
    cache = options.build / "CMakeCache.txt"
    session = Session(options.build.resolve(), options.scratch.resolve())
    settings = Settings(
        mpiexec=_find(r"^BDMPI_MPICH_MPIEXEC:\w+=(.*)", cache, "mpiexec"),
        cap=(options.cap or (256 if options.quick else 512)) * MIB,
        slaves=options.ns, iterations=options.iterations or (4 if options.quick else 5),
        repeats=options.repeats or (1 if options.quick else 2), slow_rate=options.slow_disk * 10**6,
        swap_seconds=options.swap_seconds)
    graphs = GraphSettings(options.scratch.resolve(), options.scale, settings.cap, settings.repeats,
                           options.gridgraph, options.graphchi, options.gap, options.duckdb)
    analyses = AnalysisSettings(graphs.scratch, options.scale - 4, settings.repeats, options.networkit)
    trials = TrialTable(session, _trial_settings(options, settings), cleanup)
    rows = (trials.rows() | Table(session, settings).rows()
            | ProfileTable(session, options.build.resolve(), trials, settings.repeats).rows()
            | GraphTable(session, graphs, cleanup).rows()
            | AnalysisTable(session, analyses, cleanup).rows())
    order = list(rows)
    chosen = _select(order, options)
    if options.list:
        print("\n".join(chosen))
        return 0
    output: Path = options.output or options.build / "bench/results.json"
    if not cache.exists():
        raise ValueError(f"{options.build} holds no build")
    if output.suffix != ".json":
        raise ValueError(f"--output takes a name that ends in .json, not '{output}'")
    for folder in (options.scratch, output.parent):
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise ValueError(f"{folder} is not a folder that you can write to")
    results = _load_from_this_machine(output) if options.update and output.exists() else Results(_machine())

    status = 0
    commit = _commit()
    for name in chosen:
        print(name, file=sys.stderr)
        row = Row(name, time.strftime("%Y-%m-%d"), commit)
        session.used.clear()
        try:
            rows[name](row)
            row.samples = list(session.used)
        except Unmeasured as error:
            row.problem = str(error)
            print(f"bench: {name}: {error}", file=sys.stderr)
            status = 1
        by_name = {each.name: each for each in (*results.rows, row)}
        results.rows = [by_name[each] for each in order if each in by_name]
        results.save(output)
    _publish(results, output)
    return status


def main() -> int:
    parser = _parser()
    options = parser.parse_intermixed_args()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    try:
        if options.render:
            _publish(load(options.render), options.render)
            return 0
        with ExitStack() as cleanup:
            status = _measure(options, cleanup)
        return status
    except (OSError, ValueError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
