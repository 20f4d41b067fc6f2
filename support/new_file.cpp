#include "support/new_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "support/error.hpp"
#include "support/paths.hpp"
#include "support/units.hpp"

namespace support {
namespace {

namespace fs = std::filesystem;

bool have_equal_contents(const File& first, const File& second) {
  if (first.size() != second.size()) return false;
  const Buffer ours(kMiB);
  const Buffer theirs(kMiB);
  for (uint64_t offset = 0; offset < first.size(); offset += kMiB) {
    const size_t bytes = first.read_at(offset, {ours.data(), kMiB});
    if (second.read_at(offset, {theirs.data(), kMiB}) != bytes) return false;
    if (std::memcmp(ours.data(), theirs.data(), bytes) != 0) return false;
  }
  return true;
}

std::string temporary_name(const fs::path& path) {
  return path.parent_path() / (".bdgraph." + std::to_string(getpid()) + ".part");
}

bool is_taken(const std::string& path) {
  const auto status = examine(path);
  return status && status->st_size > 0;
}

[[noreturn]] void refuse(const std::string& name) {
  throw Error(name + " exists; pass --force to replace it");
}

// A file system without permissions refuses to set them, but gives both files the same.
void copy_permissions(const std::string& from, const File& to) {
  const auto old = examine(from);
  if (!old) return;
  if (struct stat own{}; fstat(to.fd(), &own) == 0 && own.st_mode == old->st_mode) return;
  if (fchmod(to.fd(), old->st_mode & 0777) != 0)
    fail_with_errno("cannot keep the permissions of " + to.name());
}

// A network file system reports a failed write when any descriptor of the file is closed.
void flush_stream(int fd, const std::string& name) {
  const int copy = dup(fd);
  if (copy < 0 || close(copy) != 0) fail_with_errno("cannot write " + name);
}

}  // namespace

NewFile::NewFile(const std::string& path, IfPresent if_present) : if_present_(if_present) {
  if (path == "-" || path == "/dev/stdout") {
    file_ = File(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "the standard output");
    return;
  }
  if (const auto status = examine(path); status && (!S_ISREG(status->st_mode) || status->st_nlink == 0)) {
    file_ = File::open(path, S_ISREG(status->st_mode) ? O_RDWR | O_TRUNC : O_WRONLY);
    return;
  }

  const fs::path resolved = fs::weakly_canonical(fs::absolute(path));
  if (!resolved.has_filename()) throw Error("cannot write " + path + ": that is the name of a folder");
  path_ = resolved;
  if (if_present == IfPresent::kRefuse && is_taken(path_)) refuse(path);
  int fd = open(resolved.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (fd < 0)
    fd = open((temporary_ = temporary_name(path_)).c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
  if (fd < 0) fail_with_errno("cannot write " + path);
  file_ = File(fd, path);
}

NewFile::~NewFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void NewFile::commit() {
  if (path_.empty()) return flush_stream(file_.fd(), file_.name());
  if (fsync(file_.fd()) != 0) fail_with_errno("cannot write " + file_.name());
  const auto link_as = [&](const std::string& name) {
    return linkat(AT_FDCWD, file_.process_path().c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (!temporary_.empty() || !link_as(path_)) {
    if (if_present_ != IfPresent::kReplace && is_taken(path_)) {
      if (if_present_ == IfPresent::kAcceptEqual && have_equal_contents(file_, File::open(path_, O_RDONLY)))
        return;
      refuse(file_.name());
    }
    copy_permissions(path_, file_);
    // A link cannot replace a file, and a file with no name cannot be renamed.
    if (temporary_.empty()) {
      if (!link_as(temporary_name(path_))) fail_with_errno("cannot write " + file_.name());
      temporary_ = temporary_name(path_);
    }
    if (rename(temporary_.c_str(), path_.c_str()) != 0) fail_with_errno("cannot write " + file_.name());
    temporary_.clear();
  }
  sync_by_name(fs::path(path_).parent_path());
}

// A folder may let us write but not read, and some file systems cannot sync one.
void sync_by_name(const std::string& path) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  if (file ? fsync(file.fd()) != 0 && errno != EINVAL : errno != EACCES)
    fail_with_errno("cannot write " + path);
}

void flush_standard_output() {
  const std::string name = "the standard output";
  // An earlier failure has dropped its text, and left only the flag and errno.
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail_with_errno("cannot write " + name);
  if (fcntl(STDOUT_FILENO, F_GETFD) >= 0) flush_stream(STDOUT_FILENO, name);
}

void check_distinct(const std::string& input, const std::string& output) {
  const auto ours = examine(input);
  const auto theirs = examine(output);
  if (ours && theirs && S_ISREG(ours->st_mode) && ours->st_dev == theirs->st_dev &&
      ours->st_ino == theirs->st_ino)
    throw UsageError("-o names the input, " + input);
}

}  // namespace support
