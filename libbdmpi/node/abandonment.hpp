// Ends a job whose threads wait for one that an unsupported call has stopped.
//
// A library may make such a call on a thread of its own, and lose that thread to the error, as
// mpi4py.futures does when it cannot spawn its workers. The other threads then wait for it outside MPI, where
// the master sees no deadlock.
#pragma once

#include "libbdmpi/node/client.hpp"

namespace bdmpi {

// The calling thread has been refused `call`. Once it has ended, a thread of ours watches the others, and
// ends the job if all of them wait for each other with no time limit. Both arguments must live for ever.
void watch_when_thread_ends(Client& client, const char* call);

// Whether that thread exists. It is none of the program's.
bool has_watching_thread();

}  // namespace bdmpi
