// Shared memory that large payloads pass through while their receivers keep up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "common/store/store_state.hpp"

namespace bdmpi {

class Segment;

// A view with no state of its own. The area's pages stay mapped from one payload to the next, so a copy
// through it makes no system call and takes no fault. Once the node pages, it shrinks to a quarter.
//
// Memory changes hands through the words of `transit_used`, whose updates are sequentially consistent.
class Transit {
 public:
  explicit Transit(Segment& segment);

  // The lowest run that holds `bytes`, so that steady traffic stays in the processor's cache.
  std::optional<uint64_t> allocate(uint64_t bytes) const;
  void free(uint64_t offset, uint64_t bytes) const;

  std::byte* address(uint64_t offset) const { return base_ + offset; }

 private:
  struct Units {
    uint64_t first;
    uint64_t end;
  };

  uint64_t usable_units() const;
  uint64_t next_unit(uint64_t from, uint64_t end, bool used) const;
  bool claim(Units run) const;
  void give_back(Units run) const;
  bool touch(Units run) const;
  void shrink() const;

  StoreState& state_;
  const std::atomic<bool>& paging_;
  std::byte* base_;
  uint64_t units_;
};

}  // namespace bdmpi
