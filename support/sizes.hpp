// Reads the sizes that users type.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "support/namespace.hpp"

namespace support {

// "64K", "1.5g", "2GiB", "100B", in powers of 1024. A bare number counts units of `bare_unit` bytes.
std::optional<uint64_t> parse_size(std::string_view text, uint64_t bare_unit);

}  // namespace support
