from ..model import Row

TITLE = "Topologies"

ERRORS = {
    "with_topology": ["COMM", "TOPOLOGY"], "cartesian": ["COMM", "TOPOLOGY"],
    "graph": ["COMM", "TOPOLOGY"], "distributed_graph": ["COMM", "TOPOLOGY"],
    "new_grid": ["ARG", "DIMS"], "new_graph": ["ARG", "RANK"],
}

GRID = "new_grid(ndims,dims,periods)"
GRAPH = "new_graph(nnodes,indx,edges)"
SAME_RANKS = "Ranks are never reordered."

ROWS = [
    Row("Topo_test", "any_comm(comm) pointer(status)",
        "get the kind of topology, or MPI_UNDEFINED"),
    Row("Dims_create", "nnodes ints_out(dims,ndims)",
        "choose the sizes of a grid that are still 0",
        notes="The largest and the smallest are as close as they can be."),
    Row("Cart_create", f"intracomm(comm_old) {GRID} pointer(comm_cart)",
        "make a communicator that is a grid", notes=SAME_RANKS),
    Row("Cart_sub", "cartesian(comm) remain_dims pointer(newcomm)",
        "split a grid into grids of fewer dimensions"),
    Row("Cart_map", f"intracomm(comm) {GRID} pointer(newrank)",
        "get the rank that this member would have in a grid"),
    Row("Cartdim_get", "cartesian(comm) pointer(ndims)",
        "count a grid's dimensions"),
    Row("Cart_get", "cartesian(comm) maxdims dims periods coords",
        "get a grid's shape, and this member's coordinates"),
    Row("Cart_rank", "cartesian(comm) coords pointer(rank)",
        "get the rank at some coordinates"),
    Row("Cart_coords", "cartesian(comm) rank maxdims coords",
        "get a rank's coordinates"),
    Row("Cart_shift",
        "cartesian(comm) direction disp pointer(rank_source) "
        "pointer(rank_dest)", "get the two partners of a shift"),
    Row("Graph_create", f"intracomm(comm_old) {GRAPH} pointer(comm_graph)",
        "make a communicator that is a graph", notes=SAME_RANKS),
    Row("Graph_map", f"intracomm(comm) {GRAPH} pointer(newrank)",
        "get the rank that this member would have in a graph"),
    Row("Graphdims_get", "graph(comm) pointer(nnodes) pointer(nedges)",
        "count a graph's ranks and edges"),
    Row("Graph_get",
        "graph(comm) ints_out(indx,maxindex) ints_out(edges,maxedges)",
        "get a whole graph"),
    Row("Graph_neighbors_count", "graph(comm) rank pointer(nneighbors)",
        "count a rank's neighbours"),
    Row("Graph_neighbors", "graph(comm) rank ints_out(neighbors,maxneighbors)",
        "get a rank's neighbours"),
    Row("Dist_graph_create_adjacent",
        "intracomm(comm_old) ints(sources,indegree) sourceweights "
        "ints(destinations,outdegree) destweights hints(info) "
        "pointer(comm_dist_graph)",
        "make a distributed graph from each member's own edges",
        notes=SAME_RANKS),
    Row("Dist_graph_create",
        "intracomm(comm_old) ints(sources,n) ints(degrees,n) destinations "
        "weights hints(info) pointer(comm_dist_graph)",
        "make a distributed graph from edges that any member names",
        notes=f"{SAME_RANKS} Neighbours are in the order of the ranks that "
        "named them. A member blocks up to three times."),
    Row("Dist_graph_neighbors_count",
        "distributed_graph(comm) pointer(indegree) pointer(outdegree) "
        "pointer(weighted)", "count this member's edges"),
    Row("Dist_graph_neighbors",
        "distributed_graph(comm) ints_out(sources,maxindegree) sourceweights "
        "ints_out(destinations,maxoutdegree) destweights",
        "get this member's edges"),
]
