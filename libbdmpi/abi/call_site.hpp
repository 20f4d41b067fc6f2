// The place in the program from which MPI was called.
#pragma once

#include <cstdint>

// It must be written in the function that the program calls.
#define BDMPI_CALL_SITE() ::bdmpi::call_site(__builtin_return_address(0), __builtin_frame_address(0))

#define BDMPI_EXPORT __attribute__((visibility("default")))

namespace bdmpi {

// The return address mixed with the stack depth.
enum class CallSite : uint64_t {};

inline CallSite call_site(const void* return_address, const void* frame) {
  return CallSite{reinterpret_cast<uint64_t>(return_address) ^
                  reinterpret_cast<uint64_t>(frame) * 0x9e3779b97f4a7c15U};
}

}  // namespace bdmpi
