// Timing, for the models.
#pragma once

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

namespace bdgraph {

class Stopwatch {
 public:
  // The seconds since the last lap, or since it was made.
  double lap() {
    const Clock::time_point now = Clock::now();
    return std::chrono::duration<double>(now - std::exchange(last_, now)).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_ = Clock::now();
};

// There must be some.
inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace bdgraph
