// Scan and Exscan: the prefix passes from rank to rank. Each has stored its own part, so it combines and
// forwards without a slot, and takes a turn only to copy its result. An op of the program's waits for that
// turn.
// Cost: ranks - 1 combinations and messages, one after another; a message within a node copies nothing.
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/collective.hpp"
#include "libbdmpi/mpi/collective/combiner.hpp"

namespace bdmpi::mpi {
namespace {

class Scan final : public Collective {
 public:
  Scan(Runtime& runtime, Comm& comm, CollectiveKind kind, const Buffer& own, const Buffer& recv,
       const Reduction& reduction)
      : Collective(runtime, comm, {.kind = kind, .op = reduction.op, .bytes = own.bytes()}, Seats::kNo),
        combiner_(store(), reduction),
        recv_(recv),
        own_(store(), own) {
    if (group().rank() == 0) {
      forward({}, std::move(own_));
    } else {
      listen();
    }
  }

  void before_blocking() override {
    if (has_result()) recv_.forget();
  }

 private:
  bool inclusive() const { return signature().kind == CollectiveKind::kScan; }
  bool has_result() const { return inclusive() || group().rank() != 0; }

  void forward(Blob before, Blob including) {
    if (group().rank() + 1 < group().size())
      send(group(), group().rank() + 1, kResult, including.share(), Urgent::kYes);
    result_ = inclusive() ? std::move(including) : std::move(before);
    done_ = true;
  }

  uint64_t missing() override { return done_ || has_prefix_ ? 0 : 1; }

  void receive(int /*source*/, Ref message) override {
    before_ = Blob::from_message(store(), message);
    has_prefix_ = true;
    if (!combiner_.reduction().is_user()) extend();
  }

  void extend() {
    Blob including = combiner_.combine({before_.share()}, {std::move(own_)});
    forward(std::move(before_), std::move(including));
  }

  void complete() override {
    if (!done_) extend();
    const Blob result = std::move(result_);
    if (has_result()) result.read(0, recv_);
  }

  Combiner combiner_;
  Buffer recv_;
  Blob own_;
  Blob before_;
  Blob result_;
  bool has_prefix_ = false;
  bool done_ = false;
};

}  // namespace

Started start_scan(Runtime& runtime, Comm& comm, CollectiveKind kind, const Buffer& send, const Buffer& recv,
                   const Reduction& reduction) {
  return std::make_unique<Scan>(runtime, comm, kind, send, recv, reduction);
}

}  // namespace bdmpi::mpi
