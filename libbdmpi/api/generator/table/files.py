from ..model import Row

TITLE = "Files"

ERRORS = {"file": ["FILE"], "file_errhandler": ["FILE"],
          "file_comm": ["COMM"]}

ROWS = [
    Row("File_open",
        "file_comm(comm) file_name(filename) amode hints(info) pointer(fh)",
        "open a file on all members",
        notes="Each rank holds a descriptor. It fails on all or on none."),
    Row("File_close", "pointer(fh)", "close a file on all members",
        notes="It does not wait for the disk; File_sync does."),
    Row("File_delete", "file_name(filename) hints(info)", "delete a file"),
    Row("File_set_size", "file(fh) size(size)", "cut or extend a file"),
    Row("File_preallocate", "file(fh) size(size)",
        "reserve disk space for a file"),
    Row("File_get_size", "file(fh) pointer(size)", "get a file's size"),
    Row("File_get_group", "file(fh) pointer(group)",
        "get the group that opened a file"),
    Row("File_get_amode", "file(fh) pointer(amode)",
        "get the mode in which a file was opened"),
    Row("File_set_info", "file(fh) hints(info)", "give hints for a file"),
    Row("File_get_info", "file(fh) pointer(info_used)",
        "get the hints that a file uses"),
    Row("File_set_atomicity", "file(fh) flag",
        "make each access atomic, or stop doing so"),
    Row("File_get_atomicity", "file(fh) pointer(flag)",
        "tell whether each access is atomic"),
    Row("File_sync", "file(fh)", "write a file's changes to the disk"),
    Row("File_set_view",
        "file(fh) disp type(etype) type(filetype) pointer(datarep) "
        "hints(info)", "choose the part of a file that this rank sees"),
    Row("File_get_view",
        "file(fh) pointer(disp) pointer(etype) pointer(filetype) "
        "pointer(datarep)", "get this rank's view of a file"),
    Row("File_get_type_extent",
        "file(fh) any_type(datatype) count_out(extent)",
        "get a datatype's extent in a file"),
    Row("Register_datarep",
        "pointer(datarep) read_conversion_fn write_conversion_fn "
        "pointer(dtype_file_extent_fn) extra_state",
        "define a representation of data in files"),
    Row("File_set_errhandler", "file_errhandler(file) errhandler(errhandler)",
        "set a file's error handler",
        notes="That of MPI_FILE_NULL, at first MPI_ERRORS_RETURN, serves "
        "File_open and File_delete, and new files inherit it."),
    Row("File_get_errhandler", "file_errhandler(file) pointer(errhandler)",
        "get a file's error handler"),
    Row("File_call_errhandler", "file_errhandler(fh) errorcode",
        "run a file's error handler"),
]
