#include "libbdgraph/io/result_file.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <filesystem>

#include "libbdgraph/io/archive.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

std::string last_suffix(const std::string& path) {
  return lower_case(std::filesystem::path(path).extension().native());
}

}  // namespace

std::string Destination::suffix() const { return format.empty() ? suffix_of(path) : "." + format; }

void ResultFile::check_name(const Destination& destination) {
  const std::string& path = destination.path;
  const std::string suffix = destination.suffix();
  if (!is_among(suffix, ".parquet .arrow")) return;
  if (last_suffix(path) != suffix_of(path)) {
    throw UsageError(
        path +
        (suffix == ".arrow" ? ": an Arrow file is made to be mapped" : ": Parquet is compressed already") +
        ", so end the name with " + suffix);
  }
  TableProgram::find(path);
}

ResultFile::ResultFile(const Destination& destination, size_t buffer_bytes)
    : path_(destination.path), file_(path_, destination.if_present), appender_(file_.file(), buffer_bytes) {
  check_name(destination);
  if (const std::string suffix = destination.suffix(); is_among(suffix, ".parquet .arrow"))
    tables_.emplace(path_, std::vector<std::string>{"write", suffix.substr(1)}, &file_.file());
}

// Freeing it would write what it holds.
ResultFile::~ResultFile() {
  if (compressor_ == nullptr) return;
  archive_write_fail(compressor_);
  archive_write_free(compressor_);
}

void ResultFile::begin_compressing(const std::string& suffix) {
  compressor_ = archive_write_new();
  if (compressor_ == nullptr) throw std::bad_alloc();
  const char* filter = suffix == ".gz"    ? "gzip"
                       : suffix == ".zst" ? "zstd"
                       : suffix == ".xz"  ? "xz"
                                          : "bzip2";
  check(archive_write_add_filter_by_name(compressor_, filter) == ARCHIVE_OK);
  // A resumed job compares its output with the file that is there.
  if (suffix == ".gz")
    check(archive_write_set_filter_option(compressor_, "gzip", "timestamp", nullptr) == ARCHIVE_OK);
  check(archive_write_set_format_raw(compressor_) == ARCHIVE_OK &&
        archive_write_set_bytes_per_block(compressor_, 0) == ARCHIVE_OK);
  const auto write = [](archive*, void* context, const void* data, size_t bytes) -> la_ssize_t {
    ResultFile& self = *static_cast<ResultFile*>(context);
    try {
      self.appender_.append({static_cast<const std::byte*>(data), bytes});
      return static_cast<la_ssize_t>(bytes);
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  check(archive_write_open(compressor_, this, nullptr, write, nullptr) == ARCHIVE_OK);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  check(archive_write_header(compressor_, entry.get()) == ARCHIVE_OK);
}

void ResultFile::check(bool is_fine) const {
  if (failure_) std::rethrow_exception(failure_);
  if (is_fine) return;
  const char* cause = archive_error_string(compressor_);
  throw Error("cannot compress " + path_ + (cause != nullptr ? ": " + std::string(cause) : ""));
}

void ResultFile::append(Bytes bytes) {
  if (tables_) return tables_->send(bytes);
  if (compressor_ == nullptr && last_suffix(path_) != suffix_of(path_)) begin_compressing(last_suffix(path_));
  if (compressor_ == nullptr) return static_cast<void>(appender_.append(bytes));
  if (!bytes.empty()) check(archive_write_data(compressor_, bytes.data(), bytes.size()) == std::ssize(bytes));
}

void ResultFile::commit() {
  append({});
  if (compressor_ != nullptr) check(archive_write_close(compressor_) == ARCHIVE_OK);
  tables_ ? tables_->finish() : appender_.finish();
  file_.commit();
}

}  // namespace bdgraph
