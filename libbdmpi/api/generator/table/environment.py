from ..model import Row, Style

TITLE = "Environment"

ROWS = [
    Row("Init", "", "start MPI",
        notes="It is no barrier. It makes stdout unbuffered. A program "
        "that was started without a launcher is a world of one.",
        style=Style.ANY_TIME),
    Row("Init_thread", "required pointer(provided)",
        "start MPI with a level of thread support",
        notes="Every level is granted.", style=Style.ANY_TIME),
    Row("Finalize", "", "end MPI", notes="It waits for all ranks."),
    Row("Initialized", "pointer(flag)",
        "tell whether MPI has been started", style=Style.ANY_TIME),
    Row("Finalized", "pointer(flag)", "tell whether MPI has been ended",
        style=Style.ANY_TIME),
    Row("Abort", "errorcode", "end the whole job",
        notes="The job's exit status is the code, and never 0.",
        style=Style.ANY_TIME),
    Row("Query_thread", "pointer(provided)",
        "get the level of thread support"),
    Row("Is_thread_main", "pointer(flag)",
        "tell whether this thread started MPI"),
    Row("Get_processor_name", "pointer(name) pointer(resultlen)",
        "get the host's name", style=Style.ANY_TIME),
    Row("Get_version", "pointer(version) pointer(subversion)",
        "get the version of the MPI standard",
        notes="It is that of the header that the interface has.",
        style=Style.ANY_TIME),
    Row("Get_library_version", "pointer(version) pointer(resultlen)",
        "get the name and release of the library", style=Style.ANY_TIME),
    Row("Wtime", "", "read the host's monotonic clock, in seconds",
        style=Style.DIRECT),
    Row("Wtick", "", "get the resolution of that clock, in seconds",
        style=Style.DIRECT),
    Row("Pcontrol", "", "do nothing, for a profiler to intercept",
        style=Style.DIRECT),
    Row("Entercritical", "", "enter the node's critical section",
        notes="At most -nc slaves of a node are in it. Calls may "
        "nest.", prototype="int X(void)"),
    Row("Exitcritical", "", "leave the node's critical section",
        prototype="int X(void)"),
]
