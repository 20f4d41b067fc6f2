// Scenarios whose point is what happens behind the back of the rank that computes. Sizes are in MiB a rank.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <set>

#include "tests/programs/memory/memory.hpp"

namespace {

// Keeps the slot, using the CPU.
template <class Condition>
void compute_until(Condition happened) {
  for (const double start = MPI_Wtime(); !happened();) CHECK(MPI_Wtime() - start < 60);
}

void compute_for(double seconds) {
  compute_until([until = MPI_Wtime() + seconds] { return MPI_Wtime() > until; });
}

int* shared_counters(const std::string& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT, 0600);
  CHECK(ftruncate(file, kPage) == 0);
  return reinterpret_cast<int*>(
      words_at(mmap(nullptr, kPage, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0), kPage).data());
}

size_t cached_bytes(const std::filesystem::path& path, size_t bytes) {
  const int file = open(path.c_str(), O_RDONLY);
  const Words view = words_at(mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file, 0), bytes);
  std::vector<unsigned char> pages(bytes / kPage);
  CHECK(mincore(view.data(), bytes, pages.data()) == 0);
  munmap(view.data(), bytes);
  close(file);
  return std::ranges::count_if(pages, [](unsigned char page) { return (page & 1) != 0; }) * kPage;
}

// What the page cache holds of the nameless files that a process has on disk.
size_t cached_scratch(int process) {
  size_t cached = 0;
  std::set<ino_t> seen;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/" + std::to_string(process) + "/fd")) {
    std::error_code closed;
    struct stat file {};
    if (stat(entry.path().c_str(), &file) != 0 || !S_ISREG(file.st_mode) || file.st_nlink != 0 ||
        !seen.insert(file.st_ino).second)
      continue;
    const size_t bytes = static_cast<size_t>(file.st_size) / kPage * kPage;
    if (bytes != 0 && !std::filesystem::read_symlink(entry, closed).string().starts_with("/memfd:"))
      cached += cached_bytes(entry, bytes);
  }
  return cached;
}

// overlap SIZE BUDGET FILE: one rank computes until room has been made for the next, and later one computes
// until the next has been read in. Without write-behind or read-ahead they would wait in vain.
void overlap(const Arguments& arguments) {
  constexpr int kRounds = 4;
  constexpr double kLongTurn = 0.055;  // No turn that is this long counts as too brief to be a guide.
  const size_t size = size_argument(arguments, 0);
  int* const turns = shared_counters(arguments.at(2));
  int* const round_of = turns + kRounds + 1;
  std::vector<int> processes(ranks, getpid());
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_INT, processes.data(), 1, MPI_INT, MPI_COMM_WORLD);
  const auto room_is_made = [&] {
    uint64_t anonymous = 0;
    for (const int process : processes) anonymous += proc_number(process, "status", "RssAnon:") * 1024;
    return anonymous + size <= size_argument(arguments, 1);
  };
  const auto next_is_read_in = [&] {
    for (int other = 0; other < ranks; ++other) {
      const uint64_t in_memory =
          cached_scratch(processes[other]) + proc_number(processes[other], "status", "RssAnon:") * 1024;
      if (round_of[other] < kRounds && in_memory >= size / 4 * 3) return true;
    }
    return false;
  };

  const Words data = map_anonymous(size);
  fill(data, 1);
  compute_for(kLongTurn);
  if (turns[0]++ == ranks - 2) compute_until(room_is_made);
  for (int round = 1; round <= kRounds; ++round) {
    barrier();
    round_of[rank] = round;
    CHECK(holds(data, 1));
    compute_for(kLongTurn);
    // The ranks that stayed in memory run first, so those that are left by now were on disk.
    if (turns[round]++ == ranks - 3 && round == kRounds) compute_until(next_is_read_in);
  }
}

// preempted SIZE SWEEPS: each rank loses the CPU just after it enters MPI, as it would on a busy machine.
void preempted(const Arguments& arguments) {
  std::signal(SIGALRM, [](int) { usleep(5'000); });
  const Words data = map_anonymous(size_argument(arguments, 0));
  fill(data, 1);
  for (int left = std::stoi(arguments.at(1)); left > 0; --left) {
    const itimerval soon{.it_interval = {},
                         .it_value = {.tv_sec = 0, .tv_usec = 20L + (left + rank) % 4 * 15L}};
    CHECK(setitimer(ITIMER_REAL, &soon, nullptr) == 0);
    barrier();
    CHECK(holds(data, 1));
    compute_for(0.01);
  }
}

}  // namespace

Scenarios overlap_scenarios() { return {{"overlap", overlap}, {"preempted", preempted}}; }
