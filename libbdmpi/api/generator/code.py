"""Writes the skins, the BDMPI_ calls and their header.

A skin is a standard call with MPICH's arguments, after its call site. The
calls of every interface lead to it.
"""

from .header import Header, Parameter, Prototype
from .model import Argument, Chapter, Row, Style, bindings, unsupported

NOTICE = "Generated from the API table in libbdmpi/api/generator. Do not edit."
SKIN = "MPII_Skin_"


def source_file(includes: list[str], namespace: str,
                definitions: list[str]) -> str:
    return "\n".join([
        f"// {NOTICE}",
        *(f"#include {name}" for name in includes),
        '#pragma GCC diagnostic ignored "-Wunused-parameter"',
        "using namespace bdmpi;", f"using namespace bdmpi::{namespace};",
        'extern "C" {', "", *definitions, "}", ""])


def skin(prototype: Prototype) -> Prototype:
    site = Parameter("bdmpi::CallSite", "site")
    return Prototype(prototype.result, SKIN + prototype.name,
                     (site, *prototype.parameters))


def skins_header(prototypes: list[Prototype]) -> str:
    return "\n".join([
        f"// {NOTICE}", "#pragma once", "#include <mpi.h>",
        '#include "libbdmpi/abi/call_site.hpp"', 'extern "C" {',
        *(f"BDMPI_EXPORT {skin(each)};" for each in prototypes), "}", ""])


def definition(prototype: Prototype, body: list[str]) -> str:
    head = str(skin(prototype))
    if not prototype.name.startswith("MPI"):
        head = f"BDMPI_EXPORT {prototype}"
        body = ["[[maybe_unused]] const CallSite site = BDMPI_CALL_SITE();",
                *body]
    return "\n".join([f"{head} {{", *(f"  {line}" for line in body), "}\n"])


def checked(argument: Argument) -> str:
    if not argument.check:
        return argument.parameters[0]
    named = ", ".join(f'Arg{{{name}, "{name}"}}'
                      for name in argument.parameters)
    return f"check::{argument.check}(call, {named})"


def binding_body(row: Row, prototype: Prototype) -> list[str]:
    arguments = row.core_arguments(wide=prototype.name.endswith("_c"))
    core = f"core::{row.core_function()}"
    if row.style is Style.DIRECT:
        return [f"return {core}({', '.join(map(checked, arguments))});"]
    values = [f"a{index}" for index in range(len(arguments))]
    enter = "enter_tools" if row.style is Style.TOOL else "enter"
    return [
        f'return {enter}("{prototype.name}", site, [&](Call& call) {{',
        *(["  call.begin();"] if row.style is Style.RUNNING else []),
        *(f"  auto&& {value} = {checked(argument)};"
          for value, argument in zip(values, arguments)),
        f"  {core}({', '.join(['call', *values])});",
        "});"]


def row_definitions(row: Row, header: Header) -> list[str]:
    """BDMPI_X calls the skin of MPI_X unless their parameters differ."""
    *standard, own = bindings(row, header)
    body = binding_body(row, own)
    if own.name.startswith("BD") and standard and (
            standard[0].parameters == own.parameters):
        names = ["site", *(each.name for each in own.parameters)]
        body = [f"return {SKIN}{standard[0].name}({', '.join(names)});"]
    return [*(definition(each, binding_body(row, each)) for each in standard),
            definition(own, body)]


def bindings_source(chapter: Chapter, header: Header) -> str:
    return source_file(
        ["<bdmpi.h>", f'"libbdmpi/mpi/calls/{chapter.name}.hpp"',
         '"skins.hpp"'],
        "calls", [each for row in chapter.rows
                  for each in row_definitions(row, header)])


def stub_body(prototype: Prototype) -> list[str]:
    comm = next((each.name for each in prototype.parameters
                 if each.type == "MPI_Comm" and not each.suffix),
                "MPI_COMM_NULL")
    call = f'unsupported("{prototype.name}", {comm});'
    if prototype.result == "int":
        return [f"return {call}"]
    return [call, "return {};"]


def stubs_source(rows: list[Row], header: Header) -> str:
    return source_file(
        ['"libbdmpi/mpi/calls/call.hpp"', '"skins.hpp"'], "calls",
        [definition(prototype, stub_body(prototype))
         for prototype in unsupported(rows, header)])


def public_header(rows: list[Row], header: Header) -> str:
    lines = [f"/* {NOTICE} Include <bdmpi.h>. */", ""]
    lines += [f"#define BD{name} {name}" for name in header.constants]
    lines += ["", *(f"typedef {name} BD{name};" for name in header.types)]
    for row in rows:
        lines += ["", f"/* {row.summary[0].upper()}{row.summary[1:]}. */"]
        for prototype in bindings(row, header):
            if prototype.name in header.functions:
                continue
            lines.append(f"{prototype};")
            if prototype.name.startswith("MPI"):
                lines.append(f"{prototype.named('P' + prototype.name)};")
    return "\n".join(lines) + "\n"
