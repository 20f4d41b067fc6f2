"""Writes the man pages and the support table."""

import textwrap

from .header import Header
from .model import Chapter, Row, Style, bindings, unsupported

BUFFER_ERRORS = ["BUFFER", "COUNT", "TYPE"]
# A check that neither this nor a chapter lists raises MPI_ERR_ARG.
ERRORS_OF_CHECK: dict[str, list[str]] = {
    "": [], "comm": ["COMM"], "any_comm": ["COMM"], "other_comm": ["COMM"],
    "type": ["TYPE"],
    "reduction": ["OP", "TYPE"], "destination": ["RANK"], "source": ["RANK"],
    "tag": ["TAG"], "tag_or_any": ["TAG"],
    "request": ["REQUEST"], "requests": ["REQUEST", "COUNT"],
    "data": BUFFER_ERRORS,
}

INTRODUCTION = """\
# MPI support

This page is generated from the API table in `libbdmpi/api/generator/table/`.
After changing the table, build the target `update-mpi-support`.

BDMPI has all calls of MPI 5.0 but those for dynamic processes, in each of its
[binary interfaces](interfaces.md). A call exists as `MPI_X` and `PMPI_X`, and
as `MPI_X_c` where MPI 4 has that form. Most also exist as `BDMPI_X`, whose
counts and displacements are `size_t`, with a man page in section 3.

- All predefined datatypes and reductions work. An operation that does not
  apply to its datatype raises `MPI_ERR_OP`. One that applies to a predefined
  datatype also reduces any derived from that alone, which MPICH refuses.
  `MPI_REAL16` is IEEE binary128, as in GNU Fortran. `MPI_MAX` and `MPI_MIN`
  compare unsigned types as unsigned, which MPICH 4.0.2 does not.
- With a count of 0, a call that sends or receives accepts any buffer and any
  datatype, as MPICH does. A reduction still checks its datatype.
- [Datatypes](datatypes.md) and [files](files.md) have pages of their own.
- An error's string names the call and the argument. An error that has no
  communicator goes to the handler of `MPI_COMM_SELF` if that is not the fatal
  one, and else to that of `MPI_COMM_WORLD`. In MPICH's interface, so does one
  of an object that was never given a handler. A full scratch disk always ends
  the job.
- A rank blocks at most once in a collective. Members on one node that differ
  in the call, root, operation or size get an error that names the other rank.
- A floating-point reduction depends on the members and their nodes, never on
  the order in which they run. Its last bits may differ from MPICH's.
"""


def roff(text: str) -> str:
    return text.replace("\\", "\\e").replace("-", "\\-")


def wrapped_at_commas(text: str) -> str:
    glued = text.replace(" ", "~").replace(",~", ", ")
    return textwrap.fill(glued, 70, subsequent_indent=" " * 8,
                         break_long_words=False).replace("~", " ")


def sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def description(row: Row) -> list[str]:
    lines = [roff(f"{sentence(row.summary)} {row.notes}".strip())]
    for argument in row.core_arguments():
        name = f"\\fI{argument.parameters[0]}\\fP"
        if argument.check.endswith("root_in_place"):
            lines += [".PP", f"On the root, {name} may be MPI_IN_PLACE."]
        elif argument.check.endswith("in_place"):
            lines += [".PP", f"{name} may be MPI_IN_PLACE."]
        elif argument.check.startswith("root_"):
            lines += [".PP", f"Only the root uses {name}."]
    if row.style is not Style.RUNNING and not row.name.startswith("Init"):
        lines += [".PP", "It may be called before MPI_Init."]
    return lines


def errors(row: Row, of_check: dict[str, list[str]]) -> list[str]:
    if row.style is Style.DIRECT:
        return []
    classes = sorted({f"MPI_ERR_{name}" for argument in row.core_arguments()
                      for name in of_check.get(argument.check, ["ARG"])})
    lines = [".SH RETURN VALUE",
             "MPI_SUCCESS, or an error code if the error handler returns."]
    if classes:
        lines += ["The string of an error names the invalid argument.",
                  f"Its class is one of: {', '.join(classes)}."]
    return lines


def man_pages(chapters: list[Chapter], header: Header) -> dict[str, str]:
    """By file name. The MPI_ names are left to the system's MPI manual."""
    pages = {}
    of_check = dict(ERRORS_OF_CHECK)
    for chapter in chapters:
        of_check |= chapter.errors
    for row in (row for chapter in chapters for row in chapter.rows):
        if row.standard_only:
            continue
        prototypes = bindings(row, header)
        names = ", ".join(each.name for each in reversed(prototypes))
        synopsis = []
        for prototype in reversed(prototypes):
            synopsis += ["", wrapped_at_commas(f"{prototype};")]
        pages[f"BDMPI_{row.name}.3"] = "\n".join([
            f'.TH BDMPI_{row.name} 3 2026-12-25 BDMPI "BDMPI Manual"',
            ".SH NAME", f"{names} \\- {roff(row.summary)}",
            ".SH SYNOPSIS", ".nf", ".B #include <bdmpi.h>", *synopsis, ".fi",
            ".SH DESCRIPTION", *description(row), *errors(row, of_check),
            ".SH SEE ALSO", ".BR bdmpiexec (1),", ".BR bdmpicc (1)", ""])
    return pages


def support_table(sections: dict[str, list[Row]], header: Header) -> str:
    lines = [INTRODUCTION]
    for title, rows in sections.items():
        lines += [f"## {title}", "", "| call | names | what it does |",
                  "|---|---|---|"]
        for row in rows:
            forms = ", ".join(f"`{each.name.replace(row.name, 'X', 1)}`"
                              for each in bindings(row, header))
            text = f"{sentence(row.summary)} {row.notes}".strip()
            lines.append(f"| `{row.name}` | {forms} | {text} |")
        lines.append("")
    all_rows = [row for rows in sections.values() for row in rows]
    missing = [f"`{each.name}`" for each in unsupported(all_rows, header)
               if not each.name.endswith("_c")]
    lines += ["## Not supported", "",
              "These, and their `_c` forms, are exported and raise "
              "`MPI_ERR_UNSUPPORTED_OPERATION`, naming the call.",
              "If a thread ends after that error and all others then wait "
              "for ever, the job is ended with a message.", "",
              *textwrap.wrap(", ".join(missing) + ".", 110), ""]
    return "\n".join(lines)
