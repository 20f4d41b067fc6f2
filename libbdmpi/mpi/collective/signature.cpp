#include "libbdmpi/mpi/collective/signature.hpp"

#include <array>
#include <cstddef>

namespace bdmpi::mpi {

const char* name_of(CollectiveKind kind) {
  static constexpr std::array kNames{"Barrier",
                                     "Finalize",
                                     "Comm_dup",
                                     "Comm_split",
                                     "Comm_create",
                                     "Intercomm_create",
                                     "Intercomm_merge",
                                     "a topology's constructor",
                                     "Bcast",
                                     "Reduce",
                                     "Allreduce",
                                     "Reduce_scatter[_block]",
                                     "Merge",
                                     "Scan",
                                     "Exscan",
                                     "Allgather[v]",
                                     "Gather[v]",
                                     "Scatter[v]",
                                     "Alltoall[vw]",
                                     "Neighbor_allgather[v]",
                                     "Neighbor_alltoall[vw]"};
  static_assert(kNames.size() == static_cast<size_t>(CollectiveKind::kNeighborAlltoall));
  return kNames.at(static_cast<size_t>(kind) - 1);
}

bool has_root(CollectiveKind kind) {
  using enum CollectiveKind;
  return kind == kBcast || kind == kReduce || kind == kMerge || kind == kGather || kind == kScatter;
}

}  // namespace bdmpi::mpi
