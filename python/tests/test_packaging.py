"""The installed package has all that it runs, and pip's build finds Arrow or says that it cannot."""
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest

import bdgraph
from support import SOURCE

PACKAGE = Path(bdgraph.__file__).parent


def test_it_has_no_links_and_runs_its_own_programs(monkeypatch):
    assert (PACKAGE / "py.typed").exists()
    assert [path for path in PACKAGE.rglob("*") if path.is_symlink()] == []
    assert sorted(os.listdir(PACKAGE / "_prefix/bin")) == ["bdgraph", "bdmpiexec", "bdmprun"]
    monkeypatch.delenv("BDGRAPH", raising=False)
    monkeypatch.setenv("PATH", "")
    assert bdgraph.open({"a": [1], "b": [2]}, ranks=2).bfs(1)["hops"].to_pylist() == [0, 1]


@pytest.fixture
def configure(tmp_path):
    """Configures as pip does, for a Python whose prefixes are empty, and returns the outcome."""
    site = tmp_path / "site"
    site.mkdir()
    (site / "sitecustomize.py").write_text(
        f"import sys\nsys.prefix = sys.base_prefix = '{tmp_path}'\n"
        "sys.path[:] = [folder for folder in sys.path if 'site-packages' not in folder]\n")
    command = ["cmake", "-G", "Ninja", "-S", SOURCE, "-B", tmp_path / "build", "-DSKBUILD=2",
               f"-DPython3_EXECUTABLE={sys.executable}"]
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(site)}
    return lambda: subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.skipif(shutil.which("cmake").startswith(sys.base_prefix),
                    reason="this CMake finds the Arrow beside it")
def test_a_build_stops_without_arrow_and_takes_that_of_a_pyarrow_wheel(configure, tmp_path):
    outcome = configure()
    assert outcome.returncode != 0 and "needs Apache Arrow's libarrow" in outcome.stderr

    # The environment's own Arrow, laid out as in the wheel on PyPI.
    pyarrow, prefix = tmp_path / "site/pyarrow", Path(sys.base_prefix)
    pyarrow.mkdir()
    (pyarrow / "__init__.py").touch()
    (pyarrow / "include").symlink_to(prefix / "include")
    names = [f"lib{name}.so.{pa.cpp_build_info.so_version}" for name in ("arrow", "parquet")]
    for name in names:
        (pyarrow / name).symlink_to(prefix / "lib" / name)
    outcome = configure()
    assert outcome.returncode == 0, outcome.stderr
    commands = subprocess.check_output(["ninja", "-C", tmp_path / "build", "-t", "commands"], text=True)
    rules = (tmp_path / "build/cmake_install.cmake").read_text()
    assert all(f"{pyarrow / name}" in commands and f"{pyarrow / name}" in rules for name in names)
    assert "bdprof" not in commands and "examples/" not in commands
