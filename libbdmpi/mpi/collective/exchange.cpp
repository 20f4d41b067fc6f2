// Gather[v], Scatter[v] and Alltoall[vw], in which every block has one sender and one receiver: a single
// round of buffered messages. A rank sends all of its blocks, and sleeps until the last one for it has come.
// Cost: a message and two copies for each block, except a rank's own and Alltoall's empty ones.
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/collective.hpp"

namespace bdmpi::mpi {
namespace {

class Exchange final : public Collective {
 public:
  Exchange(Runtime& runtime, Comm& comm, const Signature& signature, Blocks recv, bool exact)
      : Collective(runtime, comm, signature, Seats::kNo), recv_(std::move(recv)), exact_(exact) {}

  ~Exchange() override {
    for (Ref message = arrived_.pop(store()); message != Ref{}; message = arrived_.pop(store())) {
      release_message(store(), message);
    }
  }

  void send_block(int rank, const Buffer& block) {
    if (travels(block)) send(rank, group().rank(), block);
  }

  // Beginning with the next rank spreads the ranks' first messages over the inboxes and the nodes.
  void send_to_others(const Blocks& blocks) {
    for (int step = 1; step <= peers().size(); ++step) {
      const int rank = (group().rank() + step) % peers().size();
      if (!is_self(rank)) send_block(rank, blocks[rank]);
    }
  }

  void keep_own(const Buffer& block) {
    const Buffer into = recv_[group().rank()];
    check_size(group().rank(), block.bytes(), into);
    if (block.bytes() != 0) into.copy(block);
  }

  // Awaits a block from each of the other ranks in [first, end).
  void expect(int first, int end) {
    first_source_ = first;
    end_source_ = end;
    for_each_expected([&](const Buffer& /*block*/) { ++missing_; });
    if (missing_ != 0) listen();
  }

  void before_blocking() override {
    if (!exact_) return;
    Runs runs([](const Buffer& run) { run.forget(); });
    for_each_expected([&](const Buffer& block) { runs.add(block); });
    runs.flush();
  }

 private:
  bool is_self(int rank) const { return !across() && rank == group().rank(); }

  // With a root, empty blocks are few, and sending them turns counts that disagree into an error, not a hang.
  bool travels(const Buffer& block) const {
    return signature().kind != CollectiveKind::kAlltoall || block.bytes() != 0;
  }

  template <class Use>
  void for_each_expected(Use use) const {
    for (int rank = first_source_; rank < end_source_; ++rank) {
      if (const Buffer block = recv_[rank]; !is_self(rank) && travels(block)) use(block);
    }
  }

  void check_size(int source, uint64_t bytes, const Buffer& into) const {
    if (bytes > into.bytes() || (exact_ && bytes != into.bytes())) {
      fail(MPI_ERR_TRUNCATE, "rank ", source, " sent ", bytes, " bytes, but its block of recvbuf has ",
           into.bytes());
    }
  }

  uint64_t missing() override { return missing_; }

  void receive(int source, Ref message) override {
    arrived_.push(store(), message);
    if (missing_ == 0 || source < first_source_ || source >= end_source_) {
      fail(MPI_ERR_OTHER, "rank ", source, " sent a block that was not expected; its root or counts differ");
    }
    --missing_;
  }

  void complete() override {
    for (Ref message = arrived_.pop(store()); message != Ref{}; message = arrived_.pop(store())) {
      const MessageHeader header = store().at<Envelope>(message).header;
      const Buffer into = recv_[header.source];
      runtime().deliver(message, into);
      check_size(header.source, header.bytes, into);
    }
  }

  Blocks recv_;
  bool exact_;
  int first_source_ = 0;
  int end_source_ = 0;
  uint64_t missing_ = 0;
  MessageQueue arrived_;
};

}  // namespace

Started start_gather(Runtime& runtime, Comm& comm, const Buffer& send, const Blocks& recv, int root,
                     bool exact) {
  auto exchange =
      std::make_unique<Exchange>(runtime, comm, Signature{CollectiveKind::kGather, root}, recv, exact);
  if (comm.is_root(root)) {
    if (!comm.remote && !send.in_place) exchange->keep_own(send);
    exchange->expect(0, comm.peers().size());
  } else if (root != MPI_PROC_NULL) {
    exchange->send_block(root, send);
  }
  return exchange;
}

Started start_scatter(Runtime& runtime, Comm& comm, const Blocks& send, const Buffer& recv, int root,
                      bool exact) {
  auto exchange = std::make_unique<Exchange>(runtime, comm, Signature{CollectiveKind::kScatter, root},
                                             Blocks{recv}, exact);
  if (comm.is_root(root)) {
    exchange->send_to_others(send);
    if (!comm.remote && !recv.in_place) exchange->keep_own(send[root]);
  } else if (root != MPI_PROC_NULL) {
    exchange->expect(root, root + 1);
  }
  return exchange;
}

Started start_alltoall(Runtime& runtime, Comm& comm, const Blocks& send, const Blocks& recv) {
  auto exchange = std::make_unique<Exchange>(runtime, comm, Signature{CollectiveKind::kAlltoall}, recv, true);
  exchange->send_to_others(send.first.in_place ? recv : send);
  if (!comm.remote && !send.first.in_place) exchange->keep_own(send[comm.group->rank()]);
  exchange->expect(0, comm.peers().size());
  return exchange;
}

}  // namespace bdmpi::mpi
