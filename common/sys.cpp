#include "common/sys.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <linux/futex.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "common/scratch_folder.hpp"

namespace bdmpi::sys {
namespace {

// On btrfs, space that was set aside serves only the first write of a page, unless the file is marked while
// it is empty. Other file systems refuse the mark and do not need it.
void forbid_copy_on_write(int fd) {
  int flags = 0;
  if (ioctl(fd, FS_IOC_GETFLAGS, &flags) != 0) return;
  // These come from the folder, and must go in a step of their own.
  if (constexpr int kCompression = FS_COMPR_FL | FS_NOCOMP_FL; (flags & kCompression) != 0) {
    flags &= ~kCompression;
    ioctl(fd, FS_IOC_SETFLAGS, &flags);
  }
  flags |= FS_NOCOW_FL;
  ioctl(fd, FS_IOC_SETFLAGS, &flags);
}

bool can_page_to(const char* folder) {
  const Fd file = open_nameless(folder);
  return file && lacks_for_paging(file.get()).empty();
}

}  // namespace

int write_back(int fd, uint64_t offset, uint64_t bytes) {
  constexpr unsigned kAll = SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER;
  if (!is_on_overlay(fd)) {
    do {
      if (sync_file_range(fd, static_cast<off_t>(offset), static_cast<off_t>(bytes), kAll) == 0) return 0;
    } while (errno == EINTR);
    if (errno != ENOSYS) return errno;
  }
  const uint64_t start = round_down(offset, kPageBytes);
  const uint64_t length = offset + bytes - start;
  void* view = raw_mmap(nullptr, length, PROT_READ, MAP_SHARED, fd, start);
  const int error = (view == MAP_FAILED ? fdatasync(fd) : msync(view, length, MS_SYNC)) == 0 ? 0 : errno;
  if (view != MAP_FAILED) raw_munmap(view, length);
  return error;
}

void throw_errno(const std::string& what) { throw std::system_error(errno, std::generic_category(), what); }

void Fd::reset(int fd) {
  if (fd_ >= 0) close(fd_);
  fd_ = fd;
}

Mapping::Mapping(int fd, uint64_t offset, size_t bytes, size_t alignment) {
  void* hint = alignment > kPageBytes ? free_address(bytes, alignment) : nullptr;
  void* address = raw_mmap(hint, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, fd, offset);
  if (address == MAP_FAILED) throw_errno("cannot map " + format_bytes(bytes));
  data_ = static_cast<std::byte*>(address);
  size_ = bytes;
}

Mapping::~Mapping() {
  if (data_ != nullptr) raw_munmap(data_, size_);
}

bool is_on_overlay(int fd) {
  struct statfs info {};
  return fstatfs(fd, &info) == 0 && info.f_type == OVERLAYFS_SUPER_MAGIC;
}

int drop_cache(int fd, uint64_t offset, uint64_t bytes) {
  if (const int error = write_back(fd, offset, bytes)) return error;
  return posix_fadvise(fd, static_cast<off_t>(offset), static_cast<off_t>(bytes), POSIX_FADV_DONTNEED);
}

Duration cpu_time(clockid_t clock) {
  timespec time{};
  if (clock_gettime(clock, &time) != 0) return {};
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

void futex_wait(const std::atomic<uint32_t>& word, uint32_t expected, std::optional<Duration> timeout) {
  const int64_t ns = std::chrono::nanoseconds(timeout.value_or(Duration{})).count();
  const timespec limit{ns / 1'000'000'000, ns % 1'000'000'000};
  syscall(SYS_futex, &word, FUTEX_WAIT, expected, timeout ? &limit : nullptr);
}

void futex_wake_all(const std::atomic<uint32_t>& word) { syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX); }

Fd open_nameless(const char* folder) {
  Fd file(open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (file) forbid_copy_on_write(file.get());
  if (file || errno != EOPNOTSUPP) return file;

  // Network file systems lack O_TMPFILE, so there the file has a name for an instant.
  std::array<char, PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%s/bdmpi.XXXXXX", folder);
  file.reset(mkostemp(path.data(), O_CLOEXEC));
  if (!file) return file;
  forbid_copy_on_write(file.get());
  if (unlink(path.data()) == 0) return file;
  const int error = errno;  // The job's data would outlive it.
  file.reset();
  errno = error;
  return file;
}

bool is_in_ram(const char* folder) {
  struct statfs info {};
  return statfs(folder, &info) == 0 && (info.f_type == TMPFS_MAGIC || info.f_type == RAMFS_MAGIC);
}

std::string default_scratch_folder() {
  for (const char* folder : std::to_array<const char*>({std::getenv("TMPDIR"), "/var/tmp", "/tmp"})) {
    if (folder != nullptr && !is_in_ram(folder) && can_page_to(folder)) return folder;
  }
  return "/var/tmp";
}

}  // namespace bdmpi::sys
