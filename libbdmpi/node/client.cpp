// Joining and leaving the node.
#include "libbdmpi/node/client.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "libbdmpi/node/origin.hpp"

namespace bdmpi {
namespace {

Segment segment_for(std::optional<Claim>& claim) {
  if (claim) return Segment(std::move(claim->files));
  NodeConfig alone;
  sys::default_scratch_folder().copy(alone.scratch.data(), alone.scratch.size() - 1);
  return Segment(alone);
}

// Another thread may be stuck inside stdio, and the job must end all the same.
void flush_unless_busy(FILE* stream) {
  if (ftrylockfile(stream) != 0) return;
  std::fflush(stream);
  funlockfile(stream);
}

}  // namespace

Client::Client() : Client(claim_or_stand_alone()) {}

Client::Client(std::optional<Claim> claim)
    : launched_(claim.has_value()),
      local_(claim ? claim->local : 0),
      lifeline_(claim ? std::move(claim->lifeline) : sys::Fd()),
      segment_(segment_for(claim)),
      record_(segment_.rank(local_)),
      store_(segment_, local_) {
  if (launched_) {
    heap::attach(segment_, local_);
    // The allowance was for this process: a program that it starts has no master to answer to.
    unsetenv(kAllowanceVariable);
    unsetenv(kTracedVariable);
  } else {
    segment_.slots().mark_born(local_);
    segment_.slots().admit(local_);
  }
  begin_turn();
  if (segment_.traced()) recorder_ = std::make_unique<trace::Recorder>(segment_, store_, local_);
  record_.stage = Stage::kInitialized;
  segment_.wake_master();
}

void Client::end_superstep() {
  if (recorder_) recorder_->after_collective();
  record_.supersteps.fetch_add(1, std::memory_order_relaxed);
}

void Client::mark(std::string_view label) {
  constexpr Duration kAtOnce = std::chrono::microseconds(100);
  const bool follows_collective = Clock::now() - std::exchange(left_collective_, {}) < kAtOnce;
  if (recorder_) recorder_->mark(label, follows_collective);
  record_.mark_follows_collective = follows_collective;
  ++record_.marks;
}

void Client::finalize() {
  while (critical_depth_ > 0) exit_critical();
  if (recorder_) recorder_->finalize();
  record_.stage = Stage::kFinalized;
}

void Client::abort(int code, std::string_view reason) {
  flush_unless_busy(stdout);
  flush_unless_busy(stderr);
  if (recorder_ && !threaded_) recorder_->flush();
  if (launched_) {
    segment_.announce_abort(local_, code, reason);
  } else {
    dprintf(STDERR_FILENO, "bdmpi: rank 0 %.*s\n", static_cast<int>(reason.size()), reason.data());
  }
  _exit(code % 256 != 0 ? code : EXIT_FAILURE);
}

}  // namespace bdmpi
