// Writes the call stacks and modules that a rank's other records name by number.
#pragma once

#include <map>

#include "common/trace/records.hpp"
#include "libbdmpi/abi/stacks.hpp"
#include "libbdmpi/trace/outlet.hpp"

namespace bdmpi::trace {

// Notes the MPI call that this thread has entered. It may take Python's lock, so the caller must not hold the
// client's.
void enter_call(const char* name, CallSite site);

class Sites {
 public:
  explicit Sites(Outlet& outlet) : outlet_(outlet) {}

  // The number of the site of this thread's call, or 0 if there are too many.
  uint64_t current();

  // True the first time that it is asked within a call.
  static bool is_new_call();

  // The first frame of the current site that is not in a language's bindings.
  PathName caller();

  // Each writes what it names the first time. A frame outside any module has the module 0.
  Frame frame_at(uintptr_t address);
  uint64_t add(const abi::Stack& stack);

 private:
  struct Placed {
    uintptr_t end;
    uintptr_t base;
    uint64_t number;
  };

  Outlet& outlet_;
  abi::Stacks calls_;
  std::vector<uint64_t> sites_of_calls_;
  std::map<uintptr_t, Placed> modules_;  // By their first address.
  uint64_t last_site_ = 0;
};

}  // namespace bdmpi::trace
