from ..model import Row

TITLE = "Collectives"

ERRORS = {"root": ["ROOT"]} | {name: ["BUFFER", "COUNT", "TYPE"] for name in """
    broadcast_data data_or_root_in_place data_or_in_place root_data
    exscan_result scattered_or_in_place even_scattered_or_in_place blocks
    typed_blocks blocks_or_in_place typed_blocks_or_in_place root_blocks
    outgoing typed_outgoing incoming typed_incoming""".split()}
ERRORS["rooted_reduction"] = ["OP", "TYPE"]


def forms(name: str, start: str, arguments: str, summary: str,
          notes: str = "", comm: str = "comm",
          blocking: str = "") -> list[Row]:
    """The calls of one collective. `comm` checks its communicator."""
    starter = f"<core::starts::{start}>"
    return [
        Row(name, f"{comm}(comm) {arguments}", summary, notes=notes,
            core=blocking or f"blocking{starter}"),
        Row(f"I{name.lower()}", f"{comm}(comm) pointer(request) {arguments}",
            f"start {name}", core=f"nonblocking{starter}"),
        # BDMPI_Reduce_init is another call, so these have no BDMPI_ names.
        Row(f"{name}_init",
            f"{comm}(comm) hints(info) pointer(request) {arguments}",
            f"make a persistent {name}", core=f"persistent{starter}",
            standard_only=True),
    ]


SEND = "sendbuf,sendcount,sendtype"
RECV = "recvbuf,recvcount,recvtype"
SEND_V = "sendbuf,sendcounts,sdispls,sendtype"
RECV_V = "recvbuf,recvcounts,rdispls,recvtype"
GATHERED = "recvbuf,recvcounts,displs,recvtype"
OP = "reduction(op,datatype)"
OPERAND = "data_or_in_place(sendbuf,count,datatype)"
REDUCE = ("root(root) data_or_root_in_place(sendbuf,count,datatype,root) "
          "root_data(recvbuf,count,datatype,root) "
          "rooted_reduction(op,datatype,root)")
TO_ROOT = f"root(root) data_or_root_in_place({SEND},root)"
FROM_ROOT = f"data_or_root_in_place({RECV},root)"
ROOM_TO_SPARE = "A receive count may be larger than what is sent."

ROWS = [
    *forms("Barrier", "barrier", "", "wait for all members"),
    *forms("Bcast", "bcast",
           "root(root) broadcast_data(buffer,count,datatype,root)",
           "copy the root's buffer to all members", "The root does not wait."),
    *forms("Reduce", "reduce", REDUCE,
           "combine the members' buffers on the root", "Only the root waits."),
    *forms("Allreduce", "allreduce",
           f"{OPERAND} data(recvbuf,count,datatype) {OP}",
           "combine the members' buffers on all of them"),
    *forms("Reduce_scatter", "reduce_scatter",
           f"scattered_or_in_place(sendbuf,recvbuf,recvcounts,datatype) {OP}",
           "combine the members' buffers, and give each a block"),
    *forms("Reduce_scatter_block", "reduce_scatter",
           "even_scattered_or_in_place(sendbuf,recvbuf,recvcount,datatype) "
           f"{OP}",
           "combine the members' buffers, and give each an equal block"),
    *forms("Scan", "scan", f"{OPERAND} data(recvbuf,count,datatype) {OP}",
           "combine the buffers of the ranks up to this one",
           comm="intracomm", blocking="scan"),
    *forms("Exscan", "exscan",
           f"{OPERAND} exscan_result(recvbuf,count,datatype,sendbuf) {OP}",
           "combine the buffers of the ranks before this one",
           "Rank 0's recvbuf is left alone, and may be NULL.",
           comm="intracomm", blocking="exscan"),
    *forms("Gather", "gather", f"{TO_ROOT} root_blocks({RECV},root)",
           "collect a block from each member on the root",
           "Only the root waits."),
    *forms("Gatherv", "gatherv", f"{TO_ROOT} root_blocks({GATHERED},root)",
           "collect blocks of differing sizes on the root", ROOM_TO_SPARE),
    *forms("Scatter", "scatter",
           f"root(root) root_blocks({SEND},root) {FROM_ROOT}",
           "give each member a block from the root",
           "The root does not wait."),
    *forms("Scatterv", "scatterv",
           "root(root) root_blocks(sendbuf,sendcounts,displs,sendtype,root) "
           f"{FROM_ROOT}",
           "give out blocks of differing sizes from the root", ROOM_TO_SPARE),
    *forms("Allgather", "allgather",
           f"data_or_in_place({SEND}) blocks({RECV})",
           "collect a block from each member on all of them"),
    *forms("Allgatherv", "allgather",
           f"data_or_in_place({SEND}) blocks({GATHERED})",
           "collect blocks of differing sizes on all members"),
    *forms("Alltoall", "alltoall",
           f"blocks_or_in_place({SEND}) blocks({RECV})",
           "pass a block from each member to each"),
    *forms("Alltoallv", "alltoall",
           f"blocks_or_in_place({SEND_V}) blocks({RECV_V})",
           "pass blocks of differing sizes from each member to each"),
    *forms("Alltoallw", "alltoall",
           f"typed_blocks_or_in_place({SEND_V}s) typed_blocks({RECV_V}s)",
           "pass blocks of differing types from each member to each"),
    *forms("Neighbor_allgather", "neighbor_allgather",
           f"outgoing({SEND}) incoming({RECV})",
           "collect a block from each neighbour", comm="with_topology"),
    *forms("Neighbor_allgatherv", "neighbor_allgather",
           f"outgoing({SEND}) incoming({GATHERED})",
           "collect blocks of differing sizes from the neighbours",
           comm="with_topology"),
    *forms("Neighbor_alltoall", "neighbor_alltoall",
           f"outgoing({SEND}) incoming({RECV})",
           "pass a block along each edge",
           "In a grid, a block that is sent in one direction arrives from "
           "the other, even if both neighbours are one rank.",
           comm="with_topology"),
    *forms("Neighbor_alltoallv", "neighbor_alltoall",
           f"outgoing({SEND_V}) incoming({RECV_V})",
           "pass blocks of differing sizes along the edges",
           comm="with_topology"),
    *forms("Neighbor_alltoallw", "neighbor_alltoall",
           f"typed_outgoing({SEND_V}s) typed_incoming({RECV_V}s)",
           "pass blocks of differing types along the edges",
           comm="with_topology"),
    Row("Reduce_init",
        f"intracomm(comm) pointer(request) {REDUCE}", "start a reduce",
        core="first_half<core::starts::reduce>",
        notes="It never waits, and sendbuf may be reused at once. "
        "BDMPI_Reduce_fine ends it.",
        prototype="int X(const void *sendbuf, void *recvbuf, size_t "
        "count, MPI_Datatype datatype, MPI_Op op, int root, "
        "MPI_Comm comm, MPI_Request *request)"),
    Row("Reduce_fine",
        "intracomm(comm) root(root) root_data(recvbuf,count,datatype,root) "
        "count reduction(op,datatype) request(request)",
        "end a reduce that BDMPI_Reduce_init started",
        notes="The result goes to this recvbuf. The other arguments "
        "must be the same as before.",
        prototype="int X(void *recvbuf, size_t count, MPI_Datatype "
        "datatype, MPI_Op op, int root, MPI_Comm comm, "
        "MPI_Request *request)"),
    Row("Merge",
        "intracomm(comm) root(root) data(sendbuf,sendcount,datatype) "
        "sendids recvbuf recvids recvcount reduction(op,datatype)",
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
