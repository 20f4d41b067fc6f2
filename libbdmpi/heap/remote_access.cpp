#include "libbdmpi/heap/remote_access.hpp"

#include <sys/resource.h>

#include "libbdmpi/heap/conversion.hpp"
#include "libbdmpi/heap/page_map.hpp"

namespace bdmpi::heap {

long count_faults() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

RemoteAccess::RemoteAccess(Segment& segment, int local)
    : segment_(segment), local_(local), faults_(count_faults()) {}

RemoteAccess::~RemoteAccess() {
  if (count_faults() == faults_) return;
  ++segment_.rank(local_).memory.grown_without_slot;
  segment_.wake_master();
}

void RemoteAccess::prepare(uintptr_t address, uint64_t bytes) {
  if (bytes < kExtentBytes) return;
  Space& space = Space::get();
  const std::lock_guard lock(space.mutex);
  const PageMap page_map;
  space.for_each_part(reinterpret_cast<const void*>(address), bytes, Rounding::kInward, [&](Pages pages) {
    space.for_each_backed(pages.whole_extents_within(), Backing::kAnonymous, [&](Pages run, Traits) {
      for (uint64_t index = run.first_extent(); index < run.end_extent(); ++index) {
        if (page_map.present(space.address_of(index * kExtentPages)).count() < kExtentPages / 2) {
          convert(space, Pages::of_extent(index), {});
        }
      }
    });
  });
}

}  // namespace bdmpi::heap
