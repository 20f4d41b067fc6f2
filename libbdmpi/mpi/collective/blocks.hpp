// A buffer of the program's with a block for each rank or neighbour.
#pragma once

#include <vector>

#include "libbdmpi/mpi/buffer.hpp"

namespace bdmpi::mpi {

// The blocks are `listed`, or else they are like `first` and lie `stride` elements apart.
struct Blocks {
  Buffer first{};
  uint64_t stride = 0;
  std::vector<Buffer> listed{};

  Buffer operator[](int index) const {
    if (!listed.empty()) return listed[static_cast<size_t>(index)];
    if (first.count == 0) return {};
    const int64_t at = index * static_cast<int64_t>(stride);
    return {first.base + at * static_cast<int64_t>(first.type->extent), first.count, first.type};
  }
};

// Joins blocks of one type that follow each other in memory, and passes each joined run to `use`.
template <class Use>
class Runs {
 public:
  explicit Runs(Use use) : use_(use) {}

  void add(const Buffer& block) {
    if (block.count == 0) return;
    if (run_.count != 0 && block.type == run_.type &&
        block.base ==
            run_.base + static_cast<int64_t>(run_.count) * static_cast<int64_t>(run_.type->extent)) {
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

// Objects of the library's own, as the data of a collective or a message.
template <class T>
Buffer bytes_of(T* objects, size_t count = 1) {
  return {reinterpret_cast<std::byte*>(objects), count * sizeof(T), find_datatype(MPI_BYTE)};
}

}  // namespace bdmpi::mpi
