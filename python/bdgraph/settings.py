"""Where and how jobs run, and how such choices are written on bdgraph's command line."""
import os
from collections.abc import Sequence
from dataclasses import dataclass

Path = str | os.PathLike[str]


def options(**values: object) -> list[str]:
    """`--name=value` for each value, and `--name` for True. None and False give nothing."""
    return ["--" + name.replace("_", "-") + ("" if value is True else f"={value}")
            for name, value in values.items() if value is not None and value is not False]


def absolute(path: Path | None) -> str | None:
    """A path that survives a change of folder, and that cannot be taken for an option."""
    return None if path is None else os.path.join(os.getcwd(), os.path.expanduser(path))


@dataclass(frozen=True)
class Settings:
    """`Graph.using` describes the fields. Paths are absolute."""

    mem: str | int | None = None
    scratch: str | None = None
    ranks: int | None = None
    nodes: int | None = None
    hosts: str | Sequence[str] | None = None
    shared: str | None = None
    checkpoint: str | None = None
    trace: str | None = None
    progress: bool = True

    def workspace_options(self) -> list[str]:
        return options(mem=self.mem, scratch=self.scratch)

    def job_options(self) -> list[str]:
        hosts = self.hosts if isinstance(self.hosts, str) else ",".join(self.hosts or [])
        layout = options(ns=self.ranks, np=self.nodes, hosts=hosts or None)
        return self.workspace_options() + layout + options(trace=self.trace, quiet=True)
