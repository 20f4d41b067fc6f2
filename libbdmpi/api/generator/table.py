"""The API table. A new call is a row here and a function in core.hpp."""

from .model import Row, Style

SECTIONS = {
    "Environment": [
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
            "get the version of the MPI standard in the header",
            style=Style.ANY_TIME),
        Row("Get_library_version", "pointer(version) pointer(resultlen)",
            "get the name and release of the library", style=Style.ANY_TIME),
        Row("Wtime", "", "read the host's monotonic clock, in seconds",
            style=Style.DIRECT),
        Row("Wtick", "", "get the resolution of that clock, in seconds",
            style=Style.DIRECT),
        Row("Pcontrol", "", "do nothing, for a profiler to intercept",
            style=Style.DIRECT),
    ],
    "Errors": [
        Row("Comm_create_errhandler",
            "pointer(comm_errhandler_fn) pointer(errhandler)",
            "make an error handler from a function"),
        Row("Comm_set_errhandler", "comm(comm) errhandler(errhandler)",
            "set a communicator's error handler"),
        Row("Comm_get_errhandler", "comm(comm) pointer(errhandler)",
            "get a communicator's error handler"),
        Row("Comm_call_errhandler", "comm(comm) errorcode",
            "run a communicator's error handler"),
        Row("Errhandler_create",
            "pointer(comm_errhandler_fn) pointer(errhandler)",
            "the MPI 1 name of Comm_create_errhandler",
            core="comm_create_errhandler"),
        Row("Errhandler_set", "comm(comm) errhandler(errhandler)",
            "the MPI 1 name of Comm_set_errhandler",
            core="comm_set_errhandler"),
        Row("Errhandler_get", "comm(comm) pointer(errhandler)",
            "the MPI 1 name of Comm_get_errhandler",
            core="comm_get_errhandler"),
        Row("Errhandler_free", "pointer(errhandler)",
            "release an error handler"),
        Row("Error_class", "errorcode pointer(errorclass)",
            "get the class of an error code", style=Style.ANY_TIME),
        Row("Error_string", "errorcode pointer(string) pointer(resultlen)",
            "describe an error code",
            notes="The latest 128 codes name their call and cause; older "
            "ones name their class.", style=Style.ANY_TIME),
    ],
    "Communicators": [
        Row("Comm_size", "comm(comm) pointer(size)", "count the members"),
        Row("Comm_rank", "comm(comm) pointer(rank)", "get this member's rank"),
        Row("Comm_compare", "comm(comm1) other_comm(comm2) pointer(result)",
            "compare two communicators"),
        Row("Comm_dup", "comm(comm) pointer(newcomm)",
            "make a communicator with the same members"),
        Row("Comm_split", "comm(comm) color key pointer(newcomm)",
            "make a communicator for each color, ordered by key"),
        Row("Comm_free", "pointer(comm)", "release a communicator"),
        Row("Comm_lsize", "comm(comm) pointer(lsize)",
            "count the members on this node",
            prototype="int X(MPI_Comm comm, int *lsize)", both_prefixes=True),
        Row("Comm_lrank", "comm(comm) pointer(lrank)",
            "get this member's index among those on its node",
            prototype="int X(MPI_Comm comm, int *lrank)", both_prefixes=True),
        Row("Comm_nsize", "comm(comm) pointer(nsize)",
            "count the nodes that hold a member",
            prototype="int X(MPI_Comm comm, int *nsize)", both_prefixes=True),
        Row("Comm_nrank", "comm(comm) pointer(nrank)",
            "get this node's index, in the order of the nodes' first "
            "members", prototype="int X(MPI_Comm comm, int *nrank)",
            both_prefixes=True),
        Row("Comm_rrank", "comm(comm) pointer(rrank)",
            "get the rank of this node's first member",
            prototype="int X(MPI_Comm comm, int *rrank)", both_prefixes=True),
    ],
    "Datatypes": [
        Row("Type_size", "type(datatype) count_out(size)",
            "get the bytes of data in an element"),
        Row("Type_get_extent",
            "type(datatype) count_out(lb) count_out(extent)",
            "get the bytes that an element spans in memory"),
        Row("Get_count", "pointer(status) type(datatype) count_out(count)",
            "count the elements of a message"),
        Row("Reduce_local",
            "data(inbuf,count,datatype) data(inoutbuf,count,datatype) "
            "reduction(op,datatype)", "combine one buffer into another"),
    ],
    "Point to point": [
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
    ],
    "Requests": [
        Row("Wait", "request(request) status(status)", "wait for a request"),
        Row("Waitall",
            "requests(array_of_requests,count) "
            "statuses(array_of_statuses,count)",
            "wait for all of the requests"),
        Row("Waitany",
            "requests(array_of_requests,count) pointer(indx) status(status)",
            "wait for one of the requests"),
        Row("Waitsome",
            "requests(array_of_requests,incount) pointer(outcount) "
            "indices(array_of_indices,incount) "
            "statuses(array_of_statuses,incount)",
            "wait for at least one of the requests"),
        Row("Test", "request(request) pointer(flag) status(status)",
            "complete a request if it is ready",
            notes="A loop of empty polls lets other ranks run."),
        Row("Testall",
            "requests(array_of_requests,count) pointer(flag) "
            "statuses(array_of_statuses,count)",
            "complete the requests if all are ready"),
        Row("Testany",
            "requests(array_of_requests,count) pointer(indx) pointer(flag) "
            "status(status)", "complete one of the requests if any is ready"),
        Row("Testsome",
            "requests(array_of_requests,incount) pointer(outcount) "
            "indices(array_of_indices,incount) "
            "statuses(array_of_statuses,incount)",
            "complete the requests that are ready"),
        Row("Request_free", "request(request)",
            "let a request complete unobserved"),
    ],
    "Collectives": [
        Row("Barrier", "comm(comm)", "wait for all members"),
        Row("Bcast", "comm(comm) root(root) data(buffer,count,datatype)",
            "copy the root's buffer to all members",
            notes="The root does not wait."),
        Row("Reduce",
            "comm(comm) root(root) "
            "data_or_root_in_place(sendbuf,count,datatype) "
            "root_data(recvbuf,count,datatype) reduction(op,datatype)",
            "combine the members' buffers on the root",
            notes="Only the root waits."),
        Row("Allreduce",
            "comm(comm) data_or_in_place(sendbuf,count,datatype) "
            "data(recvbuf,count,datatype) reduction(op,datatype)",
            "combine the members' buffers on all of them"),
        Row("Scan",
            "comm(comm) data_or_in_place(sendbuf,count,datatype) "
            "data(recvbuf,count,datatype) reduction(op,datatype)",
            "combine the buffers of the ranks up to this one"),
        Row("Exscan",
            "comm(comm) data_or_in_place(sendbuf,count,datatype) "
            "exscan_result(recvbuf,count,datatype,sendbuf) "
            "reduction(op,datatype)",
            "combine the buffers of the ranks before this one",
            notes="Rank 0's recvbuf is left alone, and may be NULL."),
        Row("Gather",
            "comm(comm) root(root) "
            "data_or_root_in_place(sendbuf,sendcount,sendtype) "
            "root_blocks(recvbuf,recvcount,recvtype)",
            "collect a block from each member on the root",
            notes="Only the root waits."),
        Row("Gatherv",
            "comm(comm) root(root) "
            "data_or_root_in_place(sendbuf,sendcount,sendtype) "
            "root_blocks(recvbuf,recvcounts,displs,recvtype)",
            "collect blocks of differing sizes on the root",
            notes="A receive count may be larger than what is sent."),
        Row("Scatter",
            "comm(comm) root(root) root_blocks(sendbuf,sendcount,sendtype) "
            "data_or_root_in_place(recvbuf,recvcount,recvtype)",
            "give each member a block from the root",
            notes="The root does not wait."),
        Row("Scatterv",
            "comm(comm) root(root) "
            "root_blocks(sendbuf,sendcounts,displs,sendtype) "
            "data_or_root_in_place(recvbuf,recvcount,recvtype)",
            "give out blocks of differing sizes from the root",
            notes="A receive count may be larger than what is sent."),
        Row("Allgather",
            "comm(comm) data_or_in_place(sendbuf,sendcount,sendtype) "
            "blocks(recvbuf,recvcount,recvtype)",
            "collect a block from each member on all of them"),
        Row("Allgatherv",
            "comm(comm) data_or_in_place(sendbuf,sendcount,sendtype) "
            "blocks(recvbuf,recvcounts,displs,recvtype)",
            "collect blocks of differing sizes on all members",
            core="allgather"),
        Row("Alltoall",
            "comm(comm) blocks_or_in_place(sendbuf,sendcount,sendtype) "
            "blocks(recvbuf,recvcount,recvtype)",
            "pass a block from each member to each"),
        Row("Alltoallv",
            "comm(comm) "
            "blocks_or_in_place(sendbuf,sendcounts,sdispls,sendtype) "
            "blocks(recvbuf,recvcounts,rdispls,recvtype)",
            "pass blocks of differing sizes from each member to each",
            core="alltoall"),
        Row("Reduce_init",
            "comm(comm) root(root) "
            "data_or_root_in_place(sendbuf,count,datatype) "
            "root_data(recvbuf,count,datatype) reduction(op,datatype) "
            "pointer(request)", "start a reduce",
            notes="It never waits, and sendbuf may be reused at once. "
            "BDMPI_Reduce_fine ends it.",
            prototype="int X(const void *sendbuf, void *recvbuf, size_t "
            "count, MPI_Datatype datatype, MPI_Op op, int root, "
            "MPI_Comm comm, MPI_Request *request)"),
        Row("Reduce_fine",
            "comm(comm) root(root) root_data(recvbuf,count,datatype) count "
            "reduction(op,datatype) request(request)",
            "end a reduce that BDMPI_Reduce_init started",
            notes="The result goes to this recvbuf. The other arguments "
            "must be the same as before.",
            prototype="int X(void *recvbuf, size_t count, MPI_Datatype "
            "datatype, MPI_Op op, int root, MPI_Comm comm, "
            "MPI_Request *request)"),
        Row("Merge",
            "comm(comm) root(root) data(sendbuf,sendcount,datatype) sendids "
            "recvbuf recvids recvcount reduction(op,datatype)",
            "reduce sparse vectors on the root",
            notes="Each member's ids ascend, with no repeats. The root gets "
            "their union, with the values of equal ids combined. "
            "There, recvcount holds the capacity on entry and the "
            "length on return; a result that does not fit raises "
            "MPI_ERR_TRUNCATE and sets only the length.",
            prototype="int X(const void *sendbuf, const int *sendids, "
            "size_t sendcount, void *recvbuf, int *recvids, "
            "size_t *recvcount, MPI_Datatype datatype, MPI_Op op, "
            "int root, MPI_Comm comm)"),
    ],
    "Critical sections": [
        Row("Entercritical", "", "enter the node's critical section",
            notes="At most -nc slaves of a node are in it. Calls may "
            "nest.", prototype="int X(void)"),
        Row("Exitcritical", "", "leave the node's critical section",
            prototype="int X(void)"),
    ],
    "Memory": [
        Row("mlock", "addr len",
            "read a range in now, and before each later turn",
            notes="It needs no privilege.", style=Style.DIRECT,
            prototype="int X(const void *addr, size_t len)"),
        Row("munlock", "addr len", "undo BDMPI_mlock for a range",
            style=Style.DIRECT,
            prototype="int X(const void *addr, size_t len)"),
        Row("mlockall", "flags", "apply BDMPI_mlock to the whole heap",
            notes="The flags are MCL_CURRENT, MCL_FUTURE or both.",
            style=Style.ANY_TIME, prototype="int X(int flags)"),
        Row("munlockall", "", "undo BDMPI_mlock and BDMPI_mlockall",
            style=Style.DIRECT, prototype="int X(void)"),
        Row("sbmalloc", "size", "allocate from the paged heap",
            notes="The other sb calls find the allocation from any address "
            "within it. It returns NULL on failure.", style=Style.DIRECT,
            prototype="void *X(size_t size)"),
        Row("sbrealloc", "ptr size", "resize an allocation of BDMPI_sbmalloc",
            style=Style.DIRECT, prototype="void *X(void *ptr, size_t size)"),
        Row("sbfree", "ptr", "free an allocation of BDMPI_sbmalloc",
            style=Style.DIRECT, prototype="void X(void *ptr)"),
        Row("sbload", "ptr", "read in the allocation that holds an address",
            notes="It ignores memory that is not from BDMPI_sbmalloc, which "
            "BDMPI_mlock can read in.", style=Style.DIRECT,
            prototype="int X(void *ptr)"),
        Row("sbunload", "ptr",
            "write out and drop the allocation that holds an address",
            notes="Its contents do not change.", style=Style.DIRECT,
            prototype="int X(void *ptr)"),
        Row("sbloadall", "", "read in the whole heap", style=Style.DIRECT,
            prototype="int X(void)"),
        Row("sbunloadall", "", "write out and drop the whole heap",
            style=Style.DIRECT, prototype="int X(void)"),
        Row("sbdiscard", "ptr size", "declare that a range need not be kept",
            notes="Its contents become undefined. A size of -1 means the "
            "whole allocation.", style=Style.ANY_TIME,
            prototype="int X(void *ptr, ssize_t size)"),
        Row("Print_vm_info", "pointer(label)",
            "print a line about this rank's memory on stdout",
            prototype="int X(const char *label)"),
    ],
}
