// Measures the peak memory of commands as the kernel counts it, page cache included. It is a cgroup whose
// limit is out of reach, since under a tight one the kernel would hide a cache that grows without bound.
#pragma once

#include <gtest/gtest.h>

#include "tests/support/process.hpp"

namespace bdmpi::test {

class Meter {
 public:
  // Why nothing can be measured here; empty if it can.
  std::string problem() const {
    if (!cap_.problem().empty()) return "no memory cap: " + cap_.problem();
    return cap_.peak_bytes() ? "" : "this kernel keeps no peak";
  }

  // Where there is a problem, the command runs all the same.
  Command measuring(Command command) const { return problem().empty() ? command.under(cap_) : command; }

  // Where there is a problem, it marks the test as skipped, and the test goes on.
  void expect_peak_below(double mebibytes, const Result& result) const {
    if (!problem().empty()) GTEST_SKIP() << problem();
    const double peak = static_cast<double>(cap_.peak_bytes().value_or(0)) / kMiB;
    EXPECT_GT(peak, 1) << "nothing ran under the meter";
    EXPECT_LT(peak, mebibytes) << result;
  }

 private:
  MemoryCap cap_{4 * kGiB};
};

}  // namespace bdmpi::test
