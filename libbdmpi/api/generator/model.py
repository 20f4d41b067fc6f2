"""What a row of the API table says, and the bindings that follow from it."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from .header import Header, Prototype, parse_prototype


class Style(Enum):
    RUNNING = auto()  # Between Init and Finalize, under the lock.
    ANY_TIME = auto()  # Takes no lock.
    TOOL = auto()  # Of MPI_T: has its own lock, and calls no error handler.
    DIRECT = auto()  # Cannot fail; returns what its core function does.


@dataclass(frozen=True)
class Argument:
    """One argument of the core function."""
    check: str  # Empty to pass a parameter as it is.
    parameters: tuple[str, ...]


@dataclass(frozen=True)
class Row:
    """A call.

    `arguments` lists the core function's arguments in the order in which they
    are checked: `check(a,b)` for a function of checks.hpp, or a bare name.
    A bare name may also be a constant. `wide_arguments` replaces the list in
    MPI_X_c if that has other parameters than MPI_X.
    An extension gives its `prototype`, with X for its name. A call that is
    `standard_only` has no BDMPI_ name and no man page. An MPIX_ call that
    a later standard took over has its `later_name`.
    """
    name: str
    arguments: str
    summary: str
    notes: str = ""
    style: Style = Style.RUNNING
    core: str = ""
    prototype: str = ""
    both_prefixes: bool = False
    standard_only: bool = False
    wide_arguments: str = ""
    later_name: str = ""

    def core_function(self) -> str:
        return self.core or self.name.lower()

    def core_arguments(self, wide: bool = False) -> list[Argument]:
        result = []
        for item in (wide and self.wide_arguments or self.arguments).split():
            match = re.fullmatch(r"(\w+)\(([\w,]+)\)", item)
            result.append(Argument(match[1], tuple(match[2].split(",")))
                          if match else Argument("", (item,)))
        return result


@dataclass(frozen=True)
class Chapter:
    """The rows whose core functions mpi/calls/NAME.hpp declares.

    `errors` has the error classes of the checks that the chapter adds.
    """
    name: str
    title: str
    rows: list[Row]
    errors: dict[str, list[str]]


def counted_in_size_t(narrow: Prototype, wide: Prototype) -> Prototype:
    """Gives size_t to the counts and displacements that MPI_X_c widens."""
    wide_types = {each.name: each.type for each in wide.parameters}
    parameters = tuple(
        replace(ours, type=ours.type.replace("int", "size_t"))
        if ours.type != wide_types.get(ours.name, ours.type)
        and re.search("count|displs", ours.name) else ours
        for ours in narrow.parameters)
    return replace(narrow, parameters=parameters)


def bindings(row: Row, header: Header) -> list[Prototype]:
    """The row's functions, leaving out the PMPI_ names. BDMPI_X is last."""
    if row.prototype:
        own = parse_prototype(row.prototype)
        standard = [own.named(f"MPI_{row.name}")] if row.both_prefixes else []
    elif row.later_name:
        own = header.functions[row.later_name]
        standard = [own, own.named(f"MPIX_{row.name}")]
    else:
        own = (header.functions.get(f"MPI_{row.name}")
               or header.functions[f"MPIX_{row.name}"])
        standard = [own]
        if wide := header.functions.get(f"MPI_{row.name}_c"):
            standard.append(wide)
            own = counted_in_size_t(own, wide)
    if row.standard_only:
        return standard
    return standard + [own.named(f"BDMPI_{row.name}")]


def unsupported(rows: list[Row], header: Header) -> list[Prototype]:
    bound = {each.name for row in rows for each in bindings(row, header)}
    return [prototype for name, prototype in sorted(header.functions.items())
            if name not in bound]


def standard_calls(rows: list[Row], header: Header) -> list[Prototype]:
    """All that have a skin, which is all but the BDMPI_ names."""
    return [each for row in rows for each in bindings(row, header)
            if each.name.startswith("MPI")] + unsupported(rows, header)
