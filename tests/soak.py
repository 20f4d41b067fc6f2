#!/usr/bin/env python3
"""Runs random MPI programs in random layouts, with random kills and faults.

Each job must give MPICH's output, or fail soon after its fault with a message that names it. None may crash,
or leave a process or a file. The jobs take their budget from the cgroup, so start this under a memory cap of
about 160 MiB.
"""
import argparse
import functools
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

STEPS = "15"
JOBS_A_PROGRAM = 25
HANG_SECONDS = 120
ENDING_SECONDS = 5
MARK = "BDMPI_SOAK_JOB"

HARMLESS = ("none", "none", "direct", "container", "pause", "inquiry")
HARMFUL = ("kill", "kill", "kill", "writes", "writeback", "punch", "file_limit")
KILLS = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)

# What a job must say if it fails after each fault of its disk.
CAUSES = {"writes": r"scratch folder .*Input/output error",
          "writeback": r"scratch folder .*Input/output error",
          "punch": r"scratch folder .*lacks hole punching", "file_limit": r"ulimit -f"}
CRASH = r"SIG(SEGV|BUS|ABRT|ILL|FPE|XFSZ|SYS|TRAP)|[Aa]ssertion|terminate called"


class Fault(Exception):
    """A job broke a promise."""


@functools.cache
def expected_lines(build: Path, seed: int, ranks: int) -> list[str]:
    command = ["mpiexec.mpich", "-np", str(ranks), str(build / "tests/mpich/random"), str(seed), STEPS, "0",
               "blocking"]
    return sorted(subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines())


def processes_of(mark: str) -> list[int]:
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"{MARK}={mark}\0".encode() in (folder / "environ").read_bytes():
                found.append(int(folder.name))
    return sorted(found)


def send(pid: int, number: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(pid, number)


def disturb(fault: str, job: "subprocess.Popen[str]", mark: str, draw: random.Random) -> str:
    """Returns what was done."""
    time.sleep(draw.uniform(0.01, 0.1) if draw.random() < 0.3 else draw.uniform(0.1, 0.6))
    victim = draw.choice(processes_of(mark) or [job.pid])
    name = "?"
    with suppress(OSError):
        name = Path(f"/proc/{victim}/comm").read_text().strip()
    if fault == "inquiry":
        job.send_signal(signal.SIGUSR1)
    elif fault == "pause":
        send(victim, signal.SIGSTOP)
        time.sleep(draw.uniform(0, 0.3))
        send(victim, signal.SIGCONT)
    else:
        number = draw.choice(KILLS)
        send(victim, number)
        return f"{number.name} to {name}"
    return f"{fault} of {name}"


def await_no_process(mark: str, deadline: float) -> None:
    while left := processes_of(mark):
        if time.monotonic() > deadline:
            raise Fault(f"processes {left} are left")
        time.sleep(0.02)


def judge_failure(fault: str, status: int, message: str) -> None:
    """Raises Fault unless the fault explains the failure. A negative status is the launcher's signal."""
    if fault in HARMLESS:
        raise Fault(f"it failed with {status}")
    if re.search(CRASH, message) or (status < 0 and (fault != "kill" or -status not in KILLS)):
        raise Fault(f"it crashed with {status}")
    if status > 0 and not message:
        raise Fault(f"it failed with {status} and no message")
    if fault in CAUSES and (status > 128 or not re.search(CAUSES[fault], message)):
        raise Fault(f"it failed with {status} and did not name the cause")


def run_job(build: Path, number: int, folder: Path) -> str:
    """Returns how it ended."""
    draw = random.Random(number)
    seed = number // JOBS_A_PROGRAM
    ranks = 3 + seed % 3
    expected = expected_lines(build, seed, ranks)
    fault = draw.choice(HARMLESS + HARMFUL)
    prefix = {"file_limit": ["prlimit", "--fsize=50000000"]}.get(fault, [])
    if fault in ("direct", "container", "writes", "writeback", "punch"):
        prefix = [str(build / "tests/foreign/refusing"), fault]
    layout = ["-np", draw.choice("112"), "-n", str(ranks), "-nr", draw.choice("12"),
              "-im", draw.choice(["0", "1K", "16K"]), "-wd", str(folder)]
    command = [*prefix, str(build / "bin/bdmpiexec"), *layout,
               str(build / "tests/bdmpi/random"), str(seed), STEPS, draw.choice(["8", "30", "45"])]
    mark = f"{os.getpid()}.{number}"
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        job = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, text=True,
                               env=os.environ | {MARK: mark, "UCX_TLS": "tcp,self"})
        what = disturb(fault, job, mark, draw) if fault in ("kill", "pause", "inquiry") else fault
        try:
            status = job.wait(ENDING_SECONDS if fault == "kill" else HANG_SECONDS)
            await_no_process(mark, time.monotonic() + ENDING_SECONDS)
            out.seek(0)
            if list(folder.iterdir()):
                raise Fault("files are left")
            if status == 0 and sorted(out.read().splitlines()) != expected:
                raise Fault("its output is wrong")
            if status != 0:
                err.seek(0)
                judge_failure(fault, status, err.read())
            return f"{fault}: {'failed' if status else 'right'}"
        except (Fault, subprocess.TimeoutExpired) as error:
            for pid in processes_of(mark):
                send(pid, signal.SIGKILL)
            job.wait()
            err.seek(0)
            typed = " ".join(command)
            raise Fault(f"job {number}, after {what}: {error}\n  {typed}\n{err.read()}") from error


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build with the tests, such as build/dev")
    parser.add_argument("--first", type=int, default=0, help="the number of the first job, which is its seed")
    parser.add_argument("--jobs", type=int, default=1000)
    options = parser.parse_args()
    endings: Counter[str] = Counter()
    for number in range(options.first, options.first + options.jobs):
        with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
            try:
                endings[run_job(options.build.resolve(), number, Path(folder))] += 1
            except Fault as fault:
                endings["broke a promise"] += 1
                print(fault, flush=True)
    for ending, count in sorted(endings.items()):
        print(f"{count:6} {ending}")
    return 1 if endings["broke a promise"] else 0


if __name__ == "__main__":
    sys.exit(main())
