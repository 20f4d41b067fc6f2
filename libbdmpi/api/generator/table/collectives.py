from ..model import Row

TITLE = "Collectives"

ROWS = [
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
]
