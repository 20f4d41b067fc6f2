"""usage: petsc_poisson.py SIDE [PETSC OPTIONS]. Solves Poisson's equation in a cube, with seven points."""
import sys
from importlib import import_module
from typing import Any

numpy = import_module("numpy")
import_module("petsc4py").init(sys.argv[:1] + sys.argv[2:])
petsc = import_module("petsc4py.PETSc")


def laplacian(side: int) -> Any:
    """Filled a slab at a time, so that the peak is PETSc's and not this script's."""
    matrix = petsc.Mat().createAIJ(side**3, nnz=(7, 3))
    first, last = matrix.getOwnershipRange()
    strides = numpy.array([side**2, side, 1])
    steps = numpy.concatenate([-strides, [0], strides])
    for start in range(first, last, 1 << 14):
        rows = numpy.arange(start, min(start + (1 << 14), last))[:, None]
        place = rows // strides % side
        inside = numpy.hstack([place > 0, numpy.ones_like(rows, bool), place < side - 1])
        columns = numpy.where(inside, rows + steps, -1)  # PETSc skips a negative column.
        values = numpy.tile(numpy.where(steps == 0, 6.0, -1.0), (len(rows), 1))
        matrix.setValuesRCV(rows.astype(petsc.IntType), columns.astype(petsc.IntType), values)
    matrix.assemble()
    matrix.setOption(petsc.Mat.Option.SPD, True)
    return matrix


def main(side: int) -> None:
    matrix = laplacian(side)
    solution, load = matrix.createVecs()
    load.set((side + 1)**-2)
    solver = petsc.KSP().create()
    solver.setOperators(matrix)
    solver.setFromOptions()
    solver.setErrorIfNotConverged(True)
    solver.solve(load, solution)
    petsc.Sys.Print(f"maximum {solution.max()[1]:.12e}\nnorm {solution.norm():.12e}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
