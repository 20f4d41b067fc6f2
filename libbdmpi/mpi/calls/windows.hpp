// The core functions of api/generator/table/windows.py, and the handles of windows.
#pragma once

#include "libbdmpi/mpi/calls/attributes.hpp"
#include "libbdmpi/mpi/calls/errors.hpp"
#include "libbdmpi/mpi/calls/groups.hpp"
#include "libbdmpi/mpi/calls/info.hpp"

namespace bdmpi::mpi::window {
class Window;
}

namespace bdmpi::calls {

using mpi::window::Window;

namespace check {

// Both send the call's later errors to the window's handler.
Window& window(Call& call, Handle handle);
Comm& window_comm(Call& call, Handle handle);

int64_t window_size(Call& call, Count size);
int64_t window_unit(Call& call, Count unit);

}  // namespace check

namespace core {

void win_create(Call& call, Comm& comm, void* base, int64_t size, int64_t unit, const Info& hints,
                MPI_Win* made);
void win_allocate(Call& call, Comm& comm, int64_t size, int64_t unit, const Info& hints, void* base,
                  MPI_Win* made);
void win_allocate_shared(Call& call, Comm& comm, int64_t size, int64_t unit, const Info& hints, void* base,
                         MPI_Win* made);
void win_create_dynamic(Call& call, Comm& comm, const Info& hints, MPI_Win* made);
void win_free(Call& call, MPI_Win* handle);

void win_shared_query(Call& call, Window& window, int rank, MPI_Aint* size, CountOut unit, void* base);
void win_attach(Call& call, Window& window, void* base, int64_t size);
void win_detach(Call& call, Window& window, const void* base);
void win_set_info(Call& call, Window& window, const Info& hints);
void win_get_info(Call& call, Window& window, MPI_Info* hints);

}  // namespace core
}  // namespace bdmpi::calls
