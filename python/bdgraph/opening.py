"""From files, frames and streams to a graph."""
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import pyarrow as pa

from .columns import Column, Columns, csv_line, position_of
from .errors import UsageError
from .frames import Batches, Frame, as_frame, file_frame
from .graph import Graph
from .ids import IdType, is_text, plain_type
from .inputs import Vertices, vertex_file, write_edges
from .job import run_job
from .scratch import ScratchFile
from .settings import Path, Settings, absolute, options
from .store import Store, is_store


def open(data: Any, *, source: Column | None = None, target: Column | None = None,
         weight: Column | bool | None = None, directed: bool | None = None, vertices: Vertices | None = None,
         simple: bool = False, min_weight: float | None = None, max_weight: float | None = None,
         drop_nulls: bool = False, missing: Sequence[str] | None = None, names: bool = False,
         format: str | None = None, delimiter: str | None = None, skip: int | None = None,
         comments: bool = True, member: str | None = None, store: Path | None = None,
         mem: str | int | None = None, scratch: Path | None = None, ranks: int | None = None,
         nodes: int | None = None, hosts: str | Sequence[str] | None = None, shared: Path | None = None,
         checkpoint: Path | None = None, trace: Path | None = None, progress: bool = True) -> Graph:
    """Opens a graph. All but a store is imported once, here, to a temporary store.

    Args:
        data: A file, a list of files, a folder of parts or a store; a pandas or Polars frame, a dict of
            columns, or anything that has `__arrow_c_stream__`. Each row of a table is an edge.
        source, target: The columns of the ends, by name or by position from 0.
        weight: The column of the weights. False ignores any, and True requires them. By default a column
            is taken for its name, such as `weight`, unless source and target are given.
        directed: By default the edges are, unless the file says otherwise.
        vertices: All the vertices, for a graph in which some have no edges: a file, a table or ids.
        simple: Drop self-loops, and keep the lightest of repeated edges.
        min_weight, max_weight: Drop lighter or heavier edges. Their vertices stay.
        drop_nulls: Drop the edges that have a null or empty end or weight, which are otherwise an error.
        missing: Texts, such as "NA", that count as null and drop their edge. With [], all texts are names.
        names: In a file, ids are text even where they look like numbers.
        format, delimiter, skip, comments, member: How to read a file, as in `man bdgraph`.
        store: Import to this new file, and keep it.
        mem, scratch, ranks, nodes, hosts, shared, checkpoint, trace, progress: See `Graph.using`.

    Raises:
        UsageError: An argument is wrong.
        Error: The input cannot be read, or has no vertices.
    """
    settings = Settings(mem, absolute(scratch), ranks, nodes, hosts, absolute(shared), absolute(checkpoint),
                        absolute(trace), progress)
    columns = Columns(source, target, weight)
    frame = as_frame(data)
    paths = paths_in(data) if frame is None else []
    if isinstance(missing, str):
        missing = [missing]
    gaps = [*(missing or []), *[""] * drop_nulls]
    selection = options(simple=simple, min_weight=min_weight, max_weight=max_weight)
    meaning = options(directed=directed is not None and bool(directed),
                      undirected=directed is not None and not directed,
                      weighted=weight is True, unweighted=weight is False)
    text_options = options(names=names, format=format, delimiter=delimiter, skip=skip,
                           no_comments=not comments, member=member)

    if len(paths) == 1 and is_store(paths[0]):
        given = (source, columns.weight_column, vertices, missing, store)
        if text_options or drop_nulls or any(value is not None for value in given):
            raise UsageError(f"{paths[0]} is a store, so the arguments on how to import do not apply")
        facts = run_job("open", ["info", paths[0], *meaning], progress)
        graph = Graph(Store(paths[0], facts, None, weight is False), settings)
        return graph._derive(selection) if selection else graph
    if frame is not None and text_options:
        raise UsageError("names, format, delimiter, skip, comments and member apply only to files")

    with ExitStack() as files, ExitStack() as on_failure:
        ids = None
        if frame is None:
            parts = [] if member or format else parts_of(paths)
            first = file_frame(parts[0]) if parts else None
            ids = None if first is None or names else id_type_in(first, columns)
            if first is not None and ids is not None and ids.carrier != ids.kind:
                frame = joined(first, parts)
            else:
                text_options += options(columns=columns.for_command(first.names if first else None))
        if frame is not None:
            edges = files.enter_context(ScratchFile(settings))
            ids = write_edges(edges, frame, columns, bool(gaps), settings)
            paths, text_options = [edges.path], []
        if vertices is not None:
            path, listed_ids = vertex_file(vertices, ids, settings, files)
            ids = ids if frame is None else listed_ids
            text_options += options(vertices=path)
        if frame is not None and ids is not None:
            text_options += options(names=is_text(ids.carrier))
        # A frame has nulls of its own, so NA is a name there.
        text_options += options(missing=csv_line(gaps) if gaps else None,
                                no_missing=not gaps and (missing is not None or frame is not None))
        output = absolute(store) or on_failure.enter_context(ScratchFile(settings))
        unread = () if frame is None else tuple(columns.passed_over(frame.names))
        imported = Store(output, {}, ids, unread_columns=unread)
        arguments = [*paths, *text_options, *meaning, *selection, *settings.workspace_options()]
        imported.facts = run_job("import", ["import", *arguments, "--quiet", "-o", imported.path], progress)
        on_failure.pop_all()
    return Graph(imported, settings)


def paths_in(data: Any) -> list[str]:
    paths = list(data) if isinstance(data, list | tuple | Iterator) else [data]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise TypeError(f"a graph cannot be opened from this {type(data).__name__}; pass a path, a list of "
                        "paths, or a table with a row for each edge")
    if not paths:
        raise UsageError("the list of files is empty")
    return [absolute(path) or "" for path in paths]


def parts_of(paths: list[str]) -> list[str]:
    """The files, with a folder's in its place. Spark and the like put others beside the parts."""
    parts = []
    for path in paths:
        parts += [] if os.path.isdir(path) else [path]
        for folder, below, names in os.walk(path):
            below[:] = sorted(name for name in below if not name.startswith((".", "_")))
            parts += [os.path.join(folder, name) for name in sorted(names) if not name.startswith((".", "_"))]
    return parts


def id_type_in(file: Frame, columns: Columns) -> IdType | None:
    """None leaves the ends, or their type, to the command."""
    ends = columns.ends_in(file.names)
    # The command puts the name of their set before these ids of Splink's and Neo4j's.
    if ends is None or any(name == "source_dataset_l" or "_ID(" in name for name in file.names):
        return None
    kinds = [plain_type(file.read([end])[0][0]) for end in ends]
    if is_text(kinds[0]) != is_text(kinds[1]) or any(map(pa.types.is_floating, kinds)):
        return None
    return IdType.of_ends(*kinds)


def joined(first: Frame, parts: list[str]) -> Frame:
    """Files with ids of a type that the command would turn into text, to be passed on as a frame is."""
    def batches(wanted: list[str]) -> Iterator[list[pa.Array]]:
        for path in parts:
            part = file_frame(path)
            if part is None:
                raise UsageError(f"{path} is not a Parquet or Arrow file, as {parts[0]} is")
            yield from part.read([position_of(name, part.names) for name in wanted])[1]

    def read(positions: list[int]) -> Batches:
        return first.read(positions)[0], batches([first.names[position] for position in positions])

    return Frame(first.names, first.rows if len(parts) == 1 else 0, read)
