// What a trace says of a paged job: which memory moved, and the same figures as -stats.
#include <gmock/gmock.h>

#include <array>
#include <sstream>

#include "tests/support/stats.hpp"
#include "tests/support/traces.hpp"

namespace bdmpi::test {
namespace {

using testing::ContainsRegex;
using testing::DoubleNear;

class PagedTrace : public Traced {
 protected:
  Result run_arrays() const {
    const Result result = job({"-ns", "6", "-mem", "160M", "-stats", mpich_program("arrays"), "8"}).run();
    EXPECT_EQ(result.status, 0) << result;
    return result;
  }

  double figure(const std::string& sql) const { return std::stod(query(sql)); }
};

TEST_F(PagedTrace, NamesEachArrayWithItsSizeTrafficAndAdvice) {
  const std::string out = run_arrays().out;
  const auto line_of = [&](const std::string& name) {
    return "arrays.c:" + std::to_string(std::stoi(out.substr(out.find(name) + name.size())));
  };
  const auto holds = [&](const std::string& site, const std::string& condition) {
    EXPECT_EQ(query("SELECT ranks, size >> 20, " + condition + " FROM allocations WHERE site LIKE '%" + site +
                    "%'"),
              "6|96|1\n")
        << site << '\n'
        << ask("memory");
  };
  holds(line_of("changed"), "read > 2 * size AND written > 2 * size");
  holds(line_of("constant"), "read > 2 * size AND written < 1.5 * size");
  holds("static table", "read > 2 * size AND written < 1.5 * size");
  holds(line_of("forgotten"), "read < size AND written > size / 2");
  EXPECT_GT(figure("SELECT sum(read + written) FROM allocations WHERE size > 0"),
            0.9 * figure("SELECT sum(read + written) FROM samples"));
  const std::string text = ask("memory");
  EXPECT_THAT(text, ContainsRegex(line_of("changed") + "[^\n]*\n +It is written [0-9.]+ times"));
  EXPECT_THAT(text,
              ContainsRegex("static table in arrays\n +It is read [0-9.]+ times over and seldom changed"));
}

TEST_F(PagedTrace, NamesThePythonLineOfAnExtensionsMemory) {
  SKIP_WITHOUT_MPI4PY();
  trace({"-n", "2", "/usr/bin/python3", folder_.write("job.py", R"(import numpy
from mpi4py import MPI
ones = numpy.ones(3 << 20)
zeros = numpy.zeros(2 << 20)
MPI.COMM_WORLD.barrier()
)")});
  EXPECT_EQ(query("SELECT size >> 20 FROM allocations WHERE site LIKE '%(job.py:3)%'"), "48\n")
      << ask("memory");
  EXPECT_EQ(query("SELECT size >> 20 FROM allocations WHERE site LIKE '%(job.py:4)%'"), "32\n");
}

TEST_F(PagedTrace, OfAKilledJobHasWhatItsArraysMovedAfterItsLastCall) {
  ASSERT_GT(job({"-ns", "1", "-mem", "32M", mpich_program("arrays"), "0", "old"}).run().status, 0);
  EXPECT_GT(figure("SELECT sum(read + written) FROM allocations WHERE site LIKE '%arrays.c:%'"),
            0.8 * figure("SELECT sum(read + written) FROM samples"))
      << ask("memory");
}

TEST_F(PagedTrace, OfAKilledJobGivesNoAdviceFromAPartOfItsTraffic) {
  ASSERT_GT(job({"-ns", "1", "-mem", "32M", mpich_program("arrays"), "0", "new"}).run().status, 0);
  EXPECT_THAT(ask("memory"), testing::AllOf(testing::HasSubstr("only its largest allocations have a site"),
                                            testing::Not(testing::HasSubstr("It is "))));
}

// -stats rounds to a tenth of a MiB and a hundredth of a second.
TEST_F(PagedTrace, HasTheFiguresOfStats) {
  const Result result = run_arrays();
  for (const auto& [name, sum] : {std::pair("read from disk", "sum(read) FROM samples"),
                                  std::pair("written to disk", "sum(written) FROM samples"),
                                  std::pair("peak memory", "max(memory) FROM samples"),
                                  std::pair("paged out", "sum(evicted) FROM steps")}) {
    EXPECT_THAT(figure(std::string("SELECT ") + sum) / (1 << 20), DoubleNear(stat(result, name), 0.051))
        << name;
  }
  EXPECT_THAT(figure("SELECT sum(disk_wait_ns) FROM steps") / 1e9,
              DoubleNear(stat(result, "waiting for disk"), 0.0051));
  EXPECT_EQ(query("SELECT count(*) FROM (SELECT max(end_ns) - sum(running_ns + blocked_ns + slot_wait_ns + "
                  "disk_wait_ns) AS rest FROM steps GROUP BY rank) WHERE rest = 0"),
            "6\n");

  // The master may see a superstep end only when the next rank has been read.
  constexpr double kMiBOfARank = 64;
  std::istringstream table(result.err.substr(result.err.find("MiB written\n") + 12));
  for (int step = 0; step <= 8; ++step) {
    std::array<double, 4> row{};
    ASSERT_TRUE(table >> row[0] >> row[1] >> row[2] >> row[3] && row[0] == step) << result;
    EXPECT_THAT(figure("SELECT sum(paged_in) >> 20 FROM steps WHERE step = " + std::to_string(step)),
                DoubleNear(row[2], kMiBOfARank))
        << "superstep " << step << '\n'
        << result;
  }
}

}  // namespace
}  // namespace bdmpi::test
