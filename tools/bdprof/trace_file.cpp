#include "tools/bdprof/trace_file.hpp"

#include <fcntl.h>
#include <zstd.h>

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "common/job_shape.hpp"
#include "common/trace/records.hpp"
#include "support/error.hpp"
#include "support/file.hpp"
#include "support/paths.hpp"
#include "support/units.hpp"

namespace bdprof {
namespace {

using bdmpi::trace::Decoder;
using bdmpi::trace::Malformed;

// Far above what is written, so that damage cannot take all memory.
constexpr size_t kMostBytes = 64 * bdmpi::kMiB;
constexpr size_t kHeadBytes = bdmpi::trace::kMagic.size() + 4;

class Streams {
 public:
  explicit Streams(const RecordHandler& handle) : handle_(handle) {}

  // Returns false once the handler has.
  bool add(std::string_view block) {
    for (Decoder pieces(block); !pieces.rest().empty();) {
      uint64_t stream = 0;
      std::string_view bytes;
      if (!pieces.try_tagged(stream, bytes) || stream > bdmpi::kMaxSlavesPerNode)
        throw Malformed("a block is malformed");
      std::string& unread = unread_[stream].append(bytes);
      Decoder records(unread);
      std::string_view fields;
      for (uint64_t type = 0; records.try_tagged(type, fields);) {
        if (!handle_(stream, type, Decoder(fields))) return false;
      }
      unread.erase(0, unread.size() - records.rest().size());
      if (unread.size() > kMostBytes) throw Malformed("a record is too long");
    }
    return true;
  }

 private:
  const RecordHandler& handle_;
  std::unordered_map<uint64_t, std::string> unread_;
};

void check_head(const File& file) {
  std::array<char, kHeadBytes> head{};
  if (file.read(std::as_writable_bytes(std::span(head))) < head.size() ||
      !std::string_view(head.data(), head.size()).starts_with(bdmpi::trace::kMagic))
    throw Malformed("it does not begin as a trace does");
  uint32_t version = 0;
  for (size_t at = head.size(); at > bdmpi::trace::kMagic.size(); --at)
    version = version << 8U | static_cast<uint8_t>(head[at - 1]);
  if (version >= 1 && version <= bdmpi::trace::kVersion) return;
  throw Error(file.name() + " has format version " + std::to_string(version) +
              ", and this bdprof reads up to " + std::to_string(bdmpi::trace::kVersion) +
              "; use the release that wrote it");
}

// A block is passed on only when its checksum has been seen.
void read_blocks(const File& file, Streams& streams, uint64_t& whole_bytes) {
  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> decompressor(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::vector<char> packed(ZSTD_DStreamInSize());
  std::vector<char> plain(ZSTD_DStreamOutSize());
  std::string block;
  uint64_t position = whole_bytes = kHeadBytes;
  while (const size_t bytes = file.read(std::as_writable_bytes(std::span(packed)))) {
    ZSTD_inBuffer in{packed.data(), bytes, 0};
    while (in.pos < in.size) {
      ZSTD_outBuffer out{plain.data(), plain.size(), 0};
      const size_t left = ZSTD_decompressStream(decompressor.get(), &out, &in);
      if (ZSTD_isError(left) != 0)
        throw Malformed(std::string("a block is damaged: ") + ZSTD_getErrorName(left));
      if (block.append(plain.data(), out.pos).size() > kMostBytes) throw Malformed("a block is too long");
      if (left != 0) continue;
      if (!streams.add(block)) return;
      block.clear();
      whole_bytes = position + in.pos;
    }
    position += in.size;
  }
  if (whole_bytes != position) throw Malformed("it ends within a block");
}

}  // namespace

std::string read_records(const std::string& path, const RecordHandler& handle) {
  if (!is_plain_file(path)) return "it is not a regular file";
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  if (!file) return std::string("it cannot be opened: ") + std::strerror(errno);
  uint64_t whole_bytes = 0;
  try {
    check_head(file);
    Streams streams(handle);
    read_blocks(file, streams, whole_bytes);
    return {};
  } catch (const Malformed& damage) {
    return damage.what() +
           (whole_bytes == 0 ? "" : "; the first " + std::to_string(whole_bytes) + " bytes were read");
  }
}

}  // namespace bdprof
