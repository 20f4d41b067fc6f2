// Reads the numbers and sizes that users type.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace bdmpi {

inline constexpr int kUsageStatus = 2;

// The command line is at fault.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Decimal digits and nothing else.
std::optional<uint64_t> parse_number(std::string_view text);

// "64K", "1.5g", "2GiB", "100B", in powers of 1024. A bare number counts units of `bare_unit` bytes.
std::optional<uint64_t> parse_size(std::string_view text, uint64_t bare_unit);

}  // namespace bdmpi
