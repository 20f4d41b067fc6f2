// A random MPI program: random SEED STEPS HEAP_MIB [blocking]
//
// The seed fixes every call that each rank makes, and no result depends on timing, so any correct MPI prints
// the same lines. There is one for each rank and step; in sorted order, the first that differs names the
// call.
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

#include "tests/programs/random/ballast.hpp"
#include "tests/programs/random/step.hpp"

namespace {

constexpr size_t kMostCommunicators = 6;

void communicate(Step& step) {
  const int choice = step.shared.below(10);
  if (choice < 6) {
    run_collective(step);
  } else if (step.inter) {
    (choice < 9 ? run_collective : run_across)(step);
  } else if (choice < 7) {
    run_shift(step);
  } else if (choice < 8) {
    run_traffic(step, run_collective);
  } else {
    run_traffic(step, [](Step&) {});
  }
}

void run(uint64_t seed, uint64_t steps, size_t heap_bytes) {
  int world_rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  const auto me = static_cast<uint64_t>(world_rank);
  Ballast ballast(heap_bytes, Draw{seed, me});
  std::vector<Communicator> communicators{{MPI_COMM_WORLD, 0}};
  Draw plan{seed};

  for (uint64_t number = 0; number < steps; ++number) {
    ballast.churn();
    if (communicators.size() == kMostCommunicators) {
      const auto victim = communicators.begin() + 1 + plan.below(kMostCommunicators - 1);
      if (victim->handle != MPI_COMM_NULL) MPI_Comm_free(&victim->handle);
      communicators.erase(victim);
    }
    const Communicator chosen = plan.one_in(5) ? communicators[0] : plan.one_of(communicators);
    const bool derives = plan.one_in(6);
    if (derives) communicators.push_back({MPI_COMM_NULL, 0});
    if (chosen.handle == MPI_COMM_NULL) continue;

    Step step{chosen.handle, Draw{seed, number, chosen.key}, Draw{seed, number, chosen.key, me}, chosen.side};
    MPI_Comm_rank(step.comm, &step.rank);
    MPI_Comm_size(step.comm, &step.size);
    int inter = 0;
    MPI_Comm_test_inter(step.comm, &inter);
    step.inter = inter != 0;
    (step.inter ? MPI_Comm_remote_size : MPI_Comm_size)(step.comm, &step.peers);
    if (step.inter) step.label = " inter";
    if (derives) {
      communicators.back() = derive(step);
    } else {
      communicate(step);
    }
    std::printf("step %05" PRIu64 " rank %03d (%d of %d)%s: %016" PRIx64 "\n", number, world_rank, step.rank,
                step.size, step.label.c_str(), step.digest.value());
  }

  ballast.check_all();
  for (Communicator& communicator : communicators) {
    if (communicator.handle != MPI_COMM_WORLD && communicator.handle != MPI_COMM_NULL)
      MPI_Comm_free(&communicator.handle);
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  only_blocking = argc == 5 && std::string(argv[4]) == "blocking";
  require(argc == 4 || only_blocking, "the arguments are SEED STEPS HEAP_MIB [blocking]");
  const auto number = [&](int index) { return std::strtoull(argv[index], nullptr, 10); };
  run(number(1), number(2), std::max<size_t>(number(3) << 20, 1));
  MPI_Finalize();
  return 0;
}
