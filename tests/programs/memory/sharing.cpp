// Scenarios for large results of collectives, which a paging node keeps once. Sizes are in MiB.
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdlib>

#include "tests/programs/memory/memory.hpp"

namespace {

constexpr size_t kSize = 9 * kMiB;
constexpr size_t kMiBWords = kMiB / sizeof(uint64_t);

uint64_t word(size_t index, uint64_t seed) { return index * 0x9e3779b97f4a7c15 + seed; }

void broadcast(Words words, uint64_t seed) {
  for (size_t index = 0; rank == 0 && index < words.size(); ++index) words[index] = word(index, seed);
  MPI_Bcast(words.data(), static_cast<int>(words.size()), MPI_UINT64_T, 0, MPI_COMM_WORLD);
}

bool was_broadcast(Words words, uint64_t seed, size_t from = 0) {
  for (size_t index = from; index < words.size(); ++index) {
    if (words[index] != word(index, seed)) return false;
  }
  return true;
}

// Whether the address is in a private mapping of a file.
bool is_borrowed(const void* address) {
  FILE* maps = std::fopen("/proc/self/maps", "r");
  bool borrowed = false;
  uintptr_t first = 0;
  uintptr_t end = 0;
  uint64_t inode = 0;
  char sharing = 0;
  if (maps == nullptr) std::abort();
  while (std::fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %*3c%c %*s %*s %" SCNu64 "%*[^\n]", &first, &end,
                     &sharing, &inode) == 4) {
    if (reinterpret_cast<uintptr_t>(address) - first < end - first) borrowed = sharing == 'p' && inode != 0;
  }
  std::fclose(maps);
  return borrowed;
}

// table KEPT TABLE SWEEPS: every sweep reads a table that was broadcast once.
void table(const Arguments& arguments) {
  const Words kept = allocate(size_argument(arguments, 0));
  fill(kept, 1);
  barrier();
  const Words shared = allocate(size_argument(arguments, 1));
  broadcast(shared, 5);
  for (int left = std::stoi(arguments.at(2)); left > 0; --left) {
    CHECK(holds(kept, 1) && was_broadcast(shared, 5));
    barrier();
  }
}

// Other results take the place in the spill file of any that no rank holds, and all memory is paged out.
void reuse_the_spill_file() {
  barrier();
  const Words other = map_anonymous(kSize);
  broadcast(other, 99);
  CHECK(was_broadcast(other, 99));
  munmap(other.data(), kSize);
  crowd_out();
}

void start_idle_thread(Words stack) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size_bytes());
  pthread_t thread{};
  const auto idle = [](void*) -> void* {
    for (;;) pause();
  };
  CHECK(pthread_create(&thread, &attributes, idle, nullptr) == 0);
  usleep(20'000);
}

// borrowed ACTION: the action does to a borrowed result what it would do to a copy.
void borrowed(const Arguments& arguments) {
  const std::string& action = arguments.at(0);
  crowd_out();
  const Words stack = map_anonymous(2 * kMiB + kSize).first(2 * kMiBWords);
  Words words = words_at(stack.data() + stack.size(), kSize);
  broadcast(words, 1);
  CHECK(was_broadcast(words, 1) && is_borrowed(words.data()) == (rank != 0));
  size_t changed = 0;
  if (action == "write") {
    changed = (rank + 1) * kMiBWords + 3;
    fill(words.first(changed), 2);
    reuse_the_spill_file();
    CHECK(holds(words.first(changed), 2));
  } else if (action == "dontneed") {
    changed = 5 * kMiBWords;
    CHECK(madvise(words.data(), 5 * kMiB, MADV_DONTNEED) == 0);
    reuse_the_spill_file();
    CHECK(is_zero(words.first(changed)));
  } else if (action == "munmap") {
    changed = 3 * kMiBWords;
    CHECK(munmap(words.data(), 3 * kMiB) == 0);
  } else if (action == "mremap") {
    map_anonymous(4 * kMiB);  // In the way of growing in place.
    words = words_at(mremap(words.data(), kSize, 2 * kSize, MREMAP_MAYMOVE), kSize);
  } else if (action == "dontfork") {
    CHECK(madvise(words.data(), kSize, MADV_DONTFORK) == 0);
    words = words_at(mremap(words.data(), kSize, 2 * kSize, MREMAP_MAYMOVE), kSize);
  } else if (action == "mprotect") {
    CHECK(mprotect(words.data(), 5 * kMiB, PROT_READ) == 0);
  } else if (action == "again") {
    broadcast(words.first(6 * kMiBWords), 3);
    changed = 6 * kMiBWords;
    reuse_the_spill_file();
    CHECK(was_broadcast(words.first(changed), 3));
  } else {
    CHECK(action == "fork" || action == "fork_near_stack");
    if (action == "fork_near_stack") start_idle_thread(stack);
    int go[2] = {};
    CHECK(pipe(go) == 0);
    const pid_t child = fork();
    if (char byte = 0; child == 0) _exit(read(go[0], &byte, 1) == 1 && was_broadcast(words, 1) ? 0 : 1);
    munmap(words.data(), kSize);
    reuse_the_spill_file();
    int status = -1;
    CHECK(write(go[1], "x", 1) == 1 && waitpid(child, &status, 0) == child && status == 0);
    return;
  }
  reuse_the_spill_file();
  CHECK(was_broadcast(words, 1, changed));
}

}  // namespace

Scenarios sharing_scenarios() { return {{"table", table}, {"borrowed", borrowed}}; }
