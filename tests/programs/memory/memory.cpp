#include "tests/programs/memory/memory.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

int rank;
int ranks;

namespace {

uint64_t value_at(size_t index, uint64_t seed) {
  return (index * 0x9e3779b97f4a7c15 + seed * 1000003 + rank) | 1;
}

}  // namespace

void fail(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "rank %d: %s:%d: %s\n", rank, file, line, condition);
  std::_Exit(1);
}

size_t size_argument(const Arguments& arguments, size_t index) {
  return std::stoul(arguments.at(index)) * kMiB;
}

Words words_at(void* address, size_t bytes) {
  CHECK(address != nullptr && address != MAP_FAILED);
  return {static_cast<uint64_t*>(address), bytes / sizeof(uint64_t)};
}

Words allocate(size_t bytes) { return words_at(std::malloc(bytes), bytes); }

Words map_anonymous(size_t bytes) {
  return words_at(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes);
}

void fill(Words words, uint64_t seed) {
  for (size_t index = 0; index < words.size(); ++index) words[index] = value_at(index, seed);
}

bool holds(Words words, uint64_t seed) {
  uint64_t difference = 0;
  for (size_t index = 0; index < words.size(); ++index) difference |= words[index] ^ value_at(index, seed);
  return difference == 0;
}

bool is_zero(Words words) {
  return std::ranges::all_of(words, [](uint64_t word) { return word == 0; });
}

void barrier() { MPI_Barrier(MPI_COMM_WORLD); }

bool is_paged(const void* address) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    uintptr_t first = 0;
    uintptr_t end = 0;
    char dash = 0;
    std::string permissions;
    std::istringstream(line) >> std::hex >> first >> dash >> end >> permissions;
    const auto wanted = reinterpret_cast<uintptr_t>(address);
    if (first <= wanted && wanted < end) return permissions[3] == 's';
  }
  return false;
}

void crowd_out(size_t mebibytes) {
  barrier();
  const Words other = map_anonymous(mebibytes * kMiB);
  fill(other, 99);
  barrier();
  munmap(other.data(), other.size_bytes());
  barrier();
}

uint64_t proc_number(int process, const char* file, const std::string& label) {
  std::ifstream text("/proc/" + std::to_string(process) + "/" + file);
  std::string word;
  while (text >> word && word != label) {
  }
  uint64_t number = 0;
  CHECK(text >> number);
  return number;
}

void unload_all_around(Words data) {
  // The programs are also linked to MPICH.
  const auto unload_all = reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, "BDMPI_sbunloadall"));
  CHECK(unload_all != nullptr);
  unload_all();
  CHECK(is_paged(&data[data.size() / 2]));
}

Words paged(Words data, uint64_t seed) {
  fill(data, seed);
  crowd_out();
  // The rank that ran last need not have made room.
  if (!is_paged(&data[data.size() / 2])) unload_all_around(data);
  return data;
}

Words unloaded(Words data, uint64_t seed) {
  fill(data, seed);
  crowd_out();
  unload_all_around(data);
  return data;
}

void expect_success(pid_t child) {
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

void expect_snapshot(Words data, uint64_t seed, pid_t (*fork_somehow)()) {
  int go[2] = {};
  CHECK(pipe(go) == 0);
  const pid_t child = fork_somehow();
  if (char byte = 0; child == 0) {
    const bool kept = read(go[0], &byte, 1) == 1 && holds(data, seed);
    fill(data, seed + 2);
    _exit(kept ? 0 : 1);
  }
  fill(data, seed + 1);
  CHECK(write(go[1], "x", 1) == 1);
  expect_success(child);
  CHECK(holds(data, seed + 1));
}
