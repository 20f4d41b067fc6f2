"""NetworkX's functions give the same answers with the backend, on its graphs and on bdgraph's."""
import copy
import pickle
import subprocess
import sys
from fractions import Fraction

import networkx as nx
import pytest
from pytest import approx

import bdgraph
from _nx_bdgraph import FUNCTIONS
from bdgraph import networkx_backend
from bdgraph.networkx_backend import conversion
from support import as_set, opened, random_graph

pytestmark = pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs are saved")


def any_hashable(number):
    return [number, str(number), (number, "x"), frozenset([number])][number % 4]


def same(result):
    return result


# The function, whether its graph is directed, its arguments given two nodes, and what must be equal.
CALLS = [
    (nx.pagerank, True, lambda u, v: dict(personalization={u: 1, v: 2}, alpha=0.7, tol=1e-12),
     lambda ranks: approx(ranks, abs=1e-9)),
    (nx.pagerank, False, lambda u, v: dict(weight=None), approx),
    (nx.hits, True, lambda u, v: dict(normalized=False, tol=1e-12, max_iter=1000),
     lambda both: [approx(scores, abs=1e-8) for scores in both]),
    (nx.betweenness_centrality, False, lambda u, v: dict(normalized=False, weight="weight"), approx),
    (nx.in_degree_centrality, True, lambda u, v: {}, approx),
    (nx.core_number, True, lambda u, v: {}, same),
    (nx.triangles, False, lambda u, v: dict(nodes=[u, v, "absent"]), same),
    (nx.clustering, False, lambda u, v: dict(nodes=v), approx),
    (nx.connected_components, False, lambda u, v: {}, as_set),
    (nx.number_strongly_connected_components, True, lambda u, v: {}, same),
    (nx.is_weakly_connected, True, lambda u, v: {}, same),
    (nx.single_source_shortest_path_length, True, lambda u, v: dict(source=u, cutoff=1.5), same),
    (nx.single_source_dijkstra_path_length, True, lambda u, v: dict(source=u, cutoff=1), approx),
    (nx.shortest_path, True, lambda u, v: dict(source=u, target=v, weight="weight"), same),
    (nx.shortest_path_length, False, lambda u, v: dict(source=u, target=v), same),
]


@pytest.fixture(scope="module")
def graphs():
    """NetworkX's graph and the backend's, for each direction and each way to call."""
    made = {}
    for directed in (False, True):
        mixed, named = random_graph(directed, any_hashable), random_graph(directed)
        made[directed, "networkx"] = mixed, mixed, {"backend": "bdgraph"}
        made[directed, "bdgraph"] = named, opened(named), {}
    return made


@pytest.mark.parametrize("kind", ["networkx", "bdgraph"])
@pytest.mark.parametrize("function, directed, arguments, form", CALLS, ids=[call[0].name for call in CALLS])
def test_answers_agree(function, directed, arguments, form, kind, graphs):
    original, given, backend = graphs[directed, kind]
    chosen = arguments(*list(original)[5:7])
    expected = form(function(original, **chosen, backend="networkx"))
    result = function(given, **chosen, **backend)
    assert (as_set(result) if form is as_set else list(result) if function is nx.hits else result) == expected


def test_loops_and_parallel_edges_count_as_in_networkx():
    graph = nx.MultiGraph([(0, 0), (0, 1), (0, 1), (1, 2, {"cost": 3}), (1, 2, {"cost": 2}), (2, 3)])
    assert nx.pagerank(graph, weight="cost", backend="bdgraph") == approx(nx.pagerank(graph, weight="cost"))
    assert nx.degree_centrality(graph, backend="bdgraph") == approx(nx.degree_centrality(graph))
    lengths = nx.single_source_dijkstra_path_length(graph, 3, weight="cost", backend="bdgraph")
    assert repr(lengths) == "{3: 0, 2: 1, 1: 3, 0: 4}"


def test_strong_components_come_after_those_that_they_lead_to():
    graph = nx.DiGraph([(0, 1), (1, 0), (1, 2), (3, 0), (2, 4), (4, 2)])
    assert list(nx.strongly_connected_components(graph, backend="bdgraph")) == [{2, 4}, {0, 1}, {3}]


def test_leiden_finds_planted_communities():
    graph = nx.ring_of_cliques(6, 5)
    found = nx.community.leiden_communities(graph, metric="modularity", seed=1, backend="bdgraph")
    assert found == [set(range(first, first + 5)) for first in range(0, 30, 5)]


@pytest.mark.parametrize("function, arguments", [
    (nx.pagerank, {"dangling": {0: 1}}),
    (nx.pagerank, {"weight": "negative"}),
    (nx.dijkstra_path_length, {"source": 0, "target": 1, "weight": "exact"}),
    (nx.dijkstra_path, {"source": 0, "target": 1, "weight": lambda u, v, data: 1}),
    (nx.betweenness_centrality, {"endpoints": True}),
    (nx.betweenness_centrality, {"weight": "zero"}),
    (nx.clustering, {"weight": "zero"}),
    (nx.community.leiden_communities, {"metric": "cpm"}),
])
def test_what_would_mean_something_else_is_declined(function, arguments):
    graph = nx.Graph([(0, 1, {"negative": -1, "exact": Fraction(1, 3), "zero": 0})])
    with pytest.raises(NotImplementedError, match="'bdgraph' backend"):
        function(graph, **arguments, backend="bdgraph")


def test_a_graph_of_bdgraph_raises_networkx_errors_and_can_fall_back():
    graph = bdgraph.open({"a": [1, 1, 2], "b": [2, 2, 3], "weight": [1, 2, 4]}, vertices=range(1, 5))
    for source in (9, "x"):
        with pytest.raises(nx.NodeNotFound):
            nx.shortest_path(graph, source, 1)
    with pytest.raises(nx.NetworkXNoPath):
        nx.dijkstra_path(graph, 3, 1)
    with pytest.raises(nx.NetworkXNotImplemented):
        nx.connected_components(graph)
    with nx.config(fallback_to_nx=True):
        assert nx.to_numpy_array(graph).tolist() == [[0, 3, 0, 0], [0, 0, 4, 0], [0] * 4, [0] * 4]


def test_a_cached_conversion_follows_changes_and_hinders_no_copy():
    graph = nx.path_graph(3)
    assert nx.is_connected(graph, backend="bdgraph")
    for twin in (pickle.loads(pickle.dumps(graph)), copy.deepcopy(graph)):
        assert nx.is_connected(twin, backend="bdgraph")
    graph.add_node(3)
    assert not nx.is_connected(graph, backend="bdgraph")


def test_many_graphs_keep_few_stores_open(monkeypatch, open_scratch_files):
    monkeypatch.setattr(conversion, "MOST_OPEN_STORES", 2)
    monkeypatch.setattr(conversion.Converted, "_recent", conversion.deque())
    kept = [nx.empty_graph(count) for count in (1, 2, 3)]
    counts = [nx.number_connected_components(graph, backend="bdgraph") for graph in [*kept, kept[0]]]
    assert (counts, open_scratch_files()) == ([1, 2, 3, 1], 2)


def test_settings_come_from_the_configuration():
    with nx.config.backends.bdgraph(mem="1K"), pytest.raises(bdgraph.UsageError, match="--mem"):
        nx.pagerank(nx.path_graph(2), backend="bdgraph")


def test_networkx_is_told_of_every_function_without_loading_the_package():
    assert set(networkx_backend.__all__) - {"can_run", "convert_from_nx", "convert_to_nx"} == set(FUNCTIONS)
    code = "import sys, networkx as nx; print('bdgraph' in nx.pagerank.backends, 'pyarrow' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"True False\n"
