// Reads what -stats printed.
#pragma once

#include <stdexcept>
#include <string>

#include "tests/support/process.hpp"

namespace bdmpi::test {

// The figure after `name` ("paged out", "read from disk"), in MiB or seconds, summed over the nodes.
inline double stat(const Result& result, const std::string& name) {
  const std::string label = "\n  " + name + "  ";
  size_t at = result.err.find(label);
  if (at == std::string::npos) throw std::runtime_error("no \"" + name + "\" in: " + result.err);
  double sum = 0;
  for (; at != std::string::npos; at = result.err.find(label, at + 1))
    sum += std::stod(result.err.substr(at + label.size()));
  return sum;
}

inline long turns(const Result& result) {
  long sum = 0;
  for (const std::string& line : lines(result.err)) {
    if (line.find(" turns in ") != std::string::npos) sum += std::stol(line.substr(line.find(", ") + 2));
  }
  return sum;
}

}  // namespace bdmpi::test
