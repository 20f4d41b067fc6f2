from ..model import Row, Style

TITLE = "Sessions"

ERRORS = {"session": ["SESSION"], "process_set": ["ARG"]}

ROWS = [
    Row("Session_init", "hints(info) errhandler pointer(session)",
        "start a session, with or without MPI_Init",
        notes="It always grants MPI_THREAD_MULTIPLE. If one rank starts MPI, "
        "all must.", style=Style.ANY_TIME),
    Row("Session_finalize", "pointer(session)", "end a session",
        notes="It waits for no other rank."),
    Row("Session_get_info", "session(session) pointer(info_used)",
        "get a session's thread level"),
    Row("Session_get_num_psets", "session(session) pointer(npset_names)",
        "count the process sets: mpi://WORLD and mpi://SELF"),
    Row("Session_get_nth_pset",
        "session(session) n pointer(pset_len) pset_name",
        "get the name of a process set"),
    Row("Session_get_pset_info",
        "session(session) process_set(pset_name) pointer(info)",
        "get the size of a process set"),
    Row("Group_from_session_pset",
        "session(session) process_set(pset_name) pointer(newgroup)",
        "get the group of a process set"),
    Row("Comm_create_from_group", "group(group) pointer(stringtag) "
        "hints(info) errhandler(errhandler) pointer(newcomm)",
        "make a communicator from a group, with no parent"),
    Row("Session_create_errhandler", "mpi::ObjectKind::kSession "
        "pointer(session_errhandler_fn) pointer(errhandler)",
        "make an error handler for sessions from a function",
        core="create_errhandler"),
    Row("Session_set_errhandler", "session(session) errhandler(errhandler)",
        "set a session's error handler", core="comm_set_errhandler"),
    Row("Session_get_errhandler", "session(session) pointer(errhandler)",
        "get a session's error handler", core="comm_get_errhandler"),
    Row("Session_call_errhandler", "session(session) errorcode",
        "run a session's error handler", core="comm_call_errhandler"),
]
