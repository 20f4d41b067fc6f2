"""What was measured, and its file format."""
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .runner import Iteration, Job, Run
from .session import Sample

FORMAT = 1


@dataclass
class Line:
    """A figure of BDMPI's, and what it is compared with."""
    measure: str
    unit: str
    ours: float
    against: str = ""
    theirs: float | None = None
    at_most: float | None = None  # Targets for the ratio.
    at_least: float | None = None
    speed_up: bool = False  # The ratio is theirs to ours.

    def ratio(self) -> float | None:
        above, below = (self.theirs, self.ours) if self.speed_up else (self.ours, self.theirs)
        return above / below if above is not None and below else None

    def met(self) -> bool | None:
        if self.theirs is None:
            return None
        above, below = (self.theirs, self.ours) if self.speed_up else (self.ours, self.theirs)
        if self.at_most is not None:
            return above <= self.at_most * below
        return None if self.at_least is None else above >= self.at_least * below


@dataclass
class Cell:
    """The medians of one way to run another's program."""
    outcome: str  # "killed", "timed out" or "failed"; empty if it finished with the right answer.
    seconds: float = 0
    read: float = 0
    written: float = 0
    answer: dict[str, float] = field(default_factory=dict)
    least_read: float | None = None  # By Belady's rule, for the turns of the last run.


@dataclass
class Trial:
    """All that was measured of another's program on one disk."""
    app: str
    arguments: str
    aside: bool
    peak: int
    cap: int
    disk_rate: int | None
    cells: dict[str, Cell]  # By column, such as memory-2 or bdmpi-8.


@dataclass
class Row:
    name: str
    date: str
    commit: str
    lines: list[Line] = field(default_factory=list)
    bars: dict[str, float] = field(default_factory=dict)  # Seconds an iteration, for the chart.
    notes: list[str] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    problem: str = ""
    trial: Trial | None = None


@dataclass
class Results:
    machine: str
    rows: list[Row] = field(default_factory=list)

    def save(self, path: Path) -> None:
        draft = path.with_name(path.name + ".new")
        draft.write_text(json.dumps({"format": FORMAT, **asdict(self)}, indent=1) + "\n")
        draft.replace(path)


def _sample(job: dict[str, Any], runs: list[dict[str, Any]]) -> Sample:
    tuples: dict[str, Any] = {"command": tuple(job["command"]),
                              "environment": tuple(map(tuple, job["environment"])),
                              "patterns": tuple(map(tuple, job.get("patterns", ())))}
    for run in runs:
        run["iterations"] = [Iteration(**iteration) for iteration in run["iterations"]]
    return Sample(Job(**job | tuples), [Run(**run) for run in runs])


def _trial(trial: dict[str, Any] | None) -> Trial | None:
    if trial is None:
        return None
    trial["cells"] = {column: Cell(**cell) for column, cell in trial["cells"].items()}
    return Trial(**trial)


def load(path: Path) -> Results:
    """Raises OSError or ValueError."""
    try:
        content = json.loads(path.read_text())
        if content["format"] != FORMAT:
            raise ValueError(f"{path} has format {content['format']}, and this driver reads {FORMAT}")
        return Results(content["machine"], [
            Row(**row | {"lines": [Line(**line) for line in row["lines"]],
                         "samples": [_sample(**sample) for sample in row["samples"]],
                         "trial": _trial(row.get("trial"))})
            for row in content["rows"]])
    except (KeyError, TypeError, json.JSONDecodeError) as error:
        raise ValueError(f"{path} is not a file of results ({error!r})") from error
