// Keeps transparent huge pages out of a master's own memory, where the system gives them to all. UCX
// allocates a pool of 65 MiB and touches a page of each buffer, which in huge pages takes all of it from the
// budget.
#pragma once

namespace bdmpi {

void avoid_huge_pages();

// Children inherit the setting. While this lives, it is what this process was started with.
class OriginalHugePages {
 public:
  OriginalHugePages();
  ~OriginalHugePages();
  OriginalHugePages(const OriginalHugePages&) = delete;
  OriginalHugePages& operator=(const OriginalHugePages&) = delete;
};

}  // namespace bdmpi
