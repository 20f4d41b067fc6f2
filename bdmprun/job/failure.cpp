#include "bdmprun/job/failure.hpp"

#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#include "launch/process/signals.hpp"
#include "launch/process/spawn.hpp"
#include "support/error.hpp"

namespace bdmpi {
namespace {

constexpr int kTimeoutStatus = 124;  // As from timeout(1).

constexpr const char* kMemoryAdvice =
    "; the kernel ran out of memory: lower -mem or -nr, or raise the memory limit";

std::string named(int rank) { return "rank " + std::to_string(rank) + ' '; }

}  // namespace

std::optional<Failure> judge_exit(int rank, Stage stage, int wait_status, bool out_of_memory) {
  Failure failure{1, named(rank), stage != Stage::kFinalized};
  if (WIFSIGNALED(wait_status)) {
    failure.status = status_of_signal(WTERMSIG(wait_status));
    failure.message += "was killed by " + describe_signal(WTERMSIG(wait_status));
  } else if (WEXITSTATUS(wait_status) != 0) {
    failure.status = WEXITSTATUS(wait_status);
    failure.message += "exited with status " + std::to_string(failure.status);
  } else if (stage == Stage::kInitialized) {
    failure.message += "exited without calling MPI_Finalize";
  } else {
    return {};
  }
  if (stage == Stage::kFinalized) failure.message += " after MPI_Finalize";
  // By status rather than by signal, because that is how a wrapping shell passes it on.
  if (out_of_memory && failure.status == status_of_signal(SIGKILL)) failure.message += kMemoryAdvice;
  return failure;
}

Failure judge_abort(int rank, const RankRecord& record) {
  const int status = record.abort_code & 0xff;
  const auto& reason = record.abort_reason;
  return {status == 0 ? 1 : status,
          named(rank) + std::string(reason.data(), strnlen(reason.data(), reason.size()))};
}

Failure judge_vanished(int rank, bool out_of_memory) {
  return {1, named(rank) + "ended without calling MPI_Finalize, though its wrapper was still running" +
                 (out_of_memory ? kMemoryAdvice : "")};
}

Failure judge_other_mpi(int rank, bool uses_pmix) {
  if (uses_pmix) {
    return {1, named(rank) +
                   "started an MPI other than BDMPI, and would be a world of one: it is Open MPI, or another "
                   "that uses PMIx, and is linked in statically or was not reached by LD_PRELOAD; rebuild it "
                   "with bdmpicc, "
                   "bdmpicxx or bdmpifort"};
  }
  return {1, named(rank) +
                 "started an MPI other than BDMPI, and would be a world of one: its MPICH is linked in "
                 "statically, or it is set-user-ID, or LD_PRELOAD did not reach it; rebuild it with bdmpicc, "
                 "bdmpicxx or bdmpifort, or link it to the shared MPICH"};
}

Failure judge_unreached(int rank, const std::string& program) {
  return {1,
          named(rank) + "ran '" + program +
              "', whose MPI is not BDMPI, and would be a world of one: a static wrapper or -no-preload has "
              "put it out of reach; keep the environment, or rebuild it with bdmpicc, bdmpicxx or bdmpifort"};
}

Failure judge_exception(const std::exception& error) {
  if (const auto* spawn = dynamic_cast<const SpawnError*>(&error)) return {spawn->status(), error.what()};
  return {exit_status(error), error.what()};
}

Failure judge_signal(int signal) {
  return {status_of_signal(signal), signal == SIGPIPE ? "" : "job ended by " + describe_signal(signal), true,
          trace::Cause::kSignal};
}

Failure judge_stranded(int signal) {
  Failure failure = judge_signal(signal);
  failure.message +=
      ": ranks were left waiting in MPI for others that had stopped, so check that each has saved its work";
  return failure;
}

Failure judge_grace(int signal, std::chrono::seconds grace) {
  Failure failure = judge_signal(signal);
  failure.message += ": ranks were still running after " + std::to_string(grace.count()) +
                     " s; raise -grace if they need longer";
  return failure;
}

Failure judge_timeout(int seconds) {
  return {kTimeoutStatus, "job ended at its time limit of " + std::to_string(seconds) + " s", true,
          trace::Cause::kTimeLimit};
}

Failure judge_output_error(int error) {
  // A reader that has seen enough, such as head, ends the job as quietly as it would end any program.
  if (error == EPIPE) return {status_of_signal(SIGPIPE), ""};
  return {1, "cannot write the job's output: " + std::generic_category().message(error)};
}

std::string message_line(int node, const std::string& message) {
  return message.empty() ? "" : "bdmprun: node " + std::to_string(node) + ": " + message + '\n';
}

}  // namespace bdmpi
