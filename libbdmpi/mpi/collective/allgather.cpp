// Allgather[v]: a node's members write into one payload, and rank 0 joins the nodes' payloads.
// Cost: 2 (nodes - 1) messages; the result is stored once a node and copied once a rank.
#include <algorithm>

#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/combiner.hpp"
#include "libbdmpi/mpi/collective/node_round.hpp"

namespace bdmpi::mpi {
namespace {

uint64_t total_bytes(const Blocks& blocks, int ranks) {
  if (!blocks.counts) return blocks.first.bytes() * static_cast<uint64_t>(ranks);
  uint64_t total = 0;
  for (int rank = 0; rank < ranks; ++rank) total += blocks[rank].bytes();
  return total;
}

// The result holds the blocks by node, and by rank within a node.
class Allgather final : public NodeRound {
 public:
  Allgather(Runtime& runtime, Comm& comm, CollectiveKind kind, const Buffer& own, const Blocks& recv)
      : NodeRound(runtime, comm, {.kind = kind, .bytes = total_bytes(recv, comm.group->size())}),
        recv_(recv) {
    uint64_t offset = 0;
    uint64_t node_bytes = 0;
    for (int index = 0, members = group().local_size(); index < members; ++index) {
      if (index == group().index()) offset = node_bytes;
      node_bytes += recv[group().member(group().node(), index)].bytes();
    }
    Blob part = node_bytes == 0 ? Blob() : join_pool(node_bytes);
    part.write(offset, own);
    if (arrive_last()) {
      contribute(std::move(part));
    } else {
      part.leak();
    }
    await_result();
  }

  void before_blocking() override {
    Runs runs([](const Buffer& run) { run.forget(); });
    for (int rank = 0; rank < group().size(); ++rank) runs.add(recv_[rank]);
    runs.flush();
  }

 private:
  // The pooled payload has a single reference, which the last member to arrive keeps.
  Blob join_pool(uint64_t bytes) {
    Payload pooled = meeting().pooled.load();
    if (pooled == Payload{}) {
      Blob fresh(store(), bytes);
      if (meeting().pooled.compare_exchange_strong(pooled, fresh.payload())) return fresh;
    }
    if (store().size(pooled) != bytes) fail(MPI_ERR_TRUNCATE, "recvcounts differs from another rank's");
    return {store(), Blob::Raw{pooled, bytes}};
  }

  Blob fold(std::vector<Blob> parts) override {
    uint64_t total = 0;
    for (const Blob& part : parts) total += part.size();
    Blob result(store(), total);
    const Chunk chunk(total);
    uint64_t offset = 0;
    for (Blob& part : parts) {
      for (uint64_t at = 0; at < part.size(); at += chunk.size()) {
        const uint64_t bytes = std::min(chunk.size(), part.size() - at);
        part.read(at, chunk.data(), bytes);
        result.write(offset + at, chunk.data(), bytes);
      }
      offset += part.size();
      part = {};
    }
    return result;
  }

  void complete() override {
    const Blob result = take_result();
    expect_size(result, signature().bytes);
    uint64_t offset = 0;
    Runs runs([&](const Buffer& run) {
      result.read(offset, run);
      offset += run.bytes();
    });
    for (int node = 0; node < group().nodes(); ++node) {
      for (int index = 0, members = group().members(node); index < members; ++index) {
        runs.add(recv_[group().member(node, index)]);
      }
    }
    runs.flush();
  }

  Blocks recv_;
};

}  // namespace

Started start_allgather(Runtime& runtime, Comm& comm, CollectiveKind kind, const Buffer& send,
                        const Blocks& recv) {
  if (const uint64_t block = recv[comm.group->rank()].bytes(); send.bytes() != block) {
    fail(MPI_ERR_TRUNCATE, "sendcount and sendtype make ", send.bytes(),
         " bytes, but this rank's block of recvbuf has ", block);
  }
  return std::make_unique<Allgather>(runtime, comm, kind, send, recv);
}

}  // namespace bdmpi::mpi
