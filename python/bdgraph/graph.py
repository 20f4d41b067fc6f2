"""The graph and its analyses. Each method is one run of the command."""
import dataclasses
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any, Literal

import pyarrow as pa

from .errors import UnknownVertexError, UsageError
from .ids import is_bytes
from .inputs import Vertices, vertex_file
from .job import Facts, run_job, warn
from .results import read_result
from .scratch import ScratchFile
from .settings import Path, Settings, absolute, options
from .store import Store

# Notes that say of a table only what its method promises.
EXPECTED_NOTES = ("there is no route", "a table of edges leaves out")


class Graph:
    """A graph on disk, from `bdgraph.open`. It does not change.

    An analysis returns a `pyarrow.Table` with a row for each vertex, in the order of the ids. Its first
    column is `id`. With `top=N` it has only the N highest values, nearest vertices or largest groups, best
    first. `bdgraph.summary` gives what the job says about it. `weighted=False` counts each edge as 1.

    A job that fails raises `bdgraph.Error`. Ctrl-C stops it and raises `KeyboardInterrupt`.
    """

    __networkx_backend__ = "bdgraph"

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings

    @property
    def vertex_count(self) -> int:
        """With those that have no edges."""
        return int(self._store.facts["vertices"])

    @property
    def edge_count(self) -> int:
        """With self-loops and repeated edges. An undirected edge counts once."""
        return int(self._store.facts["edges"])

    def is_directed(self) -> bool:
        """Whether edges go one way."""
        return bool(self._store.facts["directed"])

    def is_weighted(self) -> bool:
        """Whether analyses use weights. Weights that are all 1 count as none."""
        return bool(self._store.facts["weighted"]) and not self._store.ignores_weights

    def is_multigraph(self) -> bool:
        """False, so that NetworkX passes on the functions that it defines only for simple graphs."""
        return False

    def __repr__(self) -> str:
        return (f"<bdgraph.Graph: {'' if self.is_directed() else 'un'}directed, "
                f"{'' if self.is_weighted() else 'un'}weighted, {self.vertex_count:,} vertices, "
                f"{self.edge_count:,} edges{', closed' if self._store.file is None else ''}>")

    def close(self) -> None:
        """Frees a temporary store now, rather than when the graph is collected. Results stay valid."""
        self._store.close()

    def __enter__(self) -> "Graph":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def using(self, *, mem: str | int | None = None, scratch: Path | None = None, ranks: int | None = None,
              nodes: int | None = None, checkpoint: Path | None = None, trace: Path | None = None,
              progress: bool | None = None) -> "Graph":
        """The same graph, with other settings for its jobs. Closing either closes both.

        Args:
            mem: The memory budget of a node, in bytes or such as "2G". By default, what is free.
            scratch: The folder for temporary files. By default $TMPDIR if that is on a disk, or /var/tmp.
            ranks: On each node. By default, one for each core.
            nodes: By default one, or one for each host.
            checkpoint: A folder in which an analysis saves its state. The same call goes on from there.
            trace: A folder for a trace of the job, for bdprof.
            progress: Whether work that takes more than a second shows a bar.

        Only `bdgraph.open` takes `hosts`, which says where the nodes are, and `shared`, a folder for
        temporary files that all hosts have at the same path. That is the current folder by default.
        """
        changes: dict[str, Any] = dict(mem=mem, ranks=ranks, nodes=nodes, progress=progress)
        changes.update(scratch=absolute(scratch), checkpoint=absolute(checkpoint), trace=absolute(trace))
        given = {name: value for name, value in changes.items() if value is not None}
        return Graph(self._store, dataclasses.replace(self._settings, **given))

    def pagerank(self, *, damping: float | None = None, personalize: Vertices | None = None,
                 iterations: int | None = None, tolerance: float | None = None, weighted: bool = True,
                 top: int | None = None) -> pa.Table:
        """Column `pagerank`, which sums to 1.

        Args:
            damping: The chance of following an edge; 0.85 by default.
            personalize: The vertices at which the walk restarts: ids, a mapping from ids to weights, or a
                table or file of ids with an optional column `weight`.
            iterations: Stop after this many.
            tolerance: Stop once the values change by less in sum; 1e-9 without `iterations`.
        """
        with ExitStack() as files:
            table = self._run("pagerank", weighted, personalize=self._file(personalize, files),
                              damping=damping, iterations=iterations, tolerance=tolerance, top=top)
        return table

    def hits(self, *, iterations: int | None = None, tolerance: float | None = None, weighted: bool = True,
             top: int | None = None) -> pa.Table:
        """Columns `hub` and `authority`, each of which sums to 1. The limits are as in `pagerank`."""
        return self._run("hits", weighted, iterations=iterations, tolerance=tolerance, top=top)

    def betweenness(self, *, samples: int | None = None, seed: int | None = None, weighted: bool = False,
                    top: int | None = None) -> pa.Table:
        """Column `betweenness`: the share of shortest paths through the vertex, normalised as in NetworkX.

        Args:
            samples: Estimate it from this many sources, chosen by `seed`. By default it is exact.
            weighted: Take the weights as lengths, which must be positive.
        """
        return self._run("betweenness", weighted=weighted and self.is_weighted(), samples=samples, seed=seed,
                         top=top)

    def degree(self, *, weighted: bool = True, top: int | None = None) -> pa.Table:
        """Column `degree`, in which a self-loop counts 2, then `in_degree` and `out_degree` if directed.

        With weights, `strength`, `in_strength` and `out_strength` are their sums.
        """
        return self._run("degree", weighted, top=top)

    def kcore(self, *, top: int | None = None) -> pa.Table:
        """Column `core`: the core number, by in- plus out-degree. Self-loops and repeats are ignored."""
        return self._run("kcore", top=top)

    def triangles(self, *, top: int | None = None) -> pa.Table:
        """Column `triangles`: how many the vertex is in. Directions, self-loops and repeats are ignored."""
        return self._run("triangles", top=top)

    def lcc(self, *, top: int | None = None) -> pa.Table:
        """Column `lcc`: the local clustering coefficient."""
        return self._run("lcc", top=top)

    def bfs(self, source: Any, target: Any = None, *, top: int | None = None) -> pa.Table:
        """Column `hops`, from the source along out-edges. It is null for a vertex that is not reached.

        With a target the rows are a shortest route, in order, and there are none if there is no route.
        """
        return self._run("bfs", source=self._id(source), target=self._id(target), top=top)

    def sssp(self, source: Any, target: Any = None, *, weighted: bool = True,
             top: int | None = None) -> pa.Table:
        """Column `distance`: the least total weight from the source. Otherwise it is like `bfs`."""
        if weighted and self._store.unread_columns:
            warn(f"every edge counts as 1; to use {self._store.unread_columns[0]!r} or another column, open "
                 "the graph with weight=")
        return self._run("sssp", weighted, source=self._id(source), target=self._id(target), top=top)

    def wcc(self, *, thresholds: Iterable[float] | None = None, top: int | None = None) -> pa.Table:
        """Column `component`: the smallest id in the vertex's component, with directions ignored.

        Args:
            thresholds: Give instead a column such as `component_0.5` for each of these, of the edges that
                have at least that weight.
        """
        if isinstance(thresholds, str | bytes) or not isinstance(thresholds, Iterable | None):
            raise UsageError(f"thresholds takes a list of numbers, not {thresholds!r}")
        listed = None if thresholds is None else ",".join(map(str, thresholds))
        if listed == "":
            raise UsageError("thresholds is empty")
        return self._run("wcc", thresholds=listed, top=top)

    def scc(self, *, top: int | None = None) -> pa.Table:
        """Column `component`: the smallest id in the vertex's strongly connected component."""
        return self._run("scc", top=top)

    def leiden(self, *, resolution: float | None = None, seed: int | None = None,
               iterations: int | None = None, weighted: bool = True, top: int | None = None) -> pa.Table:
        """Column `community`: the smallest id in it. Each is connected, and directions are ignored.

        `bdgraph.summary(table).modularity` is their quality.

        Args:
            resolution: Higher gives smaller communities; 1 by default.
            seed: The same seed gives the same communities, whatever the ranks and the budget.
            iterations: Of the whole algorithm, each from the communities of the last.
        """
        return self._run("leiden", weighted, resolution=resolution, seed=seed, iterations=iterations, top=top)

    def cdlp(self, *, iterations: int | None = None, top: int | None = None) -> pa.Table:
        """Column `community`: a label, from `iterations` of label propagation; 10 by default."""
        return self._run("cdlp", iterations=iterations, top=top)

    def walk(self, length: int, walks: int = 1, *, p: float | None = None, q: float | None = None,
             seed: int | None = None, weighted: bool = True) -> pa.Table:
        """Random walks, one in each row, in the columns `step_0` and on. Steps after a dead end are null.

        Args:
            length: The vertices in each walk.
            walks: From each vertex.
            p, q: The return and in-out parameters of node2vec.
        """
        return self._table(["walk"], weighted, options(length=length, walks=walks, p=p, q=q, seed=seed))

    def edges(self) -> pa.Table:
        """A row for each edge, with the columns `source`, `target` and, if there are any, `weight`."""
        return self._table(["extract"], True, [])

    def extract(self, *, keep: Vertices | None = None, largest: bool = False, around: Any = None,
                hops: int | None = None, direction: Literal["out", "in", "both"] | None = None) -> "Graph":
        """A new graph of some vertices and the edges among them. Choose them in one of three ways.

        Args:
            keep: These ids, or those in this table or file. Ids that the graph lacks give a warning.
            largest: Those of the largest component, with directions ignored.
            around: Those within `hops` (1) of this id, along the edges that `direction` says.
        """
        with ExitStack() as files:
            piece = self._derive(options(keep=self._file(keep, files), largest=largest,
                                         around=self._id(around), hops=hops, direction=direction))
        return piece

    def save(self, path: Path, *, force: bool = False) -> None:
        """Writes the graph as a store (.bdg), for Gephi (.graphml, .gexf), or as a table of edges (.csv,
        .tsv, .parquet, .arrow). The file appears only when whole, and replaces another only with `force`.
        """
        ids = self._store.ids
        if ids is not None and (pa.types.is_temporal(ids.storage) or is_bytes(ids.storage)):
            warn(f"ids of type {ids.kind} are saved as integers or in hexadecimal; edges() keeps their type")
        self._job(["extract"], True, options(output=absolute(path), force=force))

    def _id(self, vertex: Any) -> str | None:
        ids = self._store.ids
        if vertex is None:
            return None
        try:
            text = str(vertex if ids is None else ids.encode(ids.array_of([vertex]))[0].as_py())
        except UsageError as error:
            raise UnknownVertexError(f"{vertex!r} is not a vertex of the graph; {error}") from None
        if not text or "\0" in text:
            raise UnknownVertexError(f"{vertex!r} is not a vertex of the graph")
        return text

    def _file(self, vertices: Vertices | None, files: ExitStack) -> str | None:
        return None if vertices is None else vertex_file(vertices, self._store.ids, self._settings, files)[0]

    def _job(self, command: Sequence[str], uses_weights: bool, arguments: list[str],
             expected: tuple[str, ...] = ()) -> Facts:
        unweighted = options(unweighted=self._store.ignores_weights or not uses_weights)
        words = [*command, self._store.path, *arguments, *unweighted, *self._settings.job_options()]
        return run_job(command[-1], words, self._settings.progress, expected)

    def _table(self, command: Sequence[str], uses_weights: bool, arguments: list[str]) -> pa.Table:
        with ScratchFile(self._settings) as output:
            arguments = arguments + options(output=output.path, output_format="arrow")
            facts = self._job(command, uses_weights, arguments, EXPECTED_NOTES)
            return read_result(output, self._store.ids, facts, self._settings)

    def _run(self, algorithm: str, uses_weights: bool = True, /, **parameters: object) -> pa.Table:
        checkpoint = self._settings.checkpoint
        arguments = options(**parameters, checkpoint=checkpoint, resume=checkpoint is not None)
        return self._table(["run", algorithm], uses_weights, arguments)

    def _derive(self, choice: list[str]) -> "Graph":
        with ExitStack() as on_failure:
            file = on_failure.enter_context(ScratchFile(self._settings))
            self._job(["extract"], True, choice + options(output=file.path, output_format="store"))
            facts = run_job("open", ["info", file.path], self._settings.progress)
            on_failure.pop_all()
        return Graph(Store(file, facts, self._store.ids), self._settings)
