#include "libbdmpi/heap/owners.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unwind.h>

#include <algorithm>
#include <utility>

#include "common/page_cache.hpp"
#include "libbdmpi/abi/python.hpp"
#include "libbdmpi/heap/adoption.hpp"

namespace bdmpi::heap::owners {
namespace {

constexpr uint64_t kExtentParts = kExtentBytes / kPartBytes;

// `have_grown` needs this many new parts, and a quarter of those there were, so it is set only a few dozen
// times.
constexpr uint64_t kLeastGrowth = 8 * kMiB / kPartBytes;

struct Traffic {
  std::atomic<uint64_t> read;
  std::atomic<uint64_t> written;
};

struct Owner {
  Traffic traffic;
  uint64_t parts;
  uint64_t most_parts;
  uint64_t reported_parts;
  std::atomic<trace::SiteTraffic*> mirror;
};

struct ExtentOwners {
  std::array<std::atomic<uint16_t>, kExtentParts> of_part;
  Traffic unowned;
  uint64_t dirty;
  bool is_reported;
};

// The tables begin as zeros, and only what is touched of them takes memory.
struct Tables {
  std::span<Owner> owners;
  std::span<ExtentOwners> extents;
  std::pair<uintptr_t, uintptr_t> unwinder;
  std::mutex mutex{};
  abi::Stacks stacks{};
  uint64_t new_parts = 0;  // By which the owners' peaks have risen since the last report.
  uint64_t reported_parts = 0;
};
Tables* tables = nullptr;

__attribute__((tls_model("initial-exec"))) thread_local bool is_noting = false;

template <class T>
std::span<T> map_zeros(size_t count) {
  void* memory = sys::raw_mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);
  if (memory == MAP_FAILED) return {};
  sys::raw_madvise(memory, count * sizeof(T), MADV_NOHUGEPAGE);
  return {static_cast<T*>(memory), count};
}

// The holder may be waiting for the loader's lock, under which the loader allocates. So this gives up.
std::unique_lock<std::mutex> try_to_lock_tables() {
  constexpr int kTries = 1000;
  std::unique_lock lock(tables->mutex, std::try_to_lock);
  for (int tries = 0; !lock && tries < kTries && !lock.try_lock(); ++tries) sched_yield();
  return lock;
}

void give(const void* address, size_t bytes, uint32_t owner) {
  const uintptr_t first = reinterpret_cast<uintptr_t>(address) - Space::get().heap_start();
  for (uint64_t part = round_up(first, kPartBytes) / kPartBytes; part * kPartBytes < first + bytes; ++part) {
    if (part / kExtentParts >= tables->extents.size()) break;
    std::atomic<uint16_t>& entry = tables->extents[part / kExtentParts].of_part[part % kExtentParts];
    --tables->owners[entry.load(std::memory_order_relaxed)].parts;
    ++tables->owners[owner].parts;
    entry.store(static_cast<uint16_t>(owner), std::memory_order_relaxed);
  }
  if (owner == 0) return;
  const uint64_t rise = excess(tables->owners[owner].parts, tables->owners[owner].most_parts);
  tables->owners[owner].most_parts += rise;
  tables->new_parts += rise;
  if (tables->new_parts >= std::max(kLeastGrowth, tables->reported_parts / 4)) have_grown = true;
}

bool is_in_heap(const void* address) {
  const auto first = reinterpret_cast<uintptr_t>(address);
  return Space::get().owns({first, first + 1});
}

void share_out(Space& space, uint64_t extent, uint64_t bytes, std::atomic<uint64_t> Traffic::*direction) {
  if (!are_watched || bytes == 0) return;
  ExtentOwners& entry = tables->extents[extent];
  const auto owned =
      static_cast<uint64_t>(std::ranges::count_if(entry.of_part, [](uint16_t owner) { return owner != 0; }));
  if (owned == 0 || space.table()[extent].traits.region != 0) {
    entry.unowned.*direction += bytes;
    return;
  }
  for (const uint16_t owner : entry.of_part) {
    if (owner == 0) continue;
    tables->owners[owner].traffic.*direction += bytes / owned;
    if (trace::SiteTraffic* mirror = tables->owners[owner].mirror)
      (direction == &Traffic::read ? mirror->read : mirror->written) += bytes / owned;
  }
}

}  // namespace

void start_watching() {
  Space& space = Space::get();
  tables = new Tables{map_zeros<Owner>(abi::Stacks::kMost + 1),
                      map_zeros<ExtentOwners>(space.table().capacity_pages() / kExtentPages),
                      abi::bounds_of_module_at(reinterpret_cast<uintptr_t>(&_Unwind_Backtrace))};
  pthread_atfork(nullptr, nullptr, [] { are_watched = false; });
  are_watched = !tables->owners.empty() && !tables->extents.empty();
}

void note_allocation(const void* address, size_t bytes, const char* call, const void* caller, CallSite site) {
  const auto from = reinterpret_cast<uintptr_t>(caller);
  // The unwinder allocates under a lock of its own.
  if (is_noting || !is_in_heap(address) || (from >= tables->unwinder.first && from < tables->unwinder.second))
    return;
  is_noting = true;
  const int error = errno;
  const char* script = bytes >= kPartBytes && abi::is_python_extension(from) ? abi::python_place() : nullptr;
  if (const auto lock = try_to_lock_tables())
    give(address, bytes, tables->stacks.number_of(site, call, script));
  errno = error;
  is_noting = false;
}

void note_release(const void* address, size_t bytes) {
  if (is_noting || !is_in_heap(address)) return;
  if (const auto lock = try_to_lock_tables()) give(address, bytes, 0);
}

void note_read(Space& space, uint64_t extent, uint64_t bytes) {
  share_out(space, extent, bytes, &Traffic::read);
}

void note_written(Space& space, uint64_t extent, uint64_t bytes) {
  share_out(space, extent, bytes, &Traffic::written);
}

void note_dirty(Space& space, uint64_t extent, uint64_t bytes) {
  if (are_watched)
    note_written(space, extent, excess(std::exchange(tables->extents[extent].dirty, bytes), bytes));
}

// It may have been read and changed since the last look.
void note_eviction(Space& space, uint64_t extent) {
  if (!are_watched) return;
  if (const auto counts = cachestat(space.scratch().fd(), {extent * kExtentBytes, kExtentBytes})) {
    const Extent& entry = space.table()[extent];
    if (entry.was_evicted)
      note_read(space, extent, excess(counts->cached * kPageBytes, entry.use.resident_bytes()));
    note_dirty(space, extent, counts->dirty * kPageBytes);
  }
  note_dirty(space, extent, 0);
}

void report(const std::function<void(const Use&)>& visit) {
  if (!are_watched) return;
  std::vector<Use> uses;
  if (const auto lock = try_to_lock_tables()) {
    have_grown = false;
    tables->new_parts = tables->reported_parts = 0;
    for (uint32_t number = 1; number <= tables->stacks.size(); ++number) {
      Owner& owner = tables->owners[number];
      tables->reported_parts += owner.parts;
      if (trace::SiteTraffic* mirror = owner.mirror.exchange(nullptr)) mirror->read = mirror->written = 0;
      const Use use{number,
                    &tables->stacks[number],
                    0,
                    nullptr,
                    owner.most_parts * kPartBytes,
                    owner.traffic.read.exchange(0),
                    owner.traffic.written.exchange(0)};
      if (std::exchange(owner.reported_parts, owner.most_parts) != owner.most_parts ||
          use.read + use.written != 0)
        uses.push_back(use);
    }
  }
  Space& space = Space::get();
  std::unique_lock lock(space.mutex());
  for (uint64_t index = 0; index < space.table().all().end_extent(); ++index) {
    ExtentOwners& entry = tables->extents[index];
    const bool is_adopted = space.table()[index].traits.region != 0;
    const bool is_new = is_adopted && !std::exchange(entry.is_reported, true);
    if (!is_new && entry.unowned.read + entry.unowned.written == 0) continue;
    const auto address = is_adopted ? reinterpret_cast<uintptr_t>(space.address_of(index * kExtentPages)) : 0;
    uses.push_back({0, nullptr, address, is_adopted ? kind_of_memory(address) : nullptr,
                    is_new ? kExtentBytes : 0, entry.unowned.read.exchange(0),
                    entry.unowned.written.exchange(0)});
  }
  lock.unlock();
  for (const Use& use : uses) visit(use);
}

void mirror_largest(std::span<trace::SiteTraffic> sites, const std::function<uint64_t(uint32_t)>& site_of) {
  if (!are_watched) return;
  const auto lock = try_to_lock_tables();
  if (!lock) return;
  std::vector<uint32_t> numbers;
  for (uint32_t number = 1; number <= tables->stacks.size(); ++number) {
    if (tables->owners[number].mirror != nullptr) return;  // The last report did not get the lock.
    if (tables->owners[number].parts != 0) numbers.push_back(number);
  }
  std::ranges::sort(numbers, std::greater(), [](uint32_t number) { return tables->owners[number].parts; });
  for (size_t index = 0; index < std::min(sites.size(), numbers.size()); ++index) {
    Owner& owner = tables->owners[numbers[index]];
    sites[index].site = site_of(numbers[index]);
    sites[index].size = owner.most_parts * kPartBytes;
    sites[index].read = sites[index].written = 0;
    if (sites[index].site != 0) owner.mirror = &sites[index];
  }
}

}  // namespace bdmpi::heap::owners
