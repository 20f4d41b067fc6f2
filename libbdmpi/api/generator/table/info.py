from ..model import Row, Style

TITLE = "Info"

ERRORS = {"info": ["INFO"], "hints": ["INFO"], "info_key": ["INFO_KEY"]}


def row(name: str, arguments: str, summary: str, notes: str = "") -> Row:
    return Row(name, arguments, summary, notes, Style.ANY_TIME)


ROWS = [
    row("Info_create", "pointer(info)", "make an empty set of hints"),
    row("Info_create_env", "argc argv pointer(info)",
        "describe how this process was started",
        "It has command, argv, host, arch and wdir. MPI_INFO_ENV adds "
        "maxprocs and thread_level."),
    row("Info_dup", "info(info) pointer(newinfo)", "copy a set of hints"),
    row("Info_free", "pointer(info)", "release a set of hints"),
    row("Info_set", "info(info) info_key(key) value", "set a hint"),
    row("Info_delete", "info(info) info_key(key)", "remove a hint"),
    row("Info_get",
        "info(info) info_key(key) size(valuelen) pointer(value) "
        "pointer(flag)", "get a hint"),
    row("Info_get_string",
        "info(info) info_key(key) pointer(buflen) value pointer(flag)",
        "get a hint and its length"),
    row("Info_get_valuelen",
        "info(info) info_key(key) pointer(valuelen) pointer(flag)",
        "get the length of a hint"),
    row("Info_get_nkeys", "info(info) pointer(nkeys)", "count the hints"),
    row("Info_get_nthkey", "info(info) n pointer(key)",
        "get a key, in the order in which they were set"),
    Row("Alloc_mem", "size(size) hints(info) pointer(baseptr)",
        "allocate from the paged heap",
        notes="It honours the hint mpi_minimum_memory_alignment."),
    Row("Free_mem", "base", "free what Alloc_mem allocated"),
]
