// Commands that start MPI jobs from the build tree. An end-to-end test needs no other header of this folder.
//
//   const Result ours = bdmpiexec({"-np", "2", "-ns", "2", program("p2p"), "order"}).over_tcp().run();
//   const Result theirs = mpich_mpiexec(4, {mpich_program("p2p"), "order"}).run();
//   ASSERT_EQ(ours.status, 0) << ours;
//   EXPECT_EQ(sorted_lines(ours.out), sorted_lines(theirs.out));
#pragma once

#include <string>

#include "tests/support/process.hpp"

namespace bdmpi::test {

// bdmpiexec, bdmprun, bdmpicc and the like.
inline std::string tool(const std::string& name) { return BDMPI_BUILD_DIR "/bin/" + name; }

// tests/programs/NAME and examples/NAME, linked against libbdmpi and against MPICH.
inline std::string program(const std::string& name) { return BDMPI_BUILD_DIR "/tests/bdmpi/" + name; }
inline std::string mpich_program(const std::string& name) { return BDMPI_BUILD_DIR "/tests/mpich/" + name; }
inline std::string example(const std::string& name) { return tool("examples/" + name); }
inline std::string mpich_example(const std::string& name) { return mpich_program("examples/" + name); }

// What is built from tests/foreign.
inline std::string foreign(const std::string& name) { return BDMPI_BUILD_DIR "/tests/foreign/" + name; }

inline std::string source_path(const std::string& name) { return BDMPI_SOURCE_DIR "/" + name; }

inline Args operator+(Args first, const Args& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// `args` is the options, the program and its arguments.
inline Command bdmpiexec(const Args& args) { return Command(Args{tool("bdmpiexec")} + args); }

// MPICH's ranks spin, so keep `ranks` within a few times the number of cores.
inline Command mpich_mpiexec(int ranks, const Args& args) {
  return Command(Args{BDMPI_TEST_MPICH_MPIEXEC, "-np", std::to_string(ranks)} + args);
}

}  // namespace bdmpi::test

#define SKIP_WITHOUT_OTF2() \
  if (!BDMPI_TEST_HAS_OTF2) GTEST_SKIP() << "bdprof was built without OTF2"

#define SKIP_WITHOUT_MPI4PY()                                                                     \
  if (bdmpi::test::Command({"/usr/bin/python3", "-c", "import mpi4py, numpy"}).run().status != 0) \
  GTEST_SKIP() << "needs python3-mpi4py and python3-numpy"
