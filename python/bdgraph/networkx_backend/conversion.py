"""The two kinds of graph that the backend gets, behind one interface: NetworkX's, and bdgraph's own."""
import math
import numbers
import threading
import weakref
from collections import deque
from collections.abc import Hashable
from typing import Any

import networkx as nx
import pyarrow as pa

from ..graph import Graph
from ..opening import open

# NetworkX caches a conversion for as long as its graph lives, and each store holds a descriptor.
MOST_OPEN_STORES = 32


def settings() -> dict[str, Any]:
    return dict(nx.config.backends.bdgraph.items())


class Converted:
    """A NetworkX graph, whose nodes are numbered in their order. A store is made when a job needs one.

    NetworkX drops it from its cache when the graph changes.
    """

    __networkx_backend__ = "bdgraph"
    _recent: "deque[tuple[weakref.ref[Converted], Hashable]]" = deque()
    _lock = threading.Lock()

    def __init__(self, original: nx.Graph) -> None:
        self.original = original
        self._nodes = list(original)
        self._numbers = {node: number for number, node in enumerate(self._nodes)}
        self._stores: dict[Hashable, Graph] = {}

    def __getstate__(self) -> dict[str, Any]:
        """The cache is pickled and copied along with the graph."""
        return {**self.__dict__, "_stores": {}}

    def __len__(self) -> int:
        return len(self._nodes)

    def is_directed(self) -> bool:
        return bool(self.original.is_directed())

    def is_multigraph(self) -> bool:
        return bool(self.original.is_multigraph())

    def may_have(self, node: Any) -> bool:
        return node in self.original

    def vertex(self, node: Any, role: str = "Node") -> Any:
        if node not in self.original:
            raise nx.NodeNotFound(f"{role} {node} is not in G")
        return self._numbers[node]

    def nodes(self, ids: pa.ChunkedArray) -> list[Any]:
        return [self._nodes[number] for number in ids.to_pylist()]

    def weights(self, weight: Hashable) -> list[Any]:
        return [data.get(weight, 1) for *_, data in self.original.edges(data=True)]

    def graph(self, weight: Hashable = None) -> Graph:
        """With that attribute as the weights. Raises NotImplementedError if bdgraph cannot take them."""
        graph = self._stores.get(weight)
        if graph is None:
            graph = self._stores[weight] = self._import(weight)
            with self._lock:
                self._recent.append((weakref.ref(self), weight))
                if len(self._recent) > MOST_OPEN_STORES:
                    reference, key = self._recent.popleft()
                    if (oldest := reference()) is not None:
                        oldest._stores.pop(key, None)
        return graph.using(**settings())

    def _import(self, weight: Hashable) -> Graph:
        columns = {name: pa.array((self._numbers[edge[end]] for edge in self.original.edges()), pa.int64())
                   for end, name in enumerate(("source", "target"))}
        if weight is not None:
            weights = self.weights(weight)
            if not all(map(is_plain_weight, weights)):
                raise NotImplementedError("bdgraph needs weights that are finite floats, and not negative")
            columns["weight"] = pa.array(map(float, weights), pa.float64())
        has_isolated = any(degree == 0 for _, degree in self.original.degree)
        return open(columns, vertices=pa.array(range(len(self))) if has_isolated else None,
                    directed=self.is_directed(), **settings())


def is_plain_weight(weight: Any) -> bool:
    if isinstance(weight, numbers.Integral):
        return 0 <= int(weight) <= 1 << 53
    is_float = isinstance(weight, numbers.Real) and not isinstance(weight, numbers.Rational)
    return is_float and 0 <= weight < math.inf


class Own:
    """A graph from `bdgraph.open`. Its ids are the nodes, and any name of an attribute means its weights."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def __len__(self) -> int:
        return self._graph.vertex_count

    def is_directed(self) -> bool:
        return self._graph.is_directed()

    def may_have(self, node: Any) -> bool:
        return True

    def vertex(self, node: Any, role: str = "Node") -> Any:
        return node

    def nodes(self, ids: pa.ChunkedArray) -> list[Any]:
        return list(ids.to_pylist())

    def graph(self, weight: Hashable = None) -> Graph:
        return self._graph


View = Converted | Own
Input = Converted | Graph


def view_of(graph: Input) -> View:
    return Own(graph) if isinstance(graph, Graph) else graph


def by_node(view: View, table: pa.Table, column: str) -> dict[Any, Any]:
    return dict(zip(view.nodes(table["id"]), table[column].to_pylist()))


def convert_from_nx(graph: nx.Graph, *args: Any, **kwargs: Any) -> Converted:
    """Attributes are read when a function names them, so the hints on which to keep are not needed."""
    return Converted(graph)


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    """A graph with repeated edges becomes a multigraph. What is not a graph stays as it is."""
    if isinstance(result, Converted):
        return result.original
    if not isinstance(result, Graph):
        return result
    graph = nx.MultiDiGraph() if result.is_directed() else nx.MultiGraph()
    graph.add_nodes_from(result.degree()["id"].to_pylist())
    edges = zip(*result.edges().to_pydict().values())
    (graph.add_weighted_edges_from if result.is_weighted() else graph.add_edges_from)(edges)
    simple = nx.DiGraph(graph) if result.is_directed() else nx.Graph(graph)
    return simple if simple.number_of_edges() == graph.number_of_edges() else graph
