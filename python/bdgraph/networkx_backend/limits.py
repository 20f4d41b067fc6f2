"""The calls that the backend leaves to NetworkX, since its answer would have another meaning."""
import inspect
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import networkx as nx

# For each function, tests of its arguments, and the reason to give if one is true.
LIMITS: dict[str, list[tuple[Callable[[Any], object], str]]] = {
    "pagerank": [
        (lambda call: call.nstart is not None or call.dangling is not None, "it has no nstart or dangling"),
        (lambda call: not 0 <= call.alpha <= 0.999, "alpha must be from 0 to 0.999"),
        (lambda call: call.tol <= 0, "tol must be positive"),
    ],
    "hits": [
        (lambda call: call.nstart is not None, "it has no nstart"),
        (lambda call: getattr(call, "method", "power_iteration") != "power_iteration", "it only iterates"),
        (lambda call: call.tol <= 0, "tol must be positive"),
    ],
    "betweenness_centrality": [(lambda call: call.endpoints, "it does not count endpoints")],
    "triangles": [(lambda call: call.G.is_multigraph(), "it is not defined for multigraphs")],
    "clustering": [
        (lambda call: call.G.is_directed() or call.weight is not None,
         "its coefficient is NetworkX's only without directions and weights"),
        (lambda call: call.G.is_multigraph(), "it is not defined for multigraphs"),
    ],
    "leiden_communities": [
        (lambda call: getattr(call, "metric", "modularity") != "modularity", 'it needs metric="modularity"'),
        (lambda call: call.G.is_directed(), "it does not optimise directed modularity"),
        (lambda call: call.max_level is not None, "it has no max_level"),
        (lambda call: getattr(call, "theta", 0.01) != 0.01, "it has no theta"),
    ],
    "shortest_path": [
        (lambda call: call.source is None or call.target is None, "it needs a source and a target"),
        (lambda call: call.method != "dijkstra", "it has no such method"),
    ],
    "shortest_path_length": [
        (lambda call: call.source is None, "it needs a source"),
        (lambda call: call.method != "dijkstra", "it has no such method"),
    ],
}


def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    """True, or the reason why not. Weights that bdgraph cannot take are found when the graph is converted."""
    function = getattr(nx, name, None) or getattr(nx.community, name)
    bound = inspect.signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    call = SimpleNamespace(**bound.arguments)
    if callable(getattr(call, "weight", None)):
        return "a weight cannot be a function"
    return next((reason for applies, reason in LIMITS.get(name, []) if applies(call)), True)
