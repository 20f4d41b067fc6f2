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
  std::byte* base = nullptr;
  uint64_t count = 0;
  TypeRef type{};
  bool in_place = false;

  uint64_t bytes() const { return count == 0 ? 0 : count * type->size; }

  // Passes the packed form to sink(offset, data, bytes), in order.
  template <class Sink>
  void pack(Sink sink) const {
    const uint64_t total = bytes();
    if (total == 0) return;
    if (type->contiguous()) return sink(0, base, total);
    pack_scattered(
        [&](uint64_t offset, const std::byte* data, uint64_t piece) { sink(offset, data, piece); });
  }

  // Fills the first `total` bytes of the packed form from source(offset, data, bytes), in order.
  template <class Source>
  void unpack(uint64_t total, Source source) const {
    if (total == 0) return;
    if (type->contiguous()) {
      heap::overwritten_now(base, total);
      return source(0, base, total);
    }
    unpack_scattered(total,
                     [&](uint64_t offset, std::byte* data, uint64_t piece) { source(offset, data, piece); });
  }

  // Long runs are passed where they lie, and short ones through a staging area of bounded size.
  void pack_scattered(FunctionRef<void(uint64_t, const std::byte*, uint64_t)> sink) const;
  void unpack_scattered(uint64_t total, FunctionRef<void(uint64_t, std::byte*, uint64_t)> source) const;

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
  using Wide [[gnu::may_alias]] = int64_t;

 public:
  Integers() = default;
  explicit Integers(const int* values) : narrow_(values) {}
  // MPI_Count and MPI_Aint are the same type in some builds of MPICH, and not in others.
  template <std::integral T>
  explicit Integers(const T* values) requires(sizeof(T) == sizeof(Wide))
      : wide_(reinterpret_cast<const Wide*>(values)) {}

  explicit operator bool() const { return narrow_ != nullptr || wide_ != nullptr; }
  int64_t operator[](int64_t index) const { return narrow_ != nullptr ? narrow_[index] : wide_[index]; }

 private:
  const int* narrow_ = nullptr;
  const Wide* wide_ = nullptr;
};

}  // namespace bdmpi::mpi
