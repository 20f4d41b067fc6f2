from ..model import Row, Style

TITLE = "Errors"

ROWS = [
    *(Row(f"{prefix}_create_errhandler",
          f"mpi::ObjectKind::k{kind} pointer({prefix.lower()}_errhandler_fn) "
          "pointer(errhandler)",
          f"make an error handler for {objects} from a function",
          core="create_errhandler")
      for prefix, kind, objects in [("Comm", "Comm", "communicators"),
                                    ("Win", "Window", "windows"),
                                    ("File", "File", "files")]),
    Row("Comm_set_errhandler", "any_comm(comm) errhandler(errhandler)",
        "set a communicator's error handler"),
    Row("Comm_get_errhandler", "any_comm(comm) pointer(errhandler)",
        "get a communicator's error handler"),
    Row("Comm_call_errhandler", "any_comm(comm) errorcode",
        "run a communicator's error handler"),
    Row("Errhandler_create",
        "mpi::ObjectKind::kComm pointer(comm_errhandler_fn) "
        "pointer(errhandler)", "the MPI 1 name of Comm_create_errhandler",
        core="create_errhandler"),
    Row("Errhandler_set", "any_comm(comm) errhandler(errhandler)",
        "the MPI 1 name of Comm_set_errhandler",
        core="comm_set_errhandler"),
    Row("Errhandler_get", "any_comm(comm) pointer(errhandler)",
        "the MPI 1 name of Comm_get_errhandler",
        core="comm_get_errhandler"),
    Row("Errhandler_free", "pointer(errhandler)",
        "release an error handler"),
    Row("Add_error_class", "pointer(errorclass)", "make a new error class"),
    Row("Add_error_code", "errorclass pointer(errorcode)",
        "make a new error code of a class"),
    Row("Add_error_string", "errorcode pointer(string)",
        "describe a class or code that the program has made"),
    Row("Delete_error_class", "errorclass",
        "remove a class that the program has made, once it has no codes",
        later_name="MPI_Remove_error_class"),
    Row("Delete_error_code", "errorcode",
        "remove a code that the program has made",
        later_name="MPI_Remove_error_code"),
    Row("Delete_error_string", "errorcode",
        "remove the description of such a class or code",
        later_name="MPI_Remove_error_string"),
    Row("Error_class", "errorcode pointer(errorclass)",
        "get the class of an error code", style=Style.ANY_TIME),
    Row("Error_string", "errorcode pointer(string) pointer(resultlen)",
        "describe an error code",
        notes="The latest 128 codes name their call and cause; older "
        "ones name their class.", style=Style.ANY_TIME),
]
