"""The prototypes of MPI 4.1 and 5.0, which MPICH 4.0's header lacks.

There are also three extensions of 4.0, which later headers lack.
"""

HANDLE_KINDS = {
    "Comm": "MPI_Comm", "Type": "MPI_Datatype", "Errhandler": "MPI_Errhandler",
    "File": "MPI_File", "Group": "MPI_Group", "Info": "MPI_Info",
    "Message": "MPI_Message", "Op": "MPI_Op", "Request": "MPI_Request",
    "Session": "MPI_Session", "Win": "MPI_Win"}

BOOLEANS = "int logical_size, void *logical_true, void *logical_false"
REQUESTS = "MPI_Request array_of_requests[]"
STATUSES = "MPI_Status array_of_statuses[]"


def of_buffers(prefix: str) -> dict[str, str]:
    owner = f"MPI_{prefix} {prefix.lower()}"
    calls = {f"{prefix}_flush_buffer": owner,
             f"{prefix}_iflush_buffer": f"{owner}, MPI_Request *request"}
    for suffix, count in [("", "int"), ("_c", "MPI_Count")]:
        calls[f"{prefix}_attach_buffer{suffix}"] = \
            f"{owner}, void *buffer, {count} size"
        calls[f"{prefix}_detach_buffer{suffix}"] = \
            f"{owner}, void *buffer_addr, {count} *size"
    return calls


PARAMETERS = {
    "Abi_get_fortran_booleans": f"{BOOLEANS}, int *is_set",
    "Abi_get_fortran_info": "MPI_Info *info",
    "Abi_get_info": "MPI_Info *info",
    "Abi_get_version": "int *abi_major, int *abi_minor",
    "Abi_set_fortran_booleans": BOOLEANS,
    "Abi_set_fortran_info": "MPI_Info info",
    "Buffer_flush": "void",
    "Buffer_iflush": "MPI_Request *request",
    **of_buffers("Comm"),
    **of_buffers("Session"),
    "Get_hw_resource_info": "MPI_Info *hw_info",
    "Remove_error_class": "int errorclass",
    "Remove_error_code": "int errorcode",
    "Remove_error_string": "int errorcode",
    "Request_get_status_all": f"int count, {REQUESTS}, int *flag, {STATUSES}",
    "Request_get_status_any":
        f"int count, {REQUESTS}, int *indx, int *flag, MPI_Status *status",
    "Request_get_status_some": f"int incount, {REQUESTS}, int *outcount, "
        f"int array_of_indices[], {STATUSES}",
    **{f"Status_get_{field}": f"const MPI_Status *status, int *{field}"
       for field in ("source", "tag", "error")},
    **{f"Status_set_{field}": f"MPI_Status *status, int {field}"
       for field in ("source", "tag", "error")},
    "Status_set_elements_c":
        "MPI_Status *status, MPI_Datatype datatype, MPI_Count count",
    "Type_get_value_index": "MPI_Datatype value_type, "
        "MPI_Datatype index_type, MPI_Datatype *pair_type",
}

PROTOTYPES = [f"int MPI_{name}({each})" for name, each in PARAMETERS.items()]
PROTOTYPES += ["int MPIX_Delete_error_class(int errorclass)",
               "int MPIX_Delete_error_code(int errorcode)",
               "int MPIX_Delete_error_string(int errorcode)"]
