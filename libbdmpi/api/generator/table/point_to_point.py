from ..model import Row

TITLE = "Point to point"

ROWS = [
    Row("Send",
        "comm(comm) data(buf,count,datatype) destination(dest) tag(tag)",
        "send a message",
        notes="It is buffered, on disk if need be, and never waits for "
        "the receiver."),
    Row("Isend",
        "comm(comm) data(buf,count,datatype) destination(dest) tag(tag) "
        "pointer(request)", "start a send",
        notes="It is buffered, so the request is complete at once."),
    Row("Recv",
        "comm(comm) data(buf,count,datatype) source(source) "
        "tag_or_any(tag) status(status)", "receive a message",
        notes="One that is too long raises MPI_ERR_TRUNCATE."),
    Row("Irecv",
        "comm(comm) data(buf,count,datatype) source(source) "
        "tag_or_any(tag) pointer(request)", "start a receive",
        notes="The buffer is filled by the call that completes the "
        "request."),
    Row("Sendrecv",
        "comm(comm) data(sendbuf,sendcount,sendtype) destination(dest) "
        "tag(sendtag) data(recvbuf,recvcount,recvtype) source(source) "
        "tag_or_any(recvtag) status(status)",
        "send a message and receive one"),
    Row("Sendrecv_replace",
        "comm(comm) data(buf,count,datatype) destination(dest) "
        "tag(sendtag) source(source) tag_or_any(recvtag) status(status)",
        "send a buffer and receive into it"),
    Row("Probe",
        "comm(comm) source(source) tag_or_any(tag) status(status)",
        "wait for a message without receiving it"),
    Row("Iprobe",
        "comm(comm) source(source) tag_or_any(tag) pointer(flag) "
        "status(status)", "look for a message without receiving it",
        notes="A loop of empty polls lets other ranks run."),
]
