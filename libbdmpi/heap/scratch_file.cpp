#include "libbdmpi/heap/scratch_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "common/sys.hpp"

namespace bdmpi::heap {
namespace {

// Clear of the low numbers that programs and shells pick for dup2.
constexpr int kLowestDescriptor = 200;

int allocate(int fd, int mode, uint64_t offset, uint64_t bytes) {
  while (fallocate(fd, mode, static_cast<off_t>(offset), static_cast<off_t>(bytes)) != 0) {
    if (errno != EINTR) return errno;
  }
  return 0;
}

}  // namespace

int ScratchFile::open(const char* folder) {
  sys::Fd file = sys::open_nameless(folder);
  if (!file) return errno;
  // What is given back must read as zeros when it is used again.
  if (const int error = allocate(file.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, kPageBytes))
    return error;
  if (const int high = fcntl(file.get(), F_DUPFD_CLOEXEC, kLowestDescriptor); high >= 0) file.reset(high);
  direct_ = fcntl(file.get(), F_SETFL, O_DIRECT) == 0;
  fd_ = file.release();
  return 0;
}

void ScratchFile::close() {
  if (fd_ >= 0) ::close(fd_);
  fd_ = -1;
}

int ScratchFile::reserve(uint64_t offset, uint64_t bytes) const {
  // Asking first avoids SIGXFSZ, and filling the disk for a moment with a request that is bound to fail.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + bytes > limit.rlim_cur) return EFBIG;
  struct statvfs space {};
  if (fstatvfs(fd_, &space) == 0 && space.f_blocks != 0 && bytes / space.f_frsize > space.f_bavail)
    return ENOSPC;

  const int error = allocate(fd_, 0, offset, bytes);
  if (error != 0) punch(offset, bytes);
  return error;
}

void ScratchFile::punch(uint64_t offset, uint64_t bytes) const {
  allocate(fd_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, bytes);
}

bool ScratchFile::zero(uint64_t offset, uint64_t bytes) const {
  return allocate(fd_, FALLOC_FL_ZERO_RANGE, offset, bytes) == 0 ||
         (allocate(fd_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, bytes) == 0 &&
          allocate(fd_, 0, offset, bytes) == 0);
}

void ScratchFile::drop(uint64_t offset, uint64_t bytes) const { sys::drop_cache(fd_, offset, bytes); }

uint64_t ScratchFile::next_data(uint64_t offset, uint64_t end) const {
  const off_t found = lseek(fd_, static_cast<off_t>(offset), SEEK_DATA);
  if (found < 0) return errno == ENXIO ? end : offset;
  return std::min(static_cast<uint64_t>(found), end);
}

void ScratchFile::write_now(const std::byte* data, uint64_t bytes, uint64_t offset) {
  for (uint64_t done = 0; done < bytes && error_ == 0;) {
    const ssize_t written = pwrite(fd_, data + done, bytes - done, static_cast<off_t>(offset + done));
    if (written > 0) {
      done += static_cast<uint64_t>(written);
    } else if (errno == EINVAL && direct_) {
      direct_ = false;
      fcntl(fd_, F_SETFL, 0);
    } else if (errno != EINTR) {
      error_ = errno;
    }
  }
  if (!direct_ && error_ == 0) error_ = sys::drop_cache(fd_, offset, bytes);
}

void ScratchFile::start_write(const std::byte* data, uint64_t bytes, uint64_t offset) {
  if (direct_ && !std::exchange(tried_context_, true) && io_setup(kDepth, &context_) != 0) context_ = nullptr;
  if (direct_ && context_ != nullptr) {
    while (in_flight_ == kDepth) reap();
    iocb* write = &*std::ranges::find(writes_, nullptr, &iocb::data);
    io_prep_pwrite(write, fd_, const_cast<std::byte*>(data), bytes, static_cast<long long>(offset));
    if (io_submit(context_, 1, &write) == 1) {
      write->data = write;
      ++in_flight_;
      return;
    }
  }
  write_now(data, bytes, offset);
}

void ScratchFile::reap() {
  io_event event{};
  if (io_getevents(context_, 1, 1, &event, nullptr) != 1) return;
  iocb& write = *event.obj;
  write.data = nullptr;
  --in_flight_;
  // Repeating a short or failed write either mends it or finds out why.
  if (event.res != write.u.c.nbytes) {
    write_now(static_cast<std::byte*>(write.u.c.buf), write.u.c.nbytes,
              static_cast<uint64_t>(write.u.c.offset));
  }
}

int ScratchFile::finish_writes() {
  while (in_flight_ > 0) reap();
  return std::exchange(error_, 0);
}

}  // namespace bdmpi::heap
