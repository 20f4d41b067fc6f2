// What a program tells the trace. A mistake is an error whether or not the job is traced.
#include "libbdmpi/mpi/calls/marks.hpp"

namespace bdmpi::calls::core {

void superstep(Call& call, const char* label) { call.runtime().client.mark(label != nullptr ? label : ""); }

void region_begin(Call& call, const char* name) {
  if (auto* recorder = call.runtime().client.recorder()) recorder->paths().begin_region(name);
}

void region_end(Call& call) {
  if (auto* recorder = call.runtime().client.recorder()) recorder->paths().end_region();
}

void trace_vertices(Call& call, size_t count) {
  if (auto* recorder = call.runtime().client.recorder()) recorder->set_vertices(count);
}

void trace_messages(Call& call, int rank, size_t messages, size_t bytes) {
  Client& client = call.runtime().client;
  const int ranks = client.config().shape.ranks;
  if (rank < 0 || rank >= ranks)
    mpi::fail(MPI_ERR_RANK, "rank is ", rank, ", but the job has ", ranks, " ranks");
  if (client.recorder() != nullptr && messages != 0)
    client.recorder()->count(
        {trace::Traffic::kVertex, false, static_cast<uint64_t>(rank), 1, messages, bytes});
}

}  // namespace bdmpi::calls::core
