// Errors that are shown to the user as they are.
#pragma once

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>

namespace bdgraph {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The command line is at fault.
class UsageError : public Error {
 public:
  using Error::Error;
};

[[noreturn]] inline void fail_with_errno(const std::string& what) {
  const int code = errno;
  throw Error(what + ": " + std::strerror(code));
}

inline int exit_status(const std::exception& error) {
  return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
}

}  // namespace bdgraph
