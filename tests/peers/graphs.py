"""bdgraph against NetworkX and igraph, on seeded graphs that they, pandas and pyarrow have written."""
import unittest

import igraph
import networkx as nx
import pandas
import pyarrow
import pyarrow.feather
import pyarrow.ipc
import pyarrow.parquet
import scipy.io
from support import Case, random_graph


class Algorithms(Case):
    def test_agree_with_networkx(self):
        for seed in range(4):
            graph = random_graph(seed, nx.MultiDiGraph if seed < 2 else nx.MultiGraph)
            nx.to_pandas_edgelist(graph).to_csv(self.folder / "g.csv")
            direction = "--directed" if seed < 2 else "--undirected"
            done = self.bdgraph("import", "g.csv", direction, "--force", "-o", "g")
            self.assertEqual(done.returncode, 0, done.stderr)
            source = next(iter(graph))
            nowhere = dict.fromkeys(graph)
            simple = nx.DiGraph(graph) if seed < 2 else nx.Graph(graph)
            simple.remove_edges_from(list(nx.selfloop_edges(simple)))
            heavy = graph.copy()
            heavy.remove_edges_from(
                [edge[:3] for edge in graph.edges(keys=True, data="weight") if edge[3] < 2])
            with self.subTest(seed):
                self.assert_pagerank(graph, "g")
                self.assert_pagerank(graph, "g", "--unweighted", weight=None)
                self.assert_pagerank(simple, "g", "--unweighted", "--simple", weight=None)
                self.assert_pagerank(heavy, "g", "--min-weight", 2, "--np", 2)
                self.assert_close(self.answer("bfs", "g", f"--source={source}"),
                                  nowhere | nx.single_source_shortest_path_length(graph, source))
                self.assert_close(self.answer("sssp", "g", f"--source={source}"),
                                  nowhere | nx.single_source_dijkstra_path_length(graph, source))
                self.assertEqual(self.answer("wcc", "g", "--min-weight", 2),
                                 {vertex: min(group) for group in nx.connected_components(nx.Graph(heavy))
                                  for vertex in group})
                if seed >= 2:
                    self.assert_close(self.answer("lcc", "g"), nx.clustering(simple))


class Files(Case):
    def test_of_networkx(self):
        for seed, kind in enumerate((nx.MultiDiGraph, nx.MultiGraph, nx.Graph, nx.DiGraph)):
            graph = nx.relabel_nodes(random_graph(seed, kind),
                                     lambda name: name if seed % 2 else name.replace('"', ""))
            graph.add_node(-1 if seed % 2 else "alone")
            for name, write in (("g.graphml", nx.write_graphml), ("g.gml.gz", nx.write_gml),
                                ("g.net.bz2", nx.write_pajek)):
                with self.subTest(name, seed=seed):
                    write(graph, self.folder / name)
                    self.assert_pagerank(graph, name)

    def test_of_igraph(self):
        graph = nx.convert_node_labels_to_integers(random_graph(1, nx.MultiDiGraph))
        theirs = igraph.Graph(list(graph.edges()), directed=True,
                              edge_attrs={"weight": [1 + i % 5 for i in range(graph.size())]})
        expected = theirs.pagerank(weights="weight")
        theirs.vs["name"] = [f"n{vertex}" for vertex in graph]
        for name in ("g.graphml", "g.gml", "g.ncol"):
            with self.subTest(name):
                theirs.write(str(self.folder / name))
                self.assert_close(self.answer("pagerank", name), dict(zip(theirs.vs["name"], expected)))

    def test_of_matrices(self):
        graph = nx.convert_node_labels_to_integers(random_graph(3, nx.Graph), first_label=1)
        scipy.io.mmwrite(self.folder / "sparse.mtx", nx.to_scipy_sparse_array(graph))
        scipy.io.mmwrite(self.folder / "dense.mtx", nx.to_numpy_array(graph))
        nx.to_pandas_adjacency(graph).to_csv(self.folder / "matrix.csv")
        for name in ("sparse.mtx", "dense.mtx", "matrix.csv"):
            with self.subTest(name):
                self.assert_pagerank(graph, name)

    def test_of_pandas_and_pyarrow(self):
        for seed in range(2):
            graph = random_graph(seed, nx.MultiDiGraph)
            frame = nx.to_pandas_edgelist(graph).sample(frac=1, random_state=1)
            frame.insert(0, "note", ["a\n\"b\",\tc" * (row % 3) for row in range(len(frame))])
            frame.insert(0, "tags", [[row] for row in range(len(frame))])
            frame.to_csv(self.folder / "g.csv.zip")
            frame.to_csv(self.folder / "g.tsv.xz", sep="\t", index=False)
            frame.to_csv(self.folder / "wide.csv", encoding="utf-16")
            table = pyarrow.Table.from_pandas(frame.astype({"source": "category"}))
            pyarrow.parquet.write_table(table, self.folder / "g.parquet", row_group_size=40)
            pyarrow.feather.write_feather(table, self.folder / "g.feather", chunksize=40)
            with pyarrow.ipc.new_stream(self.folder / "g.arrows", table.schema) as stream:
                stream.write(table)
            (self.folder / "parts").mkdir(exist_ok=True)
            for part in range(4):
                pyarrow.parquet.write_table(table.slice(60 * part, 60),
                                            self.folder / f"parts/part-{part}.snappy.parquet")
            for name in ("g.csv.zip", "g.tsv.xz", "wide.csv", "g.parquet", "g.feather", "g.arrows", "parts"):
                with self.subTest(name, seed=seed):
                    self.assert_pagerank(graph, name)
            piped = self.answer("pagerank", "-", input=(self.folder / "g.parquet").read_bytes())
            self.assertEqual(piped, self.answer("pagerank", "parts"))

    def test_narrow_and_nested_columns(self):
        weights = pyarrow.array([0.7, 0.6], pyarrow.float32())
        table = pyarrow.table({"src": [1, 2], "dst": [2, 3], "weight": weights, "all": [[2], [3]]})
        pyarrow.parquet.write_table(table, self.folder / "g.parquet")
        self.assertEqual(self.answer("wcc", "g.parquet", "--min-weight", "0.7"), {1: 1, 2: 1, 3: 3})
        nested = self.bdgraph("run", "wcc", "g.parquet", "--columns", "src,all", "-o", "out")
        self.assertIn(b"'all' holds lists", nested.stderr)

    def test_nulls_and_damage_are_not_passed_over(self):
        frame = pandas.DataFrame({"src": [1, 2, None], "dst": [2, 3, 4]})
        pyarrow.parquet.write_table(pyarrow.Table.from_pandas(frame), self.folder / "g.parquet")
        self.assertIn(b"g.parquet:3: an id is missing",
                      self.bdgraph("run", "wcc", "g.parquet", "-o", "out").stderr)
        self.assertEqual(self.answer("wcc", "g.parquet", "--missing", ""), {1: 1, 2: 1, 3: 1, 4: 4})
        (self.folder / "cut.parquet").write_bytes((self.folder / "g.parquet").read_bytes()[:-9])
        self.assertIn(b"cannot be read as a table",
                      self.bdgraph("run", "wcc", "cut.parquet", "-o", "out").stderr)
        (self.folder / "latin.csv").write_bytes(b"from,to\ncaf\xe9,tea\n")
        self.assertIn(b"needs UTF-8", self.bdgraph("run", "wcc", "latin.csv", "-o", "no.parquet").stderr)
        self.assertFalse((self.folder / "out").exists() or (self.folder / "no.parquet").exists())


if __name__ == "__main__":
    unittest.main()
