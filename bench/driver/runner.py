"""Runs one command, and reads its output and the kernel's counters."""
import os
import re
import select
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from .limits import Cgroup, Unmeasured, confinement


@dataclass(frozen=True)
class Job:
    label: str
    command: tuple[str, ...]  # Paths are relative to the build folder.
    environment: tuple[tuple[str, str], ...] = ()
    cap: int | None = None
    disk_rate: int | None = None  # Bytes a second, each way.
    swap_bytes: int = 0
    answer: str = ""  # Jobs that name the same answer must print the same checksum.
    time_limit: float = 300
    may_stop_early: bool = False  # At its time limit or its cap; its finished iterations count.
    last_figure: str = ""  # Once this is printed, the job need not exit by itself.
    patterns: tuple[tuple[str, str], ...] = ()  # More figures: a name, and how its line begins.
    cold: str = ""  # A file or a folder to drop from the page cache first.
    folder: str = ""  # Where it runs, if not in the build folder.


@dataclass
class Iteration:
    seconds: float
    read: int
    written: int


@dataclass
class Run:
    seconds: float = 0
    iterations: list[Iteration] = field(default_factory=list)
    figures: dict[str, float] = field(default_factory=dict)
    checksum: str = ""
    read: int = 0
    written: int = 0
    peak: int | None = None
    timed_out: bool = False
    killed: bool = False  # For exceeding its cap.


def disk_traffic() -> tuple[int, int]:
    """Bytes that the whole machine has read and written, so that writeback and swap count too."""
    counters = dict(line.split() for line in Path("/proc/vmstat").read_text().splitlines())
    return int(counters["pgpgin"]) * 1024, int(counters["pgpgout"]) * 1024


class _Reader:
    """Fills in a Run from lines of output, as they arrive."""

    def __init__(self, patterns: tuple[tuple[str, str], ...]) -> None:
        self._patterns = patterns
        self.run = Run()
        self.lines: list[str] = []
        self._traffic = disk_traffic()

    def take(self, line: str) -> None:
        self.lines.append(line)
        for name, pattern in self._patterns:
            if match := re.match(pattern, line):
                self.run.figures[name] = float(match[1].replace(",", ""))
        if match := re.match(r"iteration \d+: ([\d.]+) s", line):
            before, self._traffic = self._traffic, disk_traffic()
            self.run.iterations.append(
                Iteration(float(match[1]), self._traffic[0] - before[0], self._traffic[1] - before[1]))
        elif match := re.fullmatch(r"checksum: (\w+)", line):
            self.run.checksum = match[1]
        elif match := re.fullmatch(r"([a-z_]+) ([\d.]+)", line):
            self.run.figures[match[1]] = float(match[2])
        elif match := re.fullmatch(r" +(paged out|budget) +([\d.]+) MiB", line):
            self.run.figures[f"{match[1].replace(' ', '_')}_mib"] = float(match[2])


def _lines(descriptor: int, deadline: float) -> Iterator[str]:
    """Raises TimeoutError at the deadline."""
    pending = b""
    while True:
        left = deadline - time.monotonic()
        if left <= 0 or not select.select([descriptor], [], [], left)[0]:
            raise TimeoutError
        piece = os.read(descriptor, 1 << 16)
        *complete, pending = (pending + (piece or b"\n")).split(b"\n")
        yield from (line.decode(errors="replace") for line in complete if line)
        if not piece:
            return


def _stop(process: subprocess.Popen[bytes]) -> None:
    """A launcher needs SIGTERM to end its ranks, which may have left its process group."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            os.killpg(process.pid, number)
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)


def _start(job: Job, build: Path, scratch: Path, groups: list[Cgroup]) -> subprocess.Popen[bytes]:
    def join_groups() -> None:
        for group in groups:
            group.join()

    try:
        return subprocess.Popen(
            job.command, cwd=job.folder or build,
            env={**os.environ, "TMPDIR": str(scratch), **dict(job.environment)},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            start_new_session=True, preexec_fn=join_groups)
    except (OSError, subprocess.SubprocessError) as error:
        raise Unmeasured(f"cannot start {job.label}: {error}") from error


def _drop_from_cache(path: Path) -> None:
    for file in filter(Path.is_file, (path, *path.rglob("*"))):
        with file.open("rb") as opened:
            os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def run_job(job: Job, build: Path, scratch: Path) -> Run:
    """Raises Unmeasured if the job fails."""
    os.sync()  # So that no earlier writes are counted as this job's.
    if job.cold:
        _drop_from_cache(Path(job.cold))
    with confinement(job.cap, job.disk_rate, scratch, job.swap_bytes) as groups:
        reader = _Reader(job.patterns)
        run = reader.run
        before = disk_traffic()
        start = time.monotonic()
        process = _start(job, build, scratch, groups)
        assert process.stdout is not None
        status = 0
        try:
            for line in _lines(process.stdout.fileno(), start + job.time_limit):
                reader.take(line)
                if job.last_figure in run.figures:
                    break
            else:
                status = process.wait(max(start + job.time_limit - time.monotonic(), 1))
        except (TimeoutError, subprocess.TimeoutExpired):
            run.timed_out = True
        finally:
            run.seconds = time.monotonic() - start
            run.read, run.written = (now - then for now, then in zip(disk_traffic(), before))
            _stop(process)
            process.stdout.close()
        run.peak = groups[0].peak() if job.cap else None
        run.killed = job.cap is not None and groups[0].oom_kills() > 0

    if job.may_stop_early and (run.killed or run.timed_out):
        return run
    if run.killed:
        problem = "was killed for exceeding its memory cap"
    elif run.timed_out:
        problem = f"did not end within {job.time_limit:.0f} s"
    elif status != 0:
        problem = f"ended with status {status}"
    elif job.answer and not run.checksum:
        problem = "printed no checksum"
    else:
        return run
    raise Unmeasured("\n".join([f"{job.label} {problem}: {' '.join(job.command)}", *reader.lines[-8:]]))
