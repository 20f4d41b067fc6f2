#include "support/transfer.hpp"

#include <poll.h>
#include <unistd.h>

namespace support {

Transferred read_all_at(int fd, void* into, uint64_t bytes, uint64_t offset) {
  return transfer_all(bytes, [=](uint64_t done) {
    return pread(fd, static_cast<char*>(into) + done, bytes - done, static_cast<off_t>(offset + done));
  });
}

Transferred write_all_at(int fd, const void* data, uint64_t bytes, uint64_t offset) {
  Transferred result = transfer_all(bytes, [=](uint64_t done) {
    return pwrite(fd, static_cast<const char*>(data) + done, bytes - done, static_cast<off_t>(offset + done));
  });
  if (result.error == 0 && result.bytes < bytes) result.error = ENOSPC;
  return result;
}

int write_all(int fd, std::string_view bytes) {
  const Transferred result = transfer_all(bytes.size(), [=](uint64_t done) {
    ssize_t written = 0;
    while ((written = write(fd, bytes.data() + done, bytes.size() - done)) < 0 && errno == EAGAIN) {
      pollfd room{fd, POLLOUT, 0};
      poll(&room, 1, -1);
    }
    return written;
  });
  if (result.bytes == bytes.size()) return 0;
  return errno = result.error != 0 ? result.error : ENOSPC;
}

}  // namespace support
