"""Finds and starts the bdgraph command, and makes sure that it ends when Python stops waiting for it."""
import fcntl
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from .errors import Error

# With these, bdgraph would take itself for a rank of the MPI job that started Python.
RANK_VARIABLES = ("PMI_", "PMIX_", "BDMPI_RANK", "BDGRAPH_IMPORTED")

# Longer than bdmpiexec needs to end the ranks of all hosts.
STOP_SECONDS = 10


def find_command() -> str:
    """$BDGRAPH, or else the wheel's own, or that of Python's environment, or the one on the path."""
    if chosen := os.environ.get("BDGRAPH"):
        if found := shutil.which(chosen):
            return found
        raise Error(f"BDGRAPH is set to {chosen}, which is not a program")
    own = os.path.join(os.path.dirname(__file__), "_prefix", "bin", "bdgraph")
    beside_python = os.path.join(sys.prefix, "bin", "bdgraph")
    if found := shutil.which(own) or shutil.which(beside_python) or shutil.which("bdgraph"):
        return found
    raise Error("there is no bdgraph command; install this package with pip, or set BDGRAPH to its path")


def job_environment() -> dict[str, str]:
    """One in which bdgraph starts ranks of its own."""
    # A master holds every MPI program below one of its ranks to be that rank, whatever its environment.
    if os.environ.get("BDMPI_PRELOAD"):
        raise Error("bdgraph starts its own ranks, so start Python without bdmpiexec; see nodes and hosts")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(RANK_VARIABLES)}
    return dict(kept, BDGRAPH_EVENTS="1")


def stop(process: "subprocess.Popen[bytes]") -> None:
    """Every process of the job has its standard error, so the end of that shows that all have gone."""
    try:
        process.terminate()
        process.communicate(timeout=STOP_SECONDS)
    except subprocess.TimeoutExpired:
        pass
    finally:
        process.kill()
        process.wait()


@contextmanager
def started(arguments: list[str]) -> Iterator["subprocess.Popen[bytes]"]:
    """Runs bdgraph with its standard error on a pipe. An exception in the block stops it.

    It stays in Python's process group, so that Ctrl-Z suspends it and ssh can ask for a password.
    """
    command, environment = [find_command(), *arguments], job_environment()
    # When Python dies, this pipe loses its writer, and the kernel sends the reader's owner a signal.
    # PR_SET_PDEATHSIG would need a preexec_fn, which is unsafe with threads and makes a full fork.
    reader, writer = os.pipe()
    with open(reader, "rb"), open(writer, "wb"), subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE, bufsize=0, pass_fds=[reader]) as process:
        try:
            fcntl.fcntl(reader, fcntl.F_SETOWN, process.pid)
            fcntl.fcntl(reader, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(reader, fcntl.F_SETFL, os.O_ASYNC)
            yield process
        except BaseException:
            stop(process)
            raise
