from ..model import Row

TITLE = "Attributes and names"

COMM = "mpi::ObjectKind::kComm"
TYPE = "mpi::ObjectKind::kDatatype"
WINDOW = "mpi::ObjectKind::kWindow"
FOUND = "pointer(attribute_val) pointer(flag)"


def keyval_rows(prefix: str, kind: str, objects: str) -> list[Row]:
    name = prefix.lower()
    return [
        Row(f"{prefix}_create_keyval",
            f"{kind} {name}_copy_attr_fn {name}_delete_attr_fn "
            f"pointer({name}_keyval) extra_state",
            f"make a key for attributes of {objects}", core="create_keyval"),
        Row(f"{prefix}_free_keyval", f"{kind} pointer({name}_keyval)",
            f"release a key for attributes of {objects}", core="free_keyval"),
    ]


ROWS = [
    *keyval_rows("Comm", COMM, "communicators"),
    Row("Comm_set_attr", "any_comm(comm) comm_keyval attribute_val",
        "attach a value to a communicator",
        notes="Finalize deletes the attributes of MPI_COMM_SELF, the latest "
        "first, and then those of MPI_COMM_WORLD."),
    Row("Comm_get_attr", f"any_comm(comm) comm_keyval {FOUND}",
        "get a value that is attached to a communicator",
        notes="MPI_TAG_UB is INT_MAX, MPI_UNIVERSE_SIZE is the world's size, "
        "and MPI_WTIME_IS_GLOBAL is 1 in a job of one node."),
    Row("Comm_delete_attr", "any_comm(comm) comm_keyval",
        "remove a value from a communicator"),
    Row("Keyval_create",
        f"{COMM} copy_fn delete_fn pointer(keyval) extra_state",
        "the MPI 1 name of Comm_create_keyval", core="create_keyval"),
    Row("Keyval_free", f"{COMM} pointer(keyval)",
        "the MPI 1 name of Comm_free_keyval", core="free_keyval"),
    Row("Attr_put", "any_comm(comm) keyval attribute_val",
        "the MPI 1 name of Comm_set_attr", core="comm_set_attr"),
    Row("Attr_get", f"any_comm(comm) keyval {FOUND}",
        "the MPI 1 name of Comm_get_attr", core="comm_get_attr"),
    Row("Attr_delete", "any_comm(comm) keyval",
        "the MPI 1 name of Comm_delete_attr", core="comm_delete_attr"),
    *keyval_rows("Type", TYPE, "datatypes"),
    Row("Type_set_attr", "any_type(datatype) type_keyval attribute_val",
        "attach a value to a datatype"),
    Row("Type_get_attr", f"any_type(datatype) type_keyval {FOUND}",
        "get a value that is attached to a datatype"),
    Row("Type_delete_attr", "any_type(datatype) type_keyval",
        "remove a value from a datatype"),
    *keyval_rows("Win", WINDOW, "windows"),
    Row("Comm_set_name", "any_comm(comm) pointer(comm_name)",
        "name a communicator"),
    Row("Comm_get_name", "any_comm(comm) pointer(comm_name) pointer(resultlen)",
        "get a communicator's name"),
    Row("Type_set_name", "any_type(datatype) pointer(type_name)",
        "name a datatype"),
    Row("Type_get_name",
        "any_type(datatype) pointer(type_name) pointer(resultlen)",
        "get a datatype's name"),
]
