// This process's mappings, as /proc/self/maps lists them. Never allocates.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "common/sys.hpp"
#include "libbdmpi/heap/range_set.hpp"

namespace bdmpi::heap {

struct Mapping {
  Range range;
  int protection = 0;
  bool is_private = false;
  bool has_file = false;
  std::array<char, 256> name{};  // The end of it, if it is longer.

  // Only with Detail::kResidence: what is in memory, and what has been used since its marks were cleared.
  uint64_t resident_bytes = 0;
  uint64_t anonymous_bytes = 0;
  uint64_t dirty_bytes = 0;
  uint64_t huge_bytes = 0;
  uint64_t referenced_bytes = 0;
};

class MemoryMap {
 public:
  enum class Detail : bool { kNone, kResidence };

  explicit MemoryMap(Detail detail = Detail::kNone);
  bool is_readable() const { return static_cast<bool>(file_); }

  // In ascending order.
  std::optional<Mapping> next();

 private:
  std::optional<std::string_view> next_line();

  Detail detail_;
  sys::Fd file_;
  std::array<char, 5 * kKiB> buffer_;  // Holds the longest line.
  std::string_view unread_;
};

}  // namespace bdmpi::heap
