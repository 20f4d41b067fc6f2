#include "libbdmpi/heap/kernel_use.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>

#include <cstdio>
#include <cstring>
#include <thread>

#include "common/linux.hpp"
#include "common/proc.hpp"
#include "libbdmpi/heap/memory_map.hpp"
#include "libbdmpi/heap/page_map.hpp"

namespace bdmpi::heap {
namespace {

using namespace std::chrono_literals;

// Enough for a queue of reads from a slow disk. A ring that outlasted that is probably waiting for a peer.
constexpr Duration kPatienceWithRing = 2s;
constexpr Duration kPatienceWithBusyRing = 10ms;

constexpr size_t kPipeBytes = kExtentBytes / 2;  // The most that an ordinary user may ask for.

uint64_t size_without_rings = 0;  // In pages, when none was last found.

template <class Test>
bool any_descriptor(Test test) {
  const sys::Fd folder(open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  bool found = false;
  return !proc::for_each_number(folder, [&](int fd) { found = found || test(fd); }) || found;
}

bool can_register_buffers(int fd) {
  struct stat status {};
  if (fstat(fd, &status) != 0) return false;
  if (S_ISCHR(status.st_mode)) {
    // Up to 5 are /dev/null, its kin and terminals; from 136 to 143, pseudo-terminals.
    const unsigned kind = major(status.st_rdev);
    return kind > 5 && (kind < 136 || kind > 143);
  }
  if (S_ISSOCK(status.st_mode)) {
    int family = 0;
    socklen_t bytes = sizeof family;
    return getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &family, &bytes) == 0 && family == AF_XDP;
  }
  return !S_ISFIFO(status.st_mode) && status.st_size == 0 && is_ring(fd);
}

// Requests that complete many times, or never say so, make a ring look busy for good. So does Linux before
// 5.16, which does not tell.
bool is_busy_ring(int fd) {
  if (!is_ring(fd)) return false;
  const proc::Text info("/proc/self/fdinfo/%d", fd);
  return info.after("\nSqTail:") == nullptr || info.number("\nSqTail:") != info.number("\nCqTail:");
}

}  // namespace

bool is_ring(int fd) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "/proc/self/fd/%d", fd);
  std::array<char, 32> target{};
  return readlink(text.data(), target.data(), target.size() - 1) > 0 &&
         std::string_view(target.data()) == "anon_inode:[io_uring]";
}

bool may_have_registered_buffers() {
  return proc::Text("/proc/self/status").number("\nVmPin:") != 0 || any_descriptor(can_register_buffers);
}

bool kernel_may_use_pages(const void* own) {
  if (may_have_registered_buffers()) return true;
  // Listing the mappings takes about a millisecond, and a new ring would have added to the process's size.
  const uint64_t size = proc::Text("/proc/self/statm").number("");
  if (size != 0 && size == size_without_rings) return false;
  MemoryMap map;
  while (const std::optional<Mapping> mapping = map.next()) {
    const std::string_view name = mapping->name.data();
    if ((name.starts_with("/[aio]") && mapping->range.address() != own) || name == "anon_inode:[io_uring]")
      return true;
  }
  if (map.is_readable()) size_without_rings = size;
  return !map.is_readable();
}

void note_unmapping() { size_without_rings = 0; }

bool io_uring_settles() {
  static bool settled = true;
  const Instant deadline = Clock::now() + (settled ? kPatienceWithRing : kPatienceWithBusyRing);
  while (!(settled = !any_descriptor(is_busy_ring)) && Clock::now() < deadline)
    std::this_thread::sleep_for(1ms);
  return settled;
}

// No call tells whether a page is pinned, but the kernel will not reclaim one that is. So the probe copies
// the extent, marks it as free, has it reclaimed, and sees what is left. While the copy is made and while the
// result is read, it keeps the kernel from reclaiming by pinning the pages itself, in a pipe. Direct I/O that
// completes after the mark cancels it.
PinProbe::PinProbe() : sink_(open("/dev/null", O_WRONLY | O_CLOEXEC)) {
  for (Pipe& pipe : pipes_) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return;
    pipe = {sys::Fd(ends[0]), sys::Fd(ends[1])};
    if (fcntl(ends[1], F_SETPIPE_SZ, static_cast<int>(kPipeBytes)) < 0) return;
  }
  void* copy = sys::raw_mmap(nullptr, kExtentBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
  if (copy == MAP_FAILED) return;
  copy_ = static_cast<std::byte*>(copy);
  works_ = sink_ && kernel_keeps_gripped_pages();
}

PinProbe::~PinProbe() {
  if (copy_ != nullptr) sys::raw_munmap(copy_, kExtentBytes);
}

// Linux 5.18 mended that, and the stable series before it followed.
bool PinProbe::kernel_keeps_gripped_pages() {
  copy_[0] = std::byte{1};
  const bool tried = grip(copy_) && sys::raw_madvise(copy_, kExtentBytes, MADV_FREE) == 0 &&
                     sys::raw_madvise(copy_, kExtentBytes, MADV_PAGEOUT) == 0;
  const bool kept = PageMap().unshared(copy_).value_or(PageSet())[0];
  let_go();
  return sys::raw_madvise(copy_, kExtentBytes, MADV_DONTNEED) == 0 && tried && kept;
}

bool PinProbe::grip(const std::byte* extent) {
  return std::ranges::all_of(pipes_, [&](const Pipe& pipe) {
    const iovec half{const_cast<std::byte*>(std::exchange(extent, extent + kPipeBytes)), kPipeBytes};
    return sys::raw_call(SYS_vmsplice, pipe.write.get(), reinterpret_cast<long>(&half), 1,
                         SPLICE_F_NONBLOCK) == static_cast<long>(kPipeBytes);
  });
}

void PinProbe::let_go() {
  for (const Pipe& pipe : pipes_) {
    while (splice(pipe.read.get(), nullptr, sink_.get(), nullptr, kPipeBytes, SPLICE_F_NONBLOCK) > 0) {
    }
  }
}

bool PinProbe::is_pinned(std::byte* extent) {
  const PageMap page_map;
  if (page_map.present(extent).none()) return false;
  if (!works_) return true;
  if (!grip(extent)) {
    let_go();
    return true;
  }
  // It fails for pages that are locked or a file's, but may have marked those before them.
  bool told = sys::raw_madvise(extent, kExtentBytes, MADV_FREE) == 0;
  std::memcpy(copy_, extent, kExtentBytes);
  if (told) {
    let_go();
    told = sys::raw_madvise(extent, kExtentBytes, MADV_PAGEOUT) == 0;
    told = grip(extent) && told;
  }

  const std::optional<PageSet> kept = page_map.unshared(extent);
  for (uint64_t page = 0; page < kExtentPages; ++page) {
    const uint64_t at = page * kPageBytes;
    if (kept ? (*kept)[page] : !is_zeros(extent + at, kPageBytes)) {
      // A write takes back the mark. This one cannot undo a device's.
      __atomic_fetch_or(reinterpret_cast<volatile unsigned char*>(extent + at), 0, __ATOMIC_SEQ_CST);
    } else {
      copy_pages(extent + at, copy_ + at, kPageBytes);
    }
  }
  let_go();
  return !told || !kept || kept->any();
}

}  // namespace bdmpi::heap
