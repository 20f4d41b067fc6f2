// Partitioned communication. A send introduces itself once, in a message that the receive matches like any
// other, so the two pair up in the order in which they were made. After that each partition is a buffered
// message in a context of the pair's own, and the sender never waits.
#pragma once

#include <memory>
#include <vector>

#include "libbdmpi/mpi/runtime.hpp"

namespace bdmpi::mpi {

// What the call that makes either side is given. `data` is all of the partitions.
struct Partitions {
  Buffer data;
  int number;
  int peer;
  int tag;
};

// The text of a send's first message.
struct PartitionPlan {
  uint64_t context;
  uint64_t bytes_each;
  int64_t number;
};

// Sends the introduction.
PartitionPlan introduce_partitions(Runtime& runtime, const Comm& comm, const Partitions& partitions);

// One round of a send, from Start to its completion.
class PartitionedSend final : public Request {
 public:
  PartitionedSend(const Comm& comm, const Partitions& partitions, const PartitionPlan& plan);

  struct Message {
    MessageHeader header;
    Buffer data;
  };
  // Counts the partition as ready, and says what to post. Throws Error.
  Message take(int64_t partition);
  bool has_peer() const { return partitions_.peer != MPI_PROC_NULL; }

  uint64_t needed() override { return unready_ == 0 ? 0 : 1; }
  void finish(MPI_Status* status) override { set_empty_status(status); }

 private:
  Partitions partitions_;
  MessageHeader header_{};
  std::vector<bool> is_ready_;
  int unready_;
};

// A receive's end of the pair. It is matched even if the receive is freed first, so that later pairs are not
// shifted by one.
class PartitionSource;
std::shared_ptr<PartitionSource> await_introduction(Runtime& runtime, const Comm& comm,
                                                    const Partitions& partitions);

// One round of a receive. Its partitions need not be the sender's.
class PartitionedReceive final : public Request {
 public:
  PartitionedReceive(Runtime& runtime, const Partitions& partitions, std::shared_ptr<PartitionSource> source);
  ~PartitionedReceive() override;

  // Under a slot: fills the buffer from all that has come, and tells whether that covers the partition.
  // Throws Error.
  bool has_arrived(int64_t partition);

  uint64_t needed() override;
  Awaited awaited() override;
  void finish(MPI_Status* status) override;

 private:
  void deliver(const PartitionPlan& plan);

  Runtime& runtime_;
  Partitions partitions_;
  std::shared_ptr<PartitionSource> source_;
  MessageQueue undelivered_;
  int64_t taken_ = 0;
  std::vector<bool> is_delivered_;  // By the sender's partitions.
};

}  // namespace bdmpi::mpi
