// Making errors, and ending with them.
#pragma once

#include <cerrno>
#include <cstring>
#include <string>

#include "bdgraph/error.hpp"
#include "support/namespace.hpp"

namespace support {

// These are declared in an installed header, since the graph library's users catch them.
using bdgraph::Error;
using bdgraph::UsageError;

inline constexpr int kUsageStatus = 2;

[[noreturn]] inline void fail_with_errno(const std::string& what) {
  const int code = errno;
  throw Error(what + ": " + std::strerror(code));
}

inline int exit_status(const std::exception& error) {
  return dynamic_cast<const UsageError*>(&error) != nullptr ? kUsageStatus : 1;
}

}  // namespace support
