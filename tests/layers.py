#!/usr/bin/env python3
"""Checks that includes point down the layers. It takes the root of the source, by default this one's."""
import re
import sys
from pathlib import Path
from typing import Iterator

# Each part's folders, from the bottom. A file may include from its own folder and from those before it.
# A folder that is not named belongs to the nearest one above it that is.
LAYERS = {
    "support": [""],
    "common": [""],
    "launch": ["process", "options", "host", "io"],
    "include": [""],
    "libbdmpi": ["abi", "heap", "trace", "node", "mpi", "mpi/window", "mpi/calls", "api", "foreign"],
    "bdmprun": ["link", "schedule", "stall", "trace", "job", ""],
    "libbdgraph": ["base", "io", "store", "import", "runtime", "operators", "algorithms", "partition",
                   "planner", "session", "vertex"],
    "tools/bdmpiexec": [""],
    "tools/bdgraph": [""],
    "tools/bdgraph-tables": [""],
    "tools/bdprof": [""],
}

# What a part may include from the others, beside support/.
USES = {
    "launch": ("common/",),
    "libbdmpi": ("common/",),
    "bdmprun": ("common/", "launch/"),
    "tools/bdmpiexec": ("common/", "launch/"),
    "tools/bdgraph": ("common/", "launch/", "libbdgraph/"),
    "tools/bdgraph-tables": ("libbdgraph/io/cells.hpp",),
    "tools/bdprof": ("common/",),
}

MPI_USERS = ("include/", "libbdmpi/api/", "libbdmpi/mpi/", "libbdmpi/foreign/", "bdmprun/link/",
             "libbdgraph/", "tools/bdgraph/")


def place_of(path: str) -> tuple[str, int | None]:
    """The part that a file is in, and its layer there."""
    part = next((part for part in LAYERS if path.startswith(part + "/")), "")
    layers = LAYERS.get(part, [])
    holding = [name for name in layers if path.startswith(f"{part}/{name}/" if name else part)]
    return part, layers.index(max(holding, key=len)) if holding else None


def faults_of(root: Path, path: str) -> Iterator[str]:
    part, layer = place_of(path)
    if layer is None:
        yield f"{path}: its folder is in no layer"
        return
    for name in re.findall(r'^#include ["<](.+)[">]', (root / path).read_text(), re.MULTILINE):
        if name == "mpi.h" and not path.startswith(MPI_USERS):
            yield f"{path}: may not include mpi.h"
        if name.startswith(".."):
            yield f"{path}: must name {name} from the root"
        if not (root / name).is_file():
            continue
        other_part, other_layer = place_of(name)
        usable = ("support/", *USES.get(part, ()))
        if (other_layer or 0) > layer if other_part == part else not name.startswith(usable):
            yield f"{path}: may not include {name}"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    paths = sorted(str(path.relative_to(root)) for part in LAYERS for path in (root / part).rglob("*")
                   if path.suffix in (".c", ".h", ".cpp", ".hpp") and "node_modules" not in path.parts)
    faults = [fault for path in paths for fault in faults_of(root, path)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
