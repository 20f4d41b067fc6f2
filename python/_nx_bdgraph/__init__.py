"""Describes the backend. Every `import networkx` loads this, so it is apart from bdgraph and its pyarrow."""
from typing import Any

TIES = "Of several shortest paths, it may give another than NetworkX does."

# What a function's documentation in NetworkX says of the backend.
FUNCTIONS = {
    "betweenness_centrality": "It does not count endpoints. A seed gives other samples than in NetworkX.",
    "bidirectional_shortest_path": TIES,
    "clustering": "Only without directions and weights.",
    "connected_components": "",
    "core_number": "",
    "degree_centrality": "",
    "dijkstra_path": TIES,
    "dijkstra_path_length": "",
    "has_path": "",
    "hits": "It has no nstart. The tolerance applies to values that sum to 1.",
    "in_degree_centrality": "",
    "is_connected": "",
    "is_strongly_connected": "",
    "is_weakly_connected": "",
    "leiden_communities": "Only modularity, for undirected graphs, and without max_level or theta.",
    "number_connected_components": "",
    "number_strongly_connected_components": "",
    "number_weakly_connected_components": "",
    "out_degree_centrality": "",
    "pagerank": "It has no nstart or dangling.",
    "shortest_path": "It needs a source and a target. " + TIES,
    "shortest_path_length": "It needs a source.",
    "single_source_dijkstra_path_length": "",
    "single_source_shortest_path_length": "",
    "strongly_connected_components": "Those of a graph from bdgraph.open are not in topological order.",
    "triangles": "",
    "weakly_connected_components": "",
}


def get_info() -> dict[str, Any]:
    return {
        "backend_name": "bdgraph",
        "project": "BDMPI",
        "package": "bdgraph",
        "short_summary": "Graphs on disk, in a budget of memory.",
        "functions": {name: {"additional_docs": text} if text else {} for name, text in FUNCTIONS.items()},
        "default_config": {"mem": None, "scratch": None, "ranks": None, "progress": True},
    }
