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

// A buffer with a block for each rank: placed by the arrays, or else like `first`, `stride` elements apart.
struct Blocks {
  Buffer first;
  uint64_t stride = 0;
  Integers counts{};
  Integers displacements{};

  Buffer operator[](int rank) const {
    const int64_t at = counts ? displacements[rank] : rank * static_cast<int64_t>(stride);
    const uint64_t count = counts ? static_cast<uint64_t>(counts[rank]) : first.count;
    return {first.base + at * static_cast<int64_t>(first.type->extent), count, first.type};
  }
};

// Joins blocks of one type that follow each other in memory, and passes each joined run to `use`.
template <class Use>
class Runs {
 public:
  explicit Runs(Use use) : use_(use) {}

  void add(const Buffer& block) {
    if (block.count == 0) return;
    if (run_.count != 0 && block.base == run_.base + run_.count * run_.type->extent) {
      run_.count += block.count;
      return;
    }
    flush();
    run_ = block;
  }

  void flush() {
    if (run_.count != 0) use_(run_);
    run_ = {};
  }

 private:
  Use use_;
  Buffer run_;
};

}  // namespace bdmpi::mpi
