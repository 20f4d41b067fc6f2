"""NetworkX's measures of how densely a node's surroundings are linked."""
from collections.abc import Hashable, Iterable
from typing import Any

import networkx as nx

from .conversion import Converted, Input, by_node, view_of


def chosen(values: dict[Any, Any], nodes: Any) -> Any:
    """One node gives its value. Several give a dict, without those that the graph lacks."""
    if nodes is None:
        return values
    if isinstance(nodes, Hashable) and nodes in values:
        return values[nodes]
    if not isinstance(nodes, Iterable):
        raise nx.NetworkXError(f"Node {nodes} is not in the graph.")
    return {node: values[node] for node in nodes if node in values}


def core_number(G: Input) -> dict[Any, int]:
    view = view_of(G)
    if isinstance(view, Converted) and any(node in others for node, others in view.original.adjacency()):
        raise nx.NetworkXNotImplemented("Input graph has self loops which is not permitted; "
                                        "Consider using G.remove_edges_from(nx.selfloop_edges(G)).")
    return by_node(view, view.graph().kcore(), "core") if len(view) else {}


def triangles(G: Input, nodes: Any = None) -> Any:
    view = view_of(G)
    return chosen(by_node(view, view.graph().triangles(), "triangles") if len(view) else {}, nodes)


def clustering(G: Input, nodes: Any = None, weight: None = None) -> Any:
    view = view_of(G)
    return chosen(by_node(view, view.graph().lcc(), "lcc") if len(view) else {}, nodes)
