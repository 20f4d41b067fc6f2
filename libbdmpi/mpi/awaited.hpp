// What a waiting rank lacks, in MPI's terms, and the report that its master is given of that.
#pragma once

#include "common/wait_report.hpp"
#include "libbdmpi/mpi/collective/signature.hpp"

namespace bdmpi::mpi {

class Runtime;

struct Awaited {
  WaitReport::Kind kind = WaitReport::kOther;
  uint64_t context = 0;
  int peer = 0;  // The source in the communicator, or the world rank that owes a receipt.
  int tag = 0;   // Or a collective's sequence number.
  Signature signature{};
  uint32_t other_requests = 0;
};

// Fills in all but what the client knows. Needs no slot.
void write_report(Runtime& runtime, const char* call, const Awaited& awaited, WaitReport& report);

// Throws Error if a message of a collective has come that this rank did not expect. Call it when none is
// pending.
void expect_no_stray_collective(Runtime& runtime);

}  // namespace bdmpi::mpi
