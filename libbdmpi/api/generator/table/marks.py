from ..model import Row

TITLE = "Marks for the trace"

UNTRACED = " Without bdmpiexec -trace it does nothing."

ROWS = [
    Row("Superstep", "label", "end this rank's superstep, and name it",
        notes="It waits for nobody. Once a rank has called it, collectives end no more supersteps. "
        "The label may be NULL." + UNTRACED, prototype="int X(const char *label)"),
    Row("Region_begin", "pointer(name)", "open a named region on this thread",
        notes="Messages sent within it carry its call path. A region that is opened right after a receive "
        "continues the sender's path, and its first send to that sender is the reply." + UNTRACED,
        prototype="int X(const char *name)"),
    Row("Region_end", "", "close this thread's innermost region",
        notes="It does nothing if none is open.", prototype="int X(void)"),
    Row("Trace_vertices", "count", "say how many vertices this rank holds",
        notes="The count stands until the next call." + UNTRACED, prototype="int X(size_t count)"),
    Row("Trace_messages", "rank messages bytes", "count vertex messages to a rank of MPI_COMM_WORLD",
        notes="It is for programs that pack many of their own messages into one of MPI's." + UNTRACED,
        prototype="int X(int rank, size_t messages, size_t bytes)"),
]
