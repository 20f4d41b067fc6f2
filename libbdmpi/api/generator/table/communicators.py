from ..model import Row

TITLE = "Communicators"

ROWS = [
    Row("Comm_size", "any_comm(comm) pointer(size)", "count the members"),
    Row("Comm_rank", "any_comm(comm) pointer(rank)", "get this member's rank"),
    Row("Comm_compare", "any_comm(comm1) other_comm(comm2) pointer(result)",
        "compare two communicators"),
    Row("Comm_dup", "comm(comm) pointer(newcomm)",
        "make a communicator with the same members"),
    Row("Comm_split", "comm(comm) color key pointer(newcomm)",
        "make a communicator for each color, ordered by key"),
    Row("Comm_dup_with_info", "comm(comm) hints(info) pointer(newcomm)",
        "duplicate a communicator, with new hints"),
    Row("Comm_idup", "comm(comm) pointer(newcomm) pointer(request)",
        "start to duplicate a communicator",
        notes="newcomm is set at once. Until the request has completed, "
        "it takes only calls that do not communicate."),
    Row("Comm_idup_with_info",
        "comm(comm) hints(info) pointer(newcomm) pointer(request)",
        "start to duplicate a communicator, with new hints"),
    Row("Comm_split_type",
        "comm(comm) split_type key info pointer(newcomm)",
        "make a communicator for each node",
        notes="A node is the ranks of one master. No other level of the "
        "hardware is known, since ranks take turns on the cores: asking "
        "for one gives MPI_COMM_NULL."),
    Row("Comm_create", "comm(comm) group(group) pointer(newcomm)",
        "make a communicator of a group, called by all members"),
    Row("Comm_create_group",
        "intracomm(comm) group(group) tag(tag) pointer(newcomm)",
        "make a communicator of a group, called by the group alone"),
    Row("Intercomm_create",
        "intracomm(local_comm) local_leader peer_comm remote_leader tag "
        "pointer(newintercomm)", "join two groups by an intercommunicator"),
    Row("Intercomm_create_from_groups",
        "group(local_group) local_leader remote_group remote_leader "
        "pointer(stringtag) hints(info) errhandler(errhandler) "
        "pointer(newintercomm)", "join two groups, with no parent"),
    Row("Intercomm_merge", "intercomm(intercomm) high pointer(newintracomm)",
        "make a communicator of both groups"),
    Row("Comm_test_inter", "any_comm(comm) pointer(flag)",
        "tell whether it is an intercommunicator"),
    Row("Comm_remote_size", "intercomm(comm) pointer(size)",
        "count the members of the remote group"),
    Row("Comm_set_info", "any_comm(comm) hints(info)", "change the hints",
        notes="The four mpi_assert_ hints are kept, and change nothing. "
        "Others are ignored."),
    Row("Comm_get_info", "any_comm(comm) pointer(info_used)", "get the hints"),
    Row("Comm_free", "pointer(comm)", "release a communicator"),
    Row("Comm_disconnect", "pointer(comm)", "the same as Comm_free",
        core="comm_free"),
    Row("Comm_get_parent", "pointer(parent)",
        "get MPI_COMM_NULL, since no job is spawned by another"),
    Row("Comm_lsize", "any_comm(comm) pointer(lsize)",
        "count the members on this node",
        prototype="int X(MPI_Comm comm, int *lsize)", both_prefixes=True),
    Row("Comm_lrank", "any_comm(comm) pointer(lrank)",
        "get this member's index among those on its node",
        prototype="int X(MPI_Comm comm, int *lrank)", both_prefixes=True),
    Row("Comm_nsize", "any_comm(comm) pointer(nsize)",
        "count the nodes that hold a member",
        prototype="int X(MPI_Comm comm, int *nsize)", both_prefixes=True),
    Row("Comm_nrank", "any_comm(comm) pointer(nrank)",
        "get this node's index, in the order of the nodes' first "
        "members", prototype="int X(MPI_Comm comm, int *nrank)",
        both_prefixes=True),
    Row("Comm_rrank", "any_comm(comm) pointer(rrank)",
        "get the rank of this node's first member",
        prototype="int X(MPI_Comm comm, int *rrank)", both_prefixes=True),
]
