// Takes stdin off the process manager's hands, since Hydra kills a job that does not keep up with it.
#pragma once

#include <string>

#include "bdmprun/io/output.hpp"
#include "common/sys.hpp"

namespace bdmpi {

// Returns the descriptor from which rank 0 reads. A thread of its own, which keeps up even while the master
// is inside MPICH, copies stdin there; what rank 0 has not read yet waits in a nameless file in `scratch`.
// It also tells bdmpiexec, through `output`, how much more to send, so that under bdmpiexec little waits.
sys::Fd spool_stdin(std::string scratch, Output output);

}  // namespace bdmpi
