from ..model import Row

TITLE = "Derived datatypes"

OLD_AND_NEW = "any_type(oldtype) pointer(newtype)"
HVECTOR = ("MPI_COMBINER_HVECTOR length(count) size(blocklength) stride "
           + OLD_AND_NEW)
BLOCKS = ("length(count) sizes(array_of_blocklengths,count) "
          "integers(array_of_displacements,count) ")
EQUAL_BLOCKS = ("length(count) size(blocklength) "
                "integers(array_of_displacements,count) " + OLD_AND_NEW)
HINDEXED = f"MPI_COMBINER_HINDEXED {BLOCKS}{OLD_AND_NEW}"
STRUCT = f"{BLOCKS}array_of_types pointer(newtype)"

ERRORS = {"length": ["COUNT"]}

ROWS = [
    Row("Type_contiguous", f"length(count) {OLD_AND_NEW}",
        "make a datatype of elements that follow each other"),
    Row("Type_vector",
        "MPI_COMBINER_VECTOR length(count) size(blocklength) stride "
        + OLD_AND_NEW, "make a datatype of evenly spaced blocks"),
    Row("Type_create_hvector", HVECTOR,
        "make a datatype of blocks a number of bytes apart",
        core="type_vector"),
    Row("Type_hvector", HVECTOR, "the MPI 1 name of Type_create_hvector",
        core="type_vector"),
    Row("Type_indexed", f"MPI_COMBINER_INDEXED {BLOCKS}{OLD_AND_NEW}",
        "make a datatype of listed blocks"),
    Row("Type_create_hindexed", HINDEXED,
        "make a datatype of blocks at listed byte offsets",
        core="type_indexed"),
    Row("Type_hindexed", HINDEXED, "the MPI 1 name of Type_create_hindexed",
        core="type_indexed"),
    Row("Type_create_indexed_block",
        f"MPI_COMBINER_INDEXED_BLOCK {EQUAL_BLOCKS}",
        "make a datatype of listed blocks of one length"),
    Row("Type_create_hindexed_block",
        f"MPI_COMBINER_HINDEXED_BLOCK {EQUAL_BLOCKS}",
        "make a datatype of blocks of one length at listed byte offsets",
        core="type_create_indexed_block"),
    Row("Type_create_struct", STRUCT,
        "make a datatype of blocks of differing datatypes",
        notes="As in MPICH 4, its extent is padded to its members' alignment "
        "even if they were resized, and MPI_LB and MPI_UB bind only in the "
        "struct that names them."),
    Row("Type_struct", STRUCT, "the MPI 1 name of Type_create_struct",
        core="type_create_struct"),
    Row("Type_create_subarray",
        "size(ndims) sizes(array_of_sizes,ndims) "
        "sizes(array_of_subsizes,ndims) sizes(array_of_starts,ndims) order "
        + OLD_AND_NEW, "make a datatype of a box within an array"),
    Row("Type_create_darray",
        "size rank size(ndims) sizes(array_of_gsizes,ndims) "
        "integers(array_of_distribs,ndims) integers(array_of_dargs,ndims) "
        f"sizes(array_of_psizes,ndims) order {OLD_AND_NEW}",
        "make a datatype of one rank's part of a distributed array"),
    Row("Type_create_resized", f"lb extent {OLD_AND_NEW}",
        "make a datatype with other bounds"),
    Row("Type_dup", OLD_AND_NEW, "copy a datatype and its attributes"),
    Row("Type_create_f90_integer", "r pointer(newtype)",
        "get the datatype of a Fortran integer kind"),
    Row("Type_create_f90_real", "MPI_COMBINER_F90_REAL p r pointer(newtype)",
        "get the datatype of a Fortran real kind"),
    Row("Type_create_f90_complex",
        "MPI_COMBINER_F90_COMPLEX p r pointer(newtype)",
        "get the datatype of a Fortran complex kind",
        core="type_create_f90_real"),
    Row("Type_match_size", "typeclass size pointer(datatype)",
        "get the Fortran datatype of a class and size"),
    Row("Type_commit", "pointer(datatype)", "make a datatype ready for use"),
    Row("Type_free", "pointer(datatype)", "release a datatype",
        notes="Pending operations, and datatypes made from it, go on."),
    Row("Type_get_envelope",
        "any_type(datatype) count_out(num_integers) count_out(num_addresses) "
        "nullptr count_out(num_datatypes) pointer(combiner)",
        "tell how a datatype was made",
        wide_arguments="any_type(datatype) count_out(num_integers) "
        "count_out(num_addresses) pointer(num_large_counts) "
        "count_out(num_datatypes) pointer(combiner)"),
    Row("Type_get_contents",
        "any_type(datatype) "
        "room(array_of_integers,max_integers) "
        "room(array_of_addresses,max_addresses) std::nullopt "
        "room(array_of_datatypes,max_datatypes)",
        "get the arguments from which a datatype was made",
        wide_arguments="any_type(datatype) "
        "room(array_of_integers,max_integers) "
        "room(array_of_addresses,max_addresses) "
        "room(array_of_large_counts,max_large_counts) "
        "room(array_of_datatypes,max_datatypes)"),
]
