// What tests expect of a program that checks itself, and ends by printing "ok".
#pragma once

#include <gmock/gmock.h>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {

inline void expect_ok(const Result& result) {
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, testing::EndsWith("ok\n")) << result;
  EXPECT_THAT(result.leftovers, testing::IsEmpty());
}

}  // namespace bdmpi::test
