"""Sums up the cases that network.py has measured."""
import importlib
from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from statistics import geometric_mean, median, quantiles

from .network import SCHEMES, Case
from .programs import print_heading, print_row

COLOURS = ("#d55e00", "#0072b2", "#009e73")


def _errors(cases: list[Case], schemes: tuple[str, ...], predicted: str, measured: str) -> str:
    errors = [abs(case["predicted"][scheme][predicted] / case["measured"][scheme][measured] - 1)
              for case in cases for scheme in schemes]
    return f"{median(errors):.0%}, {quantiles(errors, n=10, method='inclusive')[-1]:.0%}"


def _within_a_tenth(cases: list[Case], time: str, scheme_of: Callable[[Case], str]) -> str:
    ratios = [case["measured"][scheme_of(case)][time] / min(case["measured"][each][time] for each in SCHEMES)
              for case in cases]
    return f"{sum(ratio <= 1.1 for ratio in ratios)} of {len(cases)}; at worst {max(ratios):.2f}"


def print_summary(cases: list[Case]) -> None:
    runs = [each for case in cases for each in case["measured"].values()]
    print(f"Bytes agree for every pair in {sum(each['bytes_agree'] for each in runs)} of {len(runs)} jobs.\n")

    print_heading("error: median, ninth decile", "communication", "by the published formula",
                  "whole iteration")
    groups: dict[str, tuple[list[Case], tuple[str, ...]]] = {"all": (cases, SCHEMES)}
    groups |= {f"`{scheme}`": (cases, (scheme,)) for scheme in SCHEMES}
    for key, unit in (("algorithm", ""), ("nodes", " nodes")):
        for value in sorted({case[key] for case in cases}):
            groups[f"{value}{unit}"] = ([case for case in cases if case[key] == value], SCHEMES)
    for name, group in groups.items():
        print_row([name, _errors(*group, "communication", "communication"),
                   _errors(*group, "published", "communication"), _errors(*group, "iteration", "iteration")])

    print()
    print_heading("within 10% of the best scheme", "an iteration", "the job")
    rules: dict[str, Callable[[Case], str]] = {
        "the scheme that `auto` takes": lambda case: str(case["measured"]["auto"]["scheme"]),
        "the job with `auto` itself": lambda _: "auto", "always `vpc-ring`": lambda _: "vpc-ring",
        "always `epc`": lambda _: "epc"}
    for name, rule in rules.items():
        print_row([name, *(_within_a_tenth(cases, time, rule) for time in ("iteration", "job"))])

    print()
    counts = sorted({case["nodes"] for case in cases})
    print_heading("time over the ring's on the fewest nodes", *(f"{count} nodes" for count in counts))
    job = itemgetter("graph", "partition", "algorithm")
    base = {job(case): case["measured"]["vpc-ring"]["communication"]
            for case in cases if case["nodes"] == counts[0]}
    for scheme in SCHEMES:
        for partition in ("hash", "stream"):
            ratios = [[case["measured"][scheme]["communication"] / base[job(case)]
                       for case in cases if (case["nodes"], case["partition"]) == (count, partition)]
                      for count in counts]
            print_row([f"`{scheme}`, {partition}", *(f"{geometric_mean(each):.2f}" for each in ratios)])


def plot(cases: list[Case], path: Path) -> None:
    pyplot = importlib.import_module("matplotlib.pyplot")
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "models"})
    drawing, panels = pyplot.subplots(1, 2, figsize=(9, 4.4), sharex=True, sharey=True, layout="constrained")
    times = [1e3 * case["measured"][scheme]["communication"] for case in cases for scheme in SCHEMES]
    ends = [min(times) / 2, max(times) * 2]
    titles = {"communication": "bdgraph's model", "published": "published formulas"}
    for axes, (key, title) in zip(panels, titles.items()):
        axes.fill_between(ends, [0.75 * end for end in ends], [1.25 * end for end in ends], color="#dddddd",
                          label="within 25%")
        for scheme, colour, marker in zip(SCHEMES, COLOURS, "so^"):
            axes.loglog([1e3 * case["measured"][scheme]["communication"] for case in cases],
                        [1e3 * case["predicted"][scheme][key] for case in cases], marker, color=colour,
                        markersize=4, alpha=0.7, label=scheme)
        axes.set(title=title, xlabel="measured, ms", xlim=ends, ylim=ends)
    panels[0].set(ylabel="predicted communication in an iteration, ms")
    panels[0].legend(loc="upper left")
    drawing.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
