"""The part of `bdgraph train` that reads timings: fit_trees.py check|fit|fit-quietly|judge FILE.

scikit-learn grows a tree that tells which of two variants is faster, with each step weighted by what a wrong
answer would cost. Each leaf then takes the variant, of all, that loses least time there, and splits that gain
little are undone. Which two, and how little, is settled by cross-validation with whole graphs left out.
"""
import gzip
import importlib
import importlib.util
import json
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

VARIANTS = {"bfs": ("push", "pull", "edge", "reverse-edge"),
            "pagerank": ("pull-nodiv", "pull", "push", "edge")}
RULES = {"bfs": ("auto", "classic"), "pagerank": ("auto", "work models")}
SYSTEM_PYTHON = "/usr/bin/python3"
DEPTH = 6
FOLDS = 6
# What a split must gain, as a share of the time of the mean run. The simplest trees come first.
LEAST_GAINS = (0.016, 0.008, 0.004, 0.002, 0.001)


class BadInput(Exception):
    pass


@dataclass(frozen=True)
class Step:
    """A level of a search, or an iteration."""
    features: dict[str, float]
    seconds: dict[str, float]  # By variant or rule, for all the levels that it stands for.
    best: float


@dataclass(frozen=True)
class Run:
    graph: str
    steps: list[Step]

    def oracle(self) -> float:
        return sum(step.best for step in self.steps)


class Split(NamedTuple):
    feature: str
    at_most: float
    then: "Tree"
    otherwise: "Tree"


Tree = Split | str


def _number(value: object, name: str, least: float) -> float:
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not least <= value < 1e30:
        raise BadInput(f"{name} must be a number of at least {least:g}, but is {json.dumps(value)}")
    return value


def _step(entry: Any, feature_names: list[str]) -> Step:
    if not isinstance(entry, dict) or entry.get("format") != "bdgraph timing":
        raise BadInput('this is not of the format "bdgraph timing"')
    if entry["version"] != 1:
        version = json.dumps(entry["version"])
        raise BadInput(f"this has format version {version}, and this bdgraph reads version 1")
    algorithm = entry["algorithm"]
    if algorithm not in list(VARIANTS):
        raise BadInput(f"the algorithm must be bfs or pagerank, but is {json.dumps(algorithm)}")
    if not isinstance(entry["features"], dict) or not isinstance(entry["seconds"], dict):
        raise BadInput("features and seconds must be objects")
    if not feature_names:
        feature_names += entry["features"]
    levels = _number(entry["stands_for"], "stands_for", 1)
    seconds = {name: levels * _number(entry["seconds"][name], name, 1e-9)
               for name in VARIANTS[algorithm] + RULES[algorithm]}
    return Step({name: _number(entry["features"][name], name, 0) for name in feature_names}, seconds,
                min(seconds[name] for name in VARIANTS[algorithm]))


def read_runs(path: Path) -> dict[str, list[Run]]:
    """By algorithm. The file may be packed with gzip."""
    try:
        data = path.read_bytes()
        text = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode("utf-8-sig")
    except (OSError, EOFError, UnicodeDecodeError) as error:
        raise BadInput(f"cannot read {path} as text in UTF-8: {error}") from error
    runs: dict[str, list[Run]] = {algorithm: [] for algorithm in VARIANTS}
    feature_names: list[str] = []
    last = None
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
            step = _step(entry, feature_names)
            key = [entry[name] for name in ("graph", "algorithm", "root")]
            key += [step.features["ranks"], step.features["resident"]]
        except json.JSONDecodeError as error:
            raise BadInput(f"{path}:{number}: this is not a line of JSON: {error.msg}") from error
        except KeyError as error:
            raise BadInput(f"{path}:{number}: {error} is missing") from error
        except BadInput as error:
            raise BadInput(f"{path}:{number}: {error}") from error
        if key != last:
            runs[entry["algorithm"]].append(Run(str(entry["graph"]), []))
        runs[entry["algorithm"]][-1].steps.append(step)
        last = key
    return runs


def pick(tree: Tree, step: Step) -> str:
    while isinstance(tree, Split):
        tree = tree.then if step.features[tree.feature] <= tree.at_most else tree.otherwise
    return tree


def slowdowns(runs: Iterable[Run], rule: Callable[[Step], str]) -> list[float]:
    """Against the best variant at every step."""
    return [sum(step.seconds[rule(step)] for step in run.steps) / run.oracle() for run in runs]


def always(name: str) -> Callable[[Step], str]:
    return lambda _: name


def by_tree(tree: Tree) -> Callable[[Step], str]:
    return lambda step: pick(tree, step)


class Grown:
    """A tree as the library grows it, to tell which of a pair of variants is faster."""

    def __init__(self, runs: list[Run], variants: tuple[str, ...], pair: tuple[str, str]) -> None:
        self._variants = variants
        self._names = list(runs[0].steps[0].features)
        steps = [(step, whole) for run in runs for whole in [run.oracle() * len(runs)] for step in run.steps]
        rows = [list(step.features.values()) for step, _ in steps]
        leads = [(step.seconds[pair[0]] - step.seconds[pair[1]]) / whole for step, whole in steps]
        model = importlib.import_module("sklearn.tree").DecisionTreeClassifier(
            max_depth=DEPTH, min_samples_leaf=4, random_state=0)
        model.fit(rows, [lead > 0 for lead in leads], [abs(lead) + 1e-12 for lead in leads])
        self._nodes = model.tree_
        self._losses: dict[int, list[float]] = defaultdict(lambda: [0.0] * len(variants))
        for leaf, (step, whole) in zip(model.apply(rows), steps):
            for i, name in enumerate(variants):
                self._losses[leaf][i] += (step.seconds[name] - step.best) / whole

    def pruned(self, least_gain: float) -> Tree:
        return self._prune(0, least_gain)[0]

    def _prune(self, node: int, least_gain: float) -> tuple[Tree, float, list[float]]:
        """The best tree from there on, its loss with a price for each split, and each variant's loss."""
        nodes = self._nodes
        losses = self._losses[node]
        if nodes.children_left[node] >= 0:
            then, then_loss, then_losses = self._prune(nodes.children_left[node], least_gain)
            other, other_loss, other_losses = self._prune(nodes.children_right[node], least_gain)
            losses = [a + b for a, b in zip(then_losses, other_losses)]
            if (loss := then_loss + other_loss + least_gain) < min(losses):
                bound = float(f"{nodes.threshold[node]:.6g}")
                return Split(self._names[nodes.feature[node]], bound, then, other), loss, losses
        return self._variants[losses.index(min(losses))], min(losses), losses


def fit(runs: list[Run], variants: tuple[str, ...]) -> tuple[Tree, float | None]:
    """The tree, and the slowdown of such trees on graphs that were left out, if there are several."""
    graphs = sorted({run.graph for run in runs})
    pairs = list(combinations(variants, 2))
    if len(graphs) == 1:
        return Grown(runs, variants, pairs[0]).pruned(LEAST_GAINS[0]), None
    scores: dict[tuple[float, tuple[str, str]], list[float]] = defaultdict(list)
    for fold, pair in product(range(min(FOLDS, len(graphs))), pairs):
        left_out = graphs[fold::FOLDS]
        grown = Grown([run for run in runs if run.graph not in left_out], variants, pair)
        for gain in LEAST_GAINS:
            scores[gain, pair] += slowdowns((run for run in runs if run.graph in left_out),
                                            by_tree(grown.pruned(gain)))
    gain, pair = min(product(LEAST_GAINS, pairs), key=lambda each: geometric_mean(scores[each]))
    return Grown(runs, variants, pair).pruned(gain), geometric_mean(scores[gain, pair])


def flattened(tree: Tree, place: int = 0) -> list[dict[str, object]]:
    if isinstance(tree, str):
        return [{"variant": tree}]
    then = flattened(tree.then, place + 1)
    second = place + 1 + len(then)
    return [{"feature": tree.feature, "at_most": tree.at_most, "then": place + 1, "else": second}, *then,
            *flattened(tree.otherwise, second)]


def write_trees(runs: dict[str, list[Run]], say: Callable[[str], object]) -> None:
    graphs = sorted({run.graph for run in runs["bfs"]})
    fields = ['"format": "bdgraph trees", "version": 1', f'"graphs": {json.dumps(graphs)}']
    for algorithm, rival, fallback in (("bfs", "classic", "the tree that bdgraph comes with chooses"),
                                       ("pagerank", "work models", "the work models choose")):
        if not runs[algorithm]:
            continue
        tree, ours = fit(runs[algorithm], VARIANTS[algorithm])
        theirs = geometric_mean(slowdowns(runs[algorithm], always(rival)))
        nodes = flattened(tree)
        say(f"{algorithm}: a tree of size {len(nodes)}; runs timed: {len(runs[algorithm])}\n")
        if ours is not None:
            say(f"  on graphs left out it takes {ours:.3f} of the best time; {rival}: {theirs:.3f}\n")
        if ours is None or ours >= theirs:
            say(f"  it is not shown to be better on other graphs, so {fallback}\n")
        else:
            fields.append(f'"{algorithm}": [\n' + ",\n".join(f"  {json.dumps(n)}" for n in nodes) + "]")
    print("{" + ",\n ".join(fields) + "}")


def judge(runs: dict[str, list[Run]]) -> None:
    for algorithm, of_algorithm in runs.items():
        if not of_algorithm:
            continue
        names = RULES[algorithm] + VARIANTS[algorithm]
        groups = {run.graph: [each for each in of_algorithm if each.graph == run.graph]
                  for run in of_algorithm}
        print(f"{algorithm}: time over that of the best variant at every step, as geometric means\n")
        print(f"{'graph':24}{'runs':>6}{'best, ms':>10}" + "".join(f"{name:>14}" for name in names))
        for graph, group in (*groups.items(), ("all", of_algorithm)):
            print(f"{graph:24}{len(group):6}{1e3 * geometric_mean(run.oracle() for run in group):10.3f}"
                  + "".join(f"{geometric_mean(slowdowns(group, always(name))):14.3f}" for name in names))
        print()


def need_library() -> None:
    """A Python of the user's own may come first on the path, and not see the system's packages."""
    if importlib.util.find_spec("sklearn"):
        return
    if os.path.exists(SYSTEM_PYTHON) and sys.executable != SYSTEM_PYTHON:
        os.execv(SYSTEM_PYTHON, [SYSTEM_PYTHON, *sys.argv])
    raise BadInput("fitting trees needs scikit-learn; on Debian, install python3-sklearn")


def main(action: str, path: str) -> None:
    if action != "judge":
        need_library()
    runs = read_runs(Path(path))
    if action == "check":
        return
    if not runs["bfs"]:
        raise BadInput("there are no timings of a search; give a graph with a large component")
    if action == "judge":
        judge(runs)
    else:
        write_trees(runs, sys.stderr.write if action == "fit" else len)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except BadInput as fault:
        sys.exit(f"bdgraph: {fault}")
