"""Other people's programs: where each is found, how it is run, and what its answer is."""
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import inputs

SCRIPTS = Path(__file__).resolve().parents[1] / "programs"
NUMBER = r"([-+]?\d*\.?\d+(?:[eE][-+]?\d+)?)"


@dataclass(frozen=True)
class Source:
    """A folder that the user provides."""
    folder: str
    binary: str
    contents: str
    conda: bool = False  # Such a prefix has an MPICH of its own.


@dataclass(frozen=True)
class App:
    name: str
    source: Source
    arguments: str  # {scripts} is SCRIPTS; {x}, {y} and {z} are the sides of a grid of all ranks.
    answer: tuple[tuple[str, str], ...]  # A name, and how its line begins; # stands for the number.
    tolerance: float = 1e-8  # Relative. Sums are made in another order on other ranks, or under another MPI.
    depends_on_ranks: bool = False
    last_figure: str = ""
    input_file: tuple[str, Callable[[Path], None]] | None = None  # Its name, and what writes it.
    aside: bool = False

    def words(self, ranks: int) -> list[str]:
        x, y, z = {2: (2, 1, 1), 8: (2, 2, 2)}[ranks]
        return [word.format(scripts=SCRIPTS, x=x, y=y, z=z) for word in self.arguments.split()]

    def patterns(self) -> tuple[tuple[str, str], ...]:
        return tuple((name, line.replace("#", NUMBER)) for name, line in self.answer)

    def fault(self, figures: dict[str, float], right: dict[str, float]) -> str:
        """What is wrong with an answer, if anything."""
        for name, _ in self.answer:
            if name not in figures:
                return f"printed no {name}"
            if not math.isclose(figures[name], right[name], rel_tol=self.tolerance):
                return f"gave {name} {figures[name]:.12g}, but MPICH in memory {right[name]:.12g}"
        return ""


def _prefix(folder: str, binary: str, packages: str) -> Source:
    return Source(folder, binary, f"a prefix with conda-forge's mpich {packages}", conda=True)


def _checkout(repository: str, binary: str) -> Source:
    return Source(repository.split("/")[1], binary, f"github.com/{repository}, built with MPICH")


def _named(*names: str) -> tuple[tuple[str, str], ...]:
    return tuple((name, f"{name} #") for name in names)


PETSC = _prefix("petsc", "bin/python", "'petsc=*=real*' petsc4py")
POISSON = "{scripts}/petsc_poisson.py"
DIRECT = "-ksp_type preonly -pc_factor_mat_solver_type"

APPS = (
    # The multigrid hierarchy depends on the ranks, so answers agree only as far as the solver converges.
    App("gamg", PETSC, f"{POISSON} 100 -ksp_type cg -pc_type gamg -ksp_rtol 1e-8", _named("maximum", "norm"),
        tolerance=1e-7),
    App("mumps", PETSC, f"{POISSON} 50 -pc_type cholesky {DIRECT} mumps", _named("maximum", "norm")),
    App("superlu", PETSC, f"{POISSON} 44 -pc_type lu {DIRECT} superlu_dist", _named("maximum", "norm")),
    App("lu", PETSC, "{scripts}/scalapack_lu.py 7400", _named("norm", "moment")),
    App("meep", _prefix("meep", "bin/python", "'pymeep=*=mpi_mpich*'"), "{scripts}/meep_pulse.py 21 8",
        _named("field", "energy")),
    App("comd", _checkout("ECP-copa/CoMD", "bin/CoMD-mpi"),
        "-x 70 -y 70 -z 70 -N 2 -n 2 -i {x} -j {y} -k {z}",
        (("energy", " +Final energy +: #"), ("kinetic energy", r" +2 +2\.00 +\S+ +\S+ +#"),
         ("atoms", " +Final atom count : #"))),
    App("parhip", _prefix("kahip", "bin/parhip", "kahip"),
        "mesh.graph --k 4 --preconfiguration=ultrafastmesh",
        (("cut", "log>final edge cut #"), ("balance", "log>final balance #")), depends_on_ranks=True,
        input_file=("mesh.graph", partial(inputs.metis_mesh, side=110))),
    App("minivite", _checkout("ECP-ExaGraph/miniVite", "miniVite"), "-f communities.bin -t 0.1",
        (("modularity", "Modularity, .Iterations: #"),), tolerance=1e-5,
        input_file=("communities.bin", partial(inputs.vite_communities, vertices=1_000_000))),
    # It always makes 64 searches, and starts one only if the last has passed its own validation.
    App("graph500", _checkout("graph500/graph500", "src/graph500_reference_bfs"), "20",
        (("valid search", "Running BFS (1)$"),), last_figure="valid search"),
    App("minife", _checkout("Mantevo/miniFE", "ref/src/miniFE.x"), "nx=108",
        tuple((f"residual {step}", f"Iteration = {step} +Residual = #") for step in (20, 100, 200)),
        tolerance=1e-4, depends_on_ranks=True, aside=True),
    # It prints its kinetic energy in full only as a difference from that of a test problem.
    App("cloverleaf", _checkout("UK-MAC/CloverLeaf_ref", "clover_leaf"), "",
        (("kinetic energy", "Test problem +1 is within +#"),), tolerance=1e-6,
        input_file=("clover.in", partial(inputs.clover_blast, side=1800, steps=10)), aside=True))
