// The CPUs that this process may use, by the parts of the machine that they share.
#pragma once

#include <sched.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace bdmpi {

enum class CpuPart : uint8_t { kThread, kCore, kNuma, kSocket, kHost };

// By the names that Open MPI and Hydra give them, in any case.
std::optional<CpuPart> parse_cpu_part(std::string_view name);

using CpuMask = std::array<cpu_set_t, 16>;  // One holds only 1,024 CPUs.

// One mask for each such part that has an allowed CPU. Never empty.
std::vector<CpuMask> allowed_cpus_by(CpuPart part);

// Confines this thread, and so the children that it starts, for as long as it lives.
class CpuBinding {
 public:
  explicit CpuBinding(const CpuMask& mask);
  CpuBinding(const CpuBinding&) = delete;
  CpuBinding& operator=(const CpuBinding&) = delete;
  ~CpuBinding();

 private:
  CpuMask before_;
};

}  // namespace bdmpi
