#include "libbdgraph/input/byte_source.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <vector>

#include "libbdgraph/base/file.hpp"

namespace bdgraph {
namespace {

using namespace std::string_view_literals;
using Source = std::unique_ptr<ByteSource>;
using Room = std::span<std::byte>;

constexpr size_t kInputBytes = 256 * kKiB;

class FileBytes : public ByteSource {
 public:
  FileBytes(const std::string& path, Progress& progress)
      : file_(path == "-" ? File(dup(STDIN_FILENO), "the standard input") : File::open(path, O_RDONLY)),
        progress_(progress) {
    posix_fadvise(file_.fd(), 0, 0, POSIX_FADV_SEQUENTIAL);
    progress.begin("reading", file_.is_regular() ? file_.size() : 0);
  }

  size_t read(Room into) override {
    const size_t bytes = file_.read(into);
    progress_.advance(bytes);
    return bytes;
  }

 private:
  File file_;
  Progress& progress_;
};

// Lets the first bytes be seen before they are read.
class Peeked : public ByteSource {
 public:
  explicit Peeked(Source source) : source_(std::move(source)), head_(512, '\0') {
    head_.resize(source_->read(std::as_writable_bytes(std::span(head_))));
  }

  bool has(std::string_view magic, size_t at = 0) const {
    return at <= head_.size() && std::string_view(head_).substr(at).starts_with(magic);
  }

  size_t read(Room into) override {
    const size_t taken = head_.copy(reinterpret_cast<char*>(into.data()), into.size());
    head_.erase(0, taken);
    return taken + source_->read(into.subspan(taken));
  }

 private:
  Source source_;
  std::string head_;
};

class Decoder : public ByteSource {
 public:
  Decoder(Source source, std::string what) : source_(std::move(source)), what_(std::move(what)) {}

  size_t read(Room into) final {
    Room out = into;
    while (!out.empty()) {
      if (in_.size() < kPage && !drained_) refill();
      const size_t before = in_.size() + out.size();
      if (!in_.empty() || !at_boundary_) at_boundary_ = decode(in_, out);
      if (in_.size() + out.size() < before) continue;
      if (in_.empty() && at_boundary_) break;
      fail("is cut short");
    }
    return into.size() - out.size();
  }

 protected:
  // Moves both spans past what it has used. True if the data could end here.
  virtual bool decode(Bytes& in, Room& out) = 0;
  [[noreturn]] void fail(const std::string& cause) const { throw BadBytes(what_ + " " + cause); }

 private:
  void refill() {
    const size_t kept = in_.size();
    std::ranges::copy(in_, input_.begin());
    in_ = {input_.data(), kept + source_->read(Room(input_).subspan(kept))};
    drained_ = in_.size() < input_.size();
  }

  Source source_;
  std::string what_;
  std::vector<std::byte> input_{kInputBytes};
  Bytes in_;
  bool drained_ = false;
  bool at_boundary_ = false;
};

class Gzip : public Decoder {
 public:
  explicit Gzip(Source source) : Decoder(std::move(source), "its gzip data") {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&stream_); }

 private:
  bool decode(Bytes& in, Room& out) override {
    stream_.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = out.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      fail(std::string("is damaged: ") + (stream_.msg != nullptr ? stream_.msg : zError(status)));
    }
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
    // Another member may follow.
    return status == Z_STREAM_END && inflateReset(&stream_) == Z_OK;
  }

  z_stream stream_{};
};

class Zstd : public Decoder {
 public:
  explicit Zstd(Source source) : Decoder(std::move(source), "its zstd data") {
    if (!stream_) throw std::bad_alloc();
  }

 private:
  bool decode(Bytes& in, Room& out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const size_t status = ZSTD_decompressStream(stream_.get(), &to, &from);
    if (ZSTD_isError(status) != 0) fail(std::string("cannot be read: ") + ZSTD_getErrorName(status));
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    return status == 0;
  }

  std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream_{ZSTD_createDStream(), ZSTD_freeDStream};
};

class Utf16 : public Decoder {
 public:
  explicit Utf16(Source source) : Decoder(std::move(source), "its UTF-16 text") {
    if (converter_ == reinterpret_cast<iconv_t>(-1)) fail("cannot be converted on this system");
  }
  ~Utf16() override { iconv_close(converter_); }

 private:
  // iconv writes whole characters, for which `out` may have no room.
  bool decode(Bytes& in, Room& out) override {
    if (ready_.empty()) {
      char* from = const_cast<char*>(reinterpret_cast<const char*>(in.data()));
      char* to = reinterpret_cast<char*>(converted_);
      size_t in_left = in.size();
      size_t out_left = sizeof converted_;
      if (iconv(converter_, &from, &in_left, &to, &out_left) == SIZE_MAX && errno == EILSEQ)
        fail("is damaged");
      in = in.last(in_left);
      ready_ = {converted_, sizeof converted_ - out_left};
    }
    const size_t taken = std::min(ready_.size(), out.size());
    std::memcpy(out.data(), ready_.data(), taken);
    out = out.subspan(taken);
    ready_ = ready_.subspan(taken);
    return ready_.empty();
  }

  iconv_t converter_ = iconv_open("UTF-8", "UTF-16");
  std::byte converted_[kPage]{};
  Bytes ready_;
};

template <class Kind>
void wrap(std::unique_ptr<Peeked>& source) {
  source = std::make_unique<Peeked>(std::make_unique<Kind>(std::move(source)));
}

const char* archive_kind(const Peeked& source) {
  if (source.has("ustar", 257)) return "tar";
  if (source.has("BZh") && source.has("1AY&SY", 4)) return "bzip2";
  if (source.has("\xfd\x37zXZ\0"sv)) return "xz";
  return source.has("PK\x03\x04") ? "zip" : nullptr;
}

}  // namespace

Source open_bytes(const std::string& path, bool text, Progress& progress) {
  auto source = std::make_unique<Peeked>(std::make_unique<FileBytes>(path, progress));
  // The second magic number is of the frame with which pzstd begins.
  if (source->has("\x28\xb5\x2f\xfd") || source->has("\x50\x2a\x4d\x18")) {
    wrap<Zstd>(source);
  } else if (source->has("\x1f\x8b\x08") && (text || path.ends_with(".gz"))) {
    wrap<Gzip>(source);  // The three bytes are also vertex 559,903 in binary.
  }
  if (!text) return source;
  if (const char* kind = archive_kind(*source)) {
    throw BadBytes(std::string("it is packed with ") + kind + "; unpack it, or pipe it in and name it -");
  }
  if (source->has("\xff\xfe") || source->has("\xfe\xff")) wrap<Utf16>(source);
  return source;
}

}  // namespace bdgraph
