"""Writes the Fortran calls of Open MPI's interface.

They serve mpif.h and the module mpi. Open MPI's own library for mpi_f08 stays
in use, and calls them by their ompi_ names.
"""

import re

from .code import SKIN, source_file
from .entries import is_translated
from .foreign import STATUS_COPIES, callee, is_persistent_collective
from .header import Parameter, Prototype
from .roles import (BUFFERS, KIND_OF_TYPE, base_type, is_by_hand, is_callback,
                    is_pointer, translated)

# MPI 1 gives these an INTEGER where C has an MPI_Aint.
NARROW = re.compile(r"MPI_(Address|Type_(extent|lb|ub|hvector|hindexed"
                    r"|struct))")
SETS_ATTRIBUTE = re.compile(r"MPI_(\w+_set_attr|Attr_put)")
WITH_C_POINTER = {"MPI_Alloc_mem", "MPI_Win_allocate",
                  "MPI_Win_allocate_shared", "MPI_Win_shared_query"}

# The bytes of each type that MPI_SIZEOF takes, and its most dimensions.
SIZES = {"character": 1, "logical": 4,
         **{f"int{bits}": bits // 8 for bits in (8, 16, 32, 64)},
         **{f"real{bits}": bits // 8 for bits in (32, 64, 128)},
         **{f"complex{bits}": bits // 4 for bits in (32, 64, 128)}}
MOST_DIMENSIONS = 15


def is_in_fortran(call: Prototype) -> bool:
    return is_translated(call) and not (
        call.name.startswith("MPI_T_") or call.name.endswith("_c")
        or call.name in STATUS_COPIES)


def is_absent(call: Prototype, parameter: Parameter) -> bool:
    return parameter.name in ("argc", "argv") and "spawn" not in call.name


def is_text(parameter: Parameter) -> bool:
    return base_type(parameter) == "char"


def is_narrow(call: Prototype, parameter: Parameter) -> bool:
    return base_type(parameter) == "MPI_Aint" and bool(
        NARROW.fullmatch(call.name))


def declared(call: Prototype, parameter: Parameter) -> str:
    kind = base_type(parameter)
    if is_callback(parameter):
        return f"Callback {parameter.name}"
    if kind in KIND_OF_TYPE or is_narrow(call, parameter):
        kind = "int"
    kind = {"MPI_Status": "Status"}.get(kind, kind)
    if parameter.suffix == "[][3]":
        return str(parameter)
    return f"{kind}* {parameter.name}"


def argument(call: Prototype, parameter: Parameter) -> str:
    kind, name = base_type(parameter), parameter.name
    if is_absent(call, parameter) or (is_text(parameter) and (
            "spawn" in call.name)):
        return "{}"
    if is_text(parameter):
        direction = "In" if parameter.type.startswith("const") else "Out"
        return f"fortran::Text{direction}({name}, {name}_length)"
    if is_narrow(call, parameter) and is_pointer(parameter):
        return (f"fortran::addresses_in({name}, *count)" if parameter.suffix
                else f"fortran::address_out({name})")
    if name == "array_of_indices":
        return f"fortran::indices_out({name}, *incount)"
    if name == "indx" and not parameter.suffix:
        return f"fortran::index_out({name})"
    if name in ("buflen", "pset_len"):
        return f"fortran::length_inout({name})"
    result = translated(call, parameter, lambda each: f"*{each}")
    # Fortran's special arguments are the addresses of common blocks.
    if (kind == "MPI_Status" or name.endswith("weights")
            or (kind == "void" and BUFFERS.fullmatch(name))):
        result = re.sub(rf"\b{name}\b", f"fortran::as_in_c({name})", result)
    return result.replace("is_in_place(sendbuf)",
                          "is_in_place(fortran::as_in_c(sendbuf))")


def symbols(call: Prototype) -> list[str]:
    """The first is the strong one."""
    names = [call.name.lower()]
    if call.name in WITH_C_POINTER:
        names.append(f"{names[0]}_cptr")
    if is_persistent_collective(call):
        names.append(names[0].replace("mpi_", "mpix_"))
    return [symbol for name in names
            for symbol in (f"p{name}_", f"{name}_", f"o{name}_f")]


def with_aliases(head: str, names: list[str], body: list[str]) -> str:
    return "\n".join([
        f"BDMPI_EXPORT void {names[0]}({head}) {{",
        *(f"  {line}" for line in body), "}",
        *(f"BDMPI_EXPORT void {name}({head}) "
          f'__attribute__((weak, alias("{names[0]}")));'
          for name in names[1:]), ""])


def binding(call: Prototype) -> str:
    present = [each for each in call.parameters if not is_absent(call, each)]
    head = [*(declared(call, each) for each in present), "int* ierror",
            *(f"int {each.name}_length" for each in filter(is_text, present))]
    by_hand = (is_by_hand(call) and "get_contents" not in call.name
               or SETS_ATTRIBUTE.fullmatch(call.name))
    function = (callee(call, "fortran") if by_hand else
                callee(call, "c") if is_by_hand(call) else SKIN + call.name)
    arguments = ["BDMPI_CALL_SITE()",
                 *(argument(call, each) for each in call.parameters)]
    return with_aliases(", ".join(head), symbols(call), [
        f"const int code = {function}({', '.join(arguments)});",
        "if (ierror != nullptr) *ierror = result_of(code);"])


def size_of(name: str, size: int) -> str:
    shapes = ["scalar", *(f"r{count + 1}" for count in range(MOST_DIMENSIONS))]
    return with_aliases(
        "const void*, int* size, int* ierror",
        [f"{prefix}mpi_sizeof_{name}_{shape}_" for prefix in ("p", "")
         for shape in shapes],
        [f"*size = {size};", "if (ierror != nullptr) *ierror = 0;"])


def fortran_source(prototypes: list[Prototype]) -> str:
    calls = filter(is_in_fortran, prototypes)
    return source_file(
        ['"libbdmpi/foreign/fortran.hpp"', '"skins.hpp"'], "foreign",
        [*map(binding, calls),
         *(size_of(name, size) for name, size in SIZES.items())])
