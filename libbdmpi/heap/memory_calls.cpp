// Plain memory comes from the heap's own range (mappings.hpp). All else is the kernel's business, bad
// arguments included, but may be adopted, and is handed back before a call that the table could not follow.
#include "libbdmpi/heap/memory_calls.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>

#include <cerrno>

#include "common/linux.hpp"
#include "libbdmpi/heap/adoption.hpp"
#include "libbdmpi/heap/conversion.hpp"
#include "libbdmpi/heap/growth_watch.hpp"
#include "libbdmpi/heap/mappings.hpp"
#include "libbdmpi/heap/page_map.hpp"

namespace bdmpi::heap::calls {
namespace {

using Lock = std::unique_lock<std::mutex>;

constexpr int kReadWrite = PROT_READ | PROT_WRITE;
constexpr int kPlain = MAP_PRIVATE | MAP_ANONYMOUS;
constexpr int kPlacing = MAP_FIXED | MAP_FIXED_NOREPLACE;

// A lock this small may be for a secret, and is honoured. It is what old systems allow an ordinary user.
constexpr size_t kLargestLock = 64 * kKiB;

bool is_aligned(const void* address) { return reinterpret_cast<uintptr_t>(address) % kPageBytes == 0; }

bool is_in_heap(const void* address, size_t bytes) {
  return is_aligned(address) && Space::get().owns(Range::of(address, bytes));
}

// Empty for an address that the kernel will refuse.
Range range_of(const void* address, size_t bytes) {
  return is_aligned(address) ? Range::of(address, bytes) : Range{};
}

// The heap makes system calls that may fail harmlessly, while `free` and its kin must leave errno alone.
template <class Result, class Call>
Result keeping_errno(Result failure, Call call) {
  const int saved = errno;
  const Result result = call();
  if (result != failure) errno = saved;
  return result;
}

template <class Result>
Result out_of_memory(Result failure) {
  errno = ENOMEM;
  return failure;
}

// After a call that may have made untouched extents anonymous for good. The program could fill the last of
// the host with them before its next tick.
void secure_untouched(Space& space, Lock& lock, uint64_t mapped_before) {
  if (space.master().could_overrun_host() && space.master().account().anonymous_mapped > mapped_before)
    insist_on_room(space, lock, 0);
}

// Shared memory cannot be converted, and without swap the kernel cannot reclaim it. A file's pages it can.
// Fails if there is room for the real thing.
void* map_shared(size_t bytes, int protection) {
  Space& space = Space::get();
  Lock lock(space.mutex());
  if (!space.master().node_is_paging()) {
    space.master().ask_for_room(bytes, lock);
    if (space.master().covers(bytes)) return MAP_FAILED;
  }
  const sys::Fd file = sys::open_nameless(space.master().scratch_folder());
  if (!file || extend_file(file.get(), bytes) != 0) return MAP_FAILED;
  return sys::raw_mmap(nullptr, bytes, protection, MAP_SHARED, file.get());
}

void* map_outside(void* address, size_t bytes, int protection, int flags, int fd, long offset) {
  const bool adoptable = (flags & ~(kFlagsWithoutEffect | kPlacing)) == kPlain;
  const auto map_there = [&] {
    return sys::raw_mmap(address, bytes, protection, flags, fd, static_cast<uint64_t>(offset));
  };
  if (!adoptable && (flags & MAP_FIXED) == 0) return map_there();

  Space& space = Space::get();
  Lock lock(space.mutex());
  if ((flags & MAP_FIXED) != 0 && !disown(space, range_of(address, bytes), Contents::kDiscard))
    return out_of_memory(MAP_FAILED);
  if (adoptable) flags &= ~(MAP_POPULATE | MAP_LOCKED);
  // Only aligned extents can be adopted.
  if (address == nullptr && (flags & kPlacing) == 0 && bytes >= kExtentBytes)
    address = sys::free_address(bytes, kExtentBytes);
  void* mapped = map_there();
  if (mapped == MAP_FAILED || !adoptable) return mapped;
  note_adoptable(Range::of(mapped, bytes));
  if (protection == kReadWrite) adopt_opened(space, lock, Range::of(mapped, bytes));
  return mapped;
}

// Once part of a mapping has been paged the kernel sees several, and will not grow them. So it moves to the
// heap.
void* resize_outside(void* address, size_t old_bytes, size_t new_bytes, int flags, void* target) {
  Space& space = Space::get();
  Lock lock(space.mutex());
  const Range old = range_of(address, old_bytes);
  bool is_plain = false;
  space.for_each_part(old, [&](Pages pages) {
    is_plain = space.table()[pages.first_extent()].traits.protection == kReadWrite;
  });
  if (is_plain && flags == MREMAP_MAYMOVE && new_bytes > old_bytes) {
    lock.unlock();
    void* moved = heap::map(new_bytes, false);
    if (moved == MAP_FAILED) return moved;
    copy_pages(static_cast<std::byte*>(moved), static_cast<std::byte*>(address), old.bytes());
    unmap(address, old_bytes);
    return moved;
  }
  const bool shrinks = (flags & ~MREMAP_MAYMOVE) == 0 && new_bytes != 0 && new_bytes <= old_bytes;
  if (!(shrinks ? disown(space, {range_of(address, new_bytes).end, old.end}, Contents::kDiscard)
                : disown(space, old, Contents::kKeep))) {
    return out_of_memory(MAP_FAILED);
  }
  return sys::raw_mremap(address, old_bytes, new_bytes, flags, target);
}

int protect_outside(void* address, size_t bytes, int protection) {
  Space& space = Space::get();
  Lock lock(space.mutex());
  const Range range = range_of(address, bytes);
  const Range whole = (protection & ~kReadWrite) == 0 ? range.whole_extents() : Range{};
  // An extent can be paged under any one protection, but not under several.
  const auto hand_back_if_changed = [&](Range part) {
    bool differs = false;
    space.for_each_part(part, [&](Pages pages) {
      differs = differs || space.table()[pages.first_extent()].traits.protection != protection;
    });
    return !differs || hand_back(space, part, Contents::kKeep);
  };
  if (whole.empty() ? !hand_back_if_changed(range)
                    : !hand_back_if_changed({range.first, whole.first}) ||
                          !hand_back_if_changed({whole.end, range.end})) {
    return out_of_memory(-1);
  }
  if (sys::raw_mprotect(address, bytes, protection) != 0) return -1;
  space.for_each_part(whole, [&](Pages pages) {
    for (Extent& extent : space.table().around(pages))
      extent.traits.protection = static_cast<uint8_t>(protection);
  });
  if (protection == kReadWrite) adopt_opened(space, lock, range);
  return 0;
}

int advise_outside(void* address, size_t bytes, int advice) {
  Space& space = Space::get();
  const Lock lock(space.mutex());
  const Range range = range_of(address, bytes);
  if (depends_on_backing(advice) && !disown(space, range, Contents::kKeep)) return out_of_memory(-1);
  if (discards(advice) && space.holds(range)) {
    space.for_each_part(range, [&](Pages pages) { space.zero(pages); });
    if (advice == MADV_FREE) advice = MADV_DONTNEED;  // The other is not for a file.
  }
  return sys::raw_madvise(address, bytes, advice);
}

}  // namespace

void* map(void* address, size_t bytes, int protection, int flags, int fd, long offset, bool sparse) {
  return keeping_errno(MAP_FAILED, [&] {
    if ((flags & MAP_FIXED) != 0 && is_in_heap(address, bytes))
      return map_fixed(address, bytes, protection, flags, fd, offset);
    if ((flags & ~kFlagsWithoutEffect) == kPlain && protection == kReadWrite && bytes != 0)
      return heap::map(bytes, sparse || (flags & MAP_STACK) != 0);
    if ((flags & ~kFlagsWithoutEffect) == (MAP_SHARED | MAP_ANONYMOUS) && bytes >= kExtentBytes) {
      if (void* in_file = map_shared(round_up(bytes, kPageBytes), protection); in_file != MAP_FAILED)
        return in_file;
    }
    return map_outside(address, bytes, protection, flags, fd, offset);
  });
}

int unmap(void* address, size_t bytes) {
  return keeping_errno(-1, [&] {
    if (is_in_heap(address, bytes)) return heap::unmap(address, bytes);
    Space& space = Space::get();
    const Lock lock(space.mutex());
    if (!disown(space, range_of(address, bytes), Contents::kDiscard)) return out_of_memory(-1);
    return sys::raw_munmap(address, bytes);
  });
}

void* resize(void* address, size_t old_bytes, size_t new_bytes, int flags, void* target) {
  return keeping_errno(MAP_FAILED, [&] {
    if (target != nullptr && is_in_heap(target, new_bytes)) {
      if (!cede(target, new_bytes)) return out_of_memory(MAP_FAILED);
    } else if (target != nullptr) {
      Space& space = Space::get();
      const Lock lock(space.mutex());
      if (!disown(space, range_of(target, new_bytes), Contents::kDiscard)) return out_of_memory(MAP_FAILED);
    }
    return is_in_heap(address, old_bytes) ? heap::resize(address, old_bytes, new_bytes, flags, target)
                                          : resize_outside(address, old_bytes, new_bytes, flags, target);
  });
}

int advise(void* address, size_t bytes, int advice) {
  const auto give_advice = [&] {
    return is_in_heap(address, bytes) ? heap::advise(address, bytes, advice)
                                      : advise_outside(address, bytes, advice);
  };
  return keeping_errno(-1, [&] {
    if (!depends_on_backing(advice)) return give_advice();
    Space& space = Space::get();
    Lock lock(space.mutex());
    const uint64_t mapped = space.master().account().anonymous_mapped;
    const iovec range{address, bytes};
    bring_back_with_room(space, lock, {&range, 1}, kMadeSpecial);
    space.resume_conversions();
    lock.unlock();
    if (give_advice() != 0) return -1;
    lock.lock();
    secure_untouched(space, lock, mapped);
    return 0;
  });
}

int protect(void* address, size_t bytes, int protection) {
  return keeping_errno(-1, [&] {
    if (!is_in_heap(address, bytes)) return protect_outside(address, bytes, protection);
    Space& space = Space::get();
    const uint64_t mapped = space.master().account().anonymous_mapped;
    if (heap::protect(address, bytes, protection) != 0) return -1;
    // It may have brought extents back. A run of such calls holds the lock, which keeps ticks out.
    Lock lock(space.mutex());
    if (!space.master().covers(0)) watch_growth(space, lock, false);
    secure_untouched(space, lock, mapped);
    return 0;
  });
}

// Programs lock large memory for the sake of speed, and to page it is why they were started here.
int lock(const void* address, size_t bytes, unsigned flags) {
  return keeping_errno(-1, [&] {
    Space& space = Space::get();
    const Lock lock(space.mutex());
    if (bytes > kLargestLock && space.master().has_master()) return 0;
    const Range range = Range::of(address, bytes);
    bool stays = space.owns(range) || disown(space, range, Contents::kKeep);
    space.for_each_part(range, [&](Pages pages) { stays = stays && make_foreign(space, pages); });
    if (!stays) return out_of_memory(-1);
    return static_cast<int>(sys::raw_call(flags == 0 ? SYS_mlock : SYS_mlock2,
                                          reinterpret_cast<long>(address), static_cast<long>(bytes), flags));
  });
}

int lock_all(int flags) {
  const bool is_valid =
      (flags & ~MCL_ONFAULT) != 0 && (flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT)) == 0;
  if (is_valid && Space::get().master().has_master()) return 0;
  return static_cast<int>(sys::raw_call(SYS_mlockall, flags));
}

void* move_break(void* (*sbrk)(intptr_t), intptr_t increment) {
  return keeping_errno(MAP_FAILED, [&] {
    Space& space = Space::get();
    Lock lock(space.mutex());
    const auto page_at = [](const void* end, intptr_t beyond) {
      return round_up(reinterpret_cast<uintptr_t>(end) + static_cast<uintptr_t>(beyond), kPageBytes);
    };
    if (increment < 0 &&
        !disown(space, {page_at(sbrk(0), increment), page_at(sbrk(0), 0)}, Contents::kDiscard))
      return out_of_memory(MAP_FAILED);
    void* old = sbrk(increment);
    if (old != MAP_FAILED) adopt_now(space, lock, {page_at(old, 0), page_at(old, increment)});
    return old;
  });
}

}  // namespace bdmpi::heap::calls
