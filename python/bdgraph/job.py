"""Runs one bdgraph command, and turns what it says into progress, facts, warnings and exceptions."""
import inspect
import json
import os
import re
import selectors
import signal
import warnings
from collections.abc import Iterator
from typing import IO, Any

from .errors import Error, Note, UnknownVertexError, UsageError
from .process import started
from .progress import Progress

Facts = dict[str, Any]

REFRESH_SECONDS = 0.5


def lines_of(pipe: IO[bytes], progress: Progress) -> Iterator[str]:
    """Keeps the bar's clock going while the command is silent."""
    rest = b""
    with selectors.PollSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        while True:
            if not selector.select(REFRESH_SECONDS):
                progress.refresh()
            elif piece := pipe.read(1 << 16):
                *lines, rest = (rest + piece).split(b"\n")
                yield from (line.decode(errors="replace") for line in lines)
            else:
                yield rest.decode(errors="replace")
                return


def without_scratch_paths(message: str, arguments: list[str]) -> str:
    for option, _, value in (argument.partition("=") for argument in arguments):
        if option in ("--vertices", "--personalize", "--keep") and value.startswith("/proc/"):
            # With its format, it is the origin of the store, whose descriptor has been used again.
            message = re.sub(re.escape(value) + r"\b(?! \(Arrow\))", "the given table", message)
    path = rf"/proc/{os.getpid()}/fd/\d+(?: \(Arrow\))?"
    return re.sub(path, "the graph", re.sub(path + r":(\d+)", r"row \1", message))


def failure(status: int, lines: list[str]) -> BaseException:
    if status in (-signal.SIGINT, 128 + signal.SIGINT):
        return KeyboardInterrupt()
    causes = [line for line in lines if line != "Try --help." and "called MPI_Abort" not in line]
    message = "\n".join(line.removeprefix("bdgraph: ") for line in causes or lines)
    if status < 0 or not message:
        end = f"was killed: {signal.strsignal(-status)}" if status < 0 else f"ended with status {status}"
        message = f"{message}\nbdgraph {end}".strip()
    if "is not a vertex of" in message:
        return UnknownVertexError(message)
    return UsageError(message) if status == 2 else Error(message)


def warn(note: str) -> None:
    """Names the first caller outside the package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").partition(".")[0] == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(note, Note, stacklevel=level)


def run_job(title: str, arguments: list[str], shows_progress: bool, expected: tuple[str, ...] = ()) -> Facts:
    """Returns the fields of its events, other than those of progress.

    Notes that begin as one of `expected` does give no warning.
    """
    facts: Facts = {}
    lines = []
    with Progress(title, shows_progress) as progress, started(arguments) as process:
        assert process.stderr is not None
        for line in lines_of(process.stderr, progress):
            if line.startswith("event: "):
                event = json.loads(line.removeprefix("event: "))
                if "stage" in event:
                    progress.report(event["stage"], event["done"], event["total"])
                else:
                    facts.update(event)
            elif line.strip():
                lines.append(without_scratch_paths(line, arguments))
        status = process.wait()
    if status != 0:
        raise failure(status, lines)
    for note in (line.removeprefix("note: ") for line in lines):
        if not note.startswith(expected):
            warn(note)
    return facts
