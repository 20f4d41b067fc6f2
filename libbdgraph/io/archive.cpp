#include "libbdgraph/io/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <filesystem>

#include "libbdgraph/base/bytes.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

bool is_packing(const std::filesystem::path& name) {
  return is_among(lower_case(name.extension().native()), ".gz .zst .xz .bz2");
}

}  // namespace

std::string unpacked_name(const std::string& path) {
  const std::filesystem::path name = std::filesystem::path(path).filename();
  return is_packing(name) ? name.stem() : name;
}

std::string suffix_of(const std::string& path) {
  return lower_case(std::filesystem::path(unpacked_name(path)).extension().native());
}

// zlib comes first, because libarchive does not check a gzip file's checksum. It passes all else through.
Archive::Archive(const std::string& path, Progress& progress, bool raw)
    : file_name_(path == "-" ? "stdin" : path),
      progress_(&progress),
      file_(path == "-" ? File(dup(STDIN_FILENO), "the standard input") : File::open(path, O_RDONLY)),
      gzip_(nullptr, gzclose),
      buffer_(kMiB),
      archive_(archive_read_new(), archive_read_free) {
  posix_fadvise(file_.fd(), 0, 0, POSIX_FADV_SEQUENTIAL);
  progress.begin("reading", file_.is_regular() ? file_.size() : 0);
  const bool unpacks = !raw || is_packing(path);
  if (unpacks) {
    gzip_.reset(gzdopen(fcntl(file_.fd(), F_DUPFD_CLOEXEC, 0), "r"));
    if (!gzip_ || gzbuffer(gzip_.get(), 128 * kKiB) != 0) fail_with_errno("cannot read " + file_name_);
  }
  open(unpacks, !raw);
}

Archive::Archive(Archive* outer)
    : file_name_(outer->name_),
      outer_(outer),
      gzip_(nullptr, gzclose),
      archive_(archive_read_new(), archive_read_free) {
  open(true, false);
}

Archive::~Archive() = default;

void Archive::open(bool unpacks, bool has_members) {
  archive* const reader = archive_.get();
  if (reader == nullptr) throw std::bad_alloc();
  name_ = file_name_;
  if (unpacks) {
    for (const int filter :
         {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_ZSTD, ARCHIVE_FILTER_XZ, ARCHIVE_FILTER_BZIP2})
      check(archive_read_support_filter_by_code(reader, filter));
  }
  if (has_members) {
    archive_read_support_format_tar(reader);
    archive_read_support_format_zip_streamable(reader);
  }
  archive_read_support_format_raw(reader);
  archive_read_support_format_empty(reader);
  const auto source = [](archive*, void* context, const void** data) -> la_ssize_t {
    Archive& self = *static_cast<Archive*>(context);
    try {
      const Bytes bytes = self.outer_ != nullptr ? self.outer_->peek() : self.read_file();
      if (self.outer_ != nullptr) self.outer_->drop(bytes.size());
      *data = bytes.data();
      return std::ssize(bytes);
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  check(archive_read_open(reader, this, nullptr, source, nullptr));
}

Bytes Archive::read_file() {
  if (!gzip_) {
    const size_t bytes = file_.read({buffer_.data(), buffer_.size()});
    progress_->advance(bytes);
    return {buffer_.data(), bytes};
  }
  const int bytes = gzread(gzip_.get(), buffer_.data(), buffer_.size());
  int status = Z_OK;
  gzerror(gzip_.get(), &status);
  if (status == Z_ERRNO) fail_with_errno("cannot read " + file_name_);
  if (status != Z_OK)
    throw Error(file_name_ + ": its gzip data " + (status == Z_BUF_ERROR ? "is cut short" : "is damaged"));
  const uint64_t offset = file_.is_regular() ? gzoffset(gzip_.get()) : file_bytes_read_ + bytes;
  progress_->advance(offset - std::exchange(file_bytes_read_, offset));
  // zlib stops without a word at anything that is not the start of another gzip member.
  if (bytes == 0 && file_.is_regular() && gzdirect(gzip_.get()) == 0 && offset < file_.size())
    throw Error(file_name_ + ": its gzip data is damaged, or followed by something else");
  return {buffer_.data(), static_cast<size_t>(bytes)};
}

void Archive::check(int status) {
  if (failure_) std::rethrow_exception(failure_);
  if (status >= ARCHIVE_OK) return;
  const char* cause = archive_error_string(archive_.get());
  throw Error(name_ + ": it is damaged or cut short, and cannot be unpacked" +
              (cause != nullptr ? ": " + std::string(cause) : ""));
}

bool Archive::next() {
  block_ = {};
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(archive_.get(), &entry);
    // A warning is about a name that the locale cannot show.
    check(status == ARCHIVE_WARN ? ARCHIVE_OK : status);
    if (is_at_end_ = status == ARCHIVE_EOF; is_at_end_) {
      // libarchive lets a tar file end after any member, without the zeros that mark its end.
      if ((archive_format(archive_.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
          archive_filter_bytes(archive_.get(), 0) == archive_read_header_position(archive_.get()))
        throw Error(file_name_ + ": it is cut short after " + in_quotes(member_));
      // The checksum comes after the padding of a tar file.
      while (gzip_ && gzdirect(gzip_.get()) == 0 && !read_file().empty()) {
      }
      return false;
    }
    if (archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW) return true;
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    const char* path = archive_entry_pathname(entry);
    member_ = path != nullptr ? path : "unnamed";
    name_ = file_name_ + "/" + member_;
    return true;
  }
}

bool Archive::is_packed() const {
  return !gzip_ || gzdirect(gzip_.get()) == 0 || archive_filter_count(archive_.get()) > 1;
}

Bytes Archive::peek() {
  while (block_.empty() && !is_at_end_) {
    const void* data = nullptr;
    size_t bytes = 0;
    la_int64_t offset = 0;
    const int status = archive_read_data_block(archive_.get(), &data, &bytes, &offset);
    check(status);
    is_at_end_ = status == ARCHIVE_EOF;
    block_ = {static_cast<const std::byte*>(data), is_at_end_ ? 0 : bytes};
  }
  return block_;
}

size_t Archive::read(std::span<std::byte> into) {
  size_t done = 0;
  while (done < into.size() && !peek().empty()) {
    const size_t taken = std::min(block_.size(), into.size() - done);
    std::memcpy(&into[done], block_.data(), taken);
    drop(taken);
    done += taken;
  }
  return done;
}

}  // namespace bdgraph
