"""NetworkX's shortest paths from one node."""
import math
import numbers
from collections.abc import Hashable
from typing import Any

import networkx as nx
import pyarrow.compute as pc

from ..errors import UnknownVertexError
from .conversion import Converted, Input, view_of


def lengths(graph: Input, source: Any, target: Any, weight: Hashable,
            cutoff: float | None = None) -> dict[Any, Any]:
    """For each node that is reached, the nearest first; or for each node on the route to a target."""
    view = view_of(graph)
    ends = view.vertex(source, "Source"), None if target is None else view.vertex(target, "Target")
    try:
        table = view.graph().bfs(*ends) if weight is None else view.graph(weight).sssp(*ends)
    except UnknownVertexError as error:
        raise nx.NodeNotFound(str(error)) from None
    ids, values = table.columns
    if target is None:
        order = pc.sort_indices(values)[:len(values) - values.null_count]
        ids, values = pc.take(ids, order), values.take(order)
    elif len(table) == 0:
        raise nx.NetworkXNoPath(f"No path between {source} and {target}.")
    is_whole = weight is None or (isinstance(view, Converted) and
                                  all(isinstance(each, numbers.Integral) for each in view.weights(weight)))
    return {node: int(value) if is_whole else value
            for node, value in zip(view.nodes(ids), values.to_pylist())
            if cutoff is None or value <= cutoff or node == source}


def single_source_shortest_path_length(G: Input, source: Any, cutoff: float | None = None) -> dict[Any, int]:
    # NetworkX goes on while the last level is below the cutoff.
    return lengths(G, source, None, None, math.ceil(cutoff) if cutoff and math.isfinite(cutoff) else cutoff)


def single_source_dijkstra_path_length(G: Input, source: Any, cutoff: float | None = None,
                                       weight: Hashable = "weight") -> dict[Any, Any]:
    return lengths(G, source, None, weight, cutoff)


def dijkstra_route(graph: Input, source: Any, target: Any, weight: Hashable) -> dict[Any, Any]:
    """NetworkX's Dijkstra takes an unknown target for one that cannot be reached."""
    view = view_of(graph)
    if view.may_have(source) and not view.may_have(target):
        raise nx.NetworkXNoPath(f"No path to {target}.")
    return lengths(graph, source, target, weight)


def dijkstra_path(G: Input, source: Any, target: Any, weight: Hashable = "weight") -> list[Any]:
    return list(dijkstra_route(G, source, target, weight))


def dijkstra_path_length(G: Input, source: Any, target: Any, weight: Hashable = "weight") -> Any:
    return dijkstra_route(G, source, target, weight).popitem()[1]


def bidirectional_shortest_path(G: Input, source: Any, target: Any) -> list[Any]:
    return list(lengths(G, source, target, None))


def shortest_path(G: Input, source: Any = None, target: Any = None, weight: Hashable = None,
                  method: str = "dijkstra") -> list[Any]:
    return list(lengths(G, source, target, weight))


def shortest_path_length(G: Input, source: Any = None, target: Any = None, weight: Hashable = None,
                         method: str = "dijkstra") -> Any:
    if target is None:
        return lengths(G, source, None, weight)
    if weight is None:
        return lengths(G, source, target, None).popitem()[1]
    return dijkstra_path_length(G, source, target, weight)


def has_path(G: Input, source: Any, target: Any) -> bool:
    try:
        lengths(G, source, target, None)
    except nx.NetworkXNoPath:
        return False
    return True
