"""The tests use the installed package. Each has a scratch folder of its own, and must leave nothing there."""
import gc

import pytest

from support import open_files_in


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
    yield folder
    assert list(folder.iterdir()) == []


@pytest.fixture
def open_scratch_files(scratch):
    """A function that counts this process's descriptors of temporary files."""
    def count():
        gc.collect()
        return len(open_files_in(scratch))
    return count
