"""The command line."""
import argparse
import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from . import peers, report
from .network import Cluster
from .programs import Failure


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description="Measures bdgraph's models; see docs/model-accuracy.md.")
    parser.add_argument("--build", type=Path, default=Path("build/release"), metavar="DIR")
    parser.add_argument("--scratch", type=Path, default=Path("/var/tmp"), metavar="DIR")
    commands = parser.add_subparsers(dest="command", required=True)

    add = commands.add_parser("network", help="run every scheme over rate-limited links").add_argument
    add("graphs", nargs="+", type=Path, metavar="STORE")
    add("--nodes", type=int, choices=range(2, 17), required=True, metavar="N")
    add("--mbit", type=int, default=100, help="of each link (100)")
    add("--profile", type=Path, required=True, metavar="FILE", help="it is calibrated if it is absent")
    add("--cases", type=Path, required=True, metavar="FILE", help="the results are added to it")

    add = commands.add_parser("report", help="sum up those results").add_argument
    add("cases", type=Path, metavar="FILE")
    add("--plot", type=Path, metavar="FILE.svg", help="needs matplotlib")

    add = commands.add_parser("partition", help="compare the partitioner with METIS").add_argument
    add("graphs", nargs="+", type=Path, metavar="STORE")
    add("--parts", type=int, default=8, metavar="N")
    add("--mem", metavar="SIZE", help="bdgraph's budget")
    add("--metis", type=Path, required=True, metavar="GPMETIS")

    add = commands.add_parser("bfs", help="compare BFS with GAP's, in memory").add_argument
    add("graphs", nargs="+", type=Path, metavar="FILE.el")
    add("--roots", type=int, default=4, metavar="N")
    add("--repeats", type=int, default=3, metavar="N")
    add("--gap", type=Path, required=True, metavar="DIR", help="a built checkout")
    return parser


def _measure(options: argparse.Namespace, folder: Path) -> None:
    tool = options.build.resolve() / "bin/bdgraph"
    if options.command == "partition":
        budget = ["--mem", options.mem] if options.mem else []
        peers.compare_partitions(tool, options.graphs, options.parts, budget, options.metis, folder)
    elif options.command == "bfs":
        peers.compare_searches(tool, options.graphs, options.roots, options.repeats, options.gap, folder)
    elif options.command == "network":
        cluster = Cluster(tool, options.nodes, options.profile.resolve(), folder)
        for graph in options.graphs:
            for case in cluster.cases(graph):
                with options.cases.open("a") as file:
                    print(json.dumps(case), file=file)
    else:
        cases = [json.loads(line) for line in options.cases.read_text().splitlines()]
        report.print_summary(cases)
        if options.plot:
            report.plot(cases, options.plot)


def main() -> int:
    options = _parser().parse_args()
    if options.command == "network" and "HOST_PROCESSES" not in os.environ:
        script = str(Path(__file__).with_name("hosts.sh"))
        os.execv(script, [script, str(options.nodes), str(options.mbit), sys.executable, "-B", *sys.argv])
    try:
        with TemporaryDirectory(dir=options.scratch) as folder:
            _measure(options, Path(folder))
    except (OSError, ValueError, Failure) as error:
        print(f"measure_models: {error}", file=sys.stderr)
        return 1
    return 0
