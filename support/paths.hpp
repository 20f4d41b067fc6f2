// Asks about files by name. Unlike with std::filesystem's quiet forms, a failure is never taken for absence.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>

#include "support/error.hpp"

namespace support {

// Nothing if there is no such file. Follows links.
inline std::optional<struct stat> examine(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) return status;
  if (errno != ENOENT && errno != ENOTDIR) fail_with_errno("cannot examine " + path);
  return std::nullopt;
}

inline bool is_plain_file(const std::string& path) {
  const std::optional<struct stat> status = examine(path);
  return status && S_ISREG(status->st_mode);
}

}  // namespace support
