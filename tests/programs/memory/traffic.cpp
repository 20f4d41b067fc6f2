// Scenarios whose point is how much memory they take and how many bytes they move. Sizes are in MiB a rank.
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <thread>

#include "tests/programs/memory/memory.hpp"

namespace {

double sum(double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return value;
}

std::vector<Words> allocate_by(const std::string& kind, size_t bytes) {
  if (kind == "malloc") return {allocate(bytes)};
  if (kind == "calloc") return {words_at(std::calloc(bytes, 1), bytes)};
  if (kind == "aligned") return {words_at(std::aligned_alloc(8 * kMiB, bytes), bytes)};
  if (kind == "new") return {words_at(new uint64_t[bytes / sizeof(uint64_t)], bytes)};
  if (kind == "mmap") return {map_anonymous(bytes)};
  if (kind == "realloc") {
    void* address = nullptr;
    for (size_t size = 1024; size <= bytes; size *= 2)
      address = words_at(std::realloc(address, size), size).data();
    return {words_at(std::realloc(address, bytes), bytes)};
  }
  CHECK(kind == "small");
  std::vector<Words> pieces;
  for (size_t total = 0; total < bytes; total += pieces.back().size_bytes()) {
    pieces.push_back(allocate(size_t{24} << pieces.size() % 12));
  }
  return pieces;
}

// sweep KIND SIZE SWEEPS
void sweep(const Arguments& arguments) {
  const std::vector<Words> pieces = allocate_by(arguments.at(0), size_argument(arguments, 1));
  for (size_t index = 0; index < pieces.size(); ++index) fill(pieces[index], index);
  for (int left = std::stoi(arguments.at(2)); left > 0; --left) {
    barrier();
    for (size_t index = 0; index < pieces.size(); ++index) CHECK(holds(pieces[index], index));
  }
}

// partial SIZE READ REWRITTEN SWEEPS REDUCTIONS: each sweep reads a part, rewrites a part of that, and is
// followed by scalar reductions. All of them go through one call site.
void partial(const Arguments& arguments) {
  const Words data = map_anonymous(size_argument(arguments, 0));
  const Words rewritten = data.first(size_argument(arguments, 2) / sizeof(uint64_t));
  const Words kept = data.first(size_argument(arguments, 1) / sizeof(uint64_t)).subspan(rewritten.size());
  fill(data, 0);
  fill(kept, 7);
  const int period = std::stoi(arguments.at(4)) + 1;
  for (int step = 0; step < std::stoi(arguments.at(3)) * period; ++step) {
    CHECK(sum(1) == ranks);
    if (step % period != 0) continue;
    CHECK(holds(kept, 7) && holds(rewritten, step / period));
    fill(rewritten, step / period + 1);
  }
}

// pieces SIZE PIECE PASSES: each turn reads the next piece, and passes a message round a ring.
void pieces(const Arguments& arguments) {
  const Words data = allocate(size_argument(arguments, 0));
  const size_t piece = size_argument(arguments, 1) / sizeof(uint64_t);
  for (size_t at = 0; at < data.size(); at += piece) fill(data.subspan(at, piece), at);
  for (int left = std::stoi(arguments.at(2)); left > 0; --left) {
    barrier();
    for (size_t at = 0; at < data.size(); at += piece) {
      CHECK(holds(data.subspan(at, piece), at));
      MPI_Sendrecv(nullptr, 0, MPI_BYTE, (rank + 1) % ranks, 0, nullptr, 0, MPI_BYTE,
                   (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  }
}

// passed_on SIZE ROUNDS: each rank sends all of its data to the next.
void passed_on(const Arguments& arguments) {
  const Words data = allocate(size_argument(arguments, 0));
  for (int round = 0; round < std::stoi(arguments.at(1)); ++round) {
    std::ranges::fill(data, round + 1);
    MPI_Sendrecv_replace(data.data(), static_cast<int>(data.size()), MPI_UINT64_T, (rank + 1) % ranks, 0,
                         (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(data.back() == round + 1U);
  }
}

// freed KEPT TEMPORARY: the temporary data is in pieces small enough for malloc to keep.
void freed(const Arguments& arguments) {
  const Words kept = allocate(size_argument(arguments, 0));
  fill(kept, 1);
  for (int round = 0; round < 3; ++round) {
    std::vector<Words> pieces(size_argument(arguments, 1) / kMiB);
    for (Words& piece : pieces) fill(piece = allocate(kMiB), 2);
    for (const Words& piece : pieces) std::free(piece.data());
    barrier();
    CHECK(holds(kept, 1));
  }
}

// untouched MAPPED TOUCHED
void untouched(const Arguments& arguments) {
  const Words data = words_at(std::calloc(size_argument(arguments, 0), 1), size_argument(arguments, 0));
  const Words touched = data.last(size_argument(arguments, 1) / sizeof(uint64_t));
  fill(touched, 1);
  for (int round = 0; round < 2; ++round) {
    barrier();
    CHECK(holds(touched, 1));
  }
  CHECK(is_zero(data.first(kPage)));
}

// gathered KEPT SHARE SWEEPS: every rank receives every rank's share in each sweep, into the same buffer.
void gathered(const Arguments& arguments) {
  const Words kept = allocate(size_argument(arguments, 0));
  const size_t share = size_argument(arguments, 1);
  const Words all = allocate(share * ranks);
  const Words mine = all.subspan(share / sizeof(uint64_t) * rank, share / sizeof(uint64_t));
  fill(kept, 1);
  for (int round = 0; round < std::stoi(arguments.at(2)); ++round) {
    const Words sent = map_anonymous(share);
    fill(sent, round);
    MPI_Allgather(sent.data(), static_cast<int>(share), MPI_BYTE, all.data(), static_cast<int>(share),
                  MPI_BYTE, MPI_COMM_WORLD);
    munmap(sent.data(), share);
    CHECK(holds(kept, 1) && holds(mine, round));
  }
  std::free(all.data());
}

// one_read SIZE: a single system call fills the allocation, faster than any watchdog could react.
void one_read(const Arguments& arguments) {
  const Words data = allocate(size_argument(arguments, 0));
  const int zeros = open("/dev/zero", O_RDONLY);
  CHECK(read(zeros, data.data(), data.size_bytes()) == static_cast<ssize_t>(data.size_bytes()));
  barrier();
  CHECK(is_zero(data));
}

// sleepy SIZE: holds its data while it sleeps outside MPI, where it cannot be paged out.
void sleepy(const Arguments& arguments) {
  const std::vector<Words> pieces = allocate_by("small", size_argument(arguments, 0));
  for (const Words& piece : pieces) fill(piece, 1);
  usleep(1'500'000);
  barrier();
  for (const Words& piece : pieces) CHECK(holds(piece, 1));
}

// racing SIZE: threads ask for large and small amounts at once.
void racing(const Arguments& arguments) {
  std::vector<std::jthread> threads;
  for (const size_t piece : {3 * kMiB, 40 * kMiB, 4 * kMiB, 60 * kMiB}) {
    threads.emplace_back([piece, total = size_argument(arguments, 0) / 4] {
      for (size_t taken = piece; taken <= total; taken += piece)
        CHECK(!is_paged(map_anonymous(piece).data()));
    });
  }
}

// late_thread SIZE: rank 0 has a thread that allocates after the rank has given up its slot.
void late_thread(const Arguments& arguments) {
  barrier();
  std::jthread late;
  if (rank == 0) {
    late = std::jthread([size = size_argument(arguments, 0)] {
      usleep(100'000);
      const Words data = allocate(size);
      fill(data, 1);
      CHECK(!is_paged(&data.back()));
    });
  } else {
    usleep(600'000);
  }
  barrier();
}

// naps SIZE: sweeps more than the budget, so that it is trimmed, and sleeps in between.
void naps(const Arguments& arguments) {
  const Words data = map_anonymous(size_argument(arguments, 0));
  constexpr size_t kStep = 32 * kMiB / sizeof(uint64_t);
  for (size_t first = 0; first + kStep <= data.size(); first += kStep) {
    fill(data.subspan(first, kStep), 1);
    CHECK(usleep(first % (4 * kStep) == 0 ? 150'000 : 20'000) == 0);
  }
  // Now each sleep follows a wait for the disk, in which the master may have set out to signal the rank.
  constexpr size_t kSmallStep = kMiB / sizeof(uint64_t);
  for (size_t first = data.size() / kStep * kStep; first != 0; first -= kSmallStep) {
    CHECK(data[first - 1] != 0);
    CHECK((first % (2 * kSmallStep) == 0 ? usleep(1000) : poll(nullptr, 0, 1)) == 0);
  }
}

// replaced SIZE COMMAND...: fills more than the budget, ends its use of MPI, and becomes another program.
void replaced(const Arguments& arguments) {
  fill(map_anonymous(size_argument(arguments, 0)), 1);
  MPI_Finalize();
  std::vector<char*> words;
  for (const std::string& word : std::span(arguments).subspan(1))
    words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  CHECK(execvp(words[0], words.data()) == 0);
}

// exhaust SIZE: allocates until malloc fails, which it must do before SIZE.
void exhaust(const Arguments& arguments) {
  std::vector<Words> pieces;
  pieces.reserve(size_argument(arguments, 0) / kMiB);
  while (void* address = std::malloc(64 * kMiB)) {
    fill(pieces.emplace_back(words_at(address, kMiB)), 1);
    CHECK(pieces.size() * 64 * kMiB < size_argument(arguments, 0));
  }
  CHECK(errno == ENOMEM);
}

}  // namespace

Scenarios traffic_scenarios() {
  return {{"sweep", sweep},         {"partial", partial},         {"pieces", pieces},
          {"freed", freed},         {"untouched", untouched},     {"gathered", gathered},
          {"one_read", one_read},   {"exhaust", exhaust},         {"sleepy", sleepy},
          {"racing", racing},       {"late_thread", late_thread}, {"naps", naps},
          {"passed_on", passed_on}, {"replaced", replaced}};
}
