// Runs commands with $TMPDIR on a new file system.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {

// `disk` is the options and the kind, as for on_file_system.sh.
inline Result run_on(const Args& disk, const Args& command) {
  Result result = Command(Args{source_path("tests/environments/on_file_system.sh")} + disk + command).run();
  EXPECT_THAT(result.leftovers, testing::IsEmpty());
  return result;
}

}  // namespace bdmpi::test

#define SKIP_WITHOUT_DISK(kind)                                                            \
  if (const Result trial = run_on({"--size", "300M", kind}, {"true"}); trial.status == 77) \
  GTEST_SKIP() << lines(trial.err).back()
