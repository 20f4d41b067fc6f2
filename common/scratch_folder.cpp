#include "common/scratch_folder.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#include <cerrno>
#include <system_error>

#include "common/sys.hpp"

namespace bdmpi {
namespace {

// Past the end of any scratch file.
constexpr uint64_t kUnusedOffset = uint64_t{1} << 60U;

bool means_unsupported(int error) {
  return error == EOPNOTSUPP || error == ENOSYS || error == ENODEV || error == EINVAL || error == EPERM;
}

bool has_fallocate(int fd, int mode) {
  // Growing a file past the limit would raise SIGXFSZ.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < kPageBytes) return true;
  return fallocate(fd, mode, 0, kPageBytes) == 0 || !means_unsupported(errno);
}

bool has_shared_mappings(int fd) {
  void* view = sys::raw_mmap(nullptr, kPageBytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd);
  if (view == MAP_FAILED) return !means_unsupported(errno);
  sys::raw_munmap(view, kPageBytes);
  return true;
}

}  // namespace

std::string lacks_for_paging(int fd) {
  std::string lacks;
  const auto need = [&](bool has, const char* what) {
    if (!has) lacks.append(lacks.empty() ? "" : " and ").append(what);
  };
  need(has_fallocate(fd, 0), "preallocation");
  need(has_fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE), "hole punching");
  need(has_shared_mappings(fd), "shared writable mappings");
  return lacks;
}

// The error belongs to the whole file, so any range will do.
int take_write_back_error(int fd) {
  if (!sys::is_on_overlay(fd)) {
    if (sync_file_range(fd, kUnusedOffset, kPageBytes, SYNC_FILE_RANGE_WAIT_AFTER) == 0) return 0;
    if (errno != ENOSYS) return errno;
  }
  return sys::write_back(fd, kUnusedOffset, kPageBytes);
}

bool is_starved_of_space(int fd) {
  // btrfs refuses writes while it still shows a little room.
  constexpr uint64_t kNextToNothing = 4 * kMiB;
  // Only a copy-on-write file system takes the mark that sys::open_nameless offers.
  int flags = 0;
  struct statvfs space {};
  return ioctl(fd, FS_IOC_GETFLAGS, &flags) == 0 && (flags & FS_NOCOW_FL) != 0 && fstatvfs(fd, &space) == 0 &&
         space.f_bavail * space.f_frsize < kNextToNothing;
}

std::string describe_scratch_error(int error, const std::string& action, const std::string& folder) {
  const std::string place = "scratch folder " + folder;
  if (error == ENOSPC || error == EDQUOT)
    return "cannot " + action + ": " + place + " is full; free space or pass -wd";
  return "cannot " + action + " in " + place + ": " + std::generic_category().message(error) +
         (error == EFBIG ? "; raise ulimit -f" : "; pass another with -wd");
}

}  // namespace bdmpi
