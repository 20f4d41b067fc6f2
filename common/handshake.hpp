// How the process that calls MPI_Init finds its master and claims its rank.
#pragma once

#include <sys/types.h>

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/segment.hpp"

namespace bdmpi {

// The paged heap starts before MPI_Init. Until then it goes by these, which the master sets for each slave.
inline constexpr const char* kScratchVariable = "BDMPI_SCRATCH";
// "bytes:offset:path": the anonymous memory that it may map, and where to ask for more: its RankRecord in the
// segment.
inline constexpr const char* kAllowanceVariable = "BDMPI_ALLOWANCE";

// Set in a traced job, whose ranks note their allocations from the start.
inline constexpr const char* kTracedVariable = "BDMPI_TRACED";

// "socket:token:local rank".
inline constexpr const char* kClaimVariable = "BDMPI_CLAIM";

struct Claim {
  int local = 0;
  Segment::Files files;
  // The kernel kills this process when the master's end closes. Keep it open for life.
  sys::Fd lifeline;
};

// Claims the rank that the environment names, and removes the claim from the environment. Gives nothing
// when no master started this process; throws std::exception when the master is gone or refuses.
std::optional<Claim> claim_rank();

// The master's side. It never blocks, whatever a client does. Failures throw std::exception.
class ClaimServer {
 public:
  // Called before the process is answered. Closing `lifeline` kills the process, and `lifeline` polls as
  // an error once the process has gone. It must never be written to.
  using OnClaim = std::function<void(int local, pid_t pid, sys::Fd lifeline)>;

  ClaimServer(const Segment& segment, OnClaim on_claim);

  // The values of kClaimVariable and kAllowanceVariable for a slave.
  std::string ticket(int local) const;
  std::string allowance_ticket(int local, uint64_t bytes) const;

  // Refuses the rank from now on, because its slave has ended.
  void withdraw(int local) { states_.at(static_cast<size_t>(local)) = State::kWithdrawn; }

  // Call `serve` whenever `fd` is readable.
  int fd() const { return poller_.get(); }
  void serve();

 private:
  enum class State : uint8_t { kOpen, kClaimed, kWithdrawn };
  struct Caller {
    sys::Fd socket;
    pid_t pid;
  };

  void accept_caller();
  bool answer(const Caller& caller);  // False while the caller has said nothing.

  const Segment& segment_;
  OnClaim on_claim_;
  std::string name_;
  std::string token_;
  std::vector<State> states_;
  sys::Fd listener_;
  sys::Fd poller_;
  std::deque<Caller> silent_;
};

}  // namespace bdmpi
