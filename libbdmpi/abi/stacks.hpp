// Numbers the call stacks from which the program enters this library.
//
// Unwinding takes microseconds, so it is done once for a stack. From then on the stack is known by its return
// addresses, which are read where they were found.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "libbdmpi/abi/call_site.hpp"

namespace bdmpi::abi {

// The program or a library, as it is loaded.
struct Module {
  uintptr_t base = 0;
  std::string path;  // Empty if no module holds the address.
  std::string build_id;
};
Module module_at(uintptr_t address);

// The addresses that the module at this one takes up, from the first to the end.
std::pair<uintptr_t, uintptr_t> bounds_of_module_at(uintptr_t address);

struct Stack {
  const char* call;                // Both live for ever.
  const char* script;              // The place in a Python program, or null.
  std::vector<uintptr_t> returns;  // From the innermost frame outside this library.

  bool operator<(const Stack& other) const {
    return std::tie(call, script, returns) < std::tie(other.call, other.script, other.returns);
  }
};

// Not thread-safe. Its memory is bounded, and it takes none of the program's.
class Stacks {
 public:
  static constexpr uint32_t kMost = 16383;

  // Of this thread's stack, within the call that `site` was made in. Numbers count from 1; 0 means that there
  // are too many stacks.
  uint32_t number_of(CallSite site, const char* call, const char* script);

  uint32_t size() const { return static_cast<uint32_t>(by_number_.size()); }
  const Stack& operator[](uint32_t number) const { return *by_number_[number - 1]; }

 private:
  struct Slot {
    const uintptr_t* address;
    uintptr_t value;
  };
  struct Known {
    const char* call;
    const char* script;
    std::vector<Slot> slots;
    uint32_t number;
  };

  Known unwind(const char* call, const char* script);

  std::unordered_map<CallSite, std::vector<Known>> known_;  // The latest first.
  size_t known_count_ = 0;
  std::map<Stack, uint32_t> numbers_;
  std::vector<const Stack*> by_number_;
};

}  // namespace bdmpi::abi
