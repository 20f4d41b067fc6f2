// A partition that gives rank 0 half of all vertices.
#include "healthy.hpp"
#include "smoothing.hpp"

namespace {

constexpr const char* kUsage = R"(usage: skewed_partition [--healthy]

Smooths a ring of vertices, half of which rank 0 holds. With --healthy, all ranks hold as many. For example:

  bdmpiexec -np 2 -ns 4 -trace run1 ./skewed_partition
  bdprof summary run1
)";

size_t first_vertex(size_t rank, size_t ranks, bool healthy) {
  const size_t half = kVerticesPerRank * ranks / 2;
  if (healthy || rank == 0 || ranks == 1) return kVerticesPerRank * rank;
  return half + half * (rank - 1) / (ranks - 1);
}

}  // namespace

int main(int argc, char** argv) {
  return run_program("skewed_partition", kUsage, argc, argv, [](Arguments& arguments) {
    const bool healthy = wants_healthy(arguments);
    const auto rank = static_cast<size_t>(my_rank());
    const auto ranks = static_cast<size_t>(rank_count());
    run_smoothing(first_vertex(rank, ranks, healthy), first_vertex(rank + 1, ranks, healthy),
                  [](Arc& arc) { arc.smooth(); });
  });
}
