// Send modes, requests and threads. The scenarios check themselves; MPICH shows that they expect the right
// things.
#include <gtest/gtest.h>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

// "threads" comes last: that makes the program ask for MPI_THREAD_MULTIPLE.
Args portable() {
  return {"send_modes",         "synchronous",    "persistent",  "get_status",
          "cancelled_receives", "matched_probes", "generalized", "partitions"};
}

void expect_passed(const Result& result, const Args& scenarios) {
  EXPECT_EQ(result.status, 0) << result;
  EXPECT_EQ(lines(result.out), scenarios) << result;
}

TEST(Requests, ScenariosHoldUnderMpich) {
  const Args scenarios = portable() + Args{"threads"};
  expect_passed(mpich_mpiexec(2, Args{mpich_program("requests"), "0"} + scenarios).run(), scenarios);
}

// MPICH 4.0.2 cannot cancel a send, holds partitions back until all are ready, and words its errors
// otherwise.
TEST(Requests, WorkInEveryLayout) {
  const Args single = portable() + Args{"cancelled_sends", "partition_details", "misuse"};
  for (const Args& scenarios : {single, single + Args{"threads"}}) {
    for (const Args& layout : {Args{"-ns", "3"}, Args{"-ns", "2", "-nr", "2", "-im", "0", "-sm", "4K"},
                               Args{"-np", "2", "-ns", "2"}}) {
      expect_passed(bdmpiexec(layout + Args{program("requests"), "0"} + scenarios).over_tcp().run(),
                    scenarios);
    }
  }
}

TEST(Requests, WorkWhilePaged) {
  const Args scenarios = portable() + Args{"cancelled_sends", "threads"};
  expect_passed(bdmpiexec(Args{"-ns", "4", "-mem", "64M", program("requests"), "24"} + scenarios).run(),
                scenarios);
}

}  // namespace
}  // namespace bdmpi::test
