// Scan and Exscan: the prefix passes from rank to rank. Each has stored its own part, so it combines and
// forwards without a slot, and takes a turn only to copy its result.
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
      send(group().rank() + 1, kResult, including.share(), Urgent::kYes);
    result_ = inclusive() ? std::move(including) : std::move(before);
    done_ = true;
  }

  uint64_t awaited() override { return done_ ? 0 : 1; }

  void receive(int /*source*/, Ref message) override {
    Blob before = Blob::from_message(store(), message);
    Blob including = combiner_.combine({before.share()}, {std::move(own_)});
    forward(std::move(before), std::move(including));
  }

  void complete() override {
    if (has_result()) result_.read(0, recv_);
  }

  Combiner combiner_;
  Buffer recv_;
  Blob own_;
  Blob result_;
  bool done_ = false;
};

}  // namespace

Started start_scan(Runtime& runtime, Comm& comm, CollectiveKind kind, const Buffer& send, const Buffer& recv,
                   const Reduction& reduction) {
  return std::make_unique<Scan>(runtime, comm, kind, send, recv, reduction);
}

}  // namespace bdmpi::mpi
