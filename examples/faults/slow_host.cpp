// A job whose last host is slow. Its ranks sleep after they work, as a CPU quota would make them.
#include <chrono>
#include <thread>

#include "healthy.hpp"
#include "smoothing.hpp"

namespace {

constexpr const char* kUsage = R"(usage: slow_host [--healthy]

Smooths a ring of vertices, while the last host gets an eighth of a core. With --healthy, it gets all. For example:

  bdmpiexec -np 2 -ns 4 -trace run1 ./slow_host
  bdprof summary run1
)";

bool is_on_last_host() {
  int host = 0;
  int hosts = 0;
  BDMPI_Comm_nrank(MPI_COMM_WORLD, &host);
  BDMPI_Comm_nsize(MPI_COMM_WORLD, &hosts);
  return host == hosts - 1;
}

}  // namespace

int main(int argc, char** argv) {
  return run_program("slow_host", kUsage, argc, argv, [](Arguments& arguments) {
    const bool is_slow = !wants_healthy(arguments) && is_on_last_host();
    const size_t first = kVerticesPerRank * static_cast<size_t>(my_rank());
    run_smoothing(first, first + kVerticesPerRank, [&](Arc& arc) {
      const auto began = std::chrono::steady_clock::now();
      arc.smooth();
      if (is_slow) std::this_thread::sleep_for(7 * (std::chrono::steady_clock::now() - began));
    });
  });
}
