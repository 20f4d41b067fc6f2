"""The rows that measure tracing and bdprof: on other people's programs, and on large traces."""
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from .apps import APPS, App
from .limits import MIB, Unmeasured
from .plants import Planter
from .results import Line, Row
from .runner import Job
from .session import Session
from .trials import HOUR, TrialTable

RANKS = 1024
STEPS = 1000
SHARES = (("read", r"The disks .* account for .*? \((\d+)%\) and"),
          ("written", r"The disks .* and .*? \((\d+)%\)\.$"))


class ProfileTable:
    def __init__(self, session: Session, build: Path, trials: TrialTable, repeats: int) -> None:
        self._session = session
        self._planter = Planter(build, trials)
        self._trials = trials
        self._repeats = repeats

    def rows(self) -> dict[str, Callable[[Row], None]]:
        programs: dict[str, Callable[[Row], None]] = {
            f"profile-app-{app.name}": partial(self._traced, app) for app in APPS if not app.aside}
        return programs | {"profile-plants": self._planter.measure, "profile-large": self._large}

    def _traced(self, app: App, row: Row) -> None:
        if not (home := self._trials.home(app, row)):
            return
        trial = self._trials.start(app, home, None)
        trace = str(self._trials.folder / "trace")
        for where, limits in (("in memory", None), ("paged", trial)):
            job = replace(self._trials.job(app, home, "bdmpi-2", limits), label=f"{app.name} {where}")
            jobs = job, replace(job, label=f"{job.label}, traced",
                                command=(job.command[0], "-trace", trace, *job.command[1:]))
            # The first run fills the page cache with the program's files, and is not counted.
            first = self._session.measure(1, replace(jobs[1], label=f"{job.label}, warming up"))[0].runs[0]
            if first.timed_out or first.killed:
                row.notes.append(f"{job.label} was stopped after {first.seconds:.0f} s")
                continue
            plain, traced = self._session.measure(self._repeats, *jobs)
            for run in (run for run in traced.runs if not run.timed_out):
                if fault := app.fault(run.figures, trial.cells["memory-2"].answer):
                    raise Unmeasured(f"wrong result: {traced.job.label} {fault}")
            row.lines.append(Line(f"{where}, traced", "s", traced.whole_seconds(), "untraced",
                                  plain.whole_seconds(), 1.03))
            if limits:
                row.lines += [
                    Line("read", "MiB", traced.whole_read() / MIB, "untraced", plain.whole_read() / MIB),
                    Line("written", "MiB", median(run.written for run in traced.runs) / MIB, "untraced",
                         median(run.written for run in plain.runs) / MIB)]
        [memory] = self._session.measure(
            1, Job(f"{app.name}, memory", ("bin/bdprof", "memory", trace), patterns=SHARES))
        if first.timed_out and not memory.runs[0].figures:
            row.notes.append("its ranks had reported no memory by then")
            return
        row.lines += [Line(f"bytes {way} that have a site", "%", memory.figure(way), "all", 100, at_least=0.9)
                      for way, _ in SHARES]

    def _large(self, row: Row) -> None:
        traces = {steps: str(self._trials.folder / f"steps-{steps}") for steps in (STEPS, 10 * STEPS)}
        self._session.measure(1, *(
            Job(f"{steps} supersteps",
                ("bin/bdmpiexec", "-n", str(RANKS), "-nr", "2", "-trace", trace, "bench/profiles/steps",
                 str(steps)), time_limit=HOUR) for steps, trace in traces.items()))
        for command in ("summary", "waits"):
            small, large = self._session.measure(self._repeats, *(
                Job(f"{command} of {steps}", ("bin/bdprof", command, trace))
                for steps, trace in traces.items()))
            row.lines += [Line(f"`{command}`, {RANKS:,} ranks and {STEPS:,} supersteps", "s",
                               small.whole_seconds(), "the target", 5, 1),
                          Line(f"`{command}`, ten times the supersteps", "s", large.whole_seconds(),
                               "ten of the first", 10 * small.whole_seconds(), 1.25)]
