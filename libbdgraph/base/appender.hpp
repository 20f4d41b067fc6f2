#pragma once

#include <future>

#include "libbdgraph/base/bytes.hpp"
#include "support/file.hpp"

namespace bdgraph {

// Writes a file from its start, in the background. A large file passes the page cache by, so that it does not
// count against a memory budget.
class Appender {
 public:
  Appender(const File& file, size_t buffer_bytes);

  // Returns the offset of the bytes.
  uint64_t append(Bytes bytes);
  uint64_t size() const { return size_; }
  void finish();

 private:
  const File& file_;
  Buffer filling_;
  Buffer writing_;
  uint64_t size_ = 0;
  std::future<void> write_;
};

}  // namespace bdgraph
