"""The temporary files through which tables and stores pass to and from the command."""
import os
import tempfile
import weakref

from .errors import Error, UsageError
from .settings import Settings


def is_in_ram(folder: str) -> bool:
    device = os.stat(folder).st_dev
    with open("/proc/self/mountinfo", errors="replace") as mounts:
        return any(line.split()[2] == f"{os.major(device)}:{os.minor(device)}"
                   and line.split(" - ")[1].startswith(("tmpfs ", "ramfs ")) for line in mounts)


def default_folder() -> str:
    """The command's own choice. A file in a tmpfs would take the memory that it is meant to save."""
    for folder in (os.environ.get("TMPDIR", ""), "/var/tmp", "/tmp"):
        if os.path.isdir(folder) and os.access(folder, os.W_OK) and not is_in_ram(folder):
            return folder
    return "/var/tmp"


class ScratchFile:
    """It has no name, so it is gone however Python ends; other processes reach it through /proc.

    Other hosts cannot, so with hosts it has a name in the shared folder until it is closed or collected.
    """

    def __init__(self, settings: Settings) -> None:
        folder = (settings.shared or os.getcwd()) if settings.hosts else settings.scratch or default_folder()
        self._name: str | None = None
        try:
            if settings.hosts:
                self._file = tempfile.NamedTemporaryFile(dir=folder, prefix=".bdgraph-", buffering=0)
                self._name = self._file.name
            else:
                self._file = tempfile.TemporaryFile(dir=folder, buffering=0)  # type: ignore[assignment]
        except OSError as error:
            raise Error(f"cannot make a temporary file in {folder}: {error.strerror}; "
                        f"pass another folder as {'shared' if settings.hosts else 'scratch'}") from None
        self._close = weakref.finalize(self, self._file.close)

    @property
    def path(self) -> str:
        if self._file.closed:
            raise UsageError("the graph is closed")
        return self._name or f"/proc/{os.getpid()}/fd/{self._file.fileno()}"

    def close(self) -> None:
        self._close()

    def __enter__(self) -> "ScratchFile":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
