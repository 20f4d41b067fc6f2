// The core functions of api/generator/table/communicators.py, and the constructors that other chapters use.
#pragma once

#include "libbdmpi/mpi/calls/groups.hpp"
#include "libbdmpi/mpi/calls/info.hpp"

namespace bdmpi::calls {

// Both are collective, and make a communicator with no handle, attributes, hints or topology. The second
// gives null to a member whose color is MPI_UNDEFINED.
std::shared_ptr<Comm> private_duplicate(Call& call, Comm& comm);
std::shared_ptr<Comm> private_split(Call& call, Comm& comm, mpi::CollectiveKind kind, int color, int key);

// Gives the program a handle, or MPI_COMM_NULL for null. It inherits the parent's error handler.
MPI_Comm hand_out_comm(Call& call, std::shared_ptr<Comm> created, const Comm& parent);

// For a string tag. It is negative, and so none of the program's, but never MPI_ANY_TAG.
int tag_for(std::string_view text);

namespace core {

void comm_size(Call& call, Comm& comm, int* size);
void comm_rank(Call& call, Comm& comm, int* rank);
void comm_lsize(Call& call, Comm& comm, int* size);
void comm_lrank(Call& call, Comm& comm, int* rank);
void comm_nsize(Call& call, Comm& comm, int* size);
void comm_nrank(Call& call, Comm& comm, int* rank);
void comm_rrank(Call& call, Comm& comm, int* rank);
void comm_test_inter(Call& call, Comm& comm, int* flag);
void comm_remote_size(Call& call, Comm& comm, int* size);
void comm_compare(Call& call, Comm& first, Comm& second, int* result);
void comm_set_info(Call& call, Comm& comm, const mpi::Info& hints);
void comm_get_info(Call& call, Comm& comm, MPI_Info* hints);

void comm_dup(Call& call, Comm& comm, MPI_Comm* created);
void comm_dup_with_info(Call& call, Comm& comm, const mpi::Info& hints, MPI_Comm* created);
void comm_idup(Call& call, Comm& comm, MPI_Comm* created, MPI_Request* request);
void comm_idup_with_info(Call& call, Comm& comm, const mpi::Info& hints, MPI_Comm* created,
                         MPI_Request* request);
void comm_split(Call& call, Comm& comm, int color, int key, MPI_Comm* created);
void comm_split_type(Call& call, Comm& comm, int type, int key, MPI_Info info, MPI_Comm* created);
void comm_create(Call& call, Comm& comm, const GroupRef& group, MPI_Comm* created);
void comm_create_group(Call& call, Comm& comm, const GroupRef& group, int tag, MPI_Comm* created);
void intercomm_create(Call& call, Comm& local, int local_leader, MPI_Comm peer, int remote_leader, int tag,
                      MPI_Comm* created);
void intercomm_create_from_groups(Call& call, const GroupRef& local, int local_leader, MPI_Group remote,
                                  int remote_leader, const char* tag, const mpi::Info& hints,
                                  const mpi::Errhandler& handler, MPI_Comm* created);
void intercomm_merge(Call& call, Comm& comm, int high, MPI_Comm* created);
void comm_free(Call& call, MPI_Comm* handle);
inline void comm_get_parent(Call& /*call*/, MPI_Comm* parent) { *parent = MPI_COMM_NULL; }

}  // namespace core
}  // namespace bdmpi::calls
