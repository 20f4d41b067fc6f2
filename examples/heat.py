"""The steady heat in a cube of a million cells, by PETSc's multigrid. It runs under any MPI."""
import numpy as np
from petsc4py import PETSc

SIDE = 100


def laplacian(side: int) -> PETSc.Mat:
    matrix = PETSc.Mat().createAIJ(side**3, nnz=(7, 3))
    cells = np.arange(*matrix.getOwnershipRange(), dtype=PETSc.IntType)
    neighbours = [cells]
    for stride in (1, side, side**2):
        place = cells // stride % side
        # PETSc skips a negative column, which leaves the walls cold.
        neighbours.append(np.where(place > 0, cells - stride, -1))
        neighbours.append(np.where(place < side - 1, cells + stride, -1))
    weights = np.tile([6.0] + [-1.0] * 6, (len(cells), 1))
    matrix.setValuesRCV(cells[:, None], np.stack(neighbours, axis=1), weights)
    matrix.assemble()
    return matrix


def solve(matrix: PETSc.Mat) -> PETSc.Vec:
    heat, source = matrix.createVecs()
    source.set(1 / (SIDE + 1)**2)
    solver = PETSc.KSP().create()
    solver.setOperators(matrix)
    solver.setType("cg")
    solver.getPC().setType("gamg")
    solver.setTolerances(rtol=1e-8)
    solver.solve(source, heat)
    return heat


def save(heat: PETSc.Vec) -> None:
    gather, whole = PETSc.Scatter.toZero(heat)
    gather.scatter(heat, whole)
    if heat.comm.rank == 0:
        np.savetxt("heat.out", whole.array)


result = solve(laplacian(SIDE))
save(result)
PETSc.Sys.Print(f"hottest cell: {result.max()[1]:.6f}")
