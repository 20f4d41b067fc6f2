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
        receives_(root >= 0 && !comm.is_root(root)) {
    if (comm.is_root(root) && (across() || group().size() > 1)) spread();
    if (!receives_) return;
    subscribe();
    if ((across() || group().nodes() > 1) && group().index() == 0) listen();
  }

  void before_blocking() override {
    if (receives_) buffer_.forget();
  }

 private:
  void spread() {
    Blob data(store(), buffer_);
    for (int node = 0; node < peers().nodes(); ++node) {
      if (across() || node != group().node())
        send(peers(), peers().leader(node), group().rank(), data.share(), Urgent::kYes);
    }
    if (!across()) publish(std::move(data), group().local_size() - 1);
  }

  uint64_t missing() override { return receives_ && !published() ? 1 : 0; }

  void receive(int source, Ref message) override {
    Blob data = Blob::from_message(store(), message);
    if (source != signature().root)
      fail(MPI_ERR_ROOT, "root is ", signature().root, ", but rank ", source, " passed ", source);
    publish(std::move(data), group().local_size());
  }

  void complete() override {
    if (!receives_) return;
    const Blob data = take_result();
    expect_size(data, buffer_.bytes());
    data.deliver(0, buffer_);
  }

  Buffer buffer_;
  bool receives_;
};

}  // namespace

Started start_bcast(Runtime& runtime, Comm& comm, const Buffer& buffer, int root) {
  return std::make_unique<Bcast>(runtime, comm, buffer, root);
}

}  // namespace bdmpi::mpi
