#include "libbdgraph/base/new_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "libbdgraph/base/error.hpp"

namespace bdgraph {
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

}  // namespace

NewFile::NewFile(const std::string& path, IfPresent if_present) : if_present_(if_present) {
  if (path == "-" || path == "/dev/stdout") {
    file_ = File(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "the standard output");
    return;
  }
  struct stat status {};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    file_ = File::open(path, O_WRONLY);
    return;
  }

  const fs::path resolved = fs::weakly_canonical(fs::absolute(path));
  if (!resolved.has_filename()) throw Error("cannot write " + path + ": that is the name of a folder");
  path_ = resolved;
  int fd = open(resolved.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (fd < 0)
    fd = open((temporary_ = temporary_name(path_)).c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
  if (fd < 0) fail_with_errno("cannot write " + path);
  file_ = File(fd, path);
  if (if_present == IfPresent::kRefuse && is_taken()) {
    if (!temporary_.empty()) unlink(temporary_.c_str());
    refuse();
  }
}

NewFile::~NewFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

bool NewFile::is_taken() const {
  struct stat status {};
  return stat(path_.c_str(), &status) == 0 && status.st_size > 0;
}

void NewFile::refuse() const { throw Error(file_.name() + " exists; pass --force to replace it"); }

void NewFile::commit() {
  if (path_.empty()) return;
  if (fsync(file_.fd()) != 0) fail_with_errno("cannot write " + file_.name());
  const auto link_as = [&](const std::string& name) {
    return linkat(AT_FDCWD, file_.process_path().c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  if (!temporary_.empty() || !link_as(path_)) {
    if (if_present_ != IfPresent::kReplace && is_taken()) {
      if (if_present_ == IfPresent::kAcceptEqual && have_equal_contents(file_, File::open(path_, O_RDONLY)))
        return;
      refuse();
    }
    if (struct stat old{}; stat(path_.c_str(), &old) == 0) fchmod(file_.fd(), old.st_mode & 0777);
    // A link cannot replace a file, and a file with no name cannot be renamed.
    if (temporary_.empty()) {
      if (!link_as(temporary_name(path_))) fail_with_errno("cannot write " + file_.name());
      temporary_ = temporary_name(path_);
    }
    if (rename(temporary_.c_str(), path_.c_str()) != 0) fail_with_errno("cannot write " + file_.name());
    temporary_.clear();
  }
  const File folder(open(fs::path(path_).parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), "");
  if (folder) fsync(folder.fd());
}

void check_distinct(const std::string& input, const std::string& output) {
  std::error_code absent;
  if (fs::is_regular_file(input, absent) && fs::equivalent(input, output, absent)) {
    throw UsageError("-o names the input, " + input);
  }
}

}  // namespace bdgraph
