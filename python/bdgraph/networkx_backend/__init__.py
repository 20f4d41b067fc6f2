"""The NetworkX backend: `nx.pagerank(G, backend="bdgraph")`. NetworkX looks its functions up here."""
from .centrality import (betweenness_centrality, degree_centrality, hits, in_degree_centrality,
                         out_degree_centrality, pagerank)
from .cohesion import clustering, core_number, triangles
from .conversion import convert_from_nx, convert_to_nx
from .groups import (connected_components, is_connected, is_strongly_connected, is_weakly_connected,
                     leiden_communities, number_connected_components, number_strongly_connected_components,
                     number_weakly_connected_components, strongly_connected_components,
                     weakly_connected_components)
from .limits import can_run
from .paths import (bidirectional_shortest_path, dijkstra_path, dijkstra_path_length, has_path, shortest_path,
                    shortest_path_length, single_source_dijkstra_path_length,
                    single_source_shortest_path_length)

__all__ = [
    "can_run", "convert_from_nx", "convert_to_nx",
    "betweenness_centrality", "degree_centrality", "hits", "in_degree_centrality", "out_degree_centrality",
    "pagerank",
    "clustering", "core_number", "triangles",
    "connected_components", "is_connected", "is_strongly_connected", "is_weakly_connected",
    "leiden_communities", "number_connected_components", "number_strongly_connected_components",
    "number_weakly_connected_components", "strongly_connected_components", "weakly_connected_components",
    "bidirectional_shortest_path", "dijkstra_path", "dijkstra_path_length", "has_path", "shortest_path",
    "shortest_path_length", "single_source_dijkstra_path_length", "single_source_shortest_path_length",
]
