"""The analyses against NetworkX and igraph, on seeded graphs of every kind and shape."""
import collections
import itertools
import random
import unittest

import igraph
import networkx as nx
import pyarrow
import pyarrow.parquet
import scipy.stats
from support import Case

# Each graph is run in one of these, which must not matter.
LAYOUTS = (["--ns", 1], ["--ns", 3], ["--np", 2, "--ns", 2], ["--np", 3, "--ns", 1, "--mem", "32M"])


def shaped_edges(shape, draw):
    size = draw.randrange(30, 120)
    if shape == "skewed":
        return [[int(size * draw.random()**2) for _ in "ab"] for _ in range(4 * size)]
    if shape == "sparse":
        return [[draw.randrange(size) for _ in "ab"] for _ in range(size + size // 4)]
    if shape == "mesh":
        return [draw.sample([v, v + step], 2) for v in range(size) for step in (1, 9, 9)]
    # A chain of short cycles.
    return [edge for v in range(size) for edge in [[v, v + 1]] + [[v + 1, v - v % 3]] * (v % 3 == 1)]


def seeded_graph(seed, weights):
    """With self-loops, repeats and isolated vertices. The seed also picks its kind and its ids."""
    draw = random.Random(seed)
    graph = nx.MultiDiGraph() if seed % 2 else nx.MultiGraph()
    edges = shaped_edges(("skewed", "sparse", "mesh", "chain")[seed // 2 % 4], draw)
    edges += draw.sample(edges, 5) + [[end, end] for end, _ in draw.sample(edges, 3)] + [[500, 500]]
    numbers = draw.sample(range(-200, 400), 600)
    names = numbers if seed % 3 else [f"v {number} é,\"<&" for number in numbers]
    graph.add_nodes_from(names[-3:])
    for ends in edges:
        graph.add_edge(*(names[end] for end in ends), weight=draw.choice(weights))
    return graph


def simple(graph, kind=None):
    """With the lightest of repeated edges."""
    result = (kind or (nx.DiGraph if graph.is_directed() else nx.Graph))()
    result.add_nodes_from(graph)
    edges = sorted(graph.edges(data="weight"), key=lambda edge: -edge[2])
    result.add_weighted_edges_from(edge for edge in edges if edge[0] != edge[1])
    return result


def labels(groups):
    return {vertex: min(group) for group in groups for vertex in group}


def groups_of(labelled):
    groups = collections.defaultdict(set)
    for vertex, label in labelled.items():
        groups[label].add(vertex)
    return list(groups.values())


def quoted(ids):
    return ",".join('"' + str(each).replace('"', '""') + '"' for each in ids)


class Seeded(Case):
    def store(self, graph):
        self.save("edges", nx.to_pandas_edgelist(graph))
        self.save("ids", {"id": list(graph)})
        done = self.bdgraph("import", "edges", "--vertices", "ids", "--force", "-o", "g",
                            "--directed" if graph.is_directed() else "--undirected")
        self.assertEqual(done.returncode, 0, done.stderr)

    def save(self, name, columns):
        pyarrow.parquet.write_table(pyarrow.table(columns), self.folder / name)

    def graphs(self, seeds=range(8), weights=(0.0, 1.0, 2.5, 0.125, 7.0)):
        """Each is in the store "g" while it is in use."""
        for seed in seeds:
            graph = seeded_graph(seed, weights)
            self.store(graph)
            self.layout = LAYOUTS[(seed + seed // 4) % 4]
            yield graph

    def table(self, *words):
        done = self.bdgraph(*words, *self.layout, "--force", "-o", "out.arrow")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.said = done.stderr.decode()
        return pyarrow.ipc.open_file((self.folder / "out.arrow").read_bytes()).read_all().to_pydict()

    def columns(self, algorithm, *words):
        table = self.table("run", algorithm, "g", *words)
        ids = table.pop("id")
        return {name: dict(zip(ids, values)) for name, values in table.items()}

    def column(self, algorithm, *words):
        [values] = self.columns(algorithm, *words).values()
        return values


class Structure(Seeded):
    def test_components_cores_triangles_and_degrees(self):
        for graph in self.graphs():
            directed = graph if graph.is_directed() else graph.to_directed()
            self.assertEqual(self.column("scc"), labels(nx.strongly_connected_components(directed)))
            self.assertEqual(self.column("kcore"), nx.core_number(simple(graph)))
            self.assertEqual(self.column("triangles"), nx.triangles(simple(graph, nx.Graph)))
            self.assertEqual(self.columns("degree"), {
                way + name: dict(getattr(graph, way + "degree")(weight=weight))
                for name, weight in (("degree", None), ("strength", "weight"))
                for way in ("", "in_", "out_")[:3 if graph.is_directed() else 1]})

    def test_components_at_thresholds(self):
        thresholds = [2.5, -3, 100, 0.125, 7, 1]
        for graph in self.graphs(weights=(-3.0, -4.0, 0.125, 1.0, 2.5, 7.0)):
            expected = {}
            for threshold in thresholds:
                heavy = nx.Graph(edge[:2] for edge in graph.edges(data="weight") if edge[2] >= threshold)
                heavy.add_nodes_from(graph)
                expected[f"component_{threshold}"] = labels(nx.connected_components(heavy))
            found = self.columns("wcc", "--thresholds=" + ",".join(map(str, thresholds)))
            self.assertEqual(list(found.items()), list(expected.items()))

    def test_routes(self):
        for graph in self.graphs():
            draw = random.Random(1)
            source = max(graph, key=lambda vertex: len(nx.descendants(graph, vertex)))
            for algorithm, weight in (("bfs", None), ("sssp", "weight")):
                lengths = nx.shortest_path_length(graph, source, weight=weight)
                for target in (max(lengths, key=lengths.get), draw.choice([source, *list(graph)[:2]])):
                    route, steps = self.table(
                        "run", algorithm, "g", f"--source={source}", f"--target={target}").values()
                    self.assertEqual(route[:1] + route[-1:], [source, target] if target in lengths else [])
                    self.assertEqual(steps, [lengths[vertex] for vertex in route])
                    self.assertEqual(len(set(route)), len(route))
                    for a, b in itertools.pairwise(route):
                        edge = simple(graph)[a][b].get(weight, 1)
                        self.assertEqual(lengths[a] + edge, lengths[b])


class Centrality(Seeded):
    def test_personalized_pagerank(self):
        for graph in self.graphs():
            chosen = list(graph)[2:9]
            options = {"tol": 1e-13, "max_iter": 999}
            self.assert_close(self.column("pagerank", "--personalize=" + quoted(chosen[1:4])),
                              nx.pagerank(graph, personalization=dict.fromkeys(chosen[1:4], 1), **options))
            self.save("seeds", {"id": chosen, "weight": [3, 0, 1, 1, 2, 0.5, 1]})
            weights = dict(zip(chosen, [3, 0, 1, 1, 2, 0.5, 1]))
            self.assert_close(self.column("pagerank", "--personalize", "seeds"),
                              nx.pagerank(graph, personalization=weights, **options))

    def test_hits(self):
        for graph in self.graphs(seeds=(0, 1, 8, 9)):
            hubs, authorities = nx.hits(graph, tol=1e-14, max_iter=9999)
            found = self.columns("hits")
            self.assert_close(found["hub"], hubs)
            self.assert_close(found["authority"], authorities)

    def test_betweenness(self):
        for graph in self.graphs(weights=(1.0, 2.0, 3.0, 0.5)):
            self.assert_close(self.column("betweenness"), nx.betweenness_centrality(simple(graph)))
            self.assert_close(self.column("betweenness", "--weighted"),
                              nx.betweenness_centrality(simple(graph), weight="weight"))

    def test_samples_of_betweenness_have_the_exact_mean(self):
        [graph] = self.graphs(seeds=[4])
        exact = nx.betweenness_centrality(simple(graph))
        samples = [self.column("betweenness", "--samples", 40, "--seed", seed) for seed in range(12)]
        self.assertNotEqual(samples[0], samples[1])
        error = sum(abs(sum(each[vertex] for each in samples) / 12 - exact[vertex]) for vertex in graph)
        self.assertLess(error, 0.06 * sum(exact.values()))

    def test_betweenness_counts_more_paths_than_a_double_holds(self):
        diamonds = 1100
        graph = nx.DiGraph((3 * i + a, 3 * i + b, {"weight": 1.0})
                           for i in range(diamonds) for a, b in ((0, 1), (0, 2), (1, 3), (2, 3)))
        self.store(graph)
        self.layout = []
        size = len(graph)
        self.assert_close(self.column("betweenness"), {
            v: (v * (size - 1 - v) if v % 3 == 0 else (v - v % 3 + 1) * (size - (v - v % 3 + 3)) / 2)
            / (size - 1) / (size - 2) for v in graph})


class Communities(Seeded):
    def assert_good(self, graph, resolution):
        found = self.column("leiden", "--resolution", resolution)
        groups = groups_of(found)
        self.assertEqual(found, labels(groups))
        whole = nx.MultiGraph(list(graph.edges(data=True)))
        whole.add_nodes_from(graph)
        for group in groups:
            self.assertTrue(nx.is_connected(whole.subgraph(group)))
        modularity = nx.community.modularity(whole, groups, resolution=resolution)
        self.assertAlmostEqual(float(self.said.split("modularity ")[1].split()[0]), modularity, 5)

        theirs = igraph.Graph.from_networkx(whole)
        random.seed(1)
        clusterings = (theirs.community_leiden("modularity", "weight", resolution) for _ in range(5))
        rivals = sorted(theirs.modularity(each, "weight", resolution) for each in clusterings)
        self.assertGreater(modularity, 0.99 * rivals[2])

    def test_are_connected_and_as_good_as_those_of_igraph(self):
        for graph in self.graphs():
            for resolution in (1, 2.5):
                self.assert_good(graph, resolution)

    def test_also_where_patches_move_at_once(self):
        random.seed(2)
        planted = igraph.Graph.SBM([[0.1 if a == b else 0.0003 for a in range(150)] for b in range(150)],
                                   [150] * 150)
        graph = nx.Graph(planted.get_edgelist())
        graph.add_edges_from((-2 * pair - 1, -2 * pair - 2) for pair in range(3000))
        nx.set_edge_attributes(graph, 1.0, "weight")
        self.store(graph)
        self.layout = ["--np", 2, "--ns", 2]
        self.assert_good(graph, 1)
        found = self.column("leiden")
        self.assertTrue(all(found[-2 * pair - 1] == found[-2 * pair - 2] for pair in range(3000)))


class Walks(Seeded):
    def assert_drawn_by(self, walks, graph, p, q):
        """Pearson's test, over all that walks did after each edge that they often took."""
        taken = collections.defaultdict(collections.Counter)
        for walk in walks:
            for before, here, after in zip((None, *walk), walk, walk[1:]):
                if here is not None:
                    taken[before, here][after] += 1
        statistic = freedom = 0
        for (before, here), counts in taken.items():
            chances = collections.Counter()
            for _, after, weight in graph.edges(here, data="weight"):
                is_near = before is None or graph.has_edge(before, after)
                chances[after] += weight * (1 / p if after == before else 1 if is_near else 1 / q)
            chances = +chances or collections.Counter([None])
            self.assertLessEqual(counts.keys(), chances.keys())
            expected = {after: chance * counts.total() / chances.total() for after, chance in chances.items()}
            if min(expected.values()) >= 5:
                statistic += sum((counts[after] - count)**2 / count for after, count in expected.items())
                freedom += len(expected) - 1
        self.assertGreater(freedom, 30)
        self.assertGreater(scipy.stats.chi2.sf(statistic, freedom), 1e-4)

    def test_follow_the_chances_of_node2vec(self):
        for graph in self.graphs(seeds=(0, 1, 4, 5), weights=(0.0, 1.0, 2.5, 1.5)):
            for p, q, more in ((1, 1, []), (0.5, 3, []), (4, 0.4, ["--unweighted"])):
                if more:
                    nx.set_edge_attributes(graph, 1.0, "weight")
                table = self.table("walk", "g", "--length", 6, "--walks", 300, "--p", p, "--q", q, *more)
                self.assertEqual(table["step_0"], sorted(graph) * 300)
                self.assert_drawn_by(zip(*table.values()), graph, p, q)


class Pieces(Seeded):
    def assert_piece(self, expected, name, *words):
        done = self.bdgraph("extract", "g", *words, *self.layout, "--force", "-o", name)
        self.assertEqual(done.returncode, 0, done.stderr)
        if name.endswith(".bdg"):
            done = self.bdgraph("extract", name, "--force", "-o", name := "copy.graphml")
            self.assertEqual(done.returncode, 0, done.stderr)
        read = nx.read_gexf if name.endswith(".gexf") else nx.read_graphml
        found = read(self.folder / name, node_type=type(next(iter(expected))))
        self.assertEqual((found.is_directed(), set(found)), (expected.is_directed(), set(expected)))

        def edges(graph):
            return sorted((*(ends if graph.is_directed() else sorted(ends)), weight)
                          for *ends, weight in graph.edges(data="weight", default=1.0))
        self.assertEqual(edges(found), edges(expected))

    def test_are_those_of_networkx(self):
        for graph in self.graphs(seeds=(1, 2, 3, 6), weights=(-1.0, 0.1, 2.5)):
            largest = max(nx.connected_components(graph.to_undirected()), key=len)
            self.assert_piece(graph.subgraph(largest), "out.bdg", "--largest")
            centre = min(largest)
            around = [f"--around={centre}", "--hops", 2]
            self.assert_piece(nx.ego_graph(graph, centre, 2), "out.gexf", *around)
            self.assert_piece(nx.ego_graph(graph, centre, 2, undirected=True), "out.graphml", *around,
                              "--direction", "both")
            self.save("keep", {"id": list(graph)[::2]})
            self.assert_piece(graph.subgraph(list(graph)[::2]), "out.graphml", "--keep", "keep")
            self.assertEqual(self.bdgraph("extract", "g", "--force", "-o", "out.csv").returncode, 0)
            self.assert_pagerank(graph.subgraph(v for v in graph if graph.degree(v)), "out.csv",
                                 "--unweighted", weight=None)


if __name__ == "__main__":
    unittest.main()
