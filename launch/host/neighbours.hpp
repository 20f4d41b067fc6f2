// How masters that draw on the same memory tell each other what they take, whoever started them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/sys.hpp"

namespace bdmpi {

// In whole MiB, rounded up.
struct MemoryClaim {
  uint64_t bytes = 0;      // All that the node may touch without asking again.
  uint64_t anonymous = 0;  // The part that the host already counts as taken.
  bool wants_more = false;

  bool operator==(const MemoryClaim&) const = default;
};

// A claim is a read lock on a range of the file that states the limit. That needs no right to write, is seen
// from other containers, and ends with its process. Where the file cannot be locked, there are no neighbours.
class Neighbours {
 public:
  explicit Neighbours(const std::string& limit_file);

  // Replaces this master's claim. Of two masters that each publish and then read, one sees the other.
  void publish(const MemoryClaim& claim);
  std::vector<MemoryClaim> claims() const;

 private:
  void find(uint64_t first, uint64_t end, std::vector<MemoryClaim>& found) const;

  sys::Fd file_;
  uint64_t place_ = 0;  // Of the lock that is held, if any.
};

// One node's part of `total`. Each neighbour keeps what it claims, and one that wants more gets up to an
// equal share. A node that wants more itself also leaves the others room to grow, since it would fill all
// there is.
uint64_t share_of(uint64_t total, bool wants_more, const std::vector<MemoryClaim>& neighbours);

}  // namespace bdmpi
