// bdprof waits: where ranks lose time, and to whom. The programs are built for MPICH, and have no marks.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/traces.hpp"

namespace bdmpi::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Waits : public Traced {
 protected:
  // "RANK|STRETCH" of the largest delay at the sites that are like the pattern.
  std::string cause_at(const std::string& site) const {
    return query("SELECT rank, stretch FROM delays WHERE site LIKE '" + site +
                 "' ORDER BY lost_ns DESC LIMIT 1");
  }

  // The program has printed "cause LINE" and "waits LINE".
  void expect_rank_1_blamed(const std::string& out, const std::string& file) const {
    const auto place = [&](const std::string& word) {
      return file + ':' + std::to_string(std::stoi(out.substr(out.find(word) + word.size())));
    };
    EXPECT_THAT(cause_at("%(" + place("waits") + ")%"),
                ContainsRegex("^1\\|between .* and [^\n]*\\(" + place("cause") + "\\)"))
        << ask("waits");
  }
};

class LateRank : public Waits, public testing::WithParamInterface<std::string> {};

INSTANTIATE_TEST_SUITE_P(Calls, LateRank,
                         testing::Values("wrapper", "barrier", "bcast", "reduce", "alltoall", "half", "fence",
                                         "ibarrier", "recv", "probe", "wait", "test", "naps", "ssend",
                                         "chain"),
                         [](const auto& each) { return each.param; });

TEST_P(LateRank, IsBlamedByLine) {
  for (const Args& layout : {Args{"-ns", "4", "-nr", "2"}, Args{"-np", "2", "-ns", "2"}})
    expect_rank_1_blamed(trace(layout + Args{mpich_program("late"), GetParam()}), "late.c");
}

TEST_F(Waits, AreFollowedBackToTheirRoot) {
  trace({"-n", "8", "-nr", "2", mpich_program("late"), "chain"});
  EXPECT_EQ(
      query("SELECT sum(lost_ns * (rank = 1)) > 0.9 * sum(lost_ns) FROM delays WHERE site LIKE 'MPI_Recv %'"),
      "1\n");
}

TEST_F(Waits, ForASlotAreBlamedOnNoPeer) {
  trace({"-ns", "6", "-nr", "1", mpich_program("late"), "even"});
  EXPECT_EQ(
      query("SELECT lost_ns < (other_ns + queued_ns) / 4 FROM waits WHERE site LIKE 'MPI_Barrier in main%'"),
      "1\n")
      << ask("waits");
}

TEST_F(Waits, ForARankThatRunsOnAloneAreItsFault) {
  trace({"-ns", "4", "-nr", "1", mpich_program("late"), "scans"});
  EXPECT_THAT(cause_at("MPI_Finalize%"), ContainsRegex("^1\\|between calls of MPI_Scan"));
}

TEST_F(Waits, InADeadlockAreBlamedOnNoTurns) {
  ASSERT_GT(job({"-ns", "4", program("traced"), "then", "cycle"}).run().status, 0);
  EXPECT_EQ(query("SELECT stuck_ns > 0, other_ns FROM waits WHERE site LIKE 'MPI_Recv in main%'"), "1|0\n")
      << ask("waits");
}

TEST_F(Waits, TheWorstIsAFinding) {
  const std::string out = trace({"-n", "4", "-nr", "2", mpich_program("late"), "barrier"});
  const std::string line = out.substr(out.rfind(' ') + 1, out.size() - out.rfind(' ') - 2);
  EXPECT_THAT(
      ask("summary"),
      HasSubstr(". Rank 1 makes the others wait at MPI_Barrier in collectives (late.c:" + line + ")"));
  expect_report_to_show("late");
}

TEST_F(Waits, ThatNeverEndAreKeptWithTheRankThatRan) {
  Process process(job({"-np", "2", "-ns", "2", "-nr", "2", mpich_program("late"), "never"}));
  ASSERT_TRUE(process.wait_for_output("stuck") && process.wait_for_output("waits", 3));
  process.signal(SIGTERM);
  ASSERT_EQ(process.wait().status, 143);
  EXPECT_THAT(cause_at("MPI_Barrier in main%"), ContainsRegex("^1\\|between MPI_Win_free .* and its end"));
  EXPECT_THAT(ask("waits"), HasSubstr("still waiting at the end: ranks 0, 2-3"));
  EXPECT_EQ(query("SELECT running_ns > blocked_ns FROM steps WHERE rank = 1 ORDER BY step DESC LIMIT 1"),
            "1\n");
}

TEST_F(Waits, InFortranAreThoseOfTheUsersLines) {
  const std::string source = folder_.write("late.f90", R"(program late
  use mpi_f08
  integer :: rank
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Barrier(MPI_COMM_WORLD)
  if (rank == 1) call sleep(1)
  call MPI_Barrier(MPI_COMM_WORLD)
  call MPI_Finalize()
end
)");
  const Result built = Command({BDMPI_TEST_MPICH_MPIFORT, "-g", source, "-o", folder_ / "late"}).run();
  ASSERT_EQ(built.status, 0) << built;
  trace({"-n", "3", folder_ / "late"});
  expect_rank_1_blamed("cause 8 waits 8", "late.f90");
}

TEST_F(Waits, InPythonAreThoseOfTheScript) {
  SKIP_WITHOUT_MPI4PY();
  const std::string script = folder_.write("late.py", R"(import time
from mpi4py import MPI
world = MPI.COMM_WORLD
world.barrier()
time.sleep(0.5 * (world.rank == 1))
world.allreduce(1)
)");
  trace({"-n", "3", "/usr/bin/python3", script});
  expect_rank_1_blamed("cause 6 waits 6", "late.py");
  EXPECT_THAT(ask("waits"), AllOf(Not(HasSubstr("_Py")), Not(HasSubstr("pyx"))));
}

TEST_F(Waits, AreComparedByCallSite) {
  trace({"-n", "3", "-nr", "2", mpich_program("late"), "bcast"});
  std::filesystem::rename(trace_, folder_ / "other");
  trace({"-n", "5", "-nr", "2", mpich_program("late"), "barrier"});
  EXPECT_THAT(ask("diff", {folder_ / "other"}),
              AllOf(ContainsRegex("MPI_Barrier in collectives [^\n]*\n(  [^\n]*\n)*    lost[^\n]* -[0-9]"),
                    ContainsRegex("MPI_Bcast in collectives [^\n]*\n(  [^\n]*\n)*    lost[^\n]* \\+[0-9]")));
}

}  // namespace
}  // namespace bdmpi::test
