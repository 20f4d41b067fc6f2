// A progress bar on stderr, shown only on a terminal.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

namespace bdgraph {

// Any thread may advance it.
class Progress {
 public:
  explicit Progress(bool wanted = false);
  ~Progress();

  // With a total of zero there is no bar, only the MiB done.
  void begin(std::string stage, uint64_t total);
  void advance(uint64_t amount);

 private:
  using Clock = std::chrono::steady_clock;

  const bool shown_;
  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  Clock::time_point drawn_ = start_;
  std::string stage_;
  uint64_t total_ = 0;
  uint64_t done_ = 0;
};

}  // namespace bdgraph
