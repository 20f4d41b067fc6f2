// What the pager has moved for one allocation site since the rank last wrote a record of it.
#pragma once

#include <atomic>
#include <cstdint>

namespace bdmpi::trace {

struct SiteTraffic {
  uint64_t site;
  uint64_t size;
  std::atomic<uint64_t> read;
  std::atomic<uint64_t> written;
};

}  // namespace bdmpi::trace
