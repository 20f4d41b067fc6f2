#include "support/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/transfer.hpp"
#include "support/units.hpp"

namespace support {
namespace {

// A file system may take O_DIRECT, yet refuse a transfer for its alignment.
template <class Step>
size_t transfer(const File& file, const char* verb, size_t bytes, Step step) {
  bool has_retried = false;
  const Transferred result = transfer_all(bytes, [&](uint64_t done) {
    const ssize_t moved = step(done);
    if (moved >= 0 || errno != EINVAL || std::exchange(has_retried, true)) return moved;
    file.set_direct(false);
    return step(done);
  });
  if (result.error != 0) fail_with_errno(std::string("cannot ") + verb + " " + file.name());
  return result.bytes;
}

struct stat status_of(const File& file) {
  struct stat status {};
  if (fstat(file.fd(), &status) != 0) fail_with_errno("cannot examine " + file.name());
  return status;
}

}  // namespace

File File::open(const std::string& path, int flags) {
  const int fd = ::open(path.c_str(), flags | O_CLOEXEC);
  if (fd < 0) fail_with_errno("cannot open " + path);
  return {fd, path};
}

File File::nameless(const std::string& folder) {
  const std::string name = "a scratch file in " + folder + " (see --scratch)";
  int fd = ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (fd < 0) {
    std::string path = folder + "/.bdgraph.XXXXXX";
    fd = mkostemp(path.data(), O_CLOEXEC);
    if (fd < 0) fail_with_errno("cannot make " + name);
    File file(fd, name);
    if (unlink(path.c_str()) != 0) fail_with_errno("cannot remove " + path);
    return file;
  }
  return {fd, name};
}

File::~File() {
  if (fd_ >= 0) close(fd_);
}

std::string File::process_path() const {
  return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(fd_);
}

bool File::is_regular() const { return S_ISREG(status_of(*this).st_mode); }

uint64_t File::size() const { return status_of(*this).st_size; }

size_t File::read(std::span<std::byte> into) const {
  return transfer(*this, "read", into.size(),
                  [&](size_t done) { return ::read(fd_, into.data() + done, into.size() - done); });
}

size_t File::read_at(uint64_t offset, std::span<std::byte> into) const {
  return transfer(*this, "read", into.size(), [&](size_t done) {
    return pread(fd_, into.data() + done, into.size() - done, static_cast<off_t>(offset + done));
  });
}

void File::write(Bytes bytes) const {
  const size_t written = transfer(*this, "write", bytes.size(), [&](size_t done) {
    return ::write(fd_, bytes.data() + done, bytes.size() - done);
  });
  if (written < bytes.size()) throw Error("cannot write " + name_ + ": the device takes no more");
}

void File::read_ahead(uint64_t offset, uint64_t bytes) const {
  // The kernel cuts longer advice short.
  constexpr uint64_t kStep = 128 * kKiB;
  for (uint64_t done = 0; done < bytes; done += kStep) {
    posix_fadvise(fd_, static_cast<off_t>(offset + done), static_cast<off_t>(std::min(kStep, bytes - done)),
                  POSIX_FADV_WILLNEED);
  }
}

bool File::set_direct(bool direct) const {
  const int flags = fcntl(fd_, F_GETFL);
  return fcntl(fd_, F_SETFL, direct ? flags | O_DIRECT : flags & ~O_DIRECT) == 0;
}

}  // namespace support
