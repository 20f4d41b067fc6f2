#include "launch/process/huge_pages.hpp"

#include <sys/prctl.h>

namespace bdmpi {
namespace {

bool has_disabled = false;

// From Linux 6.18, the mappings of scratch files that ask for huge pages can keep them.
bool disable() {
  constexpr unsigned long kExceptAdvised = 2;
  return prctl(PR_SET_THP_DISABLE, 1UL, kExceptAdvised, 0UL, 0UL) == 0 ||
         prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL) == 0;
}

}  // namespace

void avoid_huge_pages() {
  if (prctl(PR_GET_THP_DISABLE, 0UL, 0UL, 0UL, 0UL) == 0) has_disabled = disable();
}

OriginalHugePages::OriginalHugePages() {
  if (has_disabled) prctl(PR_SET_THP_DISABLE, 0UL, 0UL, 0UL, 0UL);
}

OriginalHugePages::~OriginalHugePages() {
  if (has_disabled) disable();
}

}  // namespace bdmpi
