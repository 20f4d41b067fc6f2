"""The rows that run other people's programs: in memory, then under a cap with BDMPI and with swap."""
import os
import re
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from .apps import APPS, App
from .limits import MIB, Unmeasured
from .results import Cell, Results, Row, Trial
from .runner import Job, Run
from .session import Session

COLUMNS = ("bdmpi-2", "bdmpi-8", "swap-2", "swap-8")
ONE_THREAD = (("OMP_NUM_THREADS", "1"), ("OPENBLAS_NUM_THREADS", "1"))
HOUR = 3600


@dataclass(frozen=True)
class TrialSettings:
    build: Path
    scratch: Path
    mpiexec: str
    programs: Path | None  # The folder that holds each Source.
    columns: tuple[str, ...]
    repeats: int
    time_limit: int
    slow_rate: int
    reference: Results | None
    turns: Path | None = None  # Where BDMPI's runs record theirs.


def _ranks(column: str) -> int:
    return int(column.rpartition("-")[2])


def _libraries(binary: Path) -> list[Path]:
    listing = subprocess.run(["ldd", binary], capture_output=True, text=True).stdout
    return [Path(name) for name in re.findall(r"=> (/.*) \(0x", listing)]


def _read_into_cache(paths: list[Path]) -> None:
    """A cgroup pays for the pages that it is the first to read, so this keeps the files out of every cap."""
    files = {file.resolve() for path in paths for file in (path, *path.rglob("*")) if file.is_file()}
    for file in files:
        with file.open("rb", buffering=0) as opened:
            while opened.read(MIB):
                pass


def _cell(app: App, runs: list[Run]) -> Cell:
    """A job is not run again once it has been stopped, and then that run stands for all."""
    last = runs[-1]
    if last.killed or last.timed_out:
        return Cell("killed" if last.killed else "timed out", last.seconds, last.read, last.written)
    return Cell("", median(run.seconds for run in runs), median(run.read for run in runs),
                median(run.written for run in runs), {name: last.figures[name] for name, _ in app.answer})


class TrialTable:
    def __init__(self, session: Session, settings: TrialSettings, cleanup: ExitStack) -> None:
        self._session = session
        self._settings = settings
        self._cleanup = cleanup
        self._references = [row.trial for row in settings.reference.rows
                            if row.trial] if settings.reference else []

    def rows(self) -> dict[str, Callable[[Row], None]]:
        return {f"{slow}{'aside' if app.aside else 'app'}-{app.name}": partial(self._measure, app, rate)
                for slow, rate in (("", None), ("slow-", self._settings.slow_rate)) for app in APPS}

    @cached_property
    def folder(self) -> Path:
        return Path(self._cleanup.enter_context(TemporaryDirectory(dir=self._settings.scratch)))

    def _prepare(self, app: App, home: Path) -> None:
        if app.input_file and not (path := self.folder / app.input_file[0]).exists():
            app.input_file[1](path)
        ours = [self._settings.build / name for name in ("bin/bdmpiexec", "bin/bdmprun", "lib/libbdmpi.so")]
        binaries = [home / app.source.binary, *ours]
        _read_into_cache([self.folder, *binaries, *(each for file in binaries for each in _libraries(file)),
                          *([home] if app.source.conda else [])])

    def _turns_folder(self, app: App, column: str) -> Path | None:
        if self._settings.turns is None or not column.startswith("bdmpi"):
            return None
        folder = self._settings.turns.resolve() / f"{app.name}-{_ranks(column)}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _least_read(self, turns: Path, cap: int) -> int:
        replay = subprocess.run([self._settings.build / "bench/replay/replay", turns, str(cap // MIB)],
                                capture_output=True, text=True)
        if not (match := re.search(r"^Belady reads (\d+) MiB", replay.stdout, re.MULTILINE)):
            raise Unmeasured(replay.stderr.strip())
        return int(match[1]) * MIB

    def job(self, app: App, home: Path, column: str, trial: Trial | None = None) -> Job:
        """Without a trial, the job has all of the machine's memory."""
        ranks = _ranks(column)
        launch = [str(home / "bin/mpiexec") if app.source.conda else self._settings.mpiexec, "-n", str(ranks)]
        if column.startswith("bdmpi"):
            launch = [str(self._settings.build / "bin/bdmpiexec"), "-n", str(ranks), "-nr", "2"]
        job = Job(f"{app.name}, {column}", (*launch, str(home / app.source.binary), *app.words(ranks)),
                  ONE_THREAD, cap=os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), time_limit=HOUR,
                  last_figure=app.last_figure, patterns=app.patterns(), folder=str(self.folder))
        if trial is None:
            return job
        if turns := self._turns_folder(app, column):
            job = replace(job, environment=(*ONE_THREAD, ("BDMPI_RECORD_TURNS", str(turns))))
        return replace(job, cap=trial.cap, disk_rate=trial.disk_rate, time_limit=self._settings.time_limit,
                       swap_bytes=8 * trial.peak if column.startswith("swap") else 0, may_stop_early=True)

    def _in_memory(self, app: App, job: Job, repeats: int) -> tuple[Cell, int]:
        """Gives the median peak too."""
        [sample] = self._session.measure(repeats, job)
        for run in sample.runs:
            if fault := app.fault(run.figures, sample.runs[0].figures):
                raise Unmeasured(f"{job.label} {fault}")
        peaks = [run.peak for run in sample.runs if run.peak is not None]
        if not peaks:
            raise Unmeasured("this kernel keeps no peak memory, from which the cap is taken")
        return _cell(app, sample.runs), int(median(peaks))

    def start(self, app: App, home: Path, rate: int | None) -> Trial:
        """A trial with MPICH's cells in memory, which are measured unless a reference has them."""
        cells: dict[str, Cell] = {}
        for known in self._references:
            if (known.app, known.arguments) == (app.name, app.arguments):
                cells |= {name: cell for name, cell in known.cells.items() if name.startswith("memory")}
                peak = known.peak
        if not cells:
            cells["memory-2"], peak = self._in_memory(app, self.job(app, home, "memory-2"),
                                                      self._settings.repeats)
        if app.depends_on_ranks and "memory-8" not in cells and 8 in map(_ranks, self._settings.columns):
            cells["memory-8"], _ = self._in_memory(app, self.job(app, home, "memory-8"), 1)
        return Trial(app.name, app.arguments, app.aside, peak, peak // 3 // MIB * MIB, rate, cells)

    def _run(self, app: App, job: Job, repeats: int, right: Cell) -> Cell:
        """Adds one run to those of the job. Raises Unmeasured if it fails or its answer is wrong."""
        [sample] = self._session.measure(repeats, job)
        run = sample.runs[-1]
        if not run.killed and not run.timed_out and (fault := app.fault(run.figures, right.answer)):
            raise Unmeasured(f"wrong result: {job.label} {fault}")
        return _cell(app, sample.runs)

    def home(self, app: App, row: Row) -> Path | None:
        """The program's folder, with all made ready to run it. If it is missing, the row gets a note."""
        source, programs = app.source, self._settings.programs
        if programs is None or not (programs / source.folder / source.binary).is_file():
            row.notes.append(f"skipped: it needs `{source.folder}/{source.binary}` in the folder that "
                             f"`--programs` names; `{source.folder}` is {source.contents}")
            return None
        home = (programs / source.folder).resolve()
        self._prepare(app, home)
        return home

    def _measure(self, app: App, rate: int | None, row: Row) -> None:
        if not (home := self.home(app, row)):
            return
        row.trial = trial = self.start(app, home, rate)
        problems = []
        for repeats in range(1, self._settings.repeats + 1):
            for column in self._settings.columns:
                if column in trial.cells and trial.cells[column].outcome:
                    continue
                right = trial.cells[f"memory-{_ranks(column) if app.depends_on_ranks else 2}"]
                try:
                    trial.cells[column] = self._run(app, self.job(app, home, column, trial), repeats, right)
                    if turns := self._turns_folder(app, column):
                        trial.cells[column].least_read = self._least_read(turns, trial.cap)
                except Unmeasured as error:
                    trial.cells[column] = Cell("failed")
                    problems.append(str(error))
        row.notes += [f"the throttle did not hold for {column}" for column in self._settings.columns
                      if rate and (cell := trial.cells[column])
                      and max(cell.read, cell.written) > 1.25 * rate * cell.seconds]
        if problems:
            raise Unmeasured("\n".join(problems))
