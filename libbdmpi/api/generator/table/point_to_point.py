from ..model import Row

TITLE = "Point to point"

ERRORS = {"message": ["REQUEST"]}

SEND = "comm(comm) data(buf,count,datatype) destination(dest) tag(tag)"
RECEIVE = "comm(comm) data(buf,count,datatype) source(source) tag_or_any(tag)"
EXCHANGE = ("comm(comm) data(sendbuf,sendcount,sendtype) destination(dest) "
            "tag(sendtag) data(recvbuf,recvcount,recvtype) source(source) "
            "tag_or_any(recvtag)")
REPLACE = ("comm(comm) data(buf,count,datatype) destination(dest) "
           "tag(sendtag) source(source) tag_or_any(recvtag)")
PROBE = "comm(comm) source(source) tag_or_any(tag)"
POLLS = "A loop of empty polls lets other ranks run."


def sends(name: str, mode: str, kind: str, notes: str) -> list[Row]:
    """The blocking, nonblocking and persistent calls of one send mode."""
    arguments = f"SendMode::{mode} {SEND}"
    return [
        Row(name, arguments, f"make a {kind} send", notes, core="send"),
        Row(f"I{name.lower()}", f"{arguments} pointer(request)",
            f"start a {kind} send", core="isend"),
        Row(f"{name}_init", f"{arguments} pointer(request)",
            f"make a persistent request for a {kind} send", core="send_init"),
    ]


ROWS = [
    *sends("Send", "kStandard", "standard",
           "It is buffered, on disk if need be, and never waits for the "
           "receiver. A request for one is complete at once."),
    *sends("Ssend", "kSynchronous", "synchronous",
           "It ends when a receive matches it, which needs no turn of a "
           "receiver that is blocked."),
    *sends("Bsend", "kBuffered", "buffered",
           "The message must fit the attached buffer, but is kept like any "
           "other: the buffer is never touched and never fills."),
    *sends("Rsend", "kStandard", "ready", "It is a standard send."),
    Row("Recv", f"{RECEIVE} status(status)", "receive a message",
        notes="One that is too long raises MPI_ERR_TRUNCATE."),
    Row("Irecv", f"{RECEIVE} pointer(request)", "start a receive",
        notes="The buffer is filled by the call that completes the "
        "request."),
    Row("Recv_init", f"{RECEIVE} pointer(request)",
        "make a persistent request for a receive"),
    Row("Sendrecv", f"{EXCHANGE} status(status)",
        "send a message and receive one"),
    Row("Isendrecv", f"{EXCHANGE} pointer(request)",
        "start a send and a receive"),
    Row("Sendrecv_replace", f"{REPLACE} status(status)",
        "send a buffer and receive into it"),
    Row("Isendrecv_replace", f"{REPLACE} pointer(request)",
        "start to send a buffer and to receive into it"),
    Row("Probe", f"{PROBE} status(status)",
        "wait for a message without receiving it"),
    Row("Iprobe", f"{PROBE} pointer(flag) status(status)",
        "look for a message without receiving it", notes=POLLS),
    Row("Mprobe", f"{PROBE} pointer(message) status(status)",
        "wait for a message and set it aside"),
    Row("Improbe", f"{PROBE} pointer(flag) pointer(message) status(status)",
        "look for a message and set it aside", notes=POLLS),
    Row("Mrecv", "message(message) data(buf,count,datatype) status(status)",
        "receive a message that was set aside"),
    Row("Imrecv",
        "message(message) data(buf,count,datatype) pointer(request)",
        "start to receive a message that was set aside"),
]
