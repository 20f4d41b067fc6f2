"""The API table, a module for each chapter.

A new call is a row in table/NAME.py and a core function in mpi/calls/NAME.hpp.
A new check is declared there too, and has its error classes in ERRORS.
"""

from importlib import import_module
from pkgutil import iter_modules

from ..model import Chapter


def read_chapters() -> list[Chapter]:
    modules = {each.name: import_module(f".{each.name}", __name__)
               for each in iter_modules(__path__)}
    chapters = [Chapter(name, module.TITLE, module.ROWS,
                        getattr(module, "ERRORS", {}))
                for name, module in modules.items()]
    return sorted(chapters, key=lambda chapter: chapter.title)
