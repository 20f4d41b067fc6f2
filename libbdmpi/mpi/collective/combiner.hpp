// Combines partial results in the store, a chunk at a time, in an order that no schedule can change.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "libbdmpi/mpi/collective/blob.hpp"
#include "libbdmpi/mpi/collective/meeting.hpp"
#include "libbdmpi/mpi/group.hpp"
#include "libbdmpi/mpi/op.hpp"

namespace bdmpi::mpi {

// Private memory for moving `total` bytes a piece at a time, in whole units. A unit is as large as the
// datatype of a program's op, so a large chunk comes from the paged heap.
class Chunk {
 public:
  explicit Chunk(uint64_t total, uint64_t unit = 1)
      : size_(std::min(total, std::max(unit, round_down(128 * kKiB, std::max<uint64_t>(unit, 1))))),
        data_(static_cast<std::byte*>(size_ > kMiB ? std::malloc(size_) : ::operator new(size_)),
              {size_ > kMiB}) {
    if (!data_) throw std::bad_alloc();
  }

  uint64_t size() const { return size_; }
  std::byte* data() const { return data_.get(); }

 private:
  struct Free {
    void operator()(std::byte* data) const { is_paged ? std::free(data) : ::operator delete(data); }
    bool is_paged;
  };

  uint64_t size_;
  std::unique_ptr<std::byte, Free> data_;
};

// A partial result: in the store, or still in the program's buffer, which saves storing it if its sibling
// is ready.
struct Partial {
  Blob blob;
  const Buffer* buffer = nullptr;

  uint64_t size() const { return buffer != nullptr ? buffer->bytes() : blob.size(); }
  Blob stored(MessageStore& store) && { return buffer != nullptr ? Blob(store, *buffer) : std::move(blob); }
};

// A copy of some of its bytes.
Blob slice(MessageStore& store, const Blob& whole, uint64_t offset, uint64_t bytes);

// Puts the parts end to end.
Blob concatenate(MessageStore& store, std::vector<Blob> parts);

// Whether the op may combine each node's members first, and then the nodes.
inline bool may_fold_by_node(const Group& group, const Reduction& reduction) {
  return reduction.commutative || group.in_node_order();
}

class Combiner {
 public:
  Combiner(MessageStore& store, const Reduction& reduction) : store_(store), reduction_(reduction) {}
  Combiner(const Combiner&) = delete;
  Combiner& operator=(const Combiner&) = delete;
  virtual ~Combiner() = default;

  const Reduction& reduction() const { return reduction_; }

  // left op right, element by element. It overwrites `right` if that is in the store, and else `left`, which
  // must then be. Throws Error if their sizes differ.
  virtual Blob combine(Partial left, Partial right);

  // Deposits a member's part in a fixed binary tree over the node's members, and combines upwards for as
  // long as the sibling is ready. The one member that reaches the top gets the node's partial.
  std::optional<Blob> climb(Meeting& meeting, int index, int members, Partial own);

  // From left to right.
  Blob fold(std::vector<Blob> parts);

 protected:
  MessageStore& store_;
  Reduction reduction_;
};

}  // namespace bdmpi::mpi
