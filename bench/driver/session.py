"""Runs jobs side by side, compares their answers, and sums up their runs."""
import sys
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median

from .limits import MIB, Unmeasured
from .runner import Iteration, Job, Run, run_job


@dataclass
class Sample:
    """All runs of one job."""
    job: Job
    runs: list[Run] = field(default_factory=list)

    def steady(self) -> list[Iteration]:
        """A first iteration still pays for set-up."""
        return [iteration for run in self.runs for iteration in run.iterations[1:]]

    def seconds(self) -> float:
        return median(iteration.seconds for iteration in self.steady())

    # Means, since the kernel writes back in bursts.
    def read(self) -> float:
        return mean(iteration.read for iteration in self.steady())

    def written(self) -> float:
        return mean(iteration.written for iteration in self.steady())

    def whole_seconds(self) -> float:
        return median(run.seconds for run in self.runs)

    def whole_read(self) -> float:
        return median(run.read for run in self.runs)

    def peak(self) -> int | None:
        return max((run.peak for run in self.runs if run.peak is not None), default=None)

    def figures(self, name: str) -> list[float]:
        if any(name not in run.figures for run in self.runs):
            raise Unmeasured(f"{self.job.label} did not print {name}")
        return [run.figures[name] for run in self.runs]

    def figure(self, name: str) -> float:
        return median(self.figures(name))


class Session:
    def __init__(self, build: Path, scratch: Path) -> None:
        self._build = build
        self._scratch = scratch
        self._samples: dict[Job, Sample] = {}
        self._answers: dict[str, tuple[str, str]] = {}
        self.used: list[Sample] = []  # What measure() has given; the caller may clear it.

    def has_built(self, path: str) -> bool:
        return (self._build / path).exists()

    def measure(self, repeats: int, *jobs: Job) -> list[Sample]:
        """Runs the jobs in turn, so that a drift in the machine's speed hits all. Earlier runs are reused."""
        samples = [self._samples.setdefault(job, Sample(job)) for job in jobs]
        for repeat in range(repeats):
            for sample in samples:
                if len(sample.runs) <= repeat:
                    sample.runs.append(self._run(sample.job))
        self.used += [sample for sample in samples if sample not in self.used]
        return samples

    def _run(self, job: Job) -> Run:
        print(f"  {job.label}: ", end="", file=sys.stderr, flush=True)
        outcome = "failed"
        try:
            run = run_job(job, self._build, self._scratch)
            outcome = _describe(run)
        finally:
            print(outcome, file=sys.stderr)
        if job.answer and run.checksum:
            label, checksum = self._answers.setdefault(job.answer, (job.label, run.checksum))
            if checksum != run.checksum:
                raise Unmeasured(f"wrong result: {job.label} gave {run.checksum}, but {label} {checksum}")
        return run


def _describe(run: Run) -> str:
    parts = [f"{'stopped after ' if run.timed_out or run.killed else ''}{run.seconds:.1f} s"]
    if run.iterations:
        parts.append("iterations " + " ".join(f"{iteration.seconds:.2f}" for iteration in run.iterations))
    parts += [f"{name} {value:g}" for name, value in run.figures.items()]
    if run.peak is not None:
        parts.append(f"peak {run.peak / MIB:.0f} MiB")
    return ", ".join(parts)
