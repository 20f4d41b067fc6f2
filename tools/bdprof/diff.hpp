// What changed between two runs: in all, by phase, by call site and by allocation site.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "tools/bdprof/trace.hpp"

namespace bdprof {

struct Difference {
  enum class Unit : uint8_t { kTime, kBytes, kCount };
  struct Row {
    std::string name;
    Unit unit;
    std::array<double, 2> values;  // Times are nanoseconds, and the mean of a rank.
  };
  struct Section {
    std::string title;
    std::vector<Row> rows;
  };

  // Of each kind of section it keeps the `most` that changed most.
  Difference(const Trace& before, const Trace& after, size_t most);

  std::array<std::string, 2> runs;  // The command, and a line on the job.
  std::vector<Section> sections;
};

}  // namespace bdprof
