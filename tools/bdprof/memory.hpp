// A job's memory by allocation site and static array, with what paging it cost. Bytes are summed over ranks.
#pragma once

#include <string>
#include <vector>

#include "tools/bdprof/places.hpp"

namespace bdprof {

struct MemorySite {
  std::string name;
  int ranks = 0;
  double size = 0;  // The most that it had on each rank. 0 for memory of unknown origin.
  double read = 0;
  double written = 0;
  bool can_be_freed = false;
  bool lacks_traffic = false;  // The job was stopped, and much of what its ranks moved was never reported.

  std::string advice() const;  // Empty if it costs little.
};

struct MemoryUses {
  MemoryUses(const Trace& trace, const Places& places);

  std::vector<MemorySite> sites;  // By falling traffic, and then size.
  double assigned_read = 0;       // To sites of known origin.
  double assigned_written = 0;
  double disk_read = 0;  // By the kernel's count, which includes messages and the program's own files.
  double disk_written = 0;
};

}  // namespace bdprof
