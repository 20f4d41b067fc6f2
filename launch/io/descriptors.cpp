#include "launch/io/descriptors.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>

namespace bdmpi {

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) sys::throw_errno("cannot create a pipe");
  read.reset(ends[0]);
  write.reset(ends[1]);
}

void set_nonblocking(const sys::Fd& fd) {
  if (fcntl(fd.get(), F_SETFL, O_NONBLOCK) != 0) sys::throw_errno("cannot set up a pipe");
}

void reserve_standard_descriptors() {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd) sys::throw_errno("cannot open /dev/null");
  }
}

std::optional<unsigned> highest_open_descriptor() {
  std::optional<unsigned> highest;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    highest = std::max(highest.value_or(0), static_cast<unsigned>(std::stoul(entry.path().filename())));
  return highest;
}

LowDescriptor::LowDescriptor() : own_(open("/dev/null", O_RDONLY | O_CLOEXEC)) {
  if (!own_) sys::throw_errno("cannot open /dev/null");
}

int LowDescriptor::stand_for(int fd) {
  if (dup3(fd, own_.get(), O_CLOEXEC) < 0) sys::throw_errno("cannot copy a descriptor");
  return own_.get();
}

DescriptorLimits raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t original = limit.rlim_cur;
  limit.rlim_cur = limit.rlim_max;
  return {original, setrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_max : original};
}

}  // namespace bdmpi
