// Scenarios for large memory that does not come from malloc. Sizes are in MiB.
#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <ctime>
#include <functional>
#include <random>

#include "tests/programs/memory/memory.hpp"

namespace {

constexpr int kReadWrite = PROT_READ | PROT_WRITE;
constexpr int kPlain = MAP_PRIVATE | MAP_ANONYMOUS;
constexpr size_t kPageWords = kPage / sizeof(uint64_t);
constexpr size_t kStep = 16 * kPage;

void sweep(Words data) {
  for (uint64_t round = 0; round < 2; ++round) {
    fill(data, round);
    barrier();
    CHECK(holds(data, round));
  }
  barrier();
}

[[gnu::noinline]] void on_stack(size_t bytes, const std::function<void(Words)>& use) {
  use(words_at(alloca(bytes), bytes));
}

void in_thread(size_t stack_bytes, std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  const auto body = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  CHECK(pthread_create(&thread, &attributes, body, &work) == 0 && pthread_join(thread, nullptr) == 0);
}

char* reserve(size_t bytes) {
  void* address = mmap(nullptr, bytes, PROT_NONE, kPlain | MAP_NORESERVE, -1, 0);
  CHECK(address != MAP_FAILED);
  return static_cast<char*>(address);
}

void* plug_in_array(void* library) {
  CHECK(library != nullptr);
  return dlsym(library, "plug_in_array");
}

void* obtain(const Arguments& arguments, size_t bytes) {
  const std::string& kind = arguments.at(0);
  if (kind == "map_stack") return mmap(nullptr, bytes, kReadWrite, kPlain | MAP_STACK, -1, 0);
  if (kind == "executable") return mmap(nullptr, bytes, kReadWrite | PROT_EXEC, kPlain, -1, 0);
  if (kind == "syscall")
    return reinterpret_cast<void*>(syscall(SYS_mmap, 0L, bytes, kReadWrite, kPlain, -1, 0L));
  if (kind == "shared") return mmap(nullptr, bytes, kReadWrite, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (kind == "dontfork" || kind.starts_with("guarded") || kind == "reprotected") {
    char* start = reinterpret_cast<char*>(map_anonymous(bytes + kPage).data());
    if (kind == "guarded") fill(words_at(start, bytes), 1);
    if (kind == "dontfork") CHECK(madvise(start, bytes, MADV_DONTFORK) == 0);
    for (size_t at = 0; kind != "dontfork" && at < bytes; at += kMiB) {
      CHECK(mprotect(start + at, kPage, kind != "reprotected" ? kReadWrite | PROT_EXEC : PROT_READ) == 0);
      if (kind == "reprotected") CHECK(mprotect(start + at, kPage, kReadWrite) == 0);
    }
    return start;
  }
  if (kind == "dontfork_filled_later") {
    void* start = obtain({"dontfork"}, bytes);
    barrier();
    return start;
  }
  if (kind == "dontfork_after_spin") {  // Each rank loses its slot at a tick, and the next maps as much.
    void* start = obtain({"dontfork"}, bytes);
    for (const std::clock_t began = std::clock(); std::clock() - began < CLOCKS_PER_SEC / 4;) continue;
    return start;
  }
  if (kind == "sbrk") return sbrk(static_cast<intptr_t>(bytes));
  if (kind == "plug_in") return plug_in_array(dlopen(arguments.at(2).c_str(), RTLD_NOW));
  if (kind == "private_file") {
    const int file = open(arguments.at(2).c_str(), O_TMPFILE | O_RDWR, 0600);
    CHECK(ftruncate(file, static_cast<off_t>(bytes)) == 0);
    return mmap(nullptr, bytes, kReadWrite, MAP_PRIVATE, file, 0);
  }
  if (kind == "mlock" || kind == "mlockall") {
    void* address = allocate(bytes).data();
    CHECK((kind == "mlock" ? mlock(address, bytes) : mlockall(MCL_CURRENT | MCL_FUTURE)) == 0);
    return address;
  }
  if (kind == "sbrk_in_steps") {
    char* start = static_cast<char*>(sbrk(0));
    for (size_t at = 0; at < bytes; at += kStep) CHECK(sbrk(kStep) == start + at);
    return start;
  }
  char* start = reserve(size_t{1} << 40);
  if (kind == "opened") CHECK(mprotect(start, bytes, kReadWrite) == 0);
  if (kind == "committed") CHECK(mmap(start, bytes, kReadWrite, kPlain | MAP_FIXED, -1, 0) == start);
  for (size_t at = 0; kind == "opened_in_steps" && at < bytes; at += kStep)
    CHECK(mprotect(start + at, kStep, kReadWrite) == 0);
  return start;
}

// source KIND SIZE [PATH]
void source(const Arguments& arguments) {
  const size_t bytes = size_argument(arguments, 1);
  if (arguments.at(0) == "stack") return on_stack(bytes, sweep);
  if (arguments.at(0) == "thread_stack")
    return in_thread(bytes + 256 * kMiB, [=] { on_stack(bytes, sweep); });
  sweep(words_at(obtain(arguments, bytes), bytes));
}

// unticked KIND SIZE: as `source`, but no tick comes while the memory is filled, as on a very busy machine.
void unticked(const Arguments& arguments) {
  const size_t bytes = size_argument(arguments, 1);
  const Words data = words_at(obtain(arguments, bytes), bytes);
  constexpr uint64_t kTick = uint64_t{1} << 31;
  CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &kTick, nullptr, sizeof kTick) == 0);
  fill(data, 1);
  CHECK(syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, &kTick, nullptr, sizeof kTick) == 0);
  barrier();
}

// untouched_special SIZE: maps SIZE with special advice and as much in guarded stacks, and uses only other
// data.
void untouched_special(const Arguments& arguments) {
  constexpr size_t kStack = kMiB / 4;
  const size_t bytes = size_argument(arguments, 0);
  CHECK(madvise(map_anonymous(bytes).data(), bytes, MADV_DONTFORK) == 0);
  for (size_t at = 0; at < bytes; at += kStack)
    CHECK(mprotect(map_anonymous(kStack).data(), kPage, PROT_NONE) == 0);
  sweep(allocate(40 * kMiB));
}

// forking SIZE MORE: each rank has a child that keeps what the rank held at the fork, and takes MORE.
void forking(const Arguments& arguments) {
  const Words data = allocate(size_argument(arguments, 0));
  fill(data, 1);
  const pid_t child = fork();
  if (child == 0) {
    for (size_t left = size_argument(arguments, 1); left > 0; left -= kMiB) fill(map_anonymous(kMiB), 2);
    if (size_argument(arguments, 1) == 0) pause();
    _exit(0);
  }
  if (size_argument(arguments, 1) != 0) return expect_success(child);
  sweep(data);
  CHECK(kill(child, SIGKILL) == 0 && waitpid(child, nullptr, 0) == child);
}

// Each thread leaves a stack that was paged out, which glibc gives to the next or unmaps.
void stacks_end(const Arguments&) {
  for (const size_t stack_bytes : {16 * kMiB, 16 * kMiB, 64 * kMiB, 64 * kMiB}) {
    const uint64_t* was_paged = nullptr;
    in_thread(stack_bytes, [&] {
      on_stack(12 * kMiB, [&](Words data) {
        was_paged = &unloaded(data, 1)[data.size() / 2];
        CHECK(holds(data, 1));
      });
    });
    CHECK(!is_paged(was_paged));
    // The kernel is likely to put this where the stack was.
    const Words later =
        words_at(mmap(nullptr, stack_bytes, kReadWrite, MAP_SHARED | MAP_ANONYMOUS, -1, 0), kMiB);
    fill(later, 2);
    crowd_out();
    CHECK(holds(later, 2) && munmap(later.data(), stack_bytes) == 0);
  }
}

// The frames of the fork itself lie in memory that has been paged out.
void fork_on_paged_stack(const Arguments&) {
  on_stack(24 * kMiB, [](Words data) { unloaded(data, 1); });
  on_stack(12 * kMiB, [](Words data) {
    fill(data, 2);
    expect_snapshot(data, 2, fork);
  });
}

// reload PATH: a library's static data starts afresh each time that it is loaded.
void reload(const Arguments& arguments) {
  for (int round = 0; round < 2; ++round) {
    void* library = dlopen(arguments.at(0).c_str(), RTLD_NOW);
    const Words data = words_at(plug_in_array(library), 12 * kMiB);
    CHECK(is_zero(data));
    CHECK(holds(unloaded(data, 1), 1) && dlclose(library) == 0);
    crowd_out();
  }
}

void break_shrinks(const Arguments&) {
  constexpr intptr_t kBytes = 12 * kMiB;
  sbrk(static_cast<intptr_t>(kPage - reinterpret_cast<uintptr_t>(sbrk(0)) % kPage));
  const Words data = unloaded(words_at(sbrk(kBytes), kBytes), 1);
  constexpr size_t kKept = 5 * kMiB / sizeof(uint64_t);
  CHECK(brk(&data[kKept]) == 0 && brk(data.data() + data.size()) == 0);
  crowd_out();
  CHECK(holds(data.first(kKept), 1) && is_zero(data.subspan(kKept)));
}

void reservation_grows(const Arguments&) {
  char* start = reserve(12 * kMiB);
  CHECK(mprotect(start, 12 * kMiB, kReadWrite) == 0);
  unloaded(words_at(start, 12 * kMiB), 1);
  CHECK(mremap(start, 12 * kMiB, 9 * kMiB, 0) == start);
  const Words moved = words_at(mremap(start, 9 * kMiB, 20 * kMiB, MREMAP_MAYMOVE), 20 * kMiB);
  const size_t kept = 9 * kMiB / sizeof(uint64_t);
  CHECK(holds(moved.first(kept), 1) && is_zero(moved.subspan(kept)));
}

// random_reservation SEED: random calls on a reserved range, against a model of each page's protection and
// first word. The kernel says whether a page can be read and written.
void random_reservation(const Arguments& arguments) {
  constexpr size_t kPages = 4000;
  std::mt19937_64 random(std::stoul(arguments.at(0)) * 100 + rank);
  const Words words = words_at(reserve(kPages * kPage), kPages * kPage);
  std::vector<int> protections(kPages, PROT_NONE);
  std::vector<uint64_t> values(kPages);
  int echo[2] = {};
  CHECK(pipe(echo) == 0);
  for (int step = 1; step <= 90; ++step) {
    const size_t first = random() % 3 == 0 ? 0 : random() % kPages;
    const size_t count =
        1 + random() % (random() % 4 == 0 ? std::min<size_t>(20, kPages - first) : kPages - first);
    void* const part = &words[first * kPageWords];
    const int protection =
        std::array{PROT_NONE, PROT_READ, kReadWrite, kReadWrite, kReadWrite}.at(random() % 5);
    const uint64_t action = random() % 5;
    if (action == 0) CHECK(madvise(part, count * kPage, MADV_DONTNEED) == 0);
    if (action == 1) CHECK(mmap(part, count * kPage, protection, kPlain | MAP_FIXED, -1, 0) == part);
    if (action > 1) CHECK(mprotect(part, count * kPage, protection) == 0);
    if (action <= 1) std::fill_n(&values[first], count, 0);
    if (action >= 1) std::fill_n(&protections[first], count, protection);
    for (size_t page = first; action > 2 && protection == kReadWrite && page < first + count; ++page)
      words[page * kPageWords] = values[page] = random();
    if (step % 10 == 0) crowd_out();

    for (size_t page = 0; page < kPages; ++page) {
      uint64_t& word = words[page * kPageWords];
      CHECK(protections[page] == PROT_NONE || word == values[page]);
      if (random() % 64 != 0) continue;
      const bool reads = write(echo[1], &word, 1) == 1;
      const bool writes = reads && read(echo[0], &word, 1) == 1;
      if (char byte = 0; reads && !writes) CHECK(read(echo[0], &byte, 1) == 1);
      CHECK(((reads ? PROT_READ : 0) | (writes ? PROT_WRITE : 0)) == protections[page]);
    }
  }
}

}  // namespace

Scenarios source_scenarios() {
  return {{"source", source},
          {"forking", forking},
          {"unticked", unticked},
          {"untouched_special", untouched_special},
          {"stacks_end", stacks_end},
          {"fork_on_paged_stack", fork_on_paged_stack},
          {"reload", reload},
          {"break_shrinks", break_shrinks},
          {"reservation_grows", reservation_grows},
          {"random_reservation", random_reservation}};
}
