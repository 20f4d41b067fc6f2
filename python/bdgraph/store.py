"""A graph's store, with what is known of it."""
import os
from dataclasses import dataclass

from .errors import UsageError
from .ids import IdType
from .job import Facts
from .scratch import ScratchFile

MAGIC = b"\x89BDGRAPH"


def is_store(path: str) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


@dataclass
class Store:
    file: ScratchFile | str | None  # None once it is closed.
    facts: Facts
    ids: IdType | None  # None if the input did not have types.
    ignores_weights: bool = False
    unread_columns: tuple[object, ...] = ()  # Of a frame in which no weights were found.

    @property
    def path(self) -> str:
        if self.file is None:
            raise UsageError("the graph is closed")
        return self.file if isinstance(self.file, str) else self.file.path

    def close(self) -> None:
        if isinstance(self.file, ScratchFile):
            self.file.close()
        self.file = None
