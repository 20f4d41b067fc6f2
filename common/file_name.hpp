#pragma once

#include <string_view>

namespace bdmpi {

// The part of a path after its last slash. Unlike std::filesystem, it never allocates.
constexpr std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace bdmpi
