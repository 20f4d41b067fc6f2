// What tells one collective call from another.
#pragma once

#include <mpi.h>

#include <cstdint>

namespace bdmpi::mpi {

enum class CollectiveKind : uint8_t {
  kBarrier = 1,
  kFinalize,
  kCommDup,
  kCommSplit,
  kCommCreate,
  kIntercommCreate,
  kIntercommMerge,
  kTopologyCreate,
  kBcast,
  kReduce,
  kAllreduce,
  kReduceScatter,
  kMerge,
  kScan,
  kExscan,
  kAllgather,
  kGather,
  kScatter,
  kAlltoall,
  kNeighborAllgather,
  kNeighborAlltoall,
};

const char* name_of(CollectiveKind kind);
bool has_root(CollectiveKind kind);

// What every member must pass alike. A collective leaves at zero what it lacks or what may differ.
struct Signature {
  CollectiveKind kind;
  int root = 0;
  MPI_Op op = 0;
  uint64_t bytes = 0;

  bool operator==(const Signature&) const = default;
};

}  // namespace bdmpi::mpi
