// Counts a collective's traffic for the trace, as the standard defines it: a message from each rank to each
// other that gets some of its data. However the runtime carries it, that is what the program asked for.
#pragma once

#include "libbdmpi/mpi/group.hpp"
#include "libbdmpi/mpi/runtime.hpp"

namespace bdmpi::mpi {

class CollectiveTraffic {
 public:
  // Every call does nothing unless the job is traced.
  CollectiveTraffic(Runtime& runtime, const Group& peers)
      : recorder_(runtime.client.recorder()), peers_(peers), self_(runtime.client.rank()) {}
  CollectiveTraffic(const CollectiveTraffic&) = delete;
  CollectiveTraffic& operator=(const CollectiveTraffic&) = delete;
  ~CollectiveTraffic() { flush(); }

  // Does nothing for MPI_ROOT and MPI_PROC_NULL.
  void to(int rank, uint64_t bytes) {
    if (recorder_ != nullptr && rank >= 0) add(peers_.world_rank(rank), bytes);
  }

  // `bytes_for` is called with each rank from `first` on.
  template <class BytesFor>
  void to_each(BytesFor bytes_for, int first = 0) {
    for (int rank = first; recorder_ != nullptr && rank < peers_.size(); ++rank) to(rank, bytes_for(rank));
  }
  void to_all(uint64_t bytes, int first = 0) {
    to_each([=](int) { return bytes; }, first);
  }
  void from_all(uint64_t bytes) {
    run_.inbound = true;
    to_all(bytes);
  }

 private:
  void add(int world_rank, uint64_t bytes) {
    if (bytes == 0 || world_rank == self_) return;
    const auto rank = static_cast<uint64_t>(world_rank);
    if (rank != run_.first + run_.span || bytes != run_.bytes) {
      flush();
      run_.first = rank;
      run_.bytes = bytes;
    }
    ++run_.span;
  }
  void flush() {
    if (run_.span != 0) recorder_->count(run_);
    run_.span = 0;
  }

  trace::Recorder* recorder_;
  const Group& peers_;
  int self_;
  trace::Flow run_{.kind = trace::Traffic::kCollective, .messages = 1};
};

}  // namespace bdmpi::mpi
