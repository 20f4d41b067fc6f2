"""What a job runs under: a memory cap, a throttled disk, swap. Each is undone however the driver ends."""
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20


class Unmeasured(Exception):
    """A row cannot be measured; the message says why."""


@contextmanager
def undone_by(undo: Callable[[], None]) -> Iterator[None]:
    """Calls `undo` afterwards in a child process, which does so even if this one is killed.

    Nested guards act innermost first, since each inherits the pipes that the outer ones wait on.
    """
    waits_on, held = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.setsid()
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, signal.SIG_IGN)
            os.close(held)
            os.read(waits_on, 1)
            undo()
        except (OSError, Unmeasured) as error:
            print(f"bench: cannot clean up: {error}", file=sys.stderr, flush=True)
        finally:
            os._exit(0)
    os.close(waits_on)
    try:
        yield
    finally:
        os.close(held)
        os.waitpid(child, 0)


@dataclass(frozen=True)
class Cgroup:
    folder: Path
    version: int

    def file(self, in_v1: str, in_v2: str) -> Path:
        return self.folder / (in_v1 if self.version == 1 else in_v2)

    def join(self) -> None:
        (self.folder / "cgroup.procs").write_text(str(os.getpid()))

    def limit_memory(self, cap: int, may_swap: bool) -> None:
        self.file("memory.limit_in_bytes", "memory.max").write_text(str(cap))
        # Version 1 limits memory and swap together; version 2 limits swap alone.
        swap_limit = self.file("memory.memsw.limit_in_bytes", "memory.swap.max")
        if may_swap:
            return
        if swap_limit.exists():
            swap_limit.write_text(str(cap if self.version == 1 else 0))
        elif swap_areas():
            raise Unmeasured("this machine has swap, and its cgroups cannot limit it")

    def limit_disk(self, device: str, rate: int) -> None:
        if self.version == 2:
            (self.folder / "io.max").write_text(f"{device} rbps={rate} wbps={rate}")
            return
        for direction in ("read", "write"):
            (self.folder / f"blkio.throttle.{direction}_bps_device").write_text(f"{device} {rate}")

    def peak(self) -> int | None:
        """Page cache included. Version 2 keeps no peak before Linux 5.19."""
        file = self.file("memory.max_usage_in_bytes", "memory.peak")
        return int(file.read_text()) if file.exists() else None

    def oom_kills(self) -> int:
        words = self.file("memory.oom_control", "memory.events").read_text().split()
        return int(words[words.index("oom_kill") + 1])

    def remove(self) -> None:
        """Kills what still runs in it."""
        deadline = time.monotonic() + 60
        while self.folder.exists():
            for member in (self.folder / "cgroup.procs").read_text().split():
                if int(member) > 0:  # A process of another PID namespace shows as 0.
                    with suppress(ProcessLookupError):
                        os.kill(int(member), signal.SIGKILL)
            try:
                self.folder.rmdir()
            except OSError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.02)


def own_cgroup(v1_controller: str, membership: str, root: Path = Path("/sys/fs/cgroup")) -> Cgroup:
    """`membership` is the text of /proc/self/cgroup."""
    entries = [line.split(":", 2) for line in membership.splitlines()]
    for _, controllers, path in entries:
        if v1_controller in controllers.split(","):
            return Cgroup(root / controllers / path.lstrip("/"), 1)
    for _, controllers, path in entries:
        if not controllers:
            return Cgroup(root / path.lstrip("/"), 2)
    raise Unmeasured(f"this system has no {v1_controller} cgroup")


def _delegate(parent: Cgroup, controller: str, stack: ExitStack) -> None:
    """Version 2 gives controllers only to the children of a cgroup that holds no process itself."""
    control = parent.folder / "cgroup.subtree_control"
    enabled = control.read_text().split()
    if controller in enabled:
        return
    if not enabled:
        aside = Cgroup(parent.folder / f"bdmpi-bench.{os.getpid()}.driver", 2)
        aside.folder.mkdir()
        stack.callback(aside.folder.rmdir)
        aside.join()
        stack.callback(parent.join)
    control.write_text("+" + controller)
    stack.callback(control.write_text, "-" + controller)


def disk_of(folder: Path) -> str:
    """MAJOR:MINOR of the whole disk that holds the folder."""
    number = folder.stat().st_dev
    device = Path(f"/sys/dev/block/{os.major(number)}:{os.minor(number)}").resolve()
    if not device.exists():
        raise Unmeasured(f"{folder} is not directly on a block device, which throttling needs")
    return ((device.parent if (device / "partition").exists() else device) / "dev").read_text().strip()


@contextmanager
def confinement(cap: int | None, disk_rate: int | None, scratch: Path,
                swap_bytes: int) -> Iterator[list[Cgroup]]:
    """New children of this process's own cgroups. The first has the memory cap, if there is one."""
    membership = Path("/proc/self/cgroup").read_text()
    wanted = [("memory", "memory")] * (cap is not None) + [("blkio", "io")] * (disk_rate is not None)
    with ExitStack() as stack:
        groups: list[Cgroup] = []
        try:
            parents = [own_cgroup(in_v1, membership) for in_v1, _ in wanted]
            for parent, (_, in_v2) in zip(parents, wanted):
                if parent.version == 2:
                    _delegate(parent, in_v2, stack)
            if swap_bytes:
                stack.enter_context(_swap_file(scratch, swap_bytes))
            for parent in dict.fromkeys(parents):
                groups.append(Cgroup(parent.folder / f"bdmpi-bench.{os.getpid()}", parent.version))
                stack.enter_context(undone_by(groups[-1].remove))
                groups[-1].folder.mkdir()
            if cap is not None:
                groups[0].limit_memory(cap, may_swap=swap_bytes > 0)
            if disk_rate is not None:
                groups[-1].limit_disk(disk_of(scratch), disk_rate)
        except OSError as error:
            raise Unmeasured(f"cannot set up a cgroup ({error}); run as root, and with cgroup v2 "
                             "under `systemd-run --scope -p Delegate=yes`") from error
        yield groups


def swap_areas() -> list[str]:
    file = Path("/proc/swaps")
    lines = file.read_text().splitlines()[1:] if file.exists() else []
    return [line.split()[0].replace("\\040", " ") for line in lines]


def _administer(*command: str | Path) -> None:
    environment = {**os.environ, "PATH": os.environ.get("PATH", "") + ":/usr/sbin:/sbin"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if result.returncode != 0:
        raise Unmeasured(result.stderr.strip())


@contextmanager
def _swap_file(folder: Path, size: int) -> Iterator[None]:
    path = folder.resolve() / f"bdmpi-bench.{os.getpid()}.swap"

    def remove() -> None:
        if str(path) in swap_areas():
            _administer("swapoff", path)
        path.unlink(missing_ok=True)

    with undone_by(remove):
        try:
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                os.posix_fallocate(file.fileno(), 0, size)
            _administer("mkswap", path)
            _administer("swapon", "--priority", "32767", path)
        except OSError as error:
            raise Unmeasured(f"cannot make the swap file {path}: {error}") from error
        yield
