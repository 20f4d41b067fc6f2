// Scenarios for the memory promises: memory SCENARIO [ARGUMENTS]. Prints "ok" when every rank's checks held.
#include <algorithm>

#include "tests/programs/memory/memory.hpp"

int main(int argc, char** argv) {
  const Arguments arguments(argv + 2, argv + argc);
  Words early;
  if (std::string(argv[1]) == "before_init") {
    early = allocate(size_argument(arguments, 0));
    fill(early, 1);
    std::reverse(early.begin(), early.end());
  }
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int my_rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &my_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (early.empty()) {
    rank = my_rank;
    Scenarios scenarios = traffic_scenarios();
    scenarios.merge(pattern_scenarios());
    scenarios.merge(overlap_scenarios());
    scenarios.merge(meaning_scenarios());
    scenarios.merge(sharing_scenarios());
    scenarios.merge(source_scenarios());
    scenarios.merge(signal_scenarios());
    scenarios.merge(disk_scenarios());
    scenarios.merge(neighbour_scenarios());
    scenarios.at(argv[1])(arguments);
  } else {
    barrier();
    std::reverse(early.begin(), early.end());
    CHECK(holds(early, 1));
  }
  MPI_Finalize();
  if (my_rank == 0) std::puts("ok");
}
