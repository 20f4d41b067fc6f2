// The frame of a serial out-of-core program.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "chunk_store.hpp"
#include "examples/common/arguments.hpp"

struct StoreOptions {
  std::string folder = "/var/tmp";
  uint64_t budget = uint64_t{256} << 20;

  StoreOptions() {
    if (const char* variable = std::getenv("TMPDIR"); variable != nullptr && *variable != '\0')
      folder = variable;
  }

  // Takes the current word if it is one of these options.
  bool parse(Arguments& arguments) {
    if (arguments.word() != "--mem") return false;
    budget = arguments.number(8, 1 << 30) << 20;
    return true;
  }
};

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

inline void check(bool condition, const char* failure) {
  if (!condition) throw std::runtime_error(std::string("check failed: ") + failure);
}

// Calls run(Arguments&), and gives the exit status.
template <class Run>
int run_rival(const char* name, const char* options, int argc, char** argv, Run run) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    Arguments arguments(argc, argv);
    if (arguments.asks_for_help()) {
      std::printf("usage: %s [--mem MiB] %s\nThe data goes to $TMPDIR, or to /var/tmp.\n", name, options);
    } else {
      run(arguments);
    }
    return 0;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "%s: %s; see --help\n", name, error.what());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", name, error.what());
    return 1;
  }
}
