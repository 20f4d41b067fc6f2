"""NetworkX's own tests of each function that the backend offers, with their graphs sent to it."""
import json
import os
import subprocess
import sys
from pathlib import Path

import networkx as nx

MODULES = [
    "centrality/tests/test_betweenness_centrality.py",
    "centrality/tests/test_degree_centrality.py",
    "community/tests/test_leiden.py",
    "components/tests/test_connected.py",
    "components/tests/test_strongly_connected.py",
    "components/tests/test_weakly_connected.py",
    "link_analysis/tests/test_hits.py",
    "link_analysis/tests/test_pagerank.py",
    "shortest_paths/tests/test_generic.py",
    "shortest_paths/tests/test_unweighted.py",
    "shortest_paths/tests/test_weighted.py",
    "tests/test_cluster.py",
    "tests/test_core.py",
]

# These test functions that the backend lacks, and would start hundreds of jobs on the way.
LEFT_OUT = ["test_all_pairs", "TestAverage", "test_communities_connected", "communities_no_weights"]


def test_they_pass_and_reach_the_command(tmp_path):
    root = Path(nx.__file__).parent
    environment = dict(os.environ, NETWORKX_TEST_BACKEND="bdgraph", NETWORKX_FALLBACK_TO_NX="True",
                       BDGRAPH_TEST_REPORT=str(tmp_path / "report.json"),
                       PYTHONPATH=os.pathsep.join([str(Path(__file__).parent), *sys.path]))
    command = [sys.executable, "-m", "pytest", "-q", "-p", "networkx_plugin", "-p", "no:cacheprovider",
               "--config-file", os.devnull, "--rootdir", root, "--confcutdir", root,
               "-k", f"not ({' or '.join(LEFT_OUT)})", *(root / "algorithms" / module for module in MODULES)]
    assert subprocess.run(command, env=environment, cwd=tmp_path).returncode == 0
    counts = {name: len(tests) for name, tests in json.loads((tmp_path / "report.json").read_text()).items()}
    print("Tests passed with the backend's answer:", counts)
    assert [name for name, count in counts.items() if count == 0] == []
