// Allgather[v]: a node's members write into one payload, and rank 0 joins the nodes' payloads.
// Cost: 2 (nodes - 1) messages; the result is stored once a node and copied once a rank.
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/combiner.hpp"
#include "libbdmpi/mpi/collective/node_round.hpp"

namespace bdmpi::mpi {
namespace {

uint64_t total_bytes(const Blocks& blocks, int ranks) {
  if (blocks.listed.empty()) return blocks.first.bytes() * static_cast<uint64_t>(ranks);
  uint64_t total = 0;
  for (const Buffer& block : blocks.listed) total += block.bytes();
  return total;
}

// The result holds the blocks by node, and by rank within a node.
class Allgather final : public NodeRound {
 public:
  Allgather(Runtime& runtime, Party party, CollectiveKind kind, const Buffer& own, const Blocks& recv)
      : NodeRound(runtime, party, {.kind = kind, .bytes = total_bytes(recv, party.peers().size())}),
        recv_(recv) {
    if (across()) {
      deposit_apart(own);
    } else {
      deposit_in_pool(own);
    }
    await_result();
  }

  void before_blocking() override {
    Runs runs([](const Buffer& run) { run.forget(); });
    for (int rank = 0; rank < peers().size(); ++rank) runs.add(recv_[rank]);
    runs.flush();
  }

 private:
  void deposit_in_pool(const Buffer& own) {
    uint64_t offset = 0;
    uint64_t node_bytes = 0;
    for (int index = 0, members = group().local_size(); index < members; ++index) {
      if (index == group().index()) offset = node_bytes;
      node_bytes += recv_[group().member(group().node(), index)].bytes();
    }
    pool(own, offset, node_bytes);
  }

  // Only the other group knows the sizes of this one's blocks, so the last member to arrive joins them.
  void deposit_apart(const Buffer& own) {
    meeting().seat(group().index()).partial = Blob(store(), own).leak();
    if (!arrive_last()) return;
    std::vector<Blob> blocks(static_cast<size_t>(group().local_size()));
    for (int index = 0; Blob & block : blocks) block = Blob(store(), meeting().seat(index++).partial);
    contribute(concatenate(store(), std::move(blocks)));
  }

  void complete() override {
    const Blob result = take_result();
    expect_size(result, signature().bytes);
    uint64_t offset = 0;
    Runs runs([&](const Buffer& run) {
      result.deliver(offset, run);
      offset += run.bytes();
    });
    for (int node = 0; node < peers().nodes(); ++node) {
      for (int index = 0, members = peers().members(node); index < members; ++index) {
        runs.add(recv_[peers().member(node, index)]);
      }
    }
    runs.flush();
  }

  Blocks recv_;
};

}  // namespace

Started start_allgather(Runtime& runtime, Party party, CollectiveKind kind, const Buffer& send,
                        const Blocks& recv) {
  if (!party.across) {
    if (const uint64_t block = recv[party.comm.group->rank()].bytes(); send.bytes() != block) {
      fail(MPI_ERR_TRUNCATE, "sendcount and sendtype make ", send.bytes(),
           " bytes, but this rank's block of recvbuf has ", block);
    }
  }
  return std::make_unique<Allgather>(runtime, party, kind, send, recv);
}

}  // namespace bdmpi::mpi
