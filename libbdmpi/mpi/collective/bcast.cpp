// Bcast: the root publishes on its own node and sends to every other node's leader, who publishes there.
// Cost: nodes - 1 messages; the data is stored once a node and copied once a rank. The root does not wait.
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/collective.hpp"

namespace bdmpi::mpi {
namespace {

class Bcast final : public Collective {
 public:
  Bcast(Runtime& runtime, Comm& comm, const Buffer& buffer, int root)
      : Collective(runtime, comm, {.kind = CollectiveKind::kBcast, .root = root, .bytes = buffer.bytes()},
                   Seats::kYes),
        buffer_(buffer),
        is_root_(group().rank() == root) {
    if (is_root_) {
      if (group().size() > 1) spread();
      return;
    }
    subscribe();
    if (group().nodes() > 1 && group().index() == 0) listen();
  }

  void before_blocking() override {
    if (!is_root_) buffer_.forget();
  }

 private:
  void spread() {
    Blob data(store(), buffer_);
    for (int node = 0; node < group().nodes(); ++node) {
      if (node != group().node()) send(group().leader(node), kResult, data.share(), Urgent::kYes);
    }
    publish(std::move(data), group().local_size() - 1);
  }

  uint64_t awaited() override { return is_root_ || published() ? 0 : 1; }

  void receive(int /*source*/, Ref message) override {
    publish(Blob::from_message(store(), message), group().local_size());
  }

  void complete() override {
    if (is_root_) return;
    const Blob data = take_result();
    expect_size(data, buffer_.bytes());
    data.read(0, buffer_);
  }

  Buffer buffer_;
  bool is_root_;
};

}  // namespace

Started start_bcast(Runtime& runtime, Comm& comm, const Buffer& buffer, int root) {
  return std::make_unique<Bcast>(runtime, comm, buffer, root);
}

}  // namespace bdmpi::mpi
