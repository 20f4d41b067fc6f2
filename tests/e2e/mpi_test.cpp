// MPI's semantics against MPICH's, BDMPI's own names, and what the library exports.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <set>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;

template <class Lines>
std::vector<std::string> only_in(const Lines& first, const Lines& second) {
  std::vector<std::string> result;
  std::set_difference(first.begin(), first.end(), second.begin(), second.end(), std::back_inserter(result));
  return result;
}

struct Scenario {
  std::string name;
  int ranks;
};
void PrintTo(const Scenario& scenario, std::ostream* stream) { *stream << scenario.name; }

class MpiSemantics : public testing::TestWithParam<Scenario> {};

TEST_P(MpiSemantics, MatchMpich) {
  const auto& [name, ranks] = GetParam();
  const Result theirs = mpich_mpiexec(ranks, {mpich_program("semantics"), name}).run();
  ASSERT_EQ(theirs.status, 0) << theirs;
  ASSERT_GT(lines(theirs.out).size(), 2 * ranks);
  for (const Args& layout :
       {Args{"-nr", "1"}, Args{"-nr", "2", "-im", "1K"}, Args{"-np", ranks > 3 ? "3" : "2"}}) {
    const Result ours =
        bdmpiexec(layout + Args{"-n", std::to_string(ranks), program("semantics"), name}).over_tcp().run();
    ASSERT_EQ(ours.status, 0) << ours;
    EXPECT_THAT(only_in(sorted_lines(ours.out), sorted_lines(theirs.out)), IsEmpty()) << ours.command;
    EXPECT_THAT(only_in(sorted_lines(theirs.out), sorted_lines(ours.out)), IsEmpty()) << ours.command;
  }
}

INSTANTIATE_TEST_SUITE_P(
    Scenarios, MpiSemantics,
    testing::Values(Scenario{"point_to_point", 4}, Scenario{"completion", 3}, Scenario{"truncation", 2},
                    Scenario{"threads", 2}, Scenario{"collectives", 5}, Scenario{"communicators", 5},
                    Scenario{"groups", 5}, Scenario{"topologies", 5}, Scenario{"reductions", 2},
                    Scenario{"datatypes", 2}, Scenario{"user_ops", 4}, Scenario{"attributes", 2},
                    Scenario{"files", 3}, Scenario{"objects", 2}, Scenario{"invalid_arguments", 2},
                    Scenario{"error_handlers", 2}, Scenario{"leniency", 3}),
    [](const auto& test) { return test.param.name; });

TEST(MpiErrors, NameTheCallAndTheArgument) {
  const Result result = Command({program("semantics"), "invalid_arguments"}).run();
  ASSERT_EQ(result.status, 0) << result;
  ASSERT_GT(lines(result.err).size(), 30);
  for (const std::string& line : lines(result.err)) {
    const size_t space = line.find(' ');
    const size_t colon = line.find(':');
    EXPECT_THAT(line.substr(colon), ContainsRegex(" in " + line.substr(0, space) + ": .*" +
                                                  line.substr(space + 1, colon - space - 1)));
  }
}

TEST(MpiErrors, EndTheJobByDefault) {
  for (const auto& [misuse, message] : std::vector<std::pair<std::string, std::string>>{
           {"bad_rank", "rank 2 .*MPI_Send: dest is 3, but the communicator's ranks are 0 to 2"},
           {"unsupported", "rank 2 .*Unsupported operation in MPI_Open_port"},
           {"second_init", "rank 2 .*MPI_Init: MPI has been initialized before"},
           {"before_init", "MPI_Comm_size: MPI_Init has not been called"},
           {"after_finalize", "MPI_Comm_size: MPI_Finalize has been called"}}) {
    const Result result = bdmpiexec({"-ns", "3", program("extensions"), "misuse", misuse}).run();
    EXPECT_GT(result.status, 0) << result;
    EXPECT_THAT(result.err, ContainsRegex(message));
  }
}

TEST(UnsupportedCalls, EndAJobThatWaitsForTheThreadThatMadeThem) {
  const Args job{program("lost_thread"), "waits"};
  for (const Command& command : {Command(job), bdmpiexec(Args{"-ns", "2"} + job)}) {
    const Result result = command.run();
    EXPECT_EQ(result.status, 1) << result;
    EXPECT_THAT(result.out, ContainsRegex("Unsupported operation in MPI_Comm_spawn: .* with bdmpiexec"));
    EXPECT_THAT(result.err, HasSubstr("a thread ended after calling MPI_Comm_spawn"));
    EXPECT_THAT(result.leftovers, IsEmpty());
  }
}

TEST(UnsupportedCalls, LetAProgramFallBack) {
  const Result result = bdmpiexec({"-ns", "1", program("lost_thread"), "falls_back"}).run();
  EXPECT_EQ(result.status, 0) << result;
}

TEST(UnsupportedCalls, HideNoLaterDeadlock) {
  const Result result = bdmpiexec({"-ns", "2", program("lost_thread"), "deadlocks"}).run();
  EXPECT_GT(result.status, 0) << result;
  EXPECT_THAT(result.err, HasSubstr("deadlock"));
}

void expect_mismatch(const Args& layout, const std::string& what, const std::string& message) {
  const Result result = bdmpiexec(layout + Args{program("extensions"), "mismatch", what}).run();
  EXPECT_GT(result.status, 0) << result;
  EXPECT_THAT(result.err, ContainsRegex(message)) << result;
}

TEST(MpiErrors, NameCollectivesThatDisagree) {
  for (const Args& layout : {Args{"-ns", "3"}, Args{"-np", "2", "-ns", "1"}}) {
    for (const std::string call : {"Allreduce", "Bcast", "Scan", "Gather", "Allgather"}) {
      expect_mismatch(layout, call, "MPI_" + call + ": .* bytes");
    }
    expect_mismatch(layout, "call", "called (Finalize|Barrier) at this point");
  }
  expect_mismatch({"-ns", "3"}, "root", "root is [01], but rank . passed [01]");
  expect_mismatch({"-ns", "3"}, "op", "op is MPI_(MAX|SUM), but rank . passed MPI_(MAX|SUM)");
}

TEST(BdmpiNames, WorkInEveryLayout) {
  const TempDir folder;
  const Args names{program("extensions"), "names", folder.path()};
  for (const Command& command : {Command(names), bdmpiexec(Args{"-ns", "7"} + names),
                                 bdmpiexec(Args{"-np", "3", "-n", "8", "-nr", "2"} + names)}) {
    const Result result = command.run();
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.out, HasSubstr("rank 0: 100%s used: resident "));
    EXPECT_THAT(result.out, HasSubstr("passed"));
  }
}

TEST(MpiReductions, GiveTheSameBitsInAnyOrderOfArrival) {
  for (const std::string nodes : {"1", "3"}) {
    const Args job{"-np", nodes, "-n", "13", program("extensions"), "same_bits", "-"};
    const Result one_slot = bdmpiexec(job).run();
    ASSERT_EQ(one_slot.status, 0) << one_slot;
    EXPECT_EQ(bdmpiexec(Args{"-nr", "3"} + job).run().out, one_slot.out);
  }
}

TEST(MpiCollectives, LeaveNothingInTheStore) {
  const Result result =
      bdmpiexec({"-ns", "3", "-sm", "64K", "-stats", program("extensions"), "churn", "-"}).run();
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.err, ContainsRegex("spilled +0\\.0 MiB"));
}

std::set<std::string> exported(const std::string& library) {
  const Result result = Command({"nm", "--dynamic", "--defined-only", library}).run();
  EXPECT_EQ(result.status, 0) << result;
  std::set<std::string> names;
  for (const std::string& line : lines(result.out)) names.insert(line.substr(line.rfind(' ') + 1));
  return names;
}

TEST(Libbdmpi, ExportsMpichsCallsAndLittleElse) {
  const std::set<std::string> ours = exported(BDMPI_BUILD_DIR "/lib/libbdmpi.so");
  const std::set<std::string> theirs = exported(BDMPI_TEST_MPICH_LIBRARY);
  ASSERT_TRUE(theirs.contains("PMPI_Send"));
  if (theirs.contains("MPIX_Stream_create")) GTEST_SKIP() << "the lists of exceptions are those of MPICH 4.0";
  EXPECT_THAT(only_in(theirs, ours), testing::Each(ContainsRegex("^(MPII_|MPIR_Err_|QMPI_)")));
  EXPECT_THAT(only_in(ours, theirs),
              testing::Each(testing::MatchesRegex(
                  "BDMPI_.*|P?MPI_Comm_[lnr](size|rank)|.*alloc.*|free|.*memalign|"
                  "mmap(64)?|munmap|mremap|madvise|mprotect|P?MPI_.*_(c2f|f2c|toint|"
                  "fromint)|dlopen|.*_setaffinity.*|"
                  "mlock(2|all)?|(__)?s?brk|syscall|_Fork|pthread_create|dlclose|io_uring_(un)?register.*|"
                  // For BDMPI's other libraries, and the Fortran library of a later MPICH.
                  "MPII_.*|MPIR_fortran_(true|false)|MPIX_.*_create.*_x|"
                  // What all of a program's libraries must find first, if it was built for Open MPI.
                  "mpi_fortran_.*|ompi_cxx_.*|"
                  // MPI 4.1 and 5.0.
                  "P?MPI_(Abi_.*|.*_buffer(_c)?|Buffer_i?flush|Get_hw_resource_info|Remove_error_.*|"
                  "Request_get_status_.*|Status_[gs]et_.*|Type_get_value_index)")));
}

TEST(Libbdmpi, HasAManPageForEachOfItsNames) {
  for (const std::string& name : exported(BDMPI_BUILD_DIR "/lib/libbdmpi.so")) {
    if (!name.starts_with("BDMPI_")) continue;
    EXPECT_THAT(read_file(BDMPI_BUILD_DIR "/share/man/man3/" + name + ".3"), HasSubstr(name + "("));
  }
}

// The list of unsupported calls is left out, since it depends on the installed MPICH.
TEST(Libbdmpi, HasACurrentSupportTable) {
  const auto supported = [](const std::string& path) {
    const std::string page = read_file(path);
    return page.substr(0, page.find("## Not supported"));
  };
  EXPECT_EQ(supported(source_path("docs/mpi-support.md")),
            supported(BDMPI_BUILD_DIR "/libbdmpi/generated/mpi-support.md"))
      << "build the target update-mpi-support";
}

}  // namespace
}  // namespace bdmpi::test
