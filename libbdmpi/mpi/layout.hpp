// Where packed bytes lie in memory or in a file: a tree of repeats and lists whose leaves are unbroken runs.
// Its size follows the constructor's arguments, not the data, and any packed offset is found without a scan.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "libbdmpi/mpi/function_ref.hpp"

namespace bdmpi::mpi {

// Immutable, and cheap to copy. The caller makes sure that no offset overflows.
class Layout {
 public:
  struct Node;
  class List;

  Layout() = default;
  Layout(int64_t offset, uint64_t bytes) : offset_(offset), bytes_(bytes) {}

  Layout shifted(int64_t by) const;
  Layout repeated(uint64_t count, int64_t stride) const;

  bool is_run() const { return node_ == nullptr; }
  uint64_t runs() const;  // At most.

  // These take the layout as repeated without end, `stride` apart, and cover `bytes` of it from `skip` on.
  void pack(const std::byte* base, int64_t stride, uint64_t skip, std::byte* packed, uint64_t bytes) const;
  void unpack(std::byte* base, int64_t stride, uint64_t skip, const std::byte* packed, uint64_t bytes) const;
  void for_each_run(int64_t stride, uint64_t skip, uint64_t bytes,
                    FunctionRef<void(int64_t offset, uint64_t bytes)> use) const;

 private:
  int64_t offset_ = 0;
  uint64_t bytes_ = 0;
  std::shared_ptr<const Node> node_;
};

// A list if it has entries, and else `count` repeats of `unit` bytes. A null node stands for a run.
struct Layout::Node {
  struct Entry {
    int64_t offset;
    uint64_t end;  // Packed bytes up to and including this entry.
    const Node* node;
  };

  uint64_t runs = 0;
  uint64_t count = 0;
  uint64_t unit = 0;
  int64_t stride = 0;
  std::shared_ptr<const Node> inner;
  std::vector<Entry> entries;
  std::vector<std::shared_ptr<const Node>> owned;
};

// Joins layouts in packed order.
class Layout::List {
 public:
  void add(const Layout& part);
  Layout finish() &&;

 private:
  bool is_regular() const;

  Node list_;
  uint64_t last_bytes_ = 0;
};

}  // namespace bdmpi::mpi
