// What the memory scenarios share: data that can be checked, and looks at the process's own memory.
#pragma once

#include <mpi.h>
#include <sys/types.h>

#include <cstdint>
#include <cstdio>
#include <map>
#include <span>
#include <string>
#include <vector>

#define CHECK(condition) ((condition) ? void() : fail(#condition, __FILE__, __LINE__))

inline constexpr size_t kMiB = size_t{1} << 20;
inline constexpr size_t kPage = 4096;

using Words = std::span<uint64_t>;
using Arguments = std::vector<std::string>;
using Scenarios = std::map<std::string, void (*)(const Arguments&)>;

extern int rank;
extern int ranks;

[[noreturn]] void fail(const char* condition, const char* file, int line);

// An argument that is given in MiB, in bytes.
size_t size_argument(const Arguments& arguments, size_t index);

Words words_at(void* address, size_t bytes);
Words allocate(size_t bytes);
Words map_anonymous(size_t bytes);

// Word i becomes a value that depends on i, the rank and `seed`, and is never zero.
void fill(Words words, uint64_t seed);
bool holds(Words words, uint64_t seed);
bool is_zero(Words words);

void barrier();

// Whether the address is in a shared mapping of a file.
bool is_paged(const void* address);

// Makes every rank's memory go to disk, by taking turns with `mebibytes` of other data.
void crowd_out(size_t mebibytes = 40);

// Pages out all of this rank that can go, and checks that the data has.
void unload_all_around(Words data);

// Fills the data, and makes sure that it has been paged out.
Words paged(Words data, uint64_t seed);

// The same for data of which the master might spare a part: after its orders, all that can go is unloaded.
Words unloaded(Words data, uint64_t seed);

void expect_success(pid_t child);

// Forks while `data` holds `seed`. Neither process sees what the other then writes; ours is `seed + 1`.
void expect_snapshot(Words data, uint64_t seed, pid_t (*fork_somehow)());

// A number from /proc/PROCESS/FILE.
uint64_t proc_number(int process, const char* file, const std::string& label);

Scenarios traffic_scenarios();
Scenarios pattern_scenarios();
Scenarios overlap_scenarios();
Scenarios meaning_scenarios();
Scenarios sharing_scenarios();
Scenarios source_scenarios();
Scenarios signal_scenarios();
Scenarios disk_scenarios();
Scenarios neighbour_scenarios();
