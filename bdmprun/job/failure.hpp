// What the way that a slave ended means for the job.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "common/segment.hpp"
#include "common/trace/records.hpp"

namespace bdmpi {

struct Failure {
  int status = 1;       // From 1 to 255.
  std::string message;  // Empty when there is nothing to say.
  bool fatal = true;    // False: the other ranks may finish.
  trace::Cause cause = trace::Cause::kNode;
  std::vector<int> cycle = {};  // Of a deadlock.
};

// `stage` is kInitialized from the claim onwards. `out_of_memory`: the kernel has lately killed for memory.
std::optional<Failure> judge_exit(int rank, Stage stage, int wait_status, bool out_of_memory);

Failure judge_abort(int rank, const RankRecord& record);

// The process that claimed the rank has gone without finalizing, but its wrapper has not.
Failure judge_vanished(int rank, bool out_of_memory);

// The slave has started an MPI that is not libbdmpi.
Failure judge_other_mpi(int rank, bool uses_pmix);

// The slave runs a program that has such an MPI, where neither libbdmpi nor the trap has reached it.
Failure judge_unreached(int rank, const std::string& program);

// The master itself could not go on, was told to stop, or could not write the ranks' output.
Failure judge_exception(const std::exception& error);
Failure judge_signal(int signal);
Failure judge_stranded(int signal);  // Ranks waited for others that the signal had made leave.
Failure judge_grace(int signal, std::chrono::seconds grace);
Failure judge_timeout(int seconds);
Failure judge_output_error(int error);

// "bdmprun: node 1: message\n", or nothing for an empty message.
std::string message_line(int node, const std::string& message);

}  // namespace bdmpi
