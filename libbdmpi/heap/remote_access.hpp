// Keeps the budget while a rank that the master has not admitted touches its memory on behalf of others.
#pragma once

#include <cstdint>

#include "common/segment.hpp"

namespace bdmpi::heap {

// Lives for one piece of such work. If that brought pages in, it has the master measure the rank again. It
// first waits for the master to make room for earlier pieces.
class RemoteAccess {
 public:
  RemoteAccess(Segment& segment, int local);
  RemoteAccess(const RemoteAccess&) = delete;
  RemoteAccess& operator=(const RemoteAccess&) = delete;
  ~RemoteAccess();

  // Moves the untouched parts of a range to the scratch file. As anonymous memory they could fill faster than
  // the master makes room, while the kernel can always reclaim a file's pages.
  static void prepare(uintptr_t address, uint64_t bytes);

 private:
  Segment& segment_;
  int local_;
  long faults_;
};

// Page faults of this process so far.
long count_faults();

}  // namespace bdmpi::heap
