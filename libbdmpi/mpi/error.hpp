// MPI errors inside the library: an exception with a class and a text, and the codes that carry both out.
#pragma once

#include <mpi.h>

#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>

namespace bdmpi::mpi {

// Goes to an error handler. Any other exception ends the job.
class Error : public std::runtime_error {
 public:
  Error(int error_class, const std::string& text) : std::runtime_error(text), class_(error_class) {}
  int error_class() const { return class_; }

 private:
  int class_;
};

inline void append(std::string& text, std::string_view part) { text += part; }
void append(std::string& text, std::integral auto part) { text += std::to_string(part); }

// Joins strings and integers. They go by value, so that a caller need not keep them in memory.
template <class... Parts>
std::string text(Parts... parts) {  // NOLINT(perf*)
  std::string result;
  (append(result, parts), ...);
  return result;
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(int error_class, Parts... parts) {  // NOLINT(perf*)
  throw Error(error_class, text(parts...));                                          // NOLINT(perf*)
}

// A code of the error's class whose string names `call` and the cause. Only the latest strings are kept;
// an older code has the string of its class. These three are thread-safe.
int make_error_code(std::string_view call, const Error& error);
int class_of_code(int code);  // -1 if it is no error code.
std::string string_of_code(int code);

// The program's own classes and codes lie above MPI_ERR_LASTCODE. Thread-safe. They throw Error.
int add_error_class();
int add_error_code(int error_class);
void set_error_string(int code, std::string_view text);
void remove_error_class(int error_class);
void remove_error_code(int code);
int last_used_code();

}  // namespace bdmpi::mpi
