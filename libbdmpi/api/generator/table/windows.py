from ..model import Row

TITLE = "Windows"

ERRORS = {"window": ["WIN"], "window_comm": ["WIN"], "window_size": ["SIZE"],
          "window_unit": ["DISP"]}

SIZED = "window_size(size) window_unit(disp_unit) hints(info)"

ROWS = [
    Row("Win_create", f"intracomm(comm) base {SIZED} pointer(win)",
        "make a window over memory of the program's",
        notes="Every window has the unified memory model."),
    Row("Win_allocate",
        f"intracomm(comm) {SIZED} pointer(baseptr) pointer(win)",
        "make a window over new memory from the paged heap"),
    Row("Win_allocate_shared",
        f"intracomm(comm) {SIZED} pointer(baseptr) pointer(win)",
        "make a window whose memory all members can load and store",
        notes="The members must be on one node. It counts once against the "
        "budget, and a large one is paged."),
    Row("Win_create_dynamic", "intracomm(comm) hints(info) pointer(win)",
        "make a window to which memory is attached later",
        notes="An access to memory that is not attached ends the job."),
    Row("Win_free", "pointer(win)", "release a window"),
    Row("Win_shared_query",
        "window(win) destination(rank) pointer(size) count_out(disp_unit) "
        "pointer(baseptr)", "get the address of a member's shared memory",
        notes="Memory that this rank cannot load from has size 0."),
    Row("Win_attach", "window(win) base window_size(size)",
        "add memory to a dynamic window"),
    Row("Win_detach", "window(win) base",
        "remove memory from a dynamic window"),
    Row("Win_get_group", "window_comm(win) pointer(group)",
        "get a window's group", core="comm_group"),
    Row("Win_set_info", "window(win) hints(info)", "set a window's hints",
        notes="Accesses are always ordered and atomic, whatever they say."),
    Row("Win_get_info", "window(win) pointer(info_used)",
        "get a window's hints"),
    Row("Win_set_attr", "window_comm(win) win_keyval attribute_val",
        "attach a value to a window", core="comm_set_attr"),
    Row("Win_get_attr",
        "window_comm(win) win_keyval pointer(attribute_val) pointer(flag)",
        "get a value that is attached to a window", core="comm_get_attr"),
    Row("Win_delete_attr", "window_comm(win) win_keyval",
        "remove a value from a window", core="comm_delete_attr"),
    Row("Win_set_name", "window_comm(win) pointer(win_name)", "name a window",
        core="comm_set_name"),
    Row("Win_get_name",
        "window_comm(win) pointer(win_name) pointer(resultlen)",
        "get a window's name", core="comm_get_name"),
    Row("Win_set_errhandler", "window_comm(win) errhandler(errhandler)",
        "set a window's error handler", core="comm_set_errhandler"),
    Row("Win_get_errhandler", "window_comm(win) pointer(errhandler)",
        "get a window's error handler", core="comm_get_errhandler"),
    Row("Win_call_errhandler", "window_comm(win) errorcode",
        "run a window's error handler", core="comm_call_errhandler"),
]
