// Keeps the spill file's page cache to StoreState::spill_cache_limit.
#pragma once

#include <cstdint>
#include <vector>

#include "common/store/spill_file.hpp"

namespace bdmpi {

class Segment;

// Writes back and drops cached spill until it is within the limit, or until all has been tried: pages that a
// process has mapped stay (see MessageStore::rest), as does everything on tmpfs. Blocks on the disk. Any
// thread may call it, while the store is in use. Throws std::system_error when the disk fails.
void trim_spill_cache(Segment& segment);

// At the end of a job: throws std::system_error if the disk has lost some of the spill file unnoticed.
void check_spill_file(Segment& segment);

// Evicts what one process has brought into the cache past the limit, a little behind it so that the disk
// works while the process does.
class DropBehind {
 public:
  // The most that one process has waiting for eviction.
  static constexpr uint64_t kLagBytes = 4 * kMiB;

  // A node that is this far past its limit allows no lag, so that many processes' lags do not add up.
  static constexpr uint64_t kSlackBytes = 8 * kMiB;

  explicit DropBehind(const SpillFile& file) : file_(file) {}

  // The process is done with `range`, which is counted as cached and lies within one extent.
  void passed(SpillRange range);

 private:
  const SpillFile& file_;
  std::vector<SpillRange> waiting_;  // Oldest first.
  uint64_t waiting_bytes_ = 0;
};

}  // namespace bdmpi
