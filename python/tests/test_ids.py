"""Ids come back as they were given, in their own type, and are understood as arguments."""
import uuid
from datetime import date, datetime, timezone
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import bdgraph
from bdgraph import results
from support import values

# Each is in ascending order.
IDS = {
    "int8": pa.array([-128, 0, 127], pa.int8()),
    "int64": pa.array([-1 << 63, -1, (1 << 63) - 1]),
    "uint64": pa.array([0, 1 << 63, (1 << 64) - 1], pa.uint64()),
    "float": pa.array([-2.0, 1.0, 1e15]),
    "decimal": pa.array([Decimal(-5), Decimal(0), Decimal(99)], pa.decimal128(2)),
    "digits": pa.array(["1", "10", "2"]),
    "odd text": pa.array(['--o,"x" y', "NA", "é"], pa.large_string()),
    "view": pa.array(["007", "7", "a name of more than twelve bytes"], pa.string_view()),
    "date": pa.array([date(1969, 1, 1), date(2020, 2, 29), date(2021, 1, 1)]),
    "time": pa.array([datetime(year, 1, 1, tzinfo=timezone.utc) for year in (1900, 2000, 2100)]),
    "bytes": pa.array([b"\x00", b"12", b"\xff\xfe"]),
    "uuid": pa.array([uuid.UUID(int=number).bytes for number in (0, 7, 1 << 127)], pa.uuid()),
}


def path_through(ids):
    return pa.table({"source": ids[:2], "target": ids[1:]})


@pytest.mark.parametrize("name", IDS)
def test_ids_keep_their_values_and_type(name):
    ids = IDS[name]
    first, second, third = ids.to_pylist()
    graph = bdgraph.open(path_through(ids))
    assert graph.wcc() == pa.table({"id": ids, "component": pa.concat_arrays([ids[:1]] * 3)})
    assert graph.bfs(first, third).to_pydict() == {"id": [first, second, third], "hops": [0, 1, 2]}
    assert graph.pagerank(personalize=[third])["pagerank"].to_pylist() == pytest.approx([0, 0, 1], abs=1e-8)


@pytest.mark.parametrize("name", ["int8", "uint64", "digits", "date", "uuid"])
def test_so_do_those_of_a_parquet_file(name, tmp_path):
    ids = IDS[name]
    for part in range(2):
        pq.write_table(path_through(ids).slice(part, 1), tmp_path / f"part-{part}.parquet")
    assert bdgraph.open(tmp_path).wcc() == pa.table({"id": ids, "component": ids.take([0, 0, 0])})


@pytest.mark.parametrize("name", ["int8", "bytes"])
def test_a_large_result_is_converted_outside_memory_and_keeps_its_nulls(name, monkeypatch):
    monkeypatch.setattr(results, "MOST_BYTES_IN_MEMORY", 0)
    ids = IDS[name]
    graph = bdgraph.open(path_through(ids))
    before = pa.total_allocated_bytes()
    walks = graph.walk(2)
    assert pa.total_allocated_bytes() == before
    assert set(zip(*walks.to_pydict().values())) == set(zip(ids.to_pylist(), [*ids[1:].to_pylist(), None]))


@pytest.mark.parametrize("frame", [
    pd.DataFrame({"a": ["2", "10"], "b": ["10", "x"]}, dtype="category"),
    pd.DataFrame({"a": ["2", "10"], "b": ["10", "x"]}, dtype=object),
    pl.DataFrame({"a": ["2", "10"], "b": ["10", "x"]}, schema={"a": pl.Categorical, "b": pl.String}),
    pa.table(pl.DataFrame({"a": ["2", "10"], "b": ["10", "x"]}).cast(pl.Categorical)),
])
def test_categories_stand_for_their_values(frame):
    assert values(bdgraph.open(frame).bfs("2")) == {"10": 1, "2": 0, "x": 2}


def test_results_join_the_frame_that_they_came_from():
    frame = pl.DataFrame({"a": [1, 2], "b": [2, 300]}, schema={"a": pl.UInt16, "b": pl.UInt16})
    degrees = pl.from_arrow(bdgraph.open(frame).degree())
    assert frame.join(degrees, left_on="b", right_on="id").sort("b")["degree"].to_list() == [2, 1]
    assert degrees["degree"].dtype == pl.Int64


def test_ends_of_two_widths_get_the_wider():
    graph = bdgraph.open({"a": pa.array([1], pa.int8()), "b": pa.array([1000], pa.int32())})
    assert graph.wcc()["id"] == pa.chunked_array([[1, 1000]], pa.int32())


@pytest.mark.parametrize("last, kind", [(3, pa.int64()), (1 << 63, pa.uint64())])
def test_numbers_of_a_text_file_are_signed_if_they_can_be(last, kind, tmp_path):
    (tmp_path / "e.txt").write_text(f"1 {last}\n")
    ranks = bdgraph.open(tmp_path / "e.txt").pagerank(personalize=[last])
    assert ranks["id"] == pa.chunked_array([[1, last]], kind)


def test_an_id_that_the_graph_lacks_is_an_error():
    graph = bdgraph.open({"a": [1], "b": [2]})
    for call in (lambda: graph.bfs(3), lambda: graph.sssp(1, 3), lambda: graph.pagerank(personalize=[3]),
                 lambda: graph.extract(around=3, hops=1), lambda: graph.bfs("1"), lambda: graph.bfs(1.5)):
        with pytest.raises(bdgraph.UnknownVertexError, match="is not a vertex of the graph"):
            call()
    with pytest.raises(bdgraph.UsageError, match="ids are of type int64"):
        graph.pagerank(personalize=["x"])


def test_saving_warns_of_a_type_that_files_do_not_keep(tmp_path):
    with pytest.warns(bdgraph.Note, match="date32.* are saved as integers"):
        bdgraph.open(path_through(IDS["date"])).save(tmp_path / "g.bdg")
    assert bdgraph.open(tmp_path / "g.bdg").wcc()["id"][0].as_py() == -365
