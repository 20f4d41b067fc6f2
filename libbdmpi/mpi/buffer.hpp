// Views of the program's buffers. Their memory, arrays of counts included, is touched only under a slot.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "libbdmpi/heap/hints.hpp"
#include "libbdmpi/mpi/datatype.hpp"

namespace bdmpi::mpi {

// The default one is empty, and stands for an argument that means nothing on this rank.
struct Buffer {
  static constexpr uint64_t kStagingBytes = 8192;

  std::byte* base = nullptr;
  uint64_t count = 0;
  const Datatype* type = nullptr;
  bool in_place = false;

  uint64_t bytes() const { return count == 0 ? 0 : count * type->size; }

  // Passes the packed form to sink(offset, data, bytes), in order.
  template <class Sink>
  void pack(Sink sink) const {
    const uint64_t total = bytes();
    if (total == 0) return;
    if (type->contiguous()) return sink(0, base, total);
    std::array<std::byte, kStagingBytes> staging;
    for (uint64_t offset = 0; offset < total; offset += kStagingBytes) {
      const uint64_t piece = std::min(kStagingBytes, total - offset);
      type->pack(base, offset, staging.data(), piece);
      sink(offset, staging.data(), piece);
    }
  }

  // Fills the first `total` bytes of the packed form from source(offset, data, bytes).
  template <class Source>
  void unpack(uint64_t total, Source source) const {
    if (total == 0) return;
    if (type->contiguous()) {
      heap::overwritten_now(base, total);
      return source(0, base, total);
    }
    std::array<std::byte, kStagingBytes> staging;
    for (uint64_t offset = 0; offset < total; offset += kStagingBytes) {
      const uint64_t piece = std::min(kStagingBytes, total - offset);
      source(offset, staging.data(), piece);
      type->unpack(base, offset, staging.data(), piece);
    }
  }

  // `from` must fit.
  void copy(const Buffer& from) const {
    if (from.base == base && from.type == type) return;
    from.pack([&](uint64_t offset, const std::byte* data, uint64_t piece) {
      type->unpack(base, offset, data, piece);
    });
  }

  // For Wait::before_blocking, when all of the buffer will be filled.
  void forget() const {
    if (count != 0 && type->contiguous()) heap::overwritten_after_blocking(base, bytes());
  }
};

// An array of counts or displacements, of whichever width the binding has.
class Integers {
 public:
  Integers() = default;
  explicit Integers(const int* values) : narrow_(values) {}
  explicit Integers(const MPI_Count* values) : wide_(values) {}
  explicit Integers(const size_t* values) : wide_(reinterpret_cast<const MPI_Count*>(values)) {}

  explicit operator bool() const { return narrow_ != nullptr || wide_ != nullptr; }
  int64_t operator[](int index) const { return narrow_ != nullptr ? narrow_[index] : wide_[index]; }

 private:
  const int* narrow_ = nullptr;
  const MPI_Count* wide_ = nullptr;
};

}  // namespace bdmpi::mpi
