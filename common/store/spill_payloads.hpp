// The bytes of large payloads, copied to and from the spill file through the page cache.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/store/spill_cache.hpp"
#include "common/store/spill_file.hpp"
#include "common/sys.hpp"

namespace bdmpi {

// A payload takes a run of extents, or whole pages of a shared one.
class SpillPayloads {
 public:
  SpillPayloads(const SpillFile& file, DropBehind& behind)
      : file_(file), behind_(behind), open_(file), checks_reads_(!sys::is_on_overlay(file.fd())) {}

  SpillRange allocate(uint64_t bytes);
  void free(SpillRange payload);

  // `huge`: the range's extents belong to one payload, and each should be cached as one huge page.
  void write(SpillRange range, const std::byte* data, bool huge);
  void read(SpillRange range, std::byte* data);

  void close() { open_.close(); }

 private:
  const SpillFile& file_;
  DropBehind& behind_;
  OpenExtent open_;
  bool checks_reads_;  // Where that is too slow, only the end of the job finds a failed write-back.
};

}  // namespace bdmpi
