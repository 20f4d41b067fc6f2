"""NetworkX's components and communities."""
import random
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from graphlib import TopologicalSorter
from typing import Any

import networkx as nx
import pyarrow as pa
import pyarrow.compute as pc

from ..graph import Graph
from .conversion import Input, by_node, view_of

Analysis = Callable[[Graph], pa.Table]


def groups(graph: Input, analysis: Analysis, weight: Hashable = None) -> list[set[Any]]:
    """In the order of their first nodes."""
    view = view_of(graph)
    if len(view) == 0:
        return []
    table = analysis(view.graph(weight))
    members: dict[Any, set[Any]] = {}
    for node, label in by_node(view, table, table.column_names[1]).items():
        members.setdefault(label, set()).add(node)
    return list(members.values())


def count(graph: Input, analysis: Analysis) -> int:
    view = view_of(graph)
    if len(view) == 0:
        return 0
    ids, labels = analysis(view.graph()).columns
    if isinstance(ids.type, pa.BaseExtensionType):
        ids, labels = ids.cast(ids.type.storage_type), labels.cast(ids.type.storage_type)
    # One vertex of each component is its label.
    return int(pc.sum(pc.equal(ids, labels)).as_py())


def is_one(graph: Input, analysis: Analysis) -> bool:
    if len(view_of(graph)) == 0:
        raise nx.NetworkXPointlessConcept("Connectivity is undefined for the null graph.")
    return count(graph, analysis) == 1


def weakly_connected_components(G: Input) -> Iterator[set[Any]]:
    yield from groups(G, Graph.wcc)


def number_weakly_connected_components(G: Input) -> int:
    return count(G, Graph.wcc)


def is_weakly_connected(G: Input) -> bool:
    return is_one(G, Graph.wcc)


connected_components = weakly_connected_components
number_connected_components = number_weakly_connected_components
is_connected = is_weakly_connected


def strongly_connected_components(G: Input) -> Iterator[set[Any]]:
    """Those of a NetworkX graph come after all that they lead to, as NetworkX's own do."""
    components = groups(G, Graph.scc)
    if isinstance(G, Graph):
        yield from components
        return
    place = {node: number for number, component in enumerate(components) for node in component}
    order = TopologicalSorter({number: {place[other] for node in component for other in G.original[node]}
                               - {number} for number, component in enumerate(components)})
    yield from (components[number] for number in order.static_order())


def number_strongly_connected_components(G: Input) -> int:
    return count(G, Graph.scc)


def is_strongly_connected(G: Input) -> bool:
    return is_one(G, Graph.scc)


def leiden_communities(G: Input, weight: Hashable = "weight", resolution: float = 1, max_level: None = None,
                       seed: random.Random | None = None, metric: str = "modularity",
                       theta: float = 0.01) -> list[set[Any]]:
    number = (seed or random).randrange(1 << 32)
    leiden = partial(Graph.leiden, resolution=resolution, seed=number, weighted=weight is not None)
    return groups(G, leiden, weight)
