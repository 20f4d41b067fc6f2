// Scenarios for a job that shares its memory limit with other work. Sizes are in MiB.
#include <poll.h>
#include <unistd.h>

#include <fstream>

#include "tests/programs/memory/memory.hpp"

namespace {

// hold SIZE: keeps its data, and rank 0 keeps computing, until the input ends.
void hold(const Arguments& arguments) {
  const Words data = allocate(size_argument(arguments, 0));
  fill(data, 1);
  barrier();
  if (rank == 0) std::puts("holding");
  for (pollfd input{STDIN_FILENO, POLLIN, 0}; rank == 0 && poll(&input, 1, 0) == 0;)
    CHECK(holds(data.first(kMiB / 8), 1));
  barrier();
  CHECK(holds(data, 1));
}

// What the kernel cannot reclaim in a cgroup of either version.
uint64_t anonymous_in(const std::string& cgroup) {
  std::ifstream stat(cgroup + "/memory.stat");
  std::string name;
  uint64_t bytes = 0;
  while (stat >> name >> bytes && name != "anon" && name != "rss") {
  }
  CHECK(stat.good());
  return bytes;
}

// grow_into_room SIZE CGROUP, alone: takes memory for as long as 16 MiB of the cgroup's 256 are left, so it
// gets its size only if the others keep making way.
void grow_into_room(const Arguments& arguments) {
  for (size_t left = size_argument(arguments, 0); left > 0; left -= kMiB) {
    while (anonymous_in(arguments.at(1)) > 240 * kMiB) usleep(1000);
    fill(map_anonymous(kMiB), 1);
  }
}

}  // namespace

Scenarios neighbour_scenarios() { return {{"hold", hold}, {"grow_into_room", grow_into_room}}; }
