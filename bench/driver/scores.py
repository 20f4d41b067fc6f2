"""Sums up other people's programs as ratios, and judges them."""
from collections.abc import Callable
from dataclasses import dataclass
from statistics import geometric_mean

from .limits import MIB
from .results import Cell, Trial

AGAINST_MEMORY = {2: 1.6, 8: 2.2}  # At most, by BDMPI's ranks.
FASTER_THAN_SWAP = 2
WRITTEN_AGAINST_SWAP = 1.5
READ_AGAINST_BELADY = 1.3


@dataclass(frozen=True)
class Ratio:
    value: float
    bound: str = ""  # "≥" or "≤" if a run that timed out counts as it stood then; "?" if that cuts both ways.


@dataclass(frozen=True)
class Score:
    measure: str
    ratio: Ratio | None
    programs: int  # Those that have a ratio.
    target: str
    met: bool | None  # None where swap never survived.


def _ratio(above: Cell | None, below: Cell | None, figure: Callable[[Cell], float]) -> Ratio | None:
    if not above or not below or {above.outcome, below.outcome} - {"", "timed out"}:
        return None
    if above.outcome and below.outcome:
        return None
    return Ratio(figure(above) / figure(below), "≥" if above.outcome else "≤" if below.outcome else "")


def against_memory(trial: Trial, column: str) -> Ratio | None:
    return _ratio(trial.cells.get(column), trial.cells["memory-2"], lambda cell: cell.seconds)


def faster_than_swap(trial: Trial, ranks: int) -> Ratio | None:
    return _ratio(trial.cells.get(f"swap-{ranks}"), trial.cells.get(f"bdmpi-{ranks}"),
                  lambda cell: cell.seconds)


def written_against_swap(trial: Trial, ranks: int) -> Ratio | None:
    """Each side counts as at least 1 MiB, since a zero has no place in a geometric mean."""
    return _ratio(trial.cells.get(f"bdmpi-{ranks}"), trial.cells.get(f"swap-{ranks}"),
                  lambda cell: max(cell.written, MIB))


def read_against_belady(cell: Cell) -> Ratio | None:
    return None if cell.least_read is None else Ratio(max(cell.read, MIB) / max(cell.least_read, MIB))


def _combine(ratios: list[Ratio], how: Callable[[list[float]], float]) -> Ratio | None:
    bounds = {ratio.bound for ratio in ratios} - {""}
    if not ratios:
        return None
    return Ratio(how([ratio.value for ratio in ratios]), "?" if len(bounds) > 1 else "".join(bounds))


def scores(trials: list[Trial]) -> list[Score]:
    """No target is met on a number of ranks on which BDMPI did not finish every program."""
    found = []
    for ranks, slowdown in AGAINST_MEMORY.items():
        ours = f"bdmpi-{ranks}"
        ran = [trial for trial in trials if ours in trial.cells]
        finished = not any(trial.cells[ours].outcome for trial in ran)
        memory = [against_memory(trial, ours) for trial in ran]
        swapped = [trial for trial in ran if f"swap-{ranks}" in trial.cells]
        speed = [faster_than_swap(trial, ranks) for trial in swapped]
        written = [written_against_swap(trial, ranks) for trial in swapped]
        read = [ratio for trial in ran if (ratio := read_against_belady(trial.cells[ours]))]
        kinds: list[tuple[str, list[Ratio | None], Callable[[list[float]], float], str, float]] = [
            ("time against MPICH in memory", memory, geometric_mean, "≤", slowdown),
            ("times faster than swap", speed, geometric_mean, "≥", FASTER_THAN_SWAP),
            ("the same, for the worst program", speed, min, "≥", 1),
            ("bytes written against swap's", written, geometric_mean, "≤", WRITTEN_AGAINST_SWAP),
            ("bytes read against Belady's", [*read], geometric_mean, "≤", READ_AGAINST_BELADY)]
        for measure, ratios, how, side, target in kinds:
            known = [ratio for ratio in ratios if ratio]
            whole = _combine(known, how)
            met = None
            if whole or not finished:
                met = finished and whole is not None and (
                    whole.value <= target if side == "≤" else whole.value >= target)
            if ratios:
                found.append(Score(f"{ranks} ranks: {measure}", whole, len(known), f"{side} {target:g}", met))
    return found
