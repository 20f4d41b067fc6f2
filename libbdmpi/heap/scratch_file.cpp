#include "libbdmpi/heap/scratch_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "common/holes.hpp"
#include "common/sys.hpp"
#include "common/turn_plan.hpp"
#include "libbdmpi/heap/huge_pages.hpp"
#include "support/transfer.hpp"

namespace bdmpi::heap {
namespace {

// Clear of the low numbers that programs and shells pick for dup2.
constexpr int kLowestDescriptor = 200;

sys::Fd moved_high(sys::Fd file) {
  if (const int high = fcntl(file.get(), F_DUPFD_CLOEXEC, kLowestDescriptor); high >= 0) file.reset(high);
  return file;
}

iocb write_of(int fd, const std::byte* data, uint64_t bytes, uint64_t offset) {
  iocb write{};
  io_prep_pwrite(&write, fd, const_cast<std::byte*>(data), bytes, static_cast<long long>(offset));
  return write;
}

}  // namespace

int ScratchFile::open(const char* folder) {
  sys::Fd file = sys::open_nameless(folder);
  if (!file) return errno;
  file = moved_high(std::move(file));
  std::array<char, 32> path{};
  std::snprintf(path.data(), path.size(), "/proc/self/fd/%d", file.get());
  second_fd_ = moved_high(sys::Fd(::open(path.data(), O_RDWR | O_CLOEXEC))).release();
  direct_ = fcntl(file.get(), F_SETFL, O_DIRECT) == 0;
  if (direct_ && context_ == nullptr && io_setup(kDepth, &context_) != 0) context_ = nullptr;
  fd_ = file.release();
  size_ = 0;
  return 0;
}

void ScratchFile::close() {
  for (int* fd : {&fd_, &second_fd_}) sys::Fd(std::exchange(*fd, -1)).reset();
}

void ScratchFile::note_whole_extent(bool is_huge_page, const char* folder) {
  if (is_huge_page || !has_huge_pages_.has_value())
    has_huge_pages_ = is_huge_page || gives_huge_pages(folder);
}

int extend_file(int fd, uint64_t bytes) {
  // Asking first avoids SIGXFSZ.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur) return EFBIG;
  return ftruncate(fd, static_cast<off_t>(bytes)) == 0 ? 0 : errno;
}

int ScratchFile::extend(uint64_t bytes) {
  const int error = bytes > size_ ? extend_file(fd_, bytes) : 0;
  if (error == 0) size_ = std::max(size_, bytes);
  return error;
}

bool ScratchFile::has_room_for(uint64_t bytes) const {
  struct statvfs space {};
  return fstatvfs(fd_, &space) != 0 || space.f_blocks == 0 || bytes / space.f_frsize <= space.f_bavail;
}

int ScratchFile::reserve(uint64_t offset, uint64_t bytes) const {
  while (fallocate(fd_, 0, static_cast<off_t>(offset), static_cast<off_t>(bytes)) != 0) {
    if (errno != EINTR) return errno;
  }
  return 0;
}

// Punching a hole can itself take space, so it may fail on a disk that is nearly full.
int ScratchFile::discard(uint64_t offset, uint64_t bytes) {
  if (punch_hole(fd_, offset, bytes) == 0) return 0;
  alignas(kPageBytes) static std::array<std::byte, kGranuleBytes> zeros;
  const uint64_t end = offset + bytes;
  for (uint64_t at = offset; (at = round_down(next_data(at, end), kPageBytes)) < end; at += zeros.size())
    transfer_now(write_of(fd_, zeros.data(), std::min(zeros.size(), end - at), at));
  return std::exchange(error_, 0);
}

int ScratchFile::drop(uint64_t offset, uint64_t bytes) const { return sys::drop_cache(fd_, offset, bytes); }

uint64_t ScratchFile::next_data(uint64_t offset, uint64_t end) const {
  const off_t found = lseek(fd_, static_cast<off_t>(offset), SEEK_DATA);
  if (found < 0) return errno == ENXIO ? end : offset;
  return std::min(static_cast<uint64_t>(found), end);
}

void ScratchFile::transfer_now(const iocb& transfer) {
  auto* data = static_cast<std::byte*>(transfer.u.c.buf);
  const uint64_t bytes = transfer.u.c.nbytes;
  const auto offset = static_cast<uint64_t>(transfer.u.c.offset);
  const auto attempt = [&] {
    const Transferred moved = transfer.aio_lio_opcode == IO_CMD_PREAD
                                  ? read_all_at(fd_, data, bytes, offset)
                                  : write_all_at(fd_, data, bytes, offset);
    return moved.error == 0 && moved.bytes < bytes ? EIO : moved.error;
  };
  if (error_ != 0) return;
  error_ = attempt();
  if (error_ == EINVAL && std::exchange(direct_, false))
    error_ = fcntl(fd_, F_SETFL, 0) == 0 ? attempt() : errno;
  if (!direct_ && error_ == 0) error_ = sys::drop_cache(fd_, offset, bytes);
}

void ScratchFile::start(const iocb& transfer) {
  while (in_flight_ == kDepth) reap();
  if (direct_ && context_ != nullptr) {
    iocb* free = &*std::ranges::find(transfers_, nullptr, &iocb::data);
    *free = transfer;
    if (io_submit(context_, 1, &free) == 1) {
      free->data = free;
      ++in_flight_;
      return;
    }
  }
  transfer_now(transfer);
}

void ScratchFile::start_write(const std::byte* data, uint64_t bytes, uint64_t offset) {
  start(write_of(fd_, data, bytes, offset));
}

void ScratchFile::start_read(std::byte* data, uint64_t bytes, uint64_t offset) {
  iocb read{};
  io_prep_pread(&read, fd_, data, bytes, static_cast<long long>(offset));
  bytes_read_ += bytes;
  start(read);
}

void ScratchFile::reap() {
  io_event event{};
  if (const int got = io_getevents(context_, 1, 1, &event, nullptr); got != 1) {
    if (got >= 0 || got == -EINTR) return;
    error_ = -got;
    in_flight_ = 0;
    context_ = nullptr;
    return;
  }
  iocb& transfer = *event.obj;
  transfer.data = nullptr;
  --in_flight_;
  // Repeating a short or failed one either mends it or finds out why.
  if (event.res != transfer.u.c.nbytes) transfer_now(transfer);
}

int ScratchFile::finish_transfers() {
  while (in_flight_ > 0) reap();
  return std::exchange(error_, 0);
}

}  // namespace bdmpi::heap
