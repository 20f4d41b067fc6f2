"""Writes edges and lists of vertices for the command, batch by batch, as Arrow streams."""
import numbers
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any

import pyarrow as pa

from .columns import Columns
from .errors import Error, UsageError
from .frames import Frame, arrow_frame, as_frame, file_frame
from .ids import CONVERSION_ERRORS, IdType, is_text, plain_type, plain_values
from .progress import Progress
from .scratch import ScratchFile
from .settings import Path, Settings, absolute

# A file, a table, or a collection of ids. A mapping gives each id a weight.
Vertices = Path | Iterable[Any]


def write_stream(file: ScratchFile, schema: pa.Schema, batches: Iterable[list[pa.Array]]) -> None:
    try:
        with pa.OSFile(file.path, "wb") as sink, pa.ipc.new_stream(sink, schema) as writer:
            for columns in batches:
                writer.write_batch(pa.record_batch(columns, schema=schema))
    except OSError as error:
        raise Error(f"cannot copy the table to the scratch folder: {error}") from error


def weight_type(kind: pa.DataType) -> pa.DataType:
    """The command reads a 32-bit float as the decimal that it prints as, which widening here would spoil."""
    kind = plain_type(kind)
    return kind if kind == pa.float32() else pa.large_string() if is_text(kind) else pa.float64()


def read_columns(frame: Frame, positions: list[int]) -> tuple[list[pa.DataType], Iterator[list[pa.Array]]]:
    """A column may be asked for twice."""
    distinct = list(dict.fromkeys(positions))
    places = [distinct.index(position) for position in positions]
    kinds, batches = frame.read(distinct)
    return [kinds[place] for place in places], ([batch[place] for place in places] for batch in batches)


def write_edges(file: ScratchFile, frame: Frame, columns: Columns, allows_nulls: bool,
                settings: Settings) -> IdType | None:
    """The stream has the columns source, target and perhaps weight. None if the ends have no type."""
    positions = columns.positions_in(frame.names)

    def encoded(progress: Progress) -> Iterator[list[pa.Array]]:
        rows = 0
        for batch in batches:
            arrays = [ids.encode(array) for array in batch[:2]]
            arrays += [plain_values(array).cast(weight_type(kinds[2]), safe=False) for array in batch[2:]]
            for array, position in zip(arrays, positions):
                if array.null_count and not allows_nulls:
                    row = rows + array.is_null().index(True).as_py()
                    raise Error(f"the column {frame.names[position]!r} has a null at position {row}; "
                                "pass drop_nulls=True to drop such edges")
            yield arrays
            rows += len(arrays[0])
            progress.report(f"{rows:,} rows", rows, frame.rows)

    try:
        kinds, batches = read_columns(frame, positions)
        ids = IdType.of_ends(kinds[0], kinds[1])
        fields = zip(("source", "target", "weight"), [ids.carrier, ids.carrier, *map(weight_type, kinds[2:])])
        with Progress("copy", settings.progress) as progress:
            write_stream(file, pa.schema(fields), encoded(progress))
    except CONVERSION_ERRORS as error:
        raise UsageError(f"the table cannot be read as edges: {error}") from error
    return None if kinds[:2] == [pa.null()] * 2 else ids


def with_index(vertices: Any) -> Any:
    """pandas keeps ids in its index as often as in a column."""
    pandas = sys.modules.get("pandas")
    if pandas is None or not isinstance(vertices, (pandas.Series, pandas.DataFrame)):
        return vertices
    if isinstance(vertices, pandas.DataFrame):
        return vertices.reset_index() if vertices.index.name == "id" and "id" not in vertices else vertices
    if pandas.api.types.is_bool_dtype(vertices):
        raise UsageError("these are truth values, not ids; pass the ids that they choose")
    if vertices.index.name == "id" and vertices.name != "id":
        return vertices.to_dict()
    is_numbered = vertices.index.equals(pandas.RangeIndex(len(vertices)))
    if vertices.name in (None, "count", "proportion") and not is_numbered:
        raise UsageError("the ids may be this Series' index or its values; pass .to_dict() or .to_list()")
    return vertices


def listed(values: Iterable[Any], ids: IdType | None) -> Frame:
    """A collection of ids as a table. A mapping's values become its weights."""
    if isinstance(values, pa.Array):
        array = values
    elif hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        array = pa.chunked_array(values)
    elif ids is not None:
        array = ids.array_of(list(values))
    else:
        items = list(values)
        is_huge = any(isinstance(item, int) and item >= 1 << 63 for item in items)
        array = pa.array(items, pa.uint64() if is_huge else None)
    table = pa.table({"id": array})
    if isinstance(values, Mapping):
        table = table.append_column("weight", pa.array(map(float, values.values()), pa.float64()))
    return arrow_frame(table.schema, table.to_batches())


def vertex_file(vertices: Vertices, ids: IdType | None, settings: Settings,
                files: ExitStack) -> tuple[str, IdType | None]:
    """The path of a file that lists them, and that lasts as long as `files`; and the type of its ids."""
    vertices = with_index(vertices)
    if isinstance(vertices, numbers.Number):
        raise UsageError(f"pass a list of ids, such as [{vertices!r}]")
    if isinstance(vertices, str) and not os.path.exists(vertices):
        raise UsageError(f"there is no file {vertices!r}; for one id, pass [{vertices!r}]")
    try:
        if isinstance(vertices, str | os.PathLike):
            path = absolute(vertices) or ""
            # The command would read dates and the like as text.
            frame = file_frame(path) if ids is not None and ids.carrier != ids.kind else None
            if frame is None:
                return path, ids
        else:
            frame = (None if isinstance(vertices, Mapping) else as_frame(vertices)) or listed(vertices, ids)
        positions = [frame.names.index("id") if "id" in frame.names else 0]
        positions += [frame.names.index("weight")] if "weight" in frame.names else []
        kinds, batches = read_columns(frame, positions)
        known = ids or IdType.of_ends(kinds[0], kinds[0])
        schema = pa.schema(zip(("id", "weight"), [known.carrier, pa.float64()][:len(positions)]))
        file = files.enter_context(ScratchFile(settings))
        write_stream(file, schema, ([known.encode(batch[0]), *(each.cast(pa.float64()) for each in batch[1:])]
                                    for batch in batches))
        return file.path, known
    except CONVERSION_ERRORS as error:
        raise UsageError(f"the vertices cannot be read: {error}") from error
