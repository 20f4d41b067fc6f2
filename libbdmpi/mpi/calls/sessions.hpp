// The core functions of api/generator/table/sessions.py.
#pragma once

#include "libbdmpi/mpi/calls/errors.hpp"
#include "libbdmpi/mpi/calls/groups.hpp"
#include "libbdmpi/mpi/calls/info.hpp"

namespace bdmpi::calls {

namespace check {

// A communicator that stands for the session: it has its handle and its error handler.
Comm& session(Call& call, Handle handle);

// The processes that the name stands for.
GroupRef process_set(Call& call, Arg<const char*> name);

}  // namespace check

namespace core {

void session_init(Call& call, const Info& hints, MPI_Errhandler handler, MPI_Session* made);
void session_finalize(Call& call, MPI_Session* handle);
void session_get_info(Call& call, Comm& session, MPI_Info* hints);
void session_get_num_psets(Call& call, Comm& session, int* count);
void session_get_nth_pset(Call& call, Comm& session, int index, int* length, char* name);
void session_get_pset_info(Call& call, Comm& session, const GroupRef& set, MPI_Info* hints);
void group_from_session_pset(Call& call, Comm& session, const GroupRef& set, MPI_Group* made);
void comm_create_from_group(Call& call, const GroupRef& group, const char* tag, const Info& hints,
                            const mpi::Errhandler& handler, MPI_Comm* made);

}  // namespace core
}  // namespace bdmpi::calls
