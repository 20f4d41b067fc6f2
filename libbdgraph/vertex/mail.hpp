// The messages of a vertex program. They travel in batches, each a run of a vertex's place and a message.
// A rank takes its batches only when the next superstep begins; until then MPI buffers them.
#pragma once

#include <deque>

#include "bdgraph/engine.hpp"
#include "libbdgraph/vertex/partition.hpp"

namespace bdgraph {

class Outbox {
 public:
  Outbox(const World& world, const Partition& partition, const UntypedProgram& program, uint64_t memory);

  void send(Index to, const void* message);
  // Ends a superstep. Returns how many batches each rank has sent to this one. Collective.
  std::vector<uint64_t> close();
  // Waits until the batches have left.
  void settle();

 private:
  struct Sending {
    std::vector<std::byte> batch;
    MPI_Request request;
  };

  void post(Index to, const void* message);
  void dispatch(int rank);

  const Partition& partition_;
  const UntypedProgram& program_;
  size_t batch_bytes_;
  // With a combiner, a message waits at its target's slot until another target needs that.
  std::vector<Index> slot_targets_;
  std::vector<std::byte> slot_messages_;
  std::vector<uint32_t> used_slots_;
  std::vector<std::vector<std::byte>> batches_;  // By rank.
  std::vector<uint64_t> batch_counts_;
  std::deque<Sending> sending_;
};

class Inbox {
 public:
  Inbox(const UntypedProgram& program, uint32_t places);

  // Replaces what it holds by the batches that Outbox::close() counted.
  void receive(const std::vector<uint64_t>& batch_counts);

  // Ascending, with one entry for each message.
  std::vector<uint32_t> places;
  std::vector<std::byte> messages;

 private:
  void take(Bytes batch);
  void put_in_order();

  const UntypedProgram& program_;
  std::vector<uint32_t> entry_of_;  // With a combiner: by place, one more than its entry.
};

}  // namespace bdgraph
