#pragma once

#include <string_view>

#include "support/namespace.hpp"

namespace support {

// The part of a path after its last slash. It neither allocates nor throws, so it needs no C++ runtime.
constexpr std::string_view file_name(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

}  // namespace support
