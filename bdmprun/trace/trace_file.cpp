#include "bdmprun/trace/trace_file.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <unistd.h>
#include <zstd.h>

#include <filesystem>

#include "common/trace/coding.hpp"
#include "common/trace/records.hpp"
#include "support/transfer.hpp"

namespace bdmpi::trace {
namespace {

constexpr size_t kBlockBytes = 128 * kKiB;

// The page cache counts against the budget.
constexpr size_t kMostCached = 512 * kKiB;

std::string path_in(const std::string& folder, int node) {
  return folder + '/' + std::string(kFilePrefix) + std::to_string(node) + std::string(kFileSuffix);
}

// False if there is none.
bool remove_earlier(const std::string& path) {
  if (unlink(path.c_str()) == 0) return true;
  if (errno != ENOENT) sys::throw_errno("cannot write the trace file " + path);
  return false;
}

}  // namespace

TraceFile::TraceFile(const std::string& folder, int node, int nodes)
    : path_(path_in(folder, node)), compressor_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw std::system_error(error, "cannot make the -trace folder " + folder);
  for (int stale = nodes; node == 0 && remove_earlier(path_in(folder, stale));) ++stale;
  remove_earlier(path_);
  file_.reset(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  std::string head(kMagic);
  for (unsigned shift = 0; shift < 32; shift += 8) head += static_cast<char>(kVersion >> shift);
  if (!file_ || write_all(file_.get(), head) != 0) sys::throw_errno("cannot write the trace file " + path_);
  if (!compressor_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(compressor_.get(), ZSTD_c_checksumFlag, 1);
}

void TraceFile::add(uint64_t stream, std::string_view bytes) {
  Encoder{block_}(stream, bytes);
  if (block_.size() >= kBlockBytes) write_block();
}

void TraceFile::write_block() {
  if (file_ && !block_.empty()) {
    std::string frame(ZSTD_compressBound(block_.size()), '\0');
    const size_t size =
        ZSTD_compress2(compressor_.get(), frame.data(), frame.size(), block_.data(), block_.size());
    errno = ENOMEM;  // The compressor can lack nothing else.
    if (ZSTD_isError(size) != 0 || write_all(file_.get(), {frame.data(), size}) != 0) {
      spdlog::warn("the trace ends here: cannot write {}: {}", path_, std::generic_category().message(errno));
      file_.reset();
    } else if ((cached_ += size) >= kMostCached) {
      // This starts the writing of new pages, and drops those that the last call had written.
      posix_fadvise(file_.get(), 0, 0, POSIX_FADV_DONTNEED);
      cached_ = 0;
    }
  }
  block_.clear();
}

void TraceFile::finish() {
  write_block();
  if (file_ && (fdatasync(file_.get()) != 0 || close(file_.release()) != 0)) {
    spdlog::warn("the trace may be damaged: cannot write {}: {}", path_,
                 std::generic_category().message(errno));
  }
}

}  // namespace bdmpi::trace
