from ..model import Row, Style

TITLE = "Datatypes"

ERRORS = {"any_type": ["TYPE"], "packed": ["ARG", "BUFFER"],
          "external32": ["UNSUPPORTED_DATAREP"]}

SIZE = "any_type(datatype) count_out(size)"
EXTENT = "any_type(datatype) count_out(lb) count_out(extent)"
TRUE_EXTENT = "any_type(datatype) count_out(true_lb) count_out(true_extent)"
COUNT = "real_status(status) any_type(datatype) count_out(count)"
SET_ELEMENTS = "real_status(status) any_type(datatype) length(count)"

ROWS = [
    Row("Type_size", SIZE, "get the bytes of data in an element"),
    Row("Type_size_x", SIZE, "the MPI 3 name of Type_size_c",
        core="type_size"),
    Row("Type_get_extent", EXTENT,
        "get the bytes that an element spans in memory"),
    Row("Type_get_extent_x", EXTENT, "the MPI 3 name of Type_get_extent_c",
        core="type_get_extent"),
    Row("Type_get_true_extent", TRUE_EXTENT,
        "get the bytes that an element's data spans"),
    Row("Type_get_true_extent_x", TRUE_EXTENT,
        "the MPI 3 name of Type_get_true_extent_c",
        core="type_get_true_extent"),
    Row("Type_extent", "any_type(datatype) pointer(extent)",
        "get the extent, as in MPI 1"),
    Row("Type_lb", "any_type(datatype) pointer(displacement)",
        "get the lower bound, as in MPI 1"),
    Row("Type_ub", "any_type(datatype) pointer(displacement)",
        "get the upper bound, as in MPI 1"),
    Row("Get_address", "location pointer(address)",
        "get an address as an integer", style=Style.ANY_TIME),
    Row("Address", "location pointer(address)",
        "the MPI 1 name of Get_address", style=Style.ANY_TIME,
        core="get_address"),
    Row("Aint_add", "base disp", "add to an address", style=Style.DIRECT),
    Row("Aint_diff", "addr1 addr2", "subtract two addresses",
        style=Style.DIRECT),
    Row("Get_count", COUNT, "count the elements of a message"),
    Row("Get_elements", COUNT, "count the basic elements of a message"),
    Row("Get_elements_x", COUNT, "the MPI 3 name of Get_elements_c",
        core="get_elements"),
    Row("Status_set_elements", SET_ELEMENTS,
        "set the count of basic elements in a status"),
    Row("Status_set_elements_x", SET_ELEMENTS,
        "the same as Status_set_elements, for a large count",
        core="status_set_elements"),
    Row("Status_c2f", "real_status(c_status) pointer(f_status)",
        "convert a status for Fortran", style=Style.ANY_TIME),
    Row("Status_f2c", "pointer(f_status) real_status(c_status)",
        "convert a status from Fortran", style=Style.ANY_TIME),
    Row("Pack",
        "any_comm(comm) data(inbuf,incount,datatype) "
        "packed(outbuf,outsize,position)", "append data to a buffer"),
    Row("Unpack",
        "any_comm(comm) packed(inbuf,insize,position) "
        "data(outbuf,outcount,datatype)", "take data from a packed buffer",
        notes="Reading past insize raises MPI_ERR_TRUNCATE."),
    Row("Pack_size",
        "any_comm(comm) length(incount) type(datatype) count_out(size)",
        "get the bytes that Pack appends"),
    Row("Pack_external",
        "external32(datarep) data(inbuf,incount,datatype) "
        "packed(outbuf,outsize,position)",
        "append data to a buffer, in external32"),
    Row("Unpack_external",
        "external32(datarep) packed(inbuf,insize,position) "
        "data(outbuf,outcount,datatype)",
        "take data from a buffer in external32"),
    Row("Pack_external_size",
        "external32(datarep) length(incount) any_type(datatype) "
        "count_out(size)",
        "get the bytes that Pack_external appends"),
    Row("Op_create", "pointer(user_fn) commute pointer(op)",
        "make a reduction operation from a function",
        notes="The function runs only during the rank's turn, and may be "
        "given a buffer in several pieces."),
    Row("Op_free", "pointer(op)", "release an operation"),
    Row("Op_commutative", "op pointer(commute)",
        "tell whether an operation commutes"),
    Row("Reduce_local",
        "data(inbuf,count,datatype) data(inoutbuf,count,datatype) "
        "reduction(op,datatype)", "combine one buffer into another"),
    Row("Type_get_value_index",
        "any_type(value_type) any_type(index_type) pointer(pair_type)",
        "get the type of a pair for MPI_MINLOC and MPI_MAXLOC",
        notes="It is MPI_DATATYPE_NULL unless the pair has a name.",
        standard_only=True),
    *(Row(f"Status_{verb}_{field}",
          f"real_status(status) &MPI_Status::MPI_{field.upper()} {value}",
          f"{verb} the {field} of a status", style=Style.ANY_TIME,
          core=f"status_{verb}", standard_only=True)
      for field in ("source", "tag", "error")
      for verb, value in [("get", f"pointer({field})"), ("set", field)]),
]
