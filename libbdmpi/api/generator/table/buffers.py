from ..model import Row

TITLE = "Buffers for buffered sends"

DETACH = "pointer(buffer_addr) count_out(size)"


def rows_of(prefix: str, owner: str, whose: str) -> list[Row]:
    return [
        Row(f"{prefix}_attach_buffer", f"{owner} buffer size",
            f"attach a buffer to {whose}", standard_only=True),
        Row(f"{prefix}_detach_buffer", f"{owner} {DETACH}",
            f"detach the buffer of {whose}", core="comm_detach_buffer",
            standard_only=True),
        Row(f"{prefix}_flush_buffer", owner,
            f"wait until the buffer of {whose} is empty",
            core="flush_buffer", standard_only=True),
        Row(f"{prefix}_iflush_buffer", f"pointer(request) {owner}",
            f"start {prefix}_flush_buffer", core="iflush_buffer",
            standard_only=True),
    ]


ROWS = [
    Row("Buffer_attach", "buffer size", "attach a buffer for buffered sends",
        notes="It may be MPI_BUFFER_AUTOMATIC."),
    Row("Buffer_detach", DETACH, "detach the buffer of buffered sends"),
    Row("Buffer_flush", "", "wait until that buffer is empty",
        notes="It always is.", core="flush_buffer", standard_only=True),
    Row("Buffer_iflush", "pointer(request)", "start Buffer_flush",
        core="iflush_buffer", standard_only=True),
    *rows_of("Comm", "any_comm(comm)", "a communicator"),
    *rows_of("Session", "session(session)", "a session"),
]
