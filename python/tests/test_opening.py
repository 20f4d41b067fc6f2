"""Each kind of input gives the same graph, and each mistake a clear error."""
import gzip

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import bdgraph
from bdgraph import frames
from support import open_files_in, values

COLUMNS = {"note": [[1], [], [2], None], "a": [1, 2, 3, 3], "b": [2, 3, 1, 4], "w": [0.5, 1.0, 2.0, 4.0]}
TABLE = pa.table(COLUMNS)
EDGES = [(1, 2, 0.5), (2, 3, 1.0), (3, 1, 2.0), (3, 4, 4.0)]
TEXT = b"a,b,w\n" + b"".join(b"%d,%d,%f\n" % edge for edge in EDGES)


def edges_of(graph):
    return sorted(zip(*graph.edges().to_pydict().values()))


class OnlyAStream:
    def __arrow_c_stream__(self, requested_schema=None):
        return TABLE.__arrow_c_stream__(requested_schema)


def written(path, write):
    write(path)
    return path


def parts(folder):
    (folder / "_SUCCESS").touch()
    return [written(folder / f"part-{i}.parquet", lambda path: pq.write_table(TABLE.slice(2 * i, 2), path))
            for i in range(2)]


INPUTS = {
    "pandas": lambda folder: pd.DataFrame(COLUMNS, index=list("wxyz")),
    "polars": lambda folder: pl.DataFrame(COLUMNS),
    "lazy": lambda folder: pl.scan_parquet(parts(folder)),
    "table": lambda folder: TABLE,
    "reader": lambda folder: TABLE.to_reader(1),
    "stream": lambda folder: OnlyAStream(),
    "dict": lambda folder: COLUMNS,
    "csv": lambda folder: written(folder / "e.csv.gz", lambda at: at.write_bytes(gzip.compress(TEXT))),
    "arrow": lambda folder: str(written(folder / "e.arrow", pl.DataFrame(COLUMNS).write_ipc)),
    "files": parts,
    "folder": lambda folder: parts(folder)[0].parent,
}


@pytest.mark.parametrize("kind", INPUTS)
def test_every_input_gives_the_same_graph(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "BATCH_ROWS", 3)
    graph = bdgraph.open(INPUTS[kind](tmp_path), source="a", target="b", weight="w")
    assert repr(graph) == "<bdgraph.Graph: directed, weighted, 4 vertices, 4 edges>"
    assert graph.edges().schema.types == [pa.int64(), pa.int64(), pa.float64()]
    assert edges_of(graph) == EDGES


@pytest.mark.parametrize("names, choice, edge", [
    (["weight", "Target", "Source"], {}, (3, 2, 9)),
    (["x", "y", "weight"], {}, (9, 2, 3)),
    (["x", "y", "z"], {"weight": "x"}, (2, 3, 9)),
    (["x", "y", "weight"], {"weight": False, "source": 1, "target": 0}, (2, 9)),
    (["x", "y", "weight"], {"source": "x", "target": "y"}, (9, 2)),
    (['a,"b"', "1", "-c"], {"source": "1", "target": 'a,"b"', "weight": "-c"}, (2, 9, 3)),
])
@pytest.mark.parametrize("is_file", [False, True])
def test_columns_are_chosen_alike_in_frames_and_files(names, choice, edge, is_file, tmp_path):
    data = pa.table([[9], [2], [3]], names=names)
    if is_file:
        pq.write_table(data, tmp_path / "e.parquet")
    assert edges_of(bdgraph.open(tmp_path / "e.parquet" if is_file else data, **choice)) == [edge]


def test_a_text_file_takes_names_with_commas_and_a_path_with_a_dash(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "-e.csv").write_text('n,"to, really",from\n1,007,NA\n')
    graph = bdgraph.open("-e.csv", source="from", target="to, really", missing=[], names=True)
    assert edges_of(graph) == [("NA", "007")]


@pytest.mark.parametrize("data, choice, message", [
    (TABLE, {}, "source and target must say which columns"),
    (TABLE, {"source": "a"}, "go together"),
    (TABLE, {"source": "a", "target": "c"}, "there is no column 'c'; there are 'note', 'a'"),
    (TABLE, {"source": "note", "target": "note"}, "ids cannot be of type list"),
    (TABLE, {"source": "a", "target": "w"}, "an id is not of type int64"),
    ({"a": [1], "b": ["x"]}, {}, "the sources are int64 and the targets are string"),
    (pd.DataFrame({"a": [1, "x"], "b": [1, 2]}), {}, "cannot be read as edges"),
    ({"a": [1], "b": [2]}, {"weight": True}, "no column is called weight"),
    ({"a": [1], "b": [2]}, {"delimiter": ";"}, "apply only to files"),
    ({"a": [1], "b": [2]}, {"mem": "1K"}, "^--mem takes a size of at least 32M; not '1K'$"),
    ([], {}, "the list of files is empty"),
])
def test_a_wrong_argument_is_a_usage_error(data, choice, message, open_scratch_files):
    with pytest.raises(bdgraph.UsageError, match=message) as caught:
        bdgraph.open(data, **choice)
    assert isinstance(caught.value, ValueError)
    assert open_scratch_files() == 0


def test_bad_input_is_an_error_with_its_place(tmp_path):
    (tmp_path / "e.txt").write_text("1 2\n3\n4 5\n")
    with pytest.raises(bdgraph.Error, match=r"e\.txt:2: ") as caught:
        bdgraph.open(tmp_path / "e.txt")
    assert not isinstance(caught.value, bdgraph.UsageError)
    with pytest.raises(bdgraph.Error, match="absent.csv.*No such file"):
        bdgraph.open(tmp_path / "absent.csv")
    with pytest.raises(bdgraph.Error, match="^row 2: the weight 'inf'"):
        bdgraph.open({"a": [1, 2], "b": [2, 3], "weight": [1, float("inf")]})
    with pytest.raises(bdgraph.Error, match="cannot make a temporary file in .*absent"):
        bdgraph.open({"a": [1], "b": [2]}, scratch=tmp_path / "absent")
    with pytest.raises(TypeError, match="cannot be opened from this list"):
        bdgraph.open([(1, 2)])


def test_nulls_stop_an_import_unless_they_are_to_be_dropped():
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [2, None, 4], "weight": [1, 1, None]})
    with pytest.raises(bdgraph.Error, match="the column 'b' has a null at position 1; pass drop_nulls=True"):
        bdgraph.open(frame)
    graph = bdgraph.open(frame, drop_nulls=True)
    assert values(graph.degree()) == {1: 1, 2: 1, 3: 0, 4: 0}
    assert edges_of(bdgraph.open({"a": ["NA", None], "b": ["x", "y"]}, drop_nulls=True)) == [("NA", "x")]


@pytest.mark.parametrize("frame", [pd.DataFrame(columns=[0, 1]), pl.DataFrame(schema={"a": str, "b": str})])
def test_an_empty_frame_needs_vertices(frame):
    with pytest.raises(bdgraph.Error, match="there are no edges or vertices"):
        bdgraph.open(frame)
    assert values(bdgraph.open(frame, vertices=["1", "7"]).pagerank()) == {"1": 0.5, "7": 0.5}


def test_a_store_is_kept_saved_and_narrowed(tmp_path):
    bdgraph.open(TABLE, source="a", target="b", weight="w", directed=False, store=tmp_path / "g.bdg").close()
    graph = bdgraph.open(tmp_path / "g.bdg", min_weight=1, max_weight=3)
    assert (graph.vertex_count, graph.edge_count, graph.is_directed()) == (4, 2, False)
    graph.save(tmp_path / "h.bdg")
    with pytest.raises(bdgraph.Error, match="h.bdg exists"):
        graph.save(tmp_path / "h.bdg")
    graph.save(tmp_path / "h.bdg", force=True)
    assert values(bdgraph.open(tmp_path / "h.bdg").sssp(1)) == {1: 0, 2: 3, 3: 2, 4: None}
    assert values(bdgraph.open(tmp_path / "h.bdg", weight=False).sssp(1)) == {1: 0, 2: 2, 3: 1, 4: None}
    with pytest.raises(bdgraph.UsageError, match="was imported as undirected"):
        bdgraph.open(tmp_path / "g.bdg", directed=True)
    with pytest.raises(bdgraph.UsageError, match="is a store"):
        bdgraph.open(tmp_path / "g.bdg", source="a", target="b")


def test_closing_frees_the_store_and_keeps_the_results(open_scratch_files):
    with bdgraph.open({"a": [1], "b": [2]}) as graph:
        hops = graph.bfs(1)
        assert open_scratch_files() == 1
    assert open_scratch_files() == 0
    assert values(hops) == {1: 0, 2: 1}
    with pytest.raises(bdgraph.UsageError, match="the graph is closed"):
        graph.using(ranks=1).bfs(1)
    bdgraph.open({"a": [1], "b": [2]})
    assert open_scratch_files() == 0


def test_a_folder_in_memory_is_not_taken_for_scratch(monkeypatch):
    monkeypatch.setenv("TMPDIR", "/dev/shm")
    with bdgraph.open({"a": [1], "b": [2]}):
        assert (open_files_in("/dev/shm"), len(open_files_in("/var/tmp")) > 0) == ([], True)
