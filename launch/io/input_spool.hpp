// Takes stdin off the process manager's hands, since Hydra kills a job that does not keep up with it.
#pragma once

#include <string>

#include "common/sys.hpp"
#include "launch/io/output.hpp"

namespace bdmpi {

struct SpooledInput {
  sys::Fd for_rank;    // Rank 0's stdin. It does not end if input was lost.
  sys::Fd for_master;  // Non-blocking. Records of the channels kSignal and kInputError.
};

// A thread of its own, which keeps up even while the master
// is inside MPICH, copies stdin to rank 0; what rank 0 has not read yet waits in a nameless file in
// `scratch`. It also tells bdmpiexec, through `output`, how much more to send, so that under bdmpiexec little
// waits.
SpooledInput spool_stdin(std::string scratch, Output output);

}  // namespace bdmpi
