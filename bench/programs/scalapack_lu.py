"""usage: scalapack_lu.py ORDER. Solves a dense random system with PDGESV, from this Python's own prefix.

ScaLAPACK's own test, xdlu, has 4 MB of memory compiled in, and so cannot be made to page.
"""
import ctypes
import math
import sys
from importlib import import_module
from typing import Any

BLOCK = 128

numpy = import_module("numpy")
library = ctypes.CDLL(f"{sys.prefix}/lib/libscalapack.so", ctypes.RTLD_GLOBAL)


def fortran(name: str, *arguments: Any) -> None:
    """Passes whole numbers and arrays by reference, and checks the last argument, INFO, which it adds."""
    info = ctypes.c_int()
    library[name + "_"](*(ctypes.byref(ctypes.c_int(each)) if isinstance(each, int) else each.ctypes
                          for each in arguments), ctypes.byref(info))
    if info.value:
        sys.exit(f"{name} failed with INFO = {info.value}")


def main(order: int) -> None:
    rank, ranks, context, row, column, unused = (ctypes.c_int() for _ in range(6))
    library.Cblacs_pinfo(ctypes.byref(rank), ctypes.byref(ranks))
    height = max(each for each in range(1, math.isqrt(ranks.value) + 1) if ranks.value % each == 0)
    width = ranks.value // height
    library.Cblacs_get(-1, 0, ctypes.byref(context))
    library.Cblacs_gridinit(ctypes.byref(context), b"Row", height, width)
    library.Cblacs_gridinfo(context, *map(ctypes.byref, (unused, unused, row, column)))

    blocks = numpy.arange(order) // BLOCK
    rows = numpy.flatnonzero(blocks % height == row.value)
    columns = numpy.flatnonzero(blocks % width == column.value)
    matrix = numpy.empty((len(rows), len(columns)), order="F")
    for local, index in enumerate(columns):  # A seed a column gives the same matrix on any number of ranks.
        matrix[:, local] = numpy.random.default_rng(index).random(order)[rows] - 0.5
    solution = numpy.ones(len(rows))
    pivots = numpy.zeros(len(rows) + BLOCK, numpy.intc)
    square, tall = numpy.zeros((2, 9), numpy.intc)
    for descriptor, across in ((square, order), (tall, 1)):
        fortran("descinit", descriptor, order, across, BLOCK, BLOCK, 0, 0, context.value, max(len(rows), 1))
    fortran("pdgesv", order, 1, matrix, 1, 1, square, pivots, solution, 1, 1, tall)

    sums = numpy.array([solution @ solution, abs(solution) @ rows]) * (column.value == 0)
    library.Cdgsum2d(context, b"All", b" ", 2, 1, sums.ctypes, 2, 0, 0)
    if rank.value == 0:
        print(f"norm {math.sqrt(sums[0]):.12e}\nmoment {sums[1]:.12e}")
    library.Cblacs_exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
