"""Makes the graphs of the analyses' benchmark, and times igraph, NetworKit and the Python package on them.

usage: graph_peers.py make kron|planted|road SCALE FOLDER
       graph_peers.py igraph|networkit ALGORITHM EDGES.npy
       graph_peers.py bdgraph ALGORITHM STORE
"""
import ctypes
import gc
import re
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

numpy = import_module("numpy")
SAMPLES = 8

# What is timed, and the figure by which its answer is compared.
Way = tuple[Callable[[], Any], Callable[[Any], Any]]


def kronecker(scale: int, random: Any) -> Any:
    """Graph500's chances, with 16 edges drawn for each vertex."""
    ends = numpy.zeros((2, 16 << scale), "int64")
    for _ in range(scale):
        draws = random.integers(0, 100, ends.shape[1], "int8")
        ends[0] += ends[0] + (draws >= 76)
        ends[1] += ends[1] + (((draws >= 57) & (draws < 76)) | (draws >= 95))
    return random.permutation(1 << scale)[ends]


def planted(scale: int, random: Any) -> Any:
    """Twice the vertices, with 8 edges each. Communities have 20 to 2,000, and 3 edges in 10 go anywhere."""
    size = 2 << scale
    bounds = numpy.cumsum((20 * 100 ** random.random(size // 20)).astype("int64"))
    bounds = numpy.concatenate([[0], bounds[bounds < size], [size]])
    tails = random.integers(0, size, 8 * size)
    own = numpy.searchsorted(bounds, tails, "right")
    heads = numpy.where(random.random(len(tails)) < 0.3, random.integers(0, size, len(tails)),
                        random.integers(bounds[own - 1], bounds[own]))
    return random.permutation(size)[numpy.stack([tails, heads])]


def road(scale: int, random: Any) -> Any:
    """A square mesh of eight times the vertices. 3 links in 10 are missing, and 1 in 10 is one-way."""
    side = int((8 << scale) ** 0.5)
    mesh = numpy.arange(side * side).reshape(side, side)
    links = numpy.concatenate([[mesh[:, :-1].ravel(), mesh[:, 1:].ravel()],
                               [mesh[:-1].ravel(), mesh[1:].ravel()]], axis=1)
    draws = random.random(links.shape[1])
    return numpy.concatenate([links[:, draws < 0.65], links[::-1, (draws > 0.05) & (draws < 0.7)]], axis=1)


def make(kind: str, scale: int, folder: Path) -> None:
    """Each graph is simple, has no vertex without edges, and is saved with and without directions."""
    arrow, parquet = import_module("pyarrow"), import_module("pyarrow.parquet")
    random = numpy.random.default_rng(1)
    ends = {"kron": kronecker, "planted": planted, "road": road}[kind](scale, random)
    ends = ends[:, ends[0] != ends[1]]
    ends = (numpy.cumsum(numpy.bincount(ends.ravel()) > 0) - 1)[ends]
    for way, (tails, heads) in (("directed", ends), ("undirected", (ends.min(0), ends.max(0)))):
        keys = numpy.sort(tails << 32 | heads)
        keys = keys[numpy.concatenate([[True], keys[1:] != keys[:-1]])]
        columns = {"source": keys >> 32, "target": keys & 0xffffffff}
        numpy.save(folder / f"{kind}-{way}.npy", numpy.stack(list(columns.values())).astype("uint32"))
        parquet.write_table(arrow.table(columns), folder / f"{kind}-{way}.parquet", compression="none")
    columns["weight"] = random.integers(1, 1001, len(keys)).astype("float64")
    parquet.write_table(arrow.table(columns), folder / f"{kind}-weighted.parquet", compression="none")


def with_igraph(algorithm: str, ends: Any, is_directed: bool) -> Way:
    graph = import_module("igraph").Graph(n=int(ends.max()) + 1, edges=ends.T, directed=is_directed)
    if algorithm == "leiden":
        return lambda: graph.community_leiden("modularity"), lambda found: graph.modularity(found.membership)
    return lambda: graph.personalized_pagerank(reset_vertices=[0, 1, 2]), max


def with_networkit(algorithm: str, ends: Any, is_directed: bool) -> Way:
    kit = import_module("networkit")
    graph = kit.GraphFromCoo(tuple(ends.astype("uint64")), n=int(ends.max()) + 1, directed=is_directed)

    def triangles(found: Any) -> float:
        degrees = numpy.array(kit.centrality.DegreeCentrality(graph).run().scores())
        return float(round((numpy.array(found.scores()) * degrees * (degrees - 1)).sum() / 6))

    ways: dict[str, Way] = {
        "leiden": (lambda: kit.community.ParallelLeiden(graph).run(),
                   lambda found: kit.community.Modularity().getQuality(found.getPartition(), graph)),
        "kcore": (lambda: kit.centrality.CoreDecomposition(graph).run(), lambda found: found.maxCoreNumber()),
        "scc": (lambda: kit.components.StronglyConnectedComponents(graph).run(),
                lambda found: found.numberOfComponents()),
        "triangles": (lambda: kit.centrality.LocalClusteringCoefficient(graph, True).run(), triangles),
        "betweenness": (lambda: kit.centrality.EstimateBetweenness(graph, SAMPLES, False, True).run(),
                        lambda _: SAMPLES)}
    return ways[algorithm]


def time_peer(peer: str, algorithm: str, edges: Path) -> None:
    """Its memory is the peak while it computes, without what it took to load the graph."""
    prepare = with_igraph if peer == "igraph" else with_networkit
    compute, judge = prepare(algorithm, numpy.load(edges), edges.stem.endswith("-directed"))
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    start = time.perf_counter()
    found = compute()
    print(f"computed {time.perf_counter() - start:.4f}")
    print("memory_kib", re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0])
    print(f"found {judge(found):.9f}")


def time_package(algorithm: str, store: Path) -> None:
    graph = import_module("bdgraph").open(store, progress=False)
    start = time.perf_counter()
    getattr(graph, algorithm)()
    print(f"computed {time.perf_counter() - start:.4f}")


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make(sys.argv[2], int(sys.argv[3]), Path(sys.argv[4]))
    elif sys.argv[1] == "bdgraph":
        time_package(sys.argv[2], Path(sys.argv[3]))
    else:
        time_peer(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
