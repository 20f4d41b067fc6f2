"""Frames, Arrow streams and columnar files, as a source of batches of the columns that are asked for."""
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from .errors import UsageError
from .ids import CONVERSION_ERRORS

BATCH_ROWS = 1 << 18

Batches = tuple[list[pa.DataType], Iterable[list[pa.Array]]]


@dataclass(frozen=True)
class Frame:
    """`read` takes the positions of different columns, and gives their types and their values."""

    names: list[Any]
    rows: int  # 0 if unknown.
    read: Callable[[list[int]], Batches]


def columns_of(tables: Iterable[Any], positions: Iterable[int]) -> Iterator[list[pa.Array]]:
    for table in tables:
        for batch in pa.table(table).select(list(positions)).to_batches(BATCH_ROWS):
            yield batch.columns


def pandas_frame(frame: Any) -> Frame:
    def slices(columns: list[Any], kinds: list[pa.DataType]) -> Iterator[pa.Table]:
        for start in range(0, len(frame), BATCH_ROWS):
            yield pa.table([pa.array(column.iloc[start:start + BATCH_ROWS], kind)
                            for column, kind in zip(columns, kinds)], names=[""] * len(columns))

    def type_of(column: Any) -> pa.DataType:
        if column.dtype == object:
            return pa.infer_type(column.to_numpy(), from_pandas=True) if len(column) else pa.null()
        return pa.array(column.iloc[:1]).type

    def read(positions: list[int]) -> Batches:
        columns = [frame.iloc[:, position] for position in positions]
        kinds = [type_of(column) for column in columns]
        return kinds, columns_of(slices(columns, kinds), range(len(columns)))

    return Frame(list(frame.columns), len(frame), read)


def polars_frame(frame: Any) -> Frame:
    polars = sys.modules["polars"]
    is_lazy = isinstance(frame, polars.LazyFrame)

    def read(positions: list[int]) -> Batches:
        chosen = frame.select(polars.nth(positions))
        if is_lazy and hasattr(chosen, "collect_batches"):
            pieces = chosen.collect_batches(chunk_size=BATCH_ROWS)
        else:
            pieces = chosen.lazy().collect().iter_slices(BATCH_ROWS)
        kinds = chosen.lazy().clear().collect().to_arrow().schema.types
        return kinds, columns_of((piece.to_arrow() for piece in pieces), range(len(positions)))

    return Frame(frame.collect_schema().names(), 0 if is_lazy else len(frame), read)


def arrow_frame(schema: pa.Schema, batches: Iterable[pa.RecordBatch], rows: int = 0) -> Frame:
    def read(positions: list[int]) -> Batches:
        return [schema.types[position] for position in positions], columns_of(batches, positions)

    return Frame(schema.names, rows, read)


def as_frame(data: object) -> Frame | None:
    """None if it is no kind of table. pandas and Polars are never imported here."""
    if (pandas := sys.modules.get("pandas")) and isinstance(data, pandas.DataFrame):
        return pandas_frame(data)
    if (polars := sys.modules.get("polars")) and isinstance(data, (polars.DataFrame, polars.LazyFrame)):
        return polars_frame(data)
    if isinstance(data, Mapping):
        try:
            data = pa.table(dict(data))
        except CONVERSION_ERRORS as error:
            raise UsageError(f"the columns do not make a table: {error}") from None
    if not hasattr(data, "__arrow_c_stream__"):
        return None
    try:
        reader = data if isinstance(data, pa.RecordBatchReader) else pa.RecordBatchReader.from_stream(data)
    except pa.ArrowInvalid:  # It is a single column.
        return None
    return arrow_frame(reader.schema, reader, getattr(data, "num_rows", 0))


def file_frame(path: str) -> Frame | None:
    """A Parquet or Arrow file. None for all else, and for a damaged one, which the command explains."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    with open(path, "rb") as file:
        magic = file.read(4)
    try:
        if magic == b"ARRO":
            reader = pa.ipc.open_file(pa.memory_map(path))
            return arrow_frame(reader.schema, map(reader.get_batch, range(reader.num_record_batches)))
        if magic == b"\xff\xff\xff\xff":
            reader = pa.ipc.open_stream(pa.memory_map(path))
            return arrow_frame(reader.schema, reader)
        if magic != b"PAR1":
            return None
        import pyarrow.parquet as pq
        parquet = pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, OSError):
        return None
    schema = parquet.schema_arrow

    def read(positions: list[int]) -> Batches:
        batches = parquet.iter_batches(BATCH_ROWS, columns=[schema.names[position] for position in positions])
        return [schema.types[position] for position in positions], columns_of(batches, range(len(positions)))

    return Frame(schema.names, parquet.metadata.num_rows, read)
