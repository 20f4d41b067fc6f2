"""Predictions beside measurements, for jobs on hosts that hosts.sh has made."""
import csv
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .programs import Failure, figure, run, word

SCHEMES = ("vpc-mw", "vpc-ring", "epc")
# Each with the bytes that every pair exchanges after an iteration, to agree on whether to go on.
ALGORITHMS = {"pagerank": (("--iterations", "8"), 16), "wcc": (("--variant", "labels"), 8)}

Case = dict[str, Any]


def _pairs(table: str) -> dict[tuple[str, str], int]:
    return {(row["src"], row["dst"]): int(row["bytes"]) for row in csv.DictReader(table.splitlines())
            if row["src"] != row["dst"]}


class Cluster:
    def __init__(self, tool: Path, nodes: int, profile: Path, folder: Path) -> None:
        self._tool = tool
        self._nodes = nodes
        self._folder = folder
        hosts = ",".join(f"10.0.0.{number + 1}" for number in range(nodes))
        self._options = ("--hosts", hosts, "--ns", 1, "--profile", profile)
        if not profile.exists():
            run(tool, "calibrate", "--hosts", hosts, "-o", profile)

    def cases(self, graph: Path) -> Iterator[Case]:
        answers: dict[str, str] = {}
        store = self._folder / "store"
        for method in ("hash", "stream"):
            run(self._tool, "partition", graph, "--parts", self._nodes, "--method", method, "--force",
                "-o", store)
            for algorithm, (options, _) in ALGORITHMS.items():
                job = (algorithm, store, *options, *self._options)
                predicted = json.loads(run(self._tool, "predict", *job, "--json").stdout)["job"]["schemes"]
                measured = {}
                for scheme in (*SCHEMES, "auto"):
                    measured[scheme] = self._measure(algorithm, (*job, "--scheme", scheme))
                    answer = hashlib.sha256((self._folder / "out").read_bytes()).hexdigest()
                    if answers.setdefault(algorithm, answer) != answer:
                        raise Failure(f"{algorithm} on {graph} gives another answer by {scheme} and {method}")
                yield {"format": "bdgraph network case", "version": 1, "graph": graph.stem,
                       "nodes": self._nodes, "partition": method, "algorithm": algorithm,
                       "predicted": predicted, "measured": measured}

    def _measure(self, algorithm: str, job: tuple[object, ...]) -> dict[str, object]:
        trace = self._folder / "trace"
        said = run(self._tool, "run", *job, "--stats", "--trace", trace, "--force", "-o",
                   self._folder / "out").stderr
        # These are the bytes of MPI's calls, not bdgraph's own count of them.
        traced = _pairs(run(self._tool.with_name("bdprof"), "pairs", trace, "--steps", 2).stdout)
        values = {pair: size - ALGORITHMS[algorithm][1] for pair, size in traced.items()}
        predicted = _pairs(run(self._tool, "predict", *job, "--pairs").stdout)
        return {"scheme": word(r"^scheme (\S+)", said),
                "bytes_agree": predicted == {pair: size for pair, size in values.items() if size != 0},
                "communication": figure(r"of which ([\d.]+) s", said),
                "iteration": figure(r"an iteration took ([\d.]+) s", said),
                "job": figure(r"computed in ([\d.]+) s", said)}
