"""Graphs and views of results that several test files use."""
import os
import random
from pathlib import Path

import networkx as nx
import psutil

import bdgraph

SOURCE = Path(__file__).resolve().parents[2]


def values(table, column=1):
    return dict(zip(table["id"].to_pylist(), table.column(column).to_pylist()))


def partition(table, column=1):
    groups = {}
    for vertex, label in values(table, column).items():
        groups.setdefault(label, set()).add(vertex)
    return as_set(groups.values())


def as_set(groups):
    return set(map(frozenset, groups))


def random_graph(directed, name=lambda number: f"v{number}"):
    """It has weights, several components and isolated vertices. No two routes have the same length."""
    draw = random.Random(7)
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_nodes_from(map(name, range(44)))
    for first, count, edges in ((0, 34, 110), (34, 7, 12)):
        for _ in range(edges):
            ends = draw.sample(range(first, first + count), 2)
            graph.add_edge(*map(name, ends), weight=draw.uniform(0.1, 1))
    return graph


def opened(graph, **settings):
    return bdgraph.open(nx.to_pandas_edgelist(graph), vertices=list(graph), directed=graph.is_directed(),
                        **settings)


def open_files_in(folder, pid="self"):
    links = [entry.path for entry in os.scandir(f"/proc/{pid}/fd")]
    return [link for link in links if os.path.exists(link) and os.readlink(link).startswith(f"{folder}/")]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
