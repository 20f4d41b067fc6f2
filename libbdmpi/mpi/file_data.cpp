#include "libbdmpi/mpi/file_data.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

#include "common/linux.hpp"
#include "libbdmpi/mpi/error.hpp"
#include "support/transfer.hpp"

namespace bdmpi::mpi {
namespace {

// A system call costs about as much as copying this many bytes.
constexpr int64_t kShortStep = 8 * kKiB;
constexpr int64_t kLongestBatch = 256 * kKiB;

int class_of_errno(int number) {
  switch (number) {
    case ENOENT:
      return MPI_ERR_NO_SUCH_FILE;
    case EEXIST:
      return MPI_ERR_FILE_EXISTS;
    case EACCES:
    case EPERM:
      return MPI_ERR_ACCESS;
    case EROFS:
      return MPI_ERR_READ_ONLY;
    case ENOSPC:
      return MPI_ERR_NO_SPACE;
    case EDQUOT:
      return MPI_ERR_QUOTA;
    case EBUSY:
    case ETXTBSY:
      return MPI_ERR_FILE_IN_USE;
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTDIR:
      return MPI_ERR_BAD_FILE;
    default:
      return MPI_ERR_IO;
  }
}

// Runs of a view that one system call serves.
struct Batch {
  uint64_t skip = 0;  // The bytes of the range that come before it.
  uint64_t bytes = 0;
  Datatype::Span span{};

  uint64_t length() const { return span.last - span.first; }
  bool has_holes() const { return length() != bytes; }
};

template <class Use>
void for_each_batch(const FileView& view, uint64_t position, uint64_t bytes, bool sieves, Use use) {
  Batch batch;
  view.for_each_run(position, bytes, [&](int64_t offset, uint64_t run) {
    const int64_t end = offset + static_cast<int64_t>(run);
    if (sieves && batch.bytes != 0 && offset >= batch.span.last && end - batch.span.last <= kShortStep &&
        end - batch.span.first <= kLongestBatch) {
      batch.bytes += run;
      batch.span.last = end;
      return;
    }
    if (batch.bytes != 0) use(batch);
    batch = {batch.skip + batch.bytes, run, {offset, end}};
  });
  if (batch.bytes != 0) use(batch);
}

// A batch of the file in memory.
class Window {
 public:
  std::byte* data() {
    if (!data_) data_ = std::make_unique_for_overwrite<std::byte[]>(kLongestBatch);
    return data_.get();
  }

  // Where the view's first tile would lie.
  std::byte* base(const FileView& view, const Batch& batch) {
    return reinterpret_cast<std::byte*>(reinterpret_cast<intptr_t>(data()) - batch.span.first +
                                        view.displacement);
  }

 private:
  std::unique_ptr<std::byte[]> data_;
};

// Returns 0 or an errno value. These locks belong to the descriptor, so closing another one of the same file
// does not drop them.
int set_lock(int fd, int command, short type, Datatype::Span span) {
  flock range{};
  range.l_type = type;
  range.l_whence = SEEK_SET;
  range.l_start = span.first;
  range.l_len = span.last - span.first;
  while (fcntl(fd, command, &range) != 0) {
    if (errno != EINTR) return errno;
  }
  return 0;
}

}  // namespace

void fail_file(int number, const char* action, const std::string& path) {
  fail(class_of_errno(number), "cannot ", action, " ", path, ": ", std::strerror(number));
}

FileData::Lock::Lock(FileData& file, Datatype::Span span, bool exclusive) : span_(span) {
  if (file.is_locked_ || !file.locks_work) return;
  if (const int error = set_lock(file.fd(), F_OFD_SETLKW, exclusive ? F_WRLCK : file.weakest_lock(), span))
    fail_file(error, "lock", file.path_);
  holder_ = &file;
  file.is_locked_ = true;
}

FileData::Lock::~Lock() {
  if (holder_ == nullptr) return;
  holder_->unlock(span_);
  holder_->is_locked_ = false;
}

short FileData::weakest_lock() const { return is_readable_ ? F_RDLCK : F_WRLCK; }

// Other ranks would wait for ever for a lock that stays, and only closing the file is sure to drop it.
void FileData::unlock(Datatype::Span span) {
  unlock_error_ = set_lock(fd_.get(), F_OFD_SETLK, F_UNLCK, span);
  if (unlock_error_ != 0) fd_.reset();
}

int FileData::fd() const {
  if (unlock_error_ != 0) fail_file(unlock_error_, "unlock", path_);
  return fd_.get();
}

void FileData::try_locks() {
  constexpr Datatype::Span kUnused{INT64_MAX - 1, INT64_MAX};
  const int error = set_lock(fd(), F_OFD_SETLK, weakest_lock(), kUnused);
  if (error == 0) unlock(kUnused);
  if (error != 0 && error != EAGAIN && error != EACCES) locks_work = false;
}

void FileData::open(int flags, int permissions) {
  // Sieving reads the file that it writes.
  const bool only_writes = (flags & O_ACCMODE) == O_WRONLY;
  fd_.reset(
      ::open(path_.c_str(), (only_writes ? flags ^ O_WRONLY ^ O_RDWR : flags) | O_CLOEXEC, permissions));
  is_readable_ = static_cast<bool>(fd_);
  if (!fd_ && only_writes && errno == EACCES)
    fd_.reset(::open(path_.c_str(), flags | O_CLOEXEC, permissions));
  if (!fd_) fail_file(errno, "open", path_);
  if (struct stat status{}; fstat(fd_.get(), &status) == 0 && S_ISDIR(status.st_mode))
    fail_file(EISDIR, "open", path_);
  if ((flags & O_ACCMODE) != O_RDONLY) try_locks();
}

void FileData::close() {
  const int descriptor = fd();
  fd_.release();
  if (::close(descriptor) != 0 && errno != EINTR) fail_file(errno, "close", path_);
}

int64_t FileData::size() const {
  const off_t end = lseek(fd(), 0, SEEK_END);
  if (end < 0) fail_file(errno, "find the size of", path_);
  return end;
}

void FileData::resize(int64_t bytes) {
  if (ftruncate(fd(), bytes) != 0) fail_file(errno, "resize", path_);
}

void FileData::preallocate(int64_t bytes) {
  const int number = bytes == 0 ? 0 : posix_fallocate(fd(), 0, bytes);
  if (number != 0) fail_file(number, "allocate space for", path_);
}

// A device such as /dev/null has nothing to sync.
void FileData::sync() {
  if (fsync(fd()) != 0 && errno != EINVAL) fail_file(errno, "sync", path_);
}

void FileData::read_at(int64_t offset, std::byte* to, uint64_t bytes) {
  const Transferred got = read_all_at(fd(), to, bytes, offset);
  if (got.error != 0) fail_file(got.error, "read", path_);
  std::memset(to + got.bytes, 0, bytes - got.bytes);
}

void FileData::write_at(int64_t offset, const std::byte* from, uint64_t bytes) {
  if (const int error = write_all_at(fd(), from, bytes, offset).error) fail_file(error, "write", path_);
}

void FileData::read(const FileView& view, uint64_t position, std::byte* to, uint64_t bytes) {
  Window window;
  for_each_batch(view, position, bytes, sieves_reads, [&](const Batch& batch) {
    if (!batch.has_holes()) return read_at(batch.span.first, to + batch.skip, batch.bytes);
    read_at(batch.span.first, window.data(), batch.length());
    view.tile->pack(window.base(view, batch), position + batch.skip, to + batch.skip, batch.bytes);
  });
}

void FileData::write(const FileView& view, uint64_t position, const std::byte* from, uint64_t bytes) {
  Window window;
  for_each_batch(view, position, bytes, sieves_writes && is_readable_, [&](const Batch& batch) {
    const Lock lock(*this, batch.span, batch.has_holes());
    const std::byte* next = from + batch.skip;
    if (batch.has_holes() && locks_work) {
      read_at(batch.span.first, window.data(), batch.length());
      view.tile->unpack(window.base(view, batch), position + batch.skip, next, batch.bytes);
      return write_at(batch.span.first, window.data(), batch.length());
    }
    view.for_each_run(position + batch.skip, batch.bytes, [&](int64_t offset, uint64_t run) {
      write_at(offset, std::exchange(next, next + run), run);
    });
  });
}

}  // namespace bdmpi::mpi
