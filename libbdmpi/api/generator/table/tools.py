from ..model import Row, Style

TITLE = "Tool information (MPI_T)"


def row(name: str, arguments: str, summary: str, notes: str = "",
        core: str = "") -> Row:
    return Row(f"T_{name}", arguments, summary, notes, Style.TOOL,
               core or f"t_{name}", standard_only=True)


def absent(error: str, summary: str, names: str) -> list[Row]:
    """Calls that can only be given an index or a handle that is wrong."""
    return [row(name, f"MPI_T_ERR_INVALID_{error}", summary, core="t_fail")
            for name in names.split()]


NAMED = "name name_len"
DESCRIBED = f"{NAMED} verbosity datatype enumtype desc desc_len bind"
UNCHANGEABLE = "Every variable is read-only and always running."

ROWS = [
    row("init_thread", "required pointer(provided)", "start the interface",
        "It needs no MPI_Init, and every level is granted."),
    row("finalize", "", "end the interface"),
    row("cvar_get_num", "pointer(num_cvar)", "count the control variables",
        "They are the launcher's settings, and exist once MPI has started."),
    row("cvar_get_info", f"cvar_index {DESCRIBED} scope",
        "describe a control variable"),
    row("cvar_get_index", "pointer(name) pointer(cvar_index)",
        "find a control variable"),
    row("cvar_handle_alloc", "cvar_index pointer(handle) pointer(count)",
        "get a handle to a control variable"),
    row("cvar_handle_free", "pointer(handle)", "release such a handle"),
    row("cvar_read", "handle pointer(buf)", "read a control variable"),
    row("cvar_write", "handle", "write a control variable",
        "All are constant."),
    row("pvar_get_num", "pointer(num_pvar)",
        "count the performance variables",
        "They are the rank's memory, paging and turns."),
    row("pvar_get_info",
        f"pvar_index {DESCRIBED} var_class readonly continuous atomic",
        "describe a performance variable"),
    row("pvar_get_index", "pointer(name) var_class pointer(pvar_index)",
        "find a performance variable"),
    row("pvar_session_create", "pointer(session)",
        "start a session of measurements"),
    row("pvar_session_free", "pointer(session)", "end such a session"),
    row("pvar_handle_alloc",
        "session pvar_index pointer(handle) pointer(count)",
        "get a handle to a performance variable",
        "A counter starts from zero."),
    row("pvar_handle_free", "session pointer(handle)",
        "release such a handle"),
    row("pvar_read", "session handle pointer(buf)",
        "read a performance variable"),
    *(row(f"pvar_{verb}", f"session handle MPI_T_ERR_PVAR_{error} {to_all}",
          f"{text} a performance variable", UNCHANGEABLE, "t_pvar_change")
      for verb, text, error, to_all in [
          ("start", "start", "NO_STARTSTOP", "true"),
          ("stop", "stop", "NO_STARTSTOP", "true"),
          ("reset", "reset", "NO_WRITE", "true"),
          ("write", "write", "NO_WRITE", "false"),
          ("readreset", "read and reset", "NO_WRITE", "false")]),
    row("category_get_num", "pointer(num_cat)", "count the categories",
        "There is one, with every variable."),
    row("category_get_info", f"cat_index {NAMED} desc desc_len num_cvars "
        "num_pvars num_categories", "describe a category"),
    row("category_get_index", "pointer(name) pointer(cat_index)",
        "find a category"),
    row("category_get_cvars", "cat_index len indices",
        "list a category's control variables"),
    row("category_get_pvars", "cat_index len indices",
        "list a category's performance variables"),
    row("category_get_categories", "cat_index",
        "list a category's categories", core="t_category_get_nothing"),
    row("category_get_events", "cat_index", "list a category's events",
        core="t_category_get_nothing"),
    row("category_get_num_events", "cat_index pointer(num_events)",
        "count a category's events"),
    row("category_changed", "pointer(update_number)",
        "get a number that rises when variables are added"),
    row("event_get_num", "pointer(num_events)", "count the types of event",
        "There are none.", "t_count_nothing"),
    row("source_get_num", "pointer(num_sources)",
        "count the sources of events", "There are none.", "t_count_nothing"),
    *absent("NAME", "fail, since there are no events", "event_get_index"),
    *absent("INDEX", "fail, since there are no events",
            "event_get_info event_handle_alloc source_get_info "
            "source_get_timestamp"),
    *absent("HANDLE", "fail, since there are no events",
            "event_callback_get_info event_callback_set_info event_copy "
            "event_get_source event_get_timestamp event_handle_free "
            "event_handle_get_info event_handle_set_info event_read "
            "event_register_callback event_set_dropped_handler"),
    *absent("HANDLE", "fail, since no variable is an enumeration",
            "enum_get_info enum_get_item"),
]
