"""The worked example and the manual's code run as they are written."""
import os
import re
import subprocess
import sys

import matplotlib.image
import networkx as nx
import pandas as pd

from support import SOURCE


def test_the_example_names_planted_communities_after_their_hubs(tmp_path):
    graph = nx.Graph()
    for hub, size in (("ada", 30), ("bo", 20), ("cy", 10)):
        members = [f"{hub}{number}" for number in range(size - 1)]
        graph.add_edges_from((hub, member) for member in members)
    graph.add_edges_from([("ada", "bo"), ("bo", "cy")])
    nx.to_pandas_edgelist(graph).to_parquet(tmp_path / "edges.parquet")
    subprocess.run([sys.executable, SOURCE / "examples/graph/communities.py", "edges.parquet"], cwd=tmp_path,
                   env=dict(os.environ, MPLCONFIGDIR=str(tmp_path)), check=True)
    members = pd.read_parquet(tmp_path / "communities.parquet")
    assert dict(zip(members["id"], members["name"])) == {node: node.rstrip("0123456789") for node in graph}
    assert matplotlib.image.imread(tmp_path / "communities.png").std() > 0


def test_the_manual_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    edges = nx.to_pandas_edgelist(nx.les_miserables_graph(), source="a", target="b")
    edges.rename(columns={"weight": "w"}).to_parquet("edges.parquet")
    blocks = re.findall(r"```python\n(.*?)```", (SOURCE / "docs/python.md").read_text(), re.DOTALL)
    names = {}
    with nx.config.backends.bdgraph(mem=None):
        exec("\n".join(blocks), names)
    assert names["route"]["id"][-1].as_py() == "Cosette"
    assert "Valjean" in nx.read_gexf("near.gexf")
