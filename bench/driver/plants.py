"""The row that plants delays in other people's programs, and asks bdprof where they are."""
import os
import random
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from .apps import APPS, App
from .limits import Unmeasured
from .results import Line, Row
from .trials import ONE_THREAD, TrialTable

PLANTS = 20
LEAST_RIGHT = 18
SHARE_OF_TIME = 0.2  # The planted delay, against the healthy job's time.
GRIDS = {2: (2, 1, 1), 4: (2, 2, 1), 8: (2, 2, 2), 16: (4, 2, 2)}
ARGUMENTS = {"comd": "-x 24 -y 24 -z 24 -N 20 -n 5 -i {} -j {} -k {}", "minivite": "-n 32768",
             "minife": "nx=64"}


@dataclass(frozen=True)
class Outcome:
    seconds: float
    places: list[list[str]]  # As the planter prints them.
    first_cause: str
    findings: list[str]


def finding_titles(summary: str) -> list[str]:
    return re.findall(r"^\d+\. (.*)", summary, re.MULTILINE)


def _output(*command: object) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if result.returncode != 0:
        raise Unmeasured(f"{' '.join(result.args)} failed: {result.stderr.strip()}")
    return result.stdout


def _source_lines(binary: Path, offsets: list[str]) -> list[str]:
    """From the innermost, by binutils and so not by bdprof's own code."""
    listing = _output("addr2line", "-i", "-s", "-e", binary, *(hex(int(each, 16) - 1) for each in offsets))
    return re.findall(r"^\S+:\d+", listing, re.MULTILINE)


def is_right(cause: str, rank: int, call: str, lines: list[str]) -> bool:
    """The cause must be that rank, and its stretch must end at that call of that stack."""
    match = re.search(r"rank (\d+), between (?:calls of|.* and) (\w+) in (.*)", cause)
    if not match or (int(match[1]), match[2]) != (rank, call):
        return False
    shown = re.findall(r"\((\S+:\d+)\)", match[3])
    return bool(shown) and set(shown) <= set(lines)


class Planter:
    def __init__(self, build: Path, trials: TrialTable) -> None:
        self._build = build
        self._trials = trials

    def _run(self, app: App, binary: Path, ranks: int, plant: str) -> Outcome:
        trace = self._trials.folder / "trace"
        start = time.monotonic()
        result = subprocess.run(
            [self._build / "bin/bdmpiexec", "-n", str(ranks), "-nr", "2", "-trace", trace,
             "-x", f"LD_PRELOAD={self._build}/bench/profiles/libplanter.so",
             binary, *ARGUMENTS[app.name].format(*GRIDS[ranks]).split()],
            cwd=self._trials.folder, env={**os.environ, **dict(ONE_THREAD), "PLANT": plant},
            capture_output=True, text=True)
        seconds = time.monotonic() - start
        if result.returncode != 0:
            raise Unmeasured(f"{app.name} on {ranks} ranks failed: {result.stderr.strip()}")
        waits = _output(self._build / "bin/bdprof", "waits", trace)
        return Outcome(seconds, [line.split()[1:] for line in result.stdout.splitlines()
                                 if line.startswith("place ")],
                       waits.partition("causes of the lost time\n")[2].partition("\n")[0].strip(),
                       finding_titles(_output(self._build / "bin/bdprof", "summary", trace)))

    def measure(self, row: Row) -> None:
        apps = [app for app in APPS if app.name in ARGUMENTS]
        homes = [self._trials.home(app, row) for app in apps]
        programs = [(app, home / app.source.binary) for app, home in zip(apps, homes) if home]
        if len(programs) < len(apps):
            return
        right = found = alarms = 0
        for seed in range(PLANTS):
            draw = random.Random(seed)
            app, binary = programs[seed % len(programs)]
            ranks = list(GRIDS)[seed % len(GRIDS)]
            rank = draw.randrange(ranks)
            healthy = self._run(app, binary, ranks, f"{rank} -1 0 0")
            place = draw.randrange(len(healthy.places))
            visits, call, *offsets = healthy.places[place]
            if not (lines := _source_lines(binary, offsets)):
                raise Unmeasured(f"{binary} must be built with -g")
            delay = int(1e9 * SHARE_OF_TIME * healthy.seconds / int(visits))
            late = self._run(app, binary, ranks, f"{rank} {place} {delay} {draw.randrange(2)}")

            job = f"{app.name} on {ranks} ranks"
            planted = f"{job}, rank {rank} late before {call} ({lines[0]})"
            if is_right(late.first_cause, rank, call, lines):
                right += 1
            else:
                row.notes.append(f"{planted}: the first cause is {late.first_cause}")
            if any(re.search(rf"[Rr]ank {rank} ", title) for title in late.findings):
                found += 1
            else:
                row.notes.append(f"{planted}: the findings are {'; '.join(late.findings) or 'none'}")
            alarms += bool(healthy.findings)
            row.notes += [f"{job}, healthy: {title}" for title in healthy.findings]
        row.lines += [Line("the right rank and stretch come first", "", right, "planted", PLANTS,
                           at_least=LEAST_RIGHT / PLANTS),
                      Line("a finding names the rank", "", found, "planted", PLANTS),
                      Line("healthy runs with a finding", "", alarms, "runs", PLANTS)]
