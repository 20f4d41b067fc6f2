"""Writes the C calls of Open MPI's interface and of the standard ABI.

They are the same code, which takes its constants from the library that it is
linked into.
"""

from dataclasses import replace

from .code import SKIN, source_file
from .entries import FROM_INTEGER, TO_INTEGER, exported, is_translated
from .header import Parameter, Prototype
from .later import HANDLE_KINDS
from .roles import (KIND_OF_TYPE, base_type, is_by_hand, is_callback,
                    translated)

STATUS_COPIES = {"MPI_Status_c2f", "MPI_Status_f2c"}

# The texts that a caller may have less room for than under MPICH.
LIMITS = {"comm_name": "object_name", "type_name": "object_name",
          "win_name": "object_name", "string": "error_string",
          "key": "info_key"}


def foreign_parameter(call: Prototype, parameter: Parameter) -> Parameter:
    kind = base_type(parameter)
    if is_callback(parameter) and is_by_hand(call):
        return replace(parameter, type="Callback")
    other = {"MPI_Status": "Status"}.get(kind, kind)
    return replace(parameter, type=parameter.type.replace(
        kind, "Handle" if kind in KIND_OF_TYPE else other))


def argument(call: Prototype, parameter: Parameter) -> str:
    name = parameter.name
    if parameter.type == "char *" and name in LIMITS:
        names = [each.name for each in call.parameters]
        length = "resultlen" if "resultlen" in names else "nullptr"
        return f"ClippedText({name}, {length}, kLimits.{LIMITS[name]})"
    if call.name == "MPI_Info_set" and name == "key":
        return "key_in(key)"
    return translated(call, parameter, lambda each: each)


def callee(call: Prototype, language: str) -> str:
    return f"{language}::{call.name.removeprefix('MPI_').lower()}"


def binding(call: Prototype) -> str:
    parameters = [str(foreign_parameter(call, each))
                  for each in call.parameters]
    if call.name in STATUS_COPIES:
        names = ", ".join(each.name for each in call.parameters)
        return exported("int", call.name, parameters,
                        [f"return copy_status({names});"])
    function = callee(call, "c") if is_by_hand(call) else SKIN + call.name
    arguments = [argument(call, each) for each in call.parameters]
    return exported("int", call.name, parameters, [
        f"return result_of({function}"
        f"({', '.join(['BDMPI_CALL_SITE()', *arguments])}));"])


def conversion(kind: str, verb: str) -> str:
    given, result = (("Handle", "int") if verb in TO_INTEGER
                     else ("int", "Handle"))
    return exported(result, f"MPI_{kind}_{verb}", [f"{given} handle"], [
        f"return from_native<{result}>(Kind::k{kind}, "
        f"to_native(Kind::k{kind}, handle));"])


def is_persistent_collective(call: Prototype) -> bool:
    """Open MPI 4 has these as extensions."""
    names = [each.name for each in call.parameters]
    return (call.name.endswith("_init") and names[-2:] == ["info", "request"]
            and "partitions" not in names)


def as_extension(call: Prototype) -> list[str]:
    listed = ", ".join(str(foreign_parameter(call, each))
                       for each in call.parameters)
    name = call.name.replace("MPI_", "MPIX_")
    return [f'BDMPI_EXPORT int old_{each}({listed}) asm("{each}") '
            f'__attribute__((weak, alias("P{call.name}")));'
            for each in (name, f"P{name}")]


def c_source(prototypes: list[Prototype]) -> str:
    calls = list(filter(is_translated, prototypes))
    return source_file(
        ['"libbdmpi/foreign/c_calls.hpp"', '"skins.hpp"'], "foreign",
        [*map(binding, calls),
         *(line for call in filter(is_persistent_collective, calls)
           for line in as_extension(call)),
         *(conversion(kind, verb) for kind in HANDLE_KINDS
           for verb in TO_INTEGER + FROM_INTEGER)])
