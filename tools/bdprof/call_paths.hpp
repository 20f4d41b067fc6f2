// The call paths of a whole trace, with what was seen at the four points for each origin and target.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "tools/bdprof/trace.hpp"

namespace bdprof {

using bdmpi::trace::Point;
using bdmpi::trace::Tally;

inline constexpr std::array kPointNames{"send", "receive", "reply", "answer"};

struct PathPair {
  int origin = 0;
  int target = 0;
  std::array<Tally, bdmpi::trace::kPoints> points{};

  const Tally& at(Point point) const { return points[static_cast<size_t>(point)]; }

  // From the send to the answer or, where there was none, to the receive.
  uint64_t time() const { return std::max(at(Point::kAnswer).time, at(Point::kReceive).time); }
};

struct CallPath {
  std::vector<std::string> names;
  std::vector<PathPair> pairs;  // By falling time.
  uint64_t time = 0;

  std::string text() const;  // "A > C > D"
};

// By falling time.
std::vector<CallPath> read_call_paths(const Trace& trace);

// Of a sum that was sampled at each event.
inline double mean(uint64_t sum, const Tally& tally) {
  return tally.count == 0 ? 0 : static_cast<double>(sum) / static_cast<double>(tally.count);
}

}  // namespace bdprof
