// The core functions of api/generator/table/one_sided.py. An access without `request` makes none.
#pragma once

#include "libbdmpi/mpi/calls/windows.hpp"

namespace bdmpi::calls {

// Where an access goes. `memory.base` is an offset in the target's window.
struct Place {
  int rank;
  Buffer memory;
};

namespace check {

Place target(Call& call, Handle window, Arg<int> rank, Count displacement, Count count, Handle datatype);

// As `data`, but empty and unchecked under MPI_NO_OP.
Buffer operand(Call& call, Pointer buffer, Count count, Handle datatype, Handle op);

int assertions(Call& call, Arg<int> given);

}  // namespace check

namespace core {

void put(Call& call, Window& window, const Buffer& data, const Place& place, MPI_Request* request = nullptr);
void get(Call& call, Window& window, const Buffer& result, const Place& place,
         MPI_Request* request = nullptr);
void accumulate(Call& call, Window& window, const Buffer& operand, const Place& place, MPI_Op op,
                MPI_Request* request = nullptr);
void get_accumulate(Call& call, Window& window, const Buffer& operand, const Buffer& result,
                    const Place& place, MPI_Op op, MPI_Request* request = nullptr);
void compare_and_swap(Call& call, Window& window, const Buffer& operand, const Buffer& compare,
                      const Buffer& result, const Place& place);

void win_fence(Call& call, Window& window, int assertions);
void win_start(Call& call, Window& window, const GroupRef& group, int assertions);
void win_complete(Call& call, Window& window);
void win_post(Call& call, Window& window, const GroupRef& group, int assertions);
void win_wait(Call& call, Window& window);
void win_test(Call& call, Window& window, int* flag);

void win_lock(Call& call, Window& window, int type, int rank, int assertions);
void win_unlock(Call& call, Window& window, int rank);
void win_lock_all(Call& call, Window& window, int assertions);
void win_unlock_all(Call& call, Window& window);
void win_flush(Call& call, Window& window, int rank, bool remote);
void win_flush_all(Call& call, Window& window, bool remote);
void win_sync(Call& call, Window& window);

}  // namespace core
}  // namespace bdmpi::calls
