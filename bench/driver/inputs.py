"""Writes the files that other people's programs read. The same arguments always give the same bytes."""
import random
from array import array
from itertools import accumulate, chain
from pathlib import Path


def metis_mesh(path: Path, side: int) -> None:
    """A cubic mesh in METIS's text format, which counts vertices from one."""
    with path.open("w") as out:
        print(side**3, 3 * side**2 * (side - 1), file=out)
        for vertex in range(side**3):
            near = [vertex + 1 - stride for stride in (side**2, side, 1) if vertex // stride % side > 0]
            near += [vertex + 1 + stride for stride in (1, side, side**2) if ~vertex // stride % side > 0]
            out.write(" ".join(map(str, near)) + "\n")


def vite_communities(path: Path, vertices: int) -> None:
    """Groups of 32 vertices, with a quarter of the edges going anywhere, in miniVite's binary format.

    That is the counts of vertices and arcs, each vertex's first arc, and each arc's head and weight.
    """
    draw = random.Random(1).random
    near = [array("q") for _ in range(vertices)]
    for vertex in range(vertices):
        group = vertex - vertex % 32
        for span, first in ((32, group), (32, group), (32, group), (vertices, 0)):
            other = first + int(draw() * span)
            if other != vertex and other < vertices and other not in near[vertex]:
                near[vertex].append(other)
                near[other].append(vertex)
    offsets = array("q", accumulate(map(len, near), initial=0))
    arcs = array("q", array("d", [1]).tobytes()) * (2 * offsets[-1])
    arcs[0::2] = array("q", chain.from_iterable(near))
    with path.open("wb") as out:
        for part in (array("q", [vertices, offsets[-1]]), offsets, arcs):
            out.write(part)


def clover_blast(path: Path, side: int, steps: int) -> None:
    """CloverLeaf's input for a disc of hot, dense gas in a square."""
    path.write_text("\n".join([
        "*clover", "state 1 density=0.5 energy=1.0",
        "state 2 density=4.0 energy=40.0 geometry=circle xmin=20.0 ymin=25.0 radius=15.0",
        f"x_cells={side}", f"y_cells={side}", "xmin=0.0", "ymin=0.0", "xmax=60.0", "ymax=60.0",
        f"end_step={steps}", "test_problem 1", "*endclover\n"]))
