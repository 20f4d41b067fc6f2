// The bytes of an input file, or of the files within it, unpacked.
#pragma once

#include <memory>
#include <string>

#include "libbdgraph/base/progress.hpp"
#include "support/file.hpp"

struct archive;
struct gzFile_s;  // NOLINT(readability-identifier-naming): the name is zlib's.

namespace bdgraph {

// Damage is an Error that names the file.
class Archive {
 public:
  // "-" is stdin. Bytes that are `raw` might look like anything, so only a suffix says that they are packed.
  Archive(const std::string& path, Progress& progress, bool raw = false);
  // The current member of `outer`, which may be packed again.
  explicit Archive(Archive* outer);
  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive();

  // Goes to the next regular file. Anything but zip and tar has one, whose `member` is empty.
  bool next();
  const std::string& member() const { return member_; }
  const std::string& name() const { return name_; }  // For messages.
  bool is_packed() const;

  // The member's next bytes, which last until they have been dropped. Empty at its end.
  Bytes peek();
  void drop(size_t bytes) { block_ = block_.subspan(bytes); }
  // Fills `into` unless the member ends.
  size_t read(std::span<std::byte> into);

 private:
  void open(bool unpacks, bool has_members);
  Bytes read_file();
  void check(int status);

  std::string file_name_;
  std::string name_;
  std::string member_;
  Archive* outer_ = nullptr;
  Progress* progress_ = nullptr;
  File file_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> gzip_;
  Buffer buffer_;
  uint64_t file_bytes_read_ = 0;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::exception_ptr failure_;  // Of the source, which libarchive calls.
  Bytes block_;
  bool is_at_end_ = true;
};

// The last part of a path, less a suffix such as ".gz".
std::string unpacked_name(const std::string& path);
// Of that, in lower case and with its dot.
std::string suffix_of(const std::string& path);

}  // namespace bdgraph
