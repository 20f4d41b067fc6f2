"""What a parameter means, where interfaces differ in how they say it.

Each function gives the C++ that turns it into the skin's argument, with the
converters of foreign/arguments.hpp. `value` is how a binding reads a
parameter that C passes by value.
"""

import re
from typing import Callable

from .header import Parameter, Prototype
from .later import HANDLE_KINDS

Read = Callable[[str], str]

KIND_OF_TYPE = {name: f"Kind::k{kind}" for kind, name in HANDLE_KINDS.items()}

# The calls that read a handle to which they are given a pointer.
READS_HANDLE = re.compile(
    r"MPI_(\w+_free|Comm_disconnect|File_close|Session_finalize|Type_commit"
    r"|Wait|Test|Start|Cancel)")

# The set of constants that an int may hold, by the parameter's name.
SETS = {name: f"k{constants}" for constants, names in {
    "Ranks": "dest source root target_rank rank_source rank_dest",
    "Tags": "tag sendtag recvtag",
    "Errors": "errorcode errorclass error",
    "Keys": "keyval comm_keyval type_keyval win_keyval",
    "ThreadLevels": "required provided",
    "Comparisons": "result",
    "Topologies": "status",
    "SplitTypes": "split_type",
    "Combiners": "combiner",
    "Orders": "order",
    "TypeClasses": "typeclass",
    "LockTypes": "lock_type",
    "Assertions": "assert",
    "FileModes": "amode",
    "Whence": "whence",
    "Verbosities": "verbosity",
    "Bindings": "bind",
    "Scopes": "scope",
    "VariableClasses": "var_class",
}.items() for name in names.split()}

# Arrays of constants: their set, direction and length.
ARRAYS = {"ranks1": ("kRanks", "in", "n"), "ranks2": ("kRanks", "out", "n"),
          "array_of_distribs": ("kDistributions", "in", "ndims"),
          "array_of_dargs": ("kDistributionArguments", "in", "ndims")}

BUFFERS = re.compile(r"\w*buf|buffer|(origin|result|compare)_addr")


def base_type(parameter: Parameter) -> str:
    return parameter.type.removeprefix("const ").rstrip(" *")


def is_pointer(parameter: Parameter) -> bool:
    return "*" in parameter.type or bool(parameter.suffix)


def is_callback(parameter: Parameter) -> bool:
    return "_function" in parameter.type


def length_of(call: Prototype, parameter: Parameter, value: Read) -> str:
    if parameter.name in ("sendtypes", "recvtypes"):
        partners = "kPeers"
        if "eighbor" in call.name:
            partners = ("kDestinations" if parameter.name == "sendtypes"
                        else "kSources")
        count = (f"MPII_Count_partners(handle_in<Kind::kComm>"
                 f"({value('comm')}), Partners::{partners})")
        if parameter.name == "sendtypes":
            return f"is_in_place(sendbuf) ? 0 : {count}"
        return count
    names = {each.name for each in call.parameters}
    return next((value(name) for name in ("count", "incount", "max_datatypes")
                 if name in names), "0")


def handle(call: Prototype, parameter: Parameter, value: Read) -> str:
    kind, name = KIND_OF_TYPE[base_type(parameter)], parameter.name
    if parameter.suffix:
        direction = {"array_of_requests": "inout",
                     "array_of_datatypes": "out"}.get(name, "in")
        length = length_of(call, parameter, value)
        return f"handles_{direction}<{kind}>({name}, {length})"
    if not is_pointer(parameter):
        return f"handle_in<{kind}>({value(name)})"
    reads = READS_HANDLE.fullmatch(call.name) or (
        name == "message" and "recv" in call.name)
    return f"handle_{'inout' if reads else 'out'}<{kind}>({name})"


def status(call: Prototype, parameter: Parameter, value: Read) -> str:
    if parameter.suffix:
        return (f"StatusesOut({parameter.name}, "
                f"{length_of(call, parameter, value)})")
    if parameter.type.startswith("const"):
        return f"StatusIn({parameter.name})"
    reads = call.name.startswith("MPI_Status_set")
    return f"Status{'InOut' if reads else 'Out'}({parameter.name})"


def integer(call: Prototype, parameter: Parameter, value: Read) -> str | None:
    name = parameter.name
    if name in ARRAYS:
        constants, direction, length = ARRAYS[name]
        return f"constants_{direction}({constants}, {name}, {value(length)})"
    if name.endswith("weights"):
        return f"weights_in({name})"
    constants = SETS.get(name, "")
    if name == "rank" and call.name.startswith("MPI_Win"):
        constants = "kRanks"
    if not constants or call.name == "MPI_Abort":
        return None
    if call.name == "MPI_Error_string":
        return f"error_in_detail({value(name)})"
    if not is_pointer(parameter):
        return f"{constants}.in({value(name)})"
    reads = "free" in call.name
    return f"constant_{'inout' if reads else 'out'}({constants}, {name})"


def translated(call: Prototype, parameter: Parameter, value: Read) -> str:
    kind, name = base_type(parameter), parameter.name
    if kind in KIND_OF_TYPE:
        return handle(call, parameter, value)
    if kind == "MPI_Status":
        return status(call, parameter, value)
    if kind == "int" and (result := integer(call, parameter, value)):
        return result
    if kind == "void" and BUFFERS.fullmatch(name):
        attaches = "attach" in call.name
        return f"{'attached' if attaches else 'buffer'}_in({name})"
    if call.name == "MPI_File_set_view" and name == "disp":
        return f"displacement_in({value(name)})"
    if kind == "MPI_T_pvar_handle" and not is_pointer(parameter):
        return f"measure_in({name})"
    return name if is_pointer(parameter) else value(name)


def is_by_hand(call: Prototype) -> bool:
    """Whether the language has a function to call in place of the skin."""
    return not call.name.startswith("MPI_T_") and bool(
        any(map(is_callback, call.parameters))
        or re.search(r"(Comm|Win|Type)_get_attr|Attr_get|Type_get_contents"
                     r"|detach_buffer|Buffer_detach", call.name))
