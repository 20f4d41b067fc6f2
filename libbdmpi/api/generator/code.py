"""Writes the C++ bindings, the stubs and the BDMPI_ header."""

from .header import Header, Prototype
from .model import Argument, Chapter, Row, Style, bindings, unsupported

NOTICE = "Generated from the API table in libbdmpi/api/generator. Do not edit."


def source_file(includes: list[str], definitions: list[str]) -> str:
    return "\n".join([
        f"// {NOTICE}",
        *(f"#include {name}" for name in includes),
        '#pragma GCC diagnostic ignored "-Wunused-parameter"',
        "using namespace bdmpi;", "using namespace bdmpi::api;",
        'extern "C" {', "", *definitions, "}", ""])


def definition(prototype: Prototype, body: list[str]) -> str:
    """MPI_X is a weak alias of PMPI_X, so that a profiler can replace it."""
    standard = prototype.name.startswith("MPI")
    strong = f"P{prototype.name}" if standard else prototype.name
    lines = [f"BDMPI_EXPORT {prototype.named(strong)} {{",
             *(f"  {line}" for line in body), "}"]
    if standard:
        lines.append(f"BDMPI_EXPORT {prototype} "
                     f'__attribute__((weak, alias("{strong}")));')
    return "\n".join(lines) + "\n"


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
    return [
        f'return enter("{prototype.name}", BDMPI_CALL_SITE(), '
        "[&](Call& call) {",
        *(["  call.begin();"] if row.style is Style.RUNNING else []),
        *(f"  auto&& {value} = {checked(argument)};"
          for value, argument in zip(values, arguments)),
        f"  {core}({', '.join(['call', *values])});",
        "});"]


def row_definitions(row: Row, header: Header) -> list[str]:
    """BDMPI_X is an alias of PMPI_X unless their parameters differ."""
    *standard, own = bindings(row, header)
    result = [definition(each, binding_body(row, each)) for each in standard]
    if standard and standard[0].parameters == own.parameters:
        return [*result, f"BDMPI_EXPORT {own} "
                f'__attribute__((alias("P{standard[0].name}")));\n']
    return [*result, definition(own, binding_body(row, own))]


def bindings_source(chapter: Chapter, header: Header) -> str:
    return source_file(
        ["<bdmpi.h>", f'"libbdmpi/api/{chapter.name}.hpp"'],
        [each for row in chapter.rows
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
        ['"libbdmpi/api/call.hpp"'],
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
