// The bytes of an input file, unpacked.
#pragma once

#include <memory>
#include <string>

#include "libbdgraph/base/bytes.hpp"
#include "libbdgraph/base/error.hpp"
#include "libbdgraph/base/progress.hpp"

namespace bdgraph {

// What is wrong with the bytes. The reader adds which file they are from.
class BadBytes : public Error {
 public:
  using Error::Error;
};

class ByteSource {
 public:
  virtual ~ByteSource() = default;
  // Fills `into` unless the bytes end. Throws BadBytes if they are damaged or cut short.
  virtual size_t read(std::span<std::byte> into) = 0;
};

// Gzip and zstd are known by their first bytes, as is UTF-16 in `text`, which becomes UTF-8.
std::unique_ptr<ByteSource> open_bytes(const std::string& path, bool text, Progress& progress);

}  // namespace bdgraph
