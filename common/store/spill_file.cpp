#include "common/store/spill_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <string>
#include <system_error>
#include <vector>

#include "common/holes.hpp"
#include "common/linux.hpp"
#include "common/scratch_folder.hpp"
#include "common/segment.hpp"
#include "support/transfer.hpp"

namespace bdmpi {
namespace {

// An extent's word is kFree, or kClosing plus its users.
constexpr uint32_t kFree = 0;
constexpr uint32_t kClosing = 1;

off_t to_off(uint64_t value) { return static_cast<off_t>(value); }
uint64_t bytes_of(uint64_t page_bits) { return static_cast<uint64_t>(std::popcount(page_bits)) * kPageBytes; }

SpillRange whole_pages(SpillRange range) {
  const uint64_t offset = round_down(range.offset, kPageBytes);
  return {offset, round_up(range.end(), kPageBytes) - offset};
}

// Calls visit(word, bits) for the range's part of a bitmap of pages.
template <class Visit>
void for_each_word(std::atomic<uint64_t>* bitmap, SpillRange range, Visit visit) {
  const uint64_t end = whole_pages(range).end() / kPageBytes;
  for (uint64_t page = range.offset / kPageBytes; page < end;) {
    const uint64_t count = std::min(end - page, 64 - page % 64);
    visit(bitmap[page / 64], bit_run(page % 64, count));
    page += count;
  }
}

}  // namespace

SpillFile::SpillFile(Segment& segment)
    : fd_(segment.files().spill.get()),
      folder_(segment.config().scratch.data()),
      state_(segment.node().store) {
  const StoreLayout layout(segment.config());
  extents_ = reinterpret_cast<std::atomic<uint32_t>*>(segment.arenas().data() + layout.extents_at);
  cached_ = reinterpret_cast<std::atomic<uint64_t>*>(segment.arenas().data() + layout.cached_at);
}

uint64_t SpillFile::claim(uint64_t bytes) const {
  const uint64_t count = round_up(std::min(bytes, 2 * kMaxSpillBytes), kSpillExtentBytes) / kSpillExtentBytes;
  for (uint64_t first = 0; first + count <= kMaxSpillBytes / kSpillExtentBytes;) {
    uint64_t free = 0;
    while (free < count && extents_[first + free].load() == kFree) ++free;
    if (free < count) {
      first += free + 1;
      continue;
    }
    uint64_t taken = 0;
    uint32_t expected = kFree;
    while (taken < count && extents_[first + taken].compare_exchange_strong(expected, kClosing + 1)) ++taken;
    if (taken == count) {
      const uint64_t end = (first + count) * kSpillExtentBytes;
      uint64_t known = state_.spill_end.load();
      while (known < end && !state_.spill_end.compare_exchange_weak(known, end)) {
      }
      return first * kSpillExtentBytes;
    }
    for (; taken > 0; --taken) leave((first + taken - 1) * kSpillExtentBytes);
  }
  throw ScratchError(EFBIG, "no room for a message of " + format_bytes(bytes) + ": a node buffers at most " +
                                format_bytes(kMaxSpillBytes) + "; receive sooner or use more nodes");
}

bool SpillFile::join(uint64_t offset) const {
  std::atomic<uint32_t>& word = extents_[offset / kSpillExtentBytes];
  uint32_t seen = word.load();
  while (seen > kClosing && !word.compare_exchange_weak(seen, seen + 1)) {
  }
  return seen > kClosing;
}

void SpillFile::leave(uint64_t offset) const {
  std::atomic<uint32_t>& word = extents_[offset / kSpillExtentBytes];
  if (--word != kClosing) return;
  punch({round_down(offset, kSpillExtentBytes), kSpillExtentBytes});
  word = kFree;
}

uint32_t SpillFile::users(uint64_t offset) const {
  return std::max(extents_[offset / kSpillExtentBytes].load(), kClosing) - kClosing;
}

void SpillFile::reserve(SpillRange range) const {
  check_size_limit(range.end());
  while (fallocate(fd_, 0, to_off(range.offset), to_off(range.bytes)) != 0) {
    if (errno == EOPNOTSUPP) return write(range, std::vector<std::byte>(range.bytes).data(), range.bytes);
    if (errno != EINTR) fail(errno, "extend", range.bytes);
  }
}

void SpillFile::write(SpillRange range, const std::byte* data, uint64_t needed) const {
  check_size_limit(range.end());
  const Transferred written = write_all_at(fd_, data, range.bytes, range.offset);
  if (written.error != 0) fail(written.error, "write a message to", needed - written.bytes);
}

void SpillFile::read(SpillRange range, std::byte* data) const {
  const Transferred got = read_all_at(fd_, data, range.bytes, range.offset);
  if (got.error != 0) fail(got.error, "read a message from", 0);
  std::memset(data + got.bytes, 0, range.bytes - got.bytes);  // That was never written.
}

void SpillFile::check_write_back() const {
  if (const int error = take_write_back_error(fd_)) fail(error, "write back", 0);
}

// Nothing counts on a hole reading as zeros, so after a failure the space is just written over when the
// extent is used again. A write-back that fails in here is still reported to the next call that asks.
void SpillFile::punch(SpillRange range) const {
  range = whole_pages(range);
  if (punch_hole(fd_, range.offset, range.bytes) != 0)
    posix_fadvise(fd_, to_off(range.offset), to_off(range.bytes), POSIX_FADV_DONTNEED);
  uncount(range);
}

// The counter rises before a bit is set and falls after one is cleared, so it never passes below zero.
bool SpillFile::count_cached(SpillRange range) const {
  bool any_new = false;
  for_each_word(cached_, range, [&](std::atomic<uint64_t>& word, uint64_t bits) {
    const uint64_t fresh = bits & ~word.load();
    if (fresh == 0) return;
    any_new = true;
    state_.spill_cached_bytes += bytes_of(fresh);
    if (const uint64_t raced = word.fetch_or(fresh) & fresh) state_.spill_cached_bytes -= bytes_of(raced);
  });
  return any_new;
}

void SpillFile::uncount(SpillRange range) const {
  for_each_word(cached_, range, [&](std::atomic<uint64_t>& word, uint64_t bits) {
    if ((word.load() & bits) != 0) state_.spill_cached_bytes -= bytes_of(word.fetch_and(~bits) & bits);
  });
}

bool SpillFile::any_cached(SpillRange range) const {
  uint64_t found = 0;
  for_each_word(cached_, range, [&](std::atomic<uint64_t>& word, uint64_t bits) { found |= word & bits; });
  return found != 0;
}

void SpillFile::cache_as_huge_page(uint64_t extent) const {
  const SpillRange range{extent, kSpillExtentBytes};
  if (any_cached(range)) return;
  check_size_limit(range.end());
  if (fallocate(fd_, 0, to_off(range.offset), to_off(range.bytes)) != 0) return;
  const sys::Mapping view(fd_, range.offset, range.bytes);
  sys::raw_madvise(view.data(), range.bytes, MADV_HUGEPAGE);
  sys::raw_madvise(view.data(), range.bytes, MADV_RANDOM);
  if (sys::raw_madvise(view.data(), kPageBytes, MADV_POPULATE_READ) == 0) count_cached(range);
}

void SpillFile::start_reading(SpillRange range) const {
  posix_fadvise(fd_, to_off(range.offset), to_off(range.bytes), POSIX_FADV_WILLNEED);
}

void SpillFile::start_writing(SpillRange range) const {
  // Without waiting, this does not use up the report of a failure.
  sync_file_range(fd_, to_off(range.offset), to_off(range.bytes), SYNC_FILE_RANGE_WRITE);
}

// As a user of the extent, we cannot leave a page counted after the last user has cleared it.
void SpillFile::evict(SpillRange range) const {
  if (!any_cached(range) || !join(range.offset)) return;
  try {
    evict_joined(whole_pages(range));
  } catch (...) {
    leave(range.offset);
    throw;
  }
  leave(range.offset);
}

void SpillFile::evict_joined(SpillRange range) const {
  if (const int error = sys::drop_cache(fd_, range.offset, range.bytes))
    fail(error, "write back", range.bytes);
  const sys::Mapping view(fd_, range.offset, range.bytes);

  // A writer counts its pages after it has written them, so either it counts them after this or we see them.
  uncount(range);
  std::array<unsigned char, kSpillExtentBytes / kPageBytes> resident{};
  if (mincore(view.data(), range.bytes, resident.data()) != 0) return;
  for (uint64_t page = 0; page < range.bytes / kPageBytes; ++page) {
    if ((resident[page] & 1U) != 0) count_cached({range.offset + page * kPageBytes, kPageBytes});
  }
}

// The kernel would send SIGXFSZ, which kills.
void SpillFile::check_size_limit(uint64_t end) const {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || end <= limit.rlim_cur) return;
  throw ScratchError(EFBIG, std::string("the spill file in scratch folder ") + folder_ +
                                " would pass the file size limit of " + format_bytes(limit.rlim_cur) +
                                "; raise it with ulimit -f");
}

void SpillFile::fail(int error, const char* action, uint64_t needed) const {
  const std::string folder = std::string("scratch folder ") + folder_;
  if (error == ENOSPC || error == EDQUOT) {
    const std::string need = needed == 0 ? "" : " (a message needs " + format_bytes(needed) + " more)";
    throw ScratchError(error, folder + " is full" + need + "; free space or pass -wd");
  }
  throw std::system_error(error, std::generic_category(),
                          std::string("cannot ") + action + " the spill file in " + folder);
}

uint64_t OpenExtent::cut(uint64_t bytes, uint64_t alignment) {
  if (round_up(next_, alignment) + bytes > extent_.end()) {
    close();
    extent_ = {file_.claim(kSpillExtentBytes), kSpillExtentBytes};
    next_ = extent_.offset;
  }
  const uint64_t offset = round_up(next_, alignment);
  next_ = offset + bytes;
  file_.join(offset);
  return offset;
}

void OpenExtent::close() {
  if (extent_.bytes != 0) file_.leave(std::exchange(extent_, {}).offset);
}

void OpenExtent::close_if_unused() {
  if (extent_.bytes != 0 && file_.users(extent_.offset) == 1) close();
}

}  // namespace bdmpi
