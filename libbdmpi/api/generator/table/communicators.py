from ..model import Row

TITLE = "Communicators"

ROWS = [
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
]
