"""Reads prototypes, constants and types from MPICH's header."""

import re
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from . import later

# MPICH declares these, but its Fortran library defines them.
FORTRAN_ONLY = re.compile(r"MPI_Status_(c2f08|f082c|f082f|f2f08)")
# These need no row: entries.py writes them.
CONVERSION = re.compile(r"MPI_(?!Status)[A-Za-z]+_(c2f|f2c|toint|fromint)")
# Later releases declare these, and api/language_hooks.cpp defines them.
LANGUAGE_HOOK = re.compile(r"MPIX_(Op_create|[A-Za-z]+_create_errhandler)_x")
# These must stay out of libbdmpi, where a probe would take them to work.
REFUSED = set(re.findall(
    r"^REFUSE\((\w+)\)",
    (Path(__file__).parents[2] / "abi/later_calls.c").read_text(), re.MULTILINE))
INCLUDE_GUARDS = {"MPI_INCLUDED", "MPI_FILE_DEFINED", "MPI_PROTO_H_INCLUDED"}


@dataclass(frozen=True)
class Parameter:
    type: str
    name: str
    suffix: str = ""

    def __str__(self) -> str:
        space = "" if self.type.endswith("*") else " "
        return f"{self.type}{space}{self.name}{self.suffix}"


@dataclass(frozen=True)
class Prototype:
    result: str
    name: str
    parameters: tuple[Parameter, ...]

    def __str__(self) -> str:
        head = Parameter(self.result, self.name)
        return f"{head}({', '.join(map(str, self.parameters)) or 'void'})"

    def named(self, name: str) -> "Prototype":
        return replace(self, name=name)


@dataclass(frozen=True)
class Header:
    functions: dict[str, Prototype]
    constants: list[str]
    types: list[str]


def parse_parameter(text: str) -> Parameter:
    match = re.fullmatch(r"(.*?)(\w+) ?((?:\[\d*\])*)", text)
    if match is None:
        raise ValueError(f"cannot read the parameter '{text}'")
    kind, name, suffix = match[1].strip(), match[2], match[3]
    # Later headers declare some arrays as pointers.
    if name.startswith("array_of_") and not suffix:
        kind, suffix = kind.removesuffix("*").strip(), "[]"
    return Parameter(kind, name, suffix)


def parse_prototype(text: str) -> Prototype:
    match = re.fullmatch(r"(.*?)(\w+) ?\((.*)\)", text)
    if match is None:
        raise ValueError(f"cannot read the prototype '{text}'")
    parts = [] if match[3].strip() == "void" else match[3].split(",")
    parameters = tuple(parse_parameter(part.strip()) for part in parts
                       if part.strip() != "...")
    return Prototype(match[1].strip(), match[2], parameters)


def read_header(compiler: str, folder: Path) -> Header:
    """Sees mpi.h, with what it includes, as the C compiler does."""
    text = subprocess.run(
        [compiler, "-E", "-P", "-dD", "-I", str(folder), "-x", "c", "-"],
        input="#include <mpi.h>\n", stdout=subprocess.PIPE, text=True,
        check=True).stdout
    macros = set(re.findall(r"^#define (MPI_\w+) ", text, re.MULTILINE))
    code = " ".join(re.sub(r"^#.*", "", text, flags=re.MULTILINE).split())

    declarations = re.findall(
        r"(?<=[;}] )(?!typedef)\w+ MPIX?_\w+ ?\([^()]*\)", code)
    declared = {each.name: each for each in map(parse_prototype, declarations)}
    functions = {name: prototype for name, prototype in declared.items()
                 if name not in REFUSED
                 and not any(each.fullmatch(name) for each in
                             (FORTRAN_ONLY, CONVERSION, LANGUAGE_HOOK))}
    functions |= {each.name: each
                  for each in map(parse_prototype, later.PROTOTYPES)}

    others = set(re.findall(r"\bMPI_\w+", code)) - declared.keys()
    names = sorted(name for name in (macros | others) - INCLUDE_GUARDS
                   if not name.startswith("MPI_T_"))
    types = [name for name in names if name in others and not name.isupper()]
    return Header(functions, [name for name in names if name.isupper()], types)
