// Scenarios that do, to memory that has been paged out, what would go wrong with a plain shared mapping.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <random>
#include <thread>

#include "tests/programs/memory/memory.hpp"

namespace {

constexpr size_t kSize = 12 * kMiB;
constexpr size_t kPageWords = kPage / sizeof(uint64_t);

void system_calls(const Arguments& arguments) {
  const int file = open(arguments.at(0).c_str(), O_TMPFILE | O_RDWR, 0600);
  const Words source = allocate(kSize);
  fill(source, 1);
  const Words target = paged(allocate(kSize), 2);
  CHECK(write(file, source.data(), kSize) == kSize);
  CHECK(pread(file, target.data(), kSize, 0) == kSize);
  close(file);
  crowd_out();
  CHECK(holds(target, 1));
}

// The writers sleep now and then, so that the rank gives up its slot and is converted while they work.
void threads(const Arguments& arguments) {
  constexpr size_t kWriters = 3;
  const Words counters = words_at(std::calloc(kSize, 1), kSize);
  std::atomic<bool> stop = false;
  std::array<uint64_t, kWriters> rounds{};
  std::vector<std::thread> writers;
  writers.reserve(kWriters);
  for (size_t writer = 0; writer < kWriters; ++writer) {
    writers.emplace_back([&, writer] {
      for (; !stop; ++rounds[writer]) {
        for (size_t index = writer; index < counters.size(); index += 4 * kPageWords) ++counters[index];
        usleep(1000);
      }
    });
  }
  // The counters are in use, so the master may spare them.
  crowd_out(std::stoul(arguments.at(0)));
  unload_all_around(counters);
  crowd_out(std::stoul(arguments.at(0)));
  stop = true;
  for (std::thread& writer : writers) writer.join();
  for (size_t index = 0; index < counters.size(); index += 4 * kPageWords) {
    CHECK(std::ranges::equal(counters.subspan(index, kWriters), rounds));
  }
}

void stack_on_heap(const Arguments&) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, std::aligned_alloc(kPage, 8 * kMiB), 8 * kMiB);
  pthread_t thread{};
  const auto body = [](void*) -> void* {
    std::array<uint64_t, 1024> on_stack{};
    fill(on_stack, 5);
    CHECK(holds(paged(allocate(kSize), 1), 1) && holds(on_stack, 5));
    return nullptr;
  };
  CHECK(pthread_create(&thread, &attributes, body, nullptr) == 0 && pthread_join(thread, nullptr) == 0);
}

void forks(const Arguments&) {
  const Words data = paged(allocate(kSize), 1);
  std::thread([] {
    for (;; usleep(500)) std::fflush(nullptr), std::free(allocate(100).data());
  }).detach();

  // A child that is gone at once.
  pid_t child = fork();
  if (child == 0) {
    std::fill_n(data.begin(), kPageWords, 0);
    _exit(0);
  }
  expect_success(child);
  CHECK(holds(data, 1) && is_paged(data.data() + data.size() / 2));
  CHECK(std::system("exit 0") == 0);

  // One that lives on, having closed its descriptors as a daemon does.
  std::array<int, 2> go{};
  CHECK(pipe(go.data()) == 0);
  child = fork();
  if (child == 0) {
    dup2(go[0], 0);
    closefrom(3);
    char byte = 0;
    CHECK(read(0, &byte, 1) == 1 && holds(data, 1));
    fill(data.first(kMiB / 8), 3);
    CHECK(holds(data.first(kMiB / 8), 3));
    std::free(data.data());
    CHECK(is_zero(words_at(std::calloc(kMiB, 1), kMiB)));
    _exit(0);
  }
  CHECK(holds(data, 1));
  fill(data, 2);
  CHECK(write(go[1], "x", 1) == 1);
  expect_success(child);
  crowd_out();
  CHECK(holds(data, 2));
}

void zeros(const Arguments&) {
  std::vector<Words> pieces(600);
  for (Words& piece : pieces) fill(piece = allocate(20000), 1);
  const Words data = paged(map_anonymous(kSize), 1);
  for (size_t index = 0; index < pieces.size(); ++index) {
    if (index % 50 != 0) std::free(pieces[index].data());
  }
  CHECK(madvise(&data[3 * kPageWords], 5 * kPage, MADV_DONTNEED) == 0);
  CHECK(madvise(&data[kSize / 16], kSize / 2, MADV_DONTNEED) == 0);
  for (int round = 0; round < 2; ++round) {
    CHECK(is_zero(data.subspan(3 * kPageWords, 5 * kPageWords)) && is_zero(data.subspan(kSize / 16)));
    CHECK(holds(data.first(3 * kPageWords), 1) && data[8 * kPageWords] != 0 && data[kSize / 16 - 1] != 0);
    crowd_out();
  }
  for (size_t index = 0; index < pieces.size(); ++index) {
    CHECK(is_zero(words_at(std::calloc(20000, 1), 20000)));
    CHECK(index % 50 != 0 || holds(pieces[index], 1));
  }
}

// reused_zeros HOW: memory that was paged out and given up reads as zeros, also once it is paged out again.
void reused_zeros(const Arguments& arguments) {
  constexpr int kDontneedLocked = 24;
  Words data = unloaded(map_anonymous(kSize), 1);
  if (arguments.at(0) == "munmap") {
    CHECK(munmap(data.data(), kSize) == 0);
    data = map_anonymous(kSize);
  } else {
    CHECK(madvise(data.data(), kSize, arguments.at(0) == "dontneed" ? MADV_DONTNEED : kDontneedLocked) == 0);
  }
  for (size_t index = 0; index < data.size(); index += 2 * kPageWords) data[index] = 0;
  const Words neighbour = unloaded(map_anonymous(kSize), 2);
  CHECK(is_zero(data) && holds(neighbour, 2));
}

bool faults_on_write(uint64_t& word) {
  static sigjmp_buf escape;
  std::signal(SIGSEGV, [](int) { siglongjmp(escape, 1); });
  if (sigsetjmp(escape, 1) != 0) return true;
  volatile uint64_t& live = word;
  live = live;
  return false;
}

void protection(const Arguments&) {
  const Words before = map_anonymous(kSize);
  fill(before, 1);
  CHECK(mprotect(&before[kPageWords], kSize - 2 * kPage, PROT_NONE) == 0);
  const Words after = paged(map_anonymous(kSize), 2);
  CHECK(mprotect(&after[kPageWords], kSize - 2 * kPage, PROT_READ) == 0);
  crowd_out();
  for (const Words data : {before, after}) {
    CHECK(is_paged(&data[data.size() / 2]));
    CHECK(!faults_on_write(data.front()) && !faults_on_write(data.back()));
    CHECK(faults_on_write(data[kPageWords]) && faults_on_write(data[data.size() / 2]));
    CHECK(mprotect(data.data(), kSize, PROT_READ | PROT_WRITE) == 0);
  }
  CHECK(holds(before, 1) && holds(after, 2));
}

void moved_protection(const Arguments&) {
  for (const size_t bytes : {16 * kPage, 3 * kMiB, 4 * kMiB, 5 * kMiB + kPage}) {
    Words data = map_anonymous(bytes);
    fill(data, 1);
    map_anonymous(bytes);  // In the way of growing in place.
    CHECK(mprotect(data.data(), bytes, PROT_READ) == 0);
    data = words_at(mremap(data.data(), bytes, 5 * bytes, MREMAP_MAYMOVE), bytes);
    CHECK(holds(data, 1) && faults_on_write(data.front()) && faults_on_write(data.back()));
    CHECK(munmap(data.data(), 5 * bytes) == 0);
    for (int count = 0; count < 12; ++count) CHECK(!faults_on_write(map_anonymous(bytes).front()));
  }
}

// Each move leaves seams, at which the kernel sees several mappings, and the next move crosses them.
void moved_again(const Arguments&) {
  for (size_t bytes = 3 * kPage; bytes < 4 * kMiB; bytes *= 3) {
    Words data = map_anonymous(bytes);
    fill(data, 1);
    for (size_t size = bytes; size < 5 * bytes; size += bytes) {
      map_anonymous(size);  // In the way of growing in place.
      data = words_at(mremap(data.data(), size, size + bytes, MREMAP_MAYMOVE), size + bytes);
      CHECK(holds(data.first(size / sizeof(uint64_t)), 1) && is_zero(data.subspan(size / sizeof(uint64_t))));
      fill(data, 1);
    }
  }
}

// Its stack is paged out while it is suspended.
void coroutine(const Arguments&) {
  static ucontext_t caller;
  static ucontext_t routine;
  static const Words stack = paged(map_anonymous(kSize), 1).subspan(kSize / 16, kMiB / 8);
  getcontext(&routine);
  routine.uc_stack = {stack.data(), 0, kMiB};
  routine.uc_link = &caller;
  const auto body = [] {
    std::array<uint64_t, 1024> on_stack{};
    fill(on_stack, 5);
    CHECK(mprotect(stack.data(), kPage, PROT_NONE) == 0 && holds(on_stack, 5));
  };
  makecontext(&routine, body, 0);
  CHECK(swapcontext(&caller, &routine) == 0);
}

// Random calls on a few mappings, against a model that holds the first word of each page.
void random_mappings(const Arguments& arguments) {
  struct Mapping {
    uint64_t* start;
    std::vector<uint64_t> pages;
  };
  std::mt19937_64 random(std::stoul(arguments.at(0)) * 100 + rank);
  const auto below = [&](size_t limit) { return random() % limit; };
  const auto some_pages = [&] { return 1 + below(below(2) == 0 ? 40 : 2000); };
  constexpr int kPlain = MAP_PRIVATE | MAP_ANONYMOUS;
  std::vector<Mapping> mappings;
  for (int step = 1; step <= 240; ++step) {
    if (mappings.size() < 5) {
      const size_t count = some_pages();
      mappings.push_back({map_anonymous(count * kPage).data(), std::vector<uint64_t>(count)});
    }
    std::swap(mappings[below(mappings.size())], mappings.back());
    auto& [start, pages] = mappings.back();
    const size_t first = below(pages.size());
    const size_t count = 1 + below(pages.size() - first);
    void* const part = start + first * kPageWords;
    const size_t action = below(8);
    if (action == 0) {
      CHECK(munmap(part, (pages.size() - first) * kPage) == 0);
      pages.resize(first);
    } else if (action == 1) {
      const size_t size = some_pages();
      start = words_at(mremap(start, pages.size() * kPage, size * kPage, MREMAP_MAYMOVE), kPage).data();
      pages.resize(size);
    } else if (action == 2 || action == 3) {
      CHECK(action == 2
                ? madvise(part, count * kPage, MADV_DONTNEED) == 0
                : mmap(part, count * kPage, PROT_READ | PROT_WRITE, kPlain | MAP_FIXED, -1, 0) == part);
      std::fill_n(&pages[first], count, 0);
    } else if (action == 4) {
      CHECK(mprotect(part, count * kPage, PROT_READ) == 0 &&
            mprotect(part, count * kPage, PROT_READ | PROT_WRITE) == 0);
    } else {
      for (size_t page = first; page < first + count; ++page)
        start[page * kPageWords] = pages[page] = random();
    }
    if (pages.empty()) mappings.pop_back();
    if (step % 40 == 0) crowd_out();
    for (const Mapping& mapping : mappings) {
      for (size_t page = 0; page < mapping.pages.size(); ++page)
        CHECK(mapping.start[page * kPageWords] == mapping.pages[page]);
    }
  }
}

// traced SIZE plain|aio, with libio_tracer.so preloaded: keeps changing an array that the tracer reads.
void traced(const Arguments& arguments) {
  const auto use = reinterpret_cast<void (*)(const uint64_t*, size_t)>(dlsym(RTLD_DEFAULT, "io_tracer_use"));
  CHECK(use != nullptr);
  const bool has_aio = arguments.at(1) == "aio";
  uint64_t context = 0;
  CHECK(!has_aio || syscall(SYS_io_setup, 1, &context) == 0);
  const Words data = allocate(size_argument(arguments, 0));
  fill(data, 1);
  for (uint64_t seed = 1; seed <= 8; ++seed) {
    // A fetch needs a plan, which the tracer's reads would disturb. A test for pins comes at the first
    // page-out.
    if (seed == (has_aio ? 1 : 5)) use(data.data(), data.size());
    barrier();
    CHECK(holds(data, seed));
    fill(data, seed + 1);
  }
}

}  // namespace

Scenarios meaning_scenarios() {
  return {{"system_calls", system_calls},
          {"threads", threads},
          {"stack_on_heap", stack_on_heap},
          {"fork", forks},
          {"zeros", zeros},
          {"reused_zeros", reused_zeros},
          {"protection", protection},
          {"moved_protection", moved_protection},
          {"moved_again", moved_again},
          {"coroutine", coroutine},
          {"traced", traced},
          {"random_mappings", random_mappings}};
}
