// The part of a file that a rank sees. A position counts the bytes of that part alone.
#pragma once

#include "libbdmpi/mpi/datatype.hpp"

namespace bdmpi::mpi {

// Copies of `tile` follow each other from `displacement` on.
struct FileView {
  int64_t displacement = 0;
  TypeRef tile;

  // Throws Error unless the tile's offsets are not negative and never fall, nor overlap if `for_writing`.
  void check(bool for_writing) const;

  // Throws Error if the range cannot be addressed.
  void check_range(uint64_t position, uint64_t bytes) const;

  void for_each_run(uint64_t position, uint64_t bytes,
                    FunctionRef<void(int64_t offset, uint64_t bytes)> use) const;
  int64_t offset_of(uint64_t position) const;

  // File offsets that enclose a range that is not empty.
  Datatype::Span bounds(uint64_t position, uint64_t bytes) const;

  // How much of the range comes before the first byte that a file of `size` bytes lacks.
  uint64_t present(uint64_t position, uint64_t bytes, int64_t size) const;
  uint64_t end(int64_t size) const;
};

}  // namespace bdmpi::mpi
