"""The tables that jobs write: mapped into memory, with the user's type of ids and the job's summary."""
import json
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from .errors import UsageError
from .ids import IdType
from .inputs import write_stream
from .job import Facts
from .scratch import ScratchFile
from .settings import Settings

METADATA_KEY = b"bdgraph"
ID_COLUMNS = ("id", "source", "target", "component", "community", "step")

# A larger result that must be converted goes through a second file, so as not to take Python's memory.
MOST_BYTES_IN_MEMORY = 16 << 20


@dataclass(frozen=True)
class Summary:
    """What a job says about its result."""

    text: str
    """One line, as the command prints it."""
    settled: bool
    """False if the limit on iterations stopped it early."""
    modularity: float | None
    """Of the communities, for `Graph.leiden`."""


def summary(table: pa.Table) -> Summary:
    """What the job that made this table says about it. It is kept in the metadata of the table's schema."""
    metadata = table.schema.metadata or {}
    if METADATA_KEY not in metadata:
        raise UsageError("the table is not a result of bdgraph, or has lost its metadata")
    facts = json.loads(metadata[METADATA_KEY])
    return Summary(facts.get("summary", ""), facts.get("settled", True), facts.get("modularity"))


def holds_ids(name: str) -> bool:
    return name.partition("_")[0] in ID_COLUMNS


def id_type_of(table: pa.Table) -> IdType:
    """For a graph whose file has no types. Integers are signed if they can be, as in most frames."""
    columns = [table[name] for name in table.column_names if holds_ids(name)]
    kind = columns[0].type
    if kind == pa.uint64() and all((pc.max(column).as_py() or 0) < 1 << 63 for column in columns):
        return IdType(pa.int64())
    return IdType(kind)


def read_result(file: ScratchFile, ids: IdType | None, facts: Facts, settings: Settings) -> pa.Table:
    """The table outlives the file, whose space is freed with its last column."""
    with pa.memory_map(file.path) as mapping:
        table = pa.ipc.open_file(mapping).read_all()
    known = ids or id_type_of(table)

    def type_of(field: pa.Field) -> pa.DataType:
        if holds_ids(field.name):
            return known.kind
        # Differences of unsigned counts would wrap round.
        return pa.int64() if field.type == pa.uint64() else field.type

    schema = pa.schema([(field.name, type_of(field)) for field in table.schema])
    batches = ([known.decode(array) if holds_ids(field.name) else array.view(field.type)
                for array, field in zip(batch.columns, schema)] for batch in table.to_batches())
    if known.is_view_of(table.schema.types[0]) or table.nbytes <= MOST_BYTES_IN_MEMORY:
        result = pa.Table.from_batches([pa.record_batch(arrays, schema=schema) for arrays in batches], schema)
    else:
        with ScratchFile(settings) as converted:
            write_stream(converted, schema, batches)
            with pa.memory_map(converted.path) as mapping:
                result = pa.ipc.open_stream(mapping).read_all()
    return result.replace_schema_metadata({METADATA_KEY: json.dumps(facts)})
