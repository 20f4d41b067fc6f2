"""Each method passes on its arguments, and agrees with NetworkX."""
import networkx as nx
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pytest import approx

import bdgraph
from support import as_set, opened, partition, random_graph, values

DIRECTED = random_graph(directed=True)
UNDIRECTED = random_graph(directed=False)


@pytest.fixture(scope="module")
def directed():
    with opened(DIRECTED) as graph:
        yield graph


@pytest.fixture(scope="module")
def undirected():
    with opened(UNDIRECTED) as graph:
        yield graph


def pagerank(**arguments):
    return approx(nx.pagerank(DIRECTED, tol=1e-13, max_iter=1000, **arguments), abs=1e-8)


def edge_set(table):
    return set(zip(table["source"].to_pylist(), table["target"].to_pylist()))


def test_pagerank(directed):
    ranks = directed.pagerank()
    assert list(ranks.to_pandas().columns) == ["id", "pagerank"]
    assert values(ranks) == pagerank()
    assert bdgraph.summary(ranks).settled and "iterations" in bdgraph.summary(ranks).text
    assert values(directed.pagerank(damping=0.5, weighted=False)) == pagerank(alpha=0.5, weight=None)
    assert directed.pagerank(top=3) == ranks.sort_by([("pagerank", "descending")])[:3]


def test_personalized_pagerank_takes_vertices_in_any_form(directed, tmp_path):
    shares = {"v1": 1, "v35": 3}
    frame = pd.DataFrame({"weight": shares.values(), "id": shares.keys()})
    pq.write_table(pa.table(frame[["id", "weight"]]), tmp_path / "seeds.parquet")
    for form in (shares, frame, tmp_path / "seeds.parquet"):
        assert values(directed.pagerank(personalize=form)) == pagerank(personalization=shares)
    for form in (set(shares), frame["id"], frame["id"].to_numpy(), pa.array(shares.keys())):
        assert values(directed.pagerank(personalize=form)) == pagerank(personalization={"v1": 1, "v35": 1})


def test_a_result_that_has_not_settled_warns_at_the_call(directed):
    with pytest.warns(bdgraph.Note, match="^pagerank has not settled after 2 iterations") as caught:
        ranks = directed.pagerank(iterations=2)
    assert [warning.filename for warning in caught] == [__file__]
    assert not bdgraph.summary(ranks).settled


def test_hits(directed):
    hubs, authorities = nx.hits(DIRECTED, max_iter=1000, tol=1e-12)
    table = directed.hits(tolerance=1e-12)
    assert values(table, "hub") == approx(hubs, abs=1e-8)
    assert values(table, "authority") == approx(authorities, abs=1e-8)


def test_betweenness(directed):
    assert values(directed.betweenness()) == approx(nx.betweenness_centrality(DIRECTED))
    assert values(directed.betweenness(weighted=True)) == approx(
        nx.betweenness_centrality(DIRECTED, weight="weight"))
    first, again, other = (directed.betweenness(samples=5, seed=seed) for seed in (0, 0, 1))
    assert first == again != other


def test_degrees_cores_and_triangles(directed, undirected):
    degrees = directed.degree()
    assert values(degrees, "in_degree") == dict(DIRECTED.in_degree)
    assert values(degrees, "out_strength") == approx(dict(DIRECTED.out_degree(weight="weight")))
    assert undirected.degree(weighted=False).column_names == ["id", "degree"]
    assert values(directed.kcore(), "core") == nx.core_number(DIRECTED)
    assert values(undirected.triangles(), "triangles") == nx.triangles(UNDIRECTED)
    assert values(undirected.lcc(), "lcc") == approx(nx.clustering(UNDIRECTED))


def test_searches_and_routes(directed):
    unreached = dict.fromkeys(DIRECTED)
    assert values(directed.bfs("v0"), "hops") == unreached | nx.shortest_path_length(DIRECTED, "v0")
    assert values(directed.sssp("v0"), "distance") == approx(
        unreached | nx.shortest_path_length(DIRECTED, "v0", weight="weight"))
    assert directed.sssp("v0", "v9")["id"].to_pylist() == nx.dijkstra_path(DIRECTED, "v0", "v9")
    assert directed.bfs("v0", "v43").to_pydict() == {"id": [], "hops": []}


@pytest.mark.parametrize("thresholds", ["25", b"25", 0.5, []])
def test_thresholds_are_a_list_of_numbers(directed, thresholds):
    with pytest.raises(bdgraph.UsageError, match="thresholds"):
        directed.wcc(thresholds=thresholds)


def test_components(directed):
    assert partition(directed.wcc(), "component") == as_set(nx.weakly_connected_components(DIRECTED))
    assert partition(directed.scc(), "component") == as_set(nx.strongly_connected_components(DIRECTED))
    table = directed.wcc(thresholds=[0.9, 0.7])
    assert table.column_names == ["id", "component_0.9", "component_0.7"]
    for threshold in (0.9, 0.7):
        light = [(u, v) for u, v, weight in DIRECTED.edges(data="weight") if weight < threshold]
        expected = nx.weakly_connected_components(nx.restricted_view(DIRECTED, [], light))
        assert partition(table, f"component_{threshold}") == as_set(expected)


def test_communities(undirected):
    table = undirected.leiden(seed=3)
    assert bdgraph.summary(table).modularity == approx(nx.community.modularity(UNDIRECTED, partition(table)))
    assert undirected.using(ranks=2).leiden(seed=3) == table
    assert len(partition(undirected.leiden(resolution=5))) > len(partition(table))
    cliques = nx.disjoint_union(nx.complete_graph(4), nx.complete_graph(5))
    assert partition(opened(cliques).cdlp(), "community") == as_set([range(4), range(4, 9)])


def test_walks_follow_edges(directed):
    walks = directed.walk(4, 2, p=0.5, q=2, seed=1)
    assert walks.shape == (2 * len(DIRECTED), 4)
    for walk in zip(*walks.to_pydict().values()):
        steps = [vertex for vertex in walk if vertex is not None]
        assert nx.is_path(DIRECTED, steps) and (len(steps) == 4 or DIRECTED.out_degree(steps[-1]) == 0)
    assert walks != directed.walk(4, 2, p=0.5, q=2, seed=2)


def test_a_piece_is_a_graph_again(directed, tmp_path):
    largest = max(nx.weakly_connected_components(DIRECTED), key=len)
    assert edge_set(directed.extract(largest=True).edges()) == set(DIRECTED.subgraph(largest).edges)
    best = directed.pagerank(top=10)
    piece = directed.extract(keep=best)
    assert piece.vertex_count == 10
    assert edge_set(piece.edges()) == set(DIRECTED.subgraph(best["id"].to_pylist()).edges)
    directed.extract(around="v0", hops=2, direction="out").save(tmp_path / "near.graphml")
    assert nx.read_graphml(tmp_path / "near.graphml").edges == nx.ego_graph(DIRECTED, "v0", 2).edges


def test_an_undefined_input_is_an_error():
    graph = bdgraph.open({"a": [1, 2], "b": [2, 3], "weight": [1, -1]})
    with pytest.raises(bdgraph.Error, match="^row 2: the weight '-1' is negative"):
        graph.sssp(1)
    with pytest.raises(bdgraph.UsageError, match="^--damping takes a number"):
        graph.pagerank(damping=2)
    with pytest.raises(bdgraph.Error, match="^the given table lists no vertex$"):
        graph.extract(keep=[])
    with pytest.raises(bdgraph.UsageError, match="not a result of bdgraph"):
        bdgraph.summary(pa.table({"id": [1]}))


def test_ids_in_a_pandas_index_are_not_passed_over():
    graph = bdgraph.open({"source": [0, 1, 2, 10, 20], "target": [1, 2, 10, 20, 10]})
    degrees = graph.degree().to_pandas().set_index("id")
    assert graph.extract(keep=degrees.loc[[10, 20]]).edge_count == 2
    by_degree = graph.pagerank(personalize={10: 3, 20: 2})
    assert graph.pagerank(personalize=degrees.degree[[10, 20]]).equals(by_degree)
    for doubtful in (degrees.degree > 2, pd.Series({10: 2, 20: 1}), 10, "ann"):
        with pytest.raises(bdgraph.UsageError):
            graph.pagerank(personalize=doubtful)


def test_a_frame_has_weights_by_the_names_that_a_file_has():
    ends = {"source": [1], "target": [2]}
    assert bdgraph.open(ends | {"cost": [2.5]}).sssp(1)["distance"].to_pylist() == [0, 2.5]
    with pytest.warns(bdgraph.Note, match="miles"):
        bdgraph.open(ends | {"miles": [2.5]}).sssp(1)
