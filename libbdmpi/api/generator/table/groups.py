from ..model import Row

TITLE = "Groups"

ERRORS = {"group": ["GROUP"], "non_negative": ["ARG"], "ints": ["ARG"],
          "ints_out": ["ARG"], "intercomm": ["COMM"], "intracomm": ["COMM"]}

TWO = "group(group1) group(group2) pointer(newgroup)"
RANKS = "group(group) ints(ranks,n) pointer(newgroup)"
RANGES = "group(group) non_negative(n) ranges pointer(newgroup)"

ROWS = [
    Row("Comm_group", "any_comm(comm) pointer(group)",
        "get a communicator's local group"),
    Row("Comm_remote_group", "intercomm(comm) pointer(group)",
        "get an intercommunicator's remote group"),
    Row("Group_size", "group(group) pointer(size)", "count the members"),
    Row("Group_rank", "group(group) pointer(rank)",
        "get this process's rank, or MPI_UNDEFINED"),
    Row("Group_translate_ranks",
        "group(group1) ints(ranks1,n) group(group2) ints_out(ranks2,n)",
        "find members of one group in another"),
    Row("Group_compare", "group(group1) group(group2) pointer(result)",
        "compare two groups"),
    Row("Group_union", TWO, "make a group of the members of either"),
    Row("Group_intersection", TWO, "make a group of the members of both"),
    Row("Group_difference", TWO,
        "make a group of the members of the first alone"),
    Row("Group_incl", RANKS, "make a group of the listed ranks"),
    Row("Group_excl", RANKS, "make a group of all but the listed ranks"),
    Row("Group_range_incl", RANGES, "make a group of ranges of ranks"),
    Row("Group_range_excl", RANGES,
        "make a group of all but some ranges of ranks"),
    Row("Group_free", "pointer(group)", "release a group"),
]
