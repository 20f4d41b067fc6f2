#include "common/store/arena.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "common/segment.hpp"

namespace bdmpi {
namespace {

// A slab opens with a count of sharers for each of its lines. Only those who share a record touch them.
constexpr uint64_t kPageLines = kPageBytes / kCacheLine;
constexpr uint64_t kCountLines = kPageLines * sizeof(uint32_t) / kCacheLine;
constexpr std::array<uint64_t, kSlabClasses> kRecordLines{1, 2, 5, 10, 20, 30};

constexpr std::array<uint64_t, kSlabClasses> kAllRecords = [] {
  std::array<uint64_t, kSlabClasses> starts{};
  for (size_t i = 0; i < kSlabClasses; ++i) {
    for (uint64_t line = kCountLines; line + kRecordLines[i] <= kPageLines; line += kRecordLines[i]) {
      starts[i] |= bit_run(line, 1);
    }
  }
  return starts;
}();

// A punch visits the page tables of every process of the node. So the arenas' first pages, this much in all,
// are never punched, and the others only several at a time.
constexpr uint64_t kWarmPages = 4 * kMiB / kPageBytes;
constexpr int kPunchPages = 16;

uint64_t lowest(uint64_t bits) { return static_cast<uint64_t>(std::countr_zero(bits)); }
uint64_t bytes_of(uint64_t page_bits) { return static_cast<uint64_t>(std::popcount(page_bits)) * kPageBytes; }
uint64_t first_bits(uint64_t count) { return count == 0 ? 0 : bit_run(0, std::min(count, kBlockPages)); }
uint64_t line_of(Ref record) { return static_cast<uint64_t>(record) % kPageBytes / kCacheLine; }

// The positions at which `count` set bits in a row start.
uint64_t run_starts(uint64_t bits, uint64_t count) {
  for (uint64_t length = 1; length < count;) {
    const uint64_t shift = std::min(length, count - length);
    bits &= bits >> shift;
    length += shift;
  }
  return bits;
}

}  // namespace

Arena::Arena(Segment& segment, int owner)
    : segment_(segment),
      layout_(segment.config()),
      base_(segment.arenas().data()),
      blocks_(reinterpret_cast<BlockState*>(base_ + layout_.blocks_at)),
      pages_(reinterpret_cast<PageState*>(base_ + layout_.pages_at)),
      first_page_(static_cast<uint64_t>(owner) * layout_.slave_blocks * kBlockPages),
      end_page_(first_page_ +
                (owner == segment.config().slaves() ? layout_.master_pages : layout_.slave_pages)) {}

Ref Arena::allocate(size_t bytes) {
  if (bytes > kRecordLines.back() * kCacheLine) {
    const uint64_t count = round_up(bytes, kPageBytes) / kPageBytes;
    const uint64_t page = take_pages(count);
    if (page == kNoPage) return Ref{};
    pages_[page].run_pages = static_cast<uint8_t>(count);
    return ref_of(page);
  }
  size_t slab_class = 0;
  while (bytes > kRecordLines[slab_class] * kCacheLine) ++slab_class;
  Supply& supply = supplies_[slab_class];
  if (supply.lines == 0 && !reuse_slab(slab_class) && !start_slab(slab_class)) return Ref{};
  const uint64_t line = lowest(supply.lines);
  supply.lines &= supply.lines - 1;
  // A receiver was the last to read the next record. Taking it back now keeps that off the next send's path.
  if (supply.lines != 0)
    sys::prefetch_to_write(static_cast<std::byte*>(address(ref_of(supply.page))) +
                           lowest(supply.lines) * kCacheLine);
  return Ref{static_cast<uint64_t>(ref_of(supply.page)) + line * kCacheLine};
}

void Arena::free(Ref record) {
  const uint64_t page = page_of(record);
  if (line_of(record) == 0) {
    free_pages(page, pages_[page].run_pages);
  } else {
    free_lines(page, bit_run(line_of(record), 1));
  }
}

std::atomic<uint32_t>& Arena::sharers(Ref record) const {
  const uint64_t page = page_of(record);
  if (line_of(record) == 0) return pages_[page].sharers;
  return static_cast<std::atomic<uint32_t>*>(address(ref_of(page)))[line_of(record)];
}

void Arena::close() {
  for (Supply& supply : supplies_) {
    if (supply.lines != 0) free_lines(supply.page, std::exchange(supply.lines, 0));
  }
}

// A bit of `partial` may be stale. But only the owner gives a page its class, and a page that is not a slab
// has no free lines.
bool Arena::reuse_slab(size_t slab_class) {
  for (uint64_t first = first_page_; first < end_page_; first += kBlockPages) {
    std::atomic<uint64_t>& partial = blocks_[first / kBlockPages].partial[slab_class];
    for (uint64_t bits = partial.load(); bits != 0; bits &= bits - 1) {
      partial &= ~bit_run(lowest(bits), 1);
      const uint64_t page = first + lowest(bits);
      if (pages_[page].slab_class != slab_class) continue;
      supplies_[slab_class] = {page, pages_[page].free_lines.exchange(0)};
      if (supplies_[slab_class].lines != 0) return true;
    }
  }
  return false;
}

bool Arena::start_slab(size_t slab_class) {
  const uint64_t page = take_pages(1);
  if (page == kNoPage) return false;
  pages_[page].slab_class = static_cast<uint8_t>(slab_class);
  std::memset(address(ref_of(page)), 0, kCountLines * kCacheLine);
  supplies_[slab_class] = {page, kAllRecords[slab_class]};
  return true;
}

void Arena::free_lines(uint64_t page, uint64_t lines) {
  PageState& state = pages_[page];
  const size_t slab_class = state.slab_class;
  uint64_t before = state.free_lines.load(std::memory_order_relaxed);
  uint64_t after = 0;
  do {
    after = (before | lines) == kAllRecords[slab_class] ? 0 : before | lines;
  } while (!state.free_lines.compare_exchange_weak(before, after));
  if (after == 0) {
    free_pages(page, 1);
  } else if (before == 0) {
    blocks_[page / kBlockPages].partial[slab_class] |= bit_run(page % kBlockPages, 1);
  }
}

// The lowest run that fits, so that steady traffic stays in the warm pages.
uint64_t Arena::take_pages(uint64_t count) {
  for (uint64_t first = first_page_; first < end_page_; first += kBlockPages) {
    BlockState& block = blocks_[first / kBlockPages];
    uint64_t used = block.used.load();
    while (const uint64_t starts = run_starts(~used & first_bits(end_page_ - first), count)) {
      const uint64_t run = bit_run(lowest(starts), count);
      if (!block.used.compare_exchange_weak(used, used | run)) continue;
      if (const uint64_t fresh = run & ~block.touched.load(); fresh != 0) {
        segment_.node().store.shared_bytes += bytes_of(fresh);
        block.touched |= fresh;
      }
      return first + lowest(starts);
    }
  }
  return kNoPage;
}

void Arena::free_pages(uint64_t page, uint64_t count) {
  blocks_[page / kBlockPages].used &= ~bit_run(page % kBlockPages, count);
  punch_idle(page / kBlockPages);
}

void Arena::punch_idle(uint64_t block) {
  const auto slaves = static_cast<uint64_t>(segment_.config().slaves());
  const uint64_t index = block - std::min(block / layout_.slave_blocks, slaves) * layout_.slave_blocks;
  const uint64_t cold = ~first_bits(excess(kWarmPages / (slaves + 1), index * kBlockPages));

  // The pages count as used while they are punched, so the owner passes them by.
  BlockState& state = blocks_[block];
  uint64_t used = state.used.load();
  uint64_t idle = 0;
  do {
    idle = state.touched.load() & ~used & cold;
    const bool abandoned = used == 0 && index > 0;
    if (std::popcount(idle) < (abandoned ? 1 : kPunchPages)) return;
  } while (!state.used.compare_exchange_weak(used, used | idle));

  for (uint64_t left = idle; left != 0;) {
    const uint64_t first = lowest(left);
    const auto count = static_cast<uint64_t>(std::countr_one(left >> first));
    const uint64_t run = bit_run(first, count);
    left &= ~run;
    void* start = address(ref_of(block * kBlockPages + first));
    if (sys::raw_madvise(start, count * kPageBytes, MADV_REMOVE) != 0) continue;
    segment_.node().store.shared_bytes -= bytes_of(state.touched.fetch_and(~run) & run);
  }
  state.used &= ~idle;
}

}  // namespace bdmpi
