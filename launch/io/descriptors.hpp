// Pipes and the descriptor limit.
#pragma once

#include <cstdint>
#include <optional>

#include "common/sys.hpp"

namespace bdmpi {

// Both ends close on exec. Throws std::system_error.
struct Pipe {
  Pipe();
  sys::Fd read;
  sys::Fd write;
};

void set_nonblocking(const sys::Fd& fd);

// Opens /dev/null on whichever of stdin, stdout and stderr is closed, lest a later file take its number.
void reserve_standard_descriptors();

// Nothing if /proc does not say.
std::optional<unsigned> highest_open_descriptor();

// A descriptor with a low number, which can stand for a later one for a while.
class LowDescriptor {
 public:
  LowDescriptor();  // Throws std::system_error.

  // Returns its own number. It holds on to the file until the next call.
  int stand_for(int fd);

 private:
  sys::Fd own_;
};

struct DescriptorLimits {
  uint64_t original;
  uint64_t raised;
};

// Raises the soft limit to the hard one.
DescriptorLimits raise_descriptor_limit();

}  // namespace bdmpi
