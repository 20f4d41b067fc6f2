"""Runs the tutorials' commands, all but those that install and download."""
import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib.image
import networkx as nx
import pandas as pd
import pytest

SOURCE = Path(__file__).resolve().parent.parent


def follow(page, folder, environment):
    """Gives what the commands printed, and the page. `environment` stands in for its section Install."""
    text = re.sub(r"## Install\n.*?(?=\n## )", "", (SOURCE / "docs" / page).read_text(), flags=re.DOTALL)
    script = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    path = f"{environment}/bin:{os.environ['BDMPI_TEST_TOOLS']}:{os.environ['PATH']}"
    result = subprocess.run(["bash", "-ec", script], cwd=folder, text=True, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, env=dict(os.environ, PATH=path, MPLCONFIGDIR=folder))
    assert result.returncode == 0, result.stdout
    return result.stdout, text


@pytest.mark.skipif(not os.environ.get("BDMPI_TEST_PETSC"), reason="needs conda-forge's petsc4py")
def test_the_solver_is_paged_and_its_slow_line_is_found(tmp_path):
    shutil.copy(SOURCE / "examples/heat.py", tmp_path)
    printed, page = follow("tutorial.md", tmp_path, os.environ["BDMPI_TEST_PETSC"])
    assert printed.count(re.search(r"hottest cell: .*", page)[0]) == 3, printed
    assert float(re.search(r"paged out +([\d.]+) MiB", printed)[1]) > 300, printed
    cause = r"rank 0, between \w+ in (save \(heat.py:\d+\))"
    assert re.search(cause, printed)[1] == re.search(cause, page)[1], printed
    assert not re.search(r"[sB][\d.]+ x$", printed, re.MULTILINE), f"columns run together: {printed}"
    assert "heat.py" in printed.partition("ranks  site\n")[2], printed
    assert (tmp_path / "report.html").stat().st_size > 0


def test_the_graph_gives_its_hub_its_communities_and_a_plot(tmp_path):
    graph = nx.connected_caveman_graph(6, 12)
    graph.add_edges_from((17, other) for other in range(0, 72, 6))
    rows = "".join(f"{source}\t{target}\r\n" for source, target in graph.to_directed().edges)
    (tmp_path / "email-Enron.txt.gz").write_bytes(gzip.compress(f"# FromNodeId\tToNodeId\r\n{rows}".encode()))
    follow("tutorial-graphs.md", tmp_path, sys.prefix)
    assert pd.read_csv(tmp_path / "central.csv")["id"][0] == 17
    communities = pd.read_csv(tmp_path / "communities.csv")
    assert list(communities["community"]) == [vertex - vertex % 12 for vertex in communities["id"]]
    assert matplotlib.image.imread(tmp_path / "communities.png").std() > 0
    assert set(nx.read_gexf(tmp_path / "near.gexf", node_type=int)) == {17, *graph[17]}
