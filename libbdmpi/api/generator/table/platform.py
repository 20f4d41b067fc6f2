from ..model import Row, Style

TITLE = "Platform"


def query(name: str, arguments: str, summary: str, notes: str,
          core: str = "") -> Row:
    return Row(name, arguments, summary, notes, Style.ANY_TIME, core,
               standard_only=True)


FIXED = "They are fixed, so it raises MPI_ERR_ABI."

ROWS = [
    query("Abi_get_version", "pointer(abi_major) pointer(abi_minor)",
          "get the version of the standard ABI",
          "It is 1.0 in that interface, and -1 in the others."),
    query("Abi_get_info", "pointer(info)",
          "get the sizes of MPI_Aint, MPI_Count and MPI_Offset", ""),
    query("Abi_get_fortran_info", "pointer(info)",
          "get the sizes of Fortran's types", "They are GNU Fortran's."),
    query("Abi_get_fortran_booleans",
          "logical_size pointer(logical_true) pointer(logical_false) "
          "pointer(is_set)", "get Fortran's true and false", ""),
    query("Abi_set_fortran_info", "", "set the sizes of Fortran's types",
          FIXED, core="abi_set_fortran"),
    query("Abi_set_fortran_booleans", "", "set Fortran's true and false",
          FIXED, core="abi_set_fortran"),
    query("Get_hw_resource_info", "pointer(hw_info)",
          "list the hardware that the rank is confined to",
          "The list is empty: ranks are not bound."),
    query("GPU_query_support", "pointer(is_supported)",
          "tell whether buffers may lie on a GPU", "They may not."),
    *(Row(f"Query_{kind}_support", "", f"the same for {name} alone",
          style=Style.DIRECT, core="query_gpu_support", standard_only=True)
      for kind, name in [("cuda", "CUDA"), ("hip", "HIP"),
                         ("ze", "Level Zero")]),
]
