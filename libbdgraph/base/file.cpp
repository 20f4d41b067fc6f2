#include "libbdgraph/base/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "libbdgraph/base/error.hpp"

namespace bdgraph {
namespace {

// Repeats a transfer until all is moved or the file ends. A file system may take O_DIRECT, yet refuse a
// transfer for its alignment.
template <class Transfer>
size_t transfer_all(const File& file, const char* verb, size_t bytes, Transfer transfer) {
  size_t done = 0;
  for (bool retried = false; done < bytes;) {
    const ssize_t moved = transfer(done);
    if (moved == 0) break;
    if (moved > 0) {
      done += moved;
    } else if (errno == EINVAL && !std::exchange(retried, true)) {
      file.set_direct(false);
    } else if (errno != EINTR) {
      fail_with_errno(std::string("cannot ") + verb + " " + file.name());
    }
  }
  return done;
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
  return transfer_all(*this, "read", into.size(),
                      [&](size_t done) { return ::read(fd_, into.data() + done, into.size() - done); });
}

size_t File::read_at(uint64_t offset, std::span<std::byte> into) const {
  return transfer_all(*this, "read", into.size(), [&](size_t done) {
    return pread(fd_, into.data() + done, into.size() - done, static_cast<off_t>(offset + done));
  });
}

void File::write(Bytes bytes) const {
  const size_t written = transfer_all(*this, "write", bytes.size(), [&](size_t done) {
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

Appender::Appender(const File& file, size_t buffer_bytes)
    : file_(file), filling_(page_ceiling(buffer_bytes)), writing_(filling_.size()) {}

uint64_t Appender::append(Bytes bytes) {
  const uint64_t offset = size_;
  while (!bytes.empty()) {
    const size_t used = size_ % filling_.size();
    const size_t taken = std::min(bytes.size(), filling_.size() - used);
    std::memcpy(filling_.data() + used, bytes.data(), taken);
    bytes = bytes.subspan(taken);
    size_ += taken;
    if (used + taken < filling_.size()) break;

    // On a pipe, O_DIRECT would mean packets.
    if (size_ == filling_.size() && file_.is_regular()) file_.set_direct(true);
    if (write_.valid()) write_.get();
    std::swap(filling_, writing_);
    write_ = std::async(std::launch::async, [this] { file_.write({writing_.data(), writing_.size()}); });
  }
  return offset;
}

void Appender::finish() {
  if (write_.valid()) write_.get();
  file_.set_direct(false);
  file_.write({filling_.data(), size_ % filling_.size()});
  filling_ = {};
  writing_ = {};
}

}  // namespace bdgraph
