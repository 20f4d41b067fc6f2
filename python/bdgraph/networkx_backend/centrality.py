"""NetworkX's measures of how important a node is."""
import random
import warnings
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import networkx as nx
import pyarrow as pa

from ..errors import Note, UnknownVertexError
from ..results import summary
from .conversion import Converted, Input, by_node, view_of

Scores = dict[Any, float]


def converged(analysis: Callable[..., pa.Table], max_iter: int, tolerance: float, **more: Any) -> pa.Table:
    if max_iter > 0:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* has not settled", Note)
            table = analysis(iterations=min(max_iter, (1 << 32) - 1), tolerance=min(max(tolerance, 1e-18), 2),
                             **more)
        if summary(table).settled:
            return table
    raise nx.PowerIterationFailedConvergence(max_iter)


def pagerank(G: Input, alpha: float = 0.85, personalization: Mapping[Any, float] | None = None,
             max_iter: int = 100, tol: float = 1e-6, nstart: None = None, weight: Hashable = "weight",
             dangling: None = None) -> Scores:
    view = view_of(G)
    if len(view) == 0:
        return {}
    shares = None
    if personalization is not None:
        shares = {view.vertex(node): share for node, share in personalization.items()
                  if share != 0 and view.may_have(node)}
        if not shares:
            raise ZeroDivisionError("the personalization sums to zero")
        if min(shares.values()) < 0:
            raise NotImplementedError("bdgraph needs a personalization that is not negative")
    try:
        table = converged(view.graph(weight).pagerank, max_iter, len(view) * tol, damping=alpha,
                          personalize=shares, weighted=weight is not None)
    except UnknownVertexError as error:
        raise nx.NodeNotFound(str(error)) from None
    return by_node(view, table, "pagerank")


def hits(G: Input, max_iter: int = 100, tol: float = 1e-8, nstart: None = None, normalized: bool = True, *,
         method: str = "power_iteration") -> tuple[Scores, Scores]:
    view = view_of(G)
    if len(view) == 0:
        return {}, {}
    graph = view.graph("weight")
    if graph.edge_count == 0:
        raise NotImplementedError("bdgraph needs an edge")
    table = converged(graph.hits, max_iter, tol)

    def scores(column: str) -> Scores:
        values = by_node(view, table, column)
        unit = 1 if normalized else max(values.values()) or 1
        return {node: value / unit for node, value in values.items()}

    return scores("hub"), scores("authority")


def betweenness_centrality(G: Input, k: int | None = None, normalized: bool = True, weight: Hashable = None,
                           endpoints: bool = False, seed: random.Random | None = None) -> Scores:
    view = view_of(G)
    count = len(view)
    if k is not None and not 0 <= k <= count:
        raise ValueError("k is negative, or larger than the number of nodes")
    if count == 0:
        return {}
    if k == 0 or (weight is not None and isinstance(view, Converted) and 0 in view.weights(weight)):
        raise NotImplementedError("bdgraph needs at least one sample, and lengths that are positive")
    sampling = {} if k in (None, count) else {"samples": k, "seed": (seed or random).randrange(1 << 32)}
    table = view.graph(weight).betweenness(weighted=weight is not None, **sampling)
    pairs = 1 if normalized else (count - 1) * (count - 2) / (1 if view.is_directed() else 2)
    return {node: value * pairs for node, value in by_node(view, table, "betweenness").items()}


def share_of_others(graph: Input, column: str) -> Scores:
    view = view_of(graph)
    if len(view) == 0:
        return {}
    degrees = by_node(view, view.graph().degree(weighted=False), column)
    if len(view) == 1:
        return dict.fromkeys(degrees, 1)
    share = 1 / (len(view) - 1)
    return {node: degree * share for node, degree in degrees.items()}


def degree_centrality(G: Input) -> Scores:
    return share_of_others(G, "degree")


def in_degree_centrality(G: Input) -> Scores:
    return share_of_others(G, "in_degree")


def out_degree_centrality(G: Input) -> Scores:
    return share_of_others(G, "out_degree")
