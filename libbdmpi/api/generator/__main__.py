"""The command that the build runs."""

import argparse
from pathlib import Path

from . import code, documents, entries, foreign, fortran
from .header import read_header
from .model import standard_calls
from .table import read_chapters


def main() -> None:
    parser = argparse.ArgumentParser(prog="generator")
    parser.add_argument("--compiler", required=True, help="a C compiler")
    for name, meaning in [("mpich", "the folder of MPICH's mpi.h"),
                          ("sources", "where sources and the table go"),
                          ("headers", "where the public header goes"),
                          ("manual", "where man pages go")]:
        parser.add_argument(f"--{name}", type=Path, required=True,
                            help=meaning)
    options = parser.parse_args()

    header = read_header(options.compiler, options.mpich)
    chapters = read_chapters()
    sections = {chapter.title: chapter.rows for chapter in chapters}
    rows = [row for chapter in chapters for row in chapter.rows]
    calls = standard_calls(rows, header)
    files: dict[Path, str] = {
        options.sources / "skins.hpp": code.skins_header(calls),
        options.sources / "entries.cpp": entries.entries_source(calls),
        options.sources / "foreign_c.cpp": foreign.c_source(calls),
        options.sources / "foreign_fortran.cpp": fortran.fortran_source(calls),
        options.sources / "unsupported.cpp": code.stubs_source(rows, header),
        options.sources / "mpi-support.md":
            documents.support_table(sections, header),
        options.headers / "bdmpi_api.h": code.public_header(rows, header),
    }
    for chapter in chapters:
        files[options.sources / f"{chapter.name}_bindings.cpp"] = \
            code.bindings_source(chapter, header)
    for name, page in documents.man_pages(chapters, header).items():
        files[options.manual / name] = page
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        # An unchanged file keeps its time, so that it is not compiled again.
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
