// Reads the small text files of /proc and /sys.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/namespace.hpp"

namespace support {

// Empty when the file cannot be read.
std::string read_file(const std::string& path);

// The file's word at `index`, if it is a number: "max" and "-1" are not.
std::optional<uint64_t> number_in(const std::string& path, size_t index = 0);

// The number on the line "key 12" or "key: 12 kB", the latter in bytes.
std::optional<uint64_t> value_of(std::string_view text, std::string_view key);

}  // namespace support
