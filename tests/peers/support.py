"""Seeded graphs, and running bdgraph on them. $BDGRAPH is the command."""
import math
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

import networkx as nx
import pyarrow.parquet


def random_graph(seed, kind):
    """With self-loops, repeats where the kind has them, zero weights, and several components."""
    draw = random.Random(seed)

    def name(number):
        return number * 7 - 20 if seed % 2 else f"v {number} é,\"" if number % 9 else f"w{number}"

    graph = kind()
    for _ in range(150):
        ends = [int(60 * draw.random()**2) for _ in range(2)]
        graph.add_edge(*map(name, ends), weight=draw.choice([0.0, 1.0, 2.5, 0.1, 7.0]))
    graph.add_edge(name(100), name(101), weight=1.0)
    return graph


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def bdgraph(self, *words, **more):
        command = [os.environ["BDGRAPH"], *map(str, words)]
        return subprocess.run(command, capture_output=True, cwd=self.folder, **more)

    def answer(self, *words, **more):
        """By way of Parquet, so that ids keep their types and a missing value is None."""
        done = self.bdgraph("run", *words, "--force", "-o", "out.parquet", **more)
        self.assertEqual(done.returncode, 0, done.stderr)
        ids, values = pyarrow.parquet.read_table(self.folder / "out.parquet").to_pydict().values()
        return dict(zip(ids, values))

    def assert_close(self, found, expected):
        self.assertEqual(found.keys(), expected.keys())
        for vertex, value in expected.items():
            self.assertTrue(value == found[vertex] or math.isclose(value, found[vertex], abs_tol=1e-7),
                            f"{vertex!r} has {found[vertex]}, not {value}")

    def assert_pagerank(self, graph, *words, weight="weight"):
        expected = nx.pagerank(graph, weight=weight, tol=1e-12, max_iter=999)
        self.assert_close(self.answer("pagerank", *words), expected)
