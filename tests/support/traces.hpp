// Traces a job, and asks bdprof about it.
#pragma once

#include <gtest/gtest.h>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {

class Traced : public testing::Test {
 protected:
  Command job(const Args& args) const { return bdmpiexec(Args{"-trace", trace_} + args).over_tcp(); }

  // Runs a job that must succeed, and gives its stdout.
  std::string trace(const Args& args) const {
    const Result result = job(args).run();
    EXPECT_EQ(result.status, 0) << result;
    return result.out;
  }

  Result bdprof(const std::string& command, const Args& args = {}) const {
    return Command(Args{tool("bdprof"), command, trace_} + args).run();
  }

  // The stdout of a command that must succeed, and warn of nothing.
  std::string ask(const std::string& command, const Args& args = {}) const {
    const Result result = bdprof(command, args);
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_EQ(result.err, "");
    return result.out;
  }

  // The rows of a query on the SQLite export, with | between columns.
  std::string query(const std::string& sql) const {
    const Result exported = bdprof("export", {"--format", "sqlite", "-o", folder_ / "trace.db"});
    EXPECT_EQ(exported.status, 0) << exported;
    const Result result = Command({"sqlite3", folder_ / "trace.db", sql}).run();
    EXPECT_EQ(result.status, 0) << result;
    return result.out;
  }

  // Visits every view of the report in Chromium. It must show a finding of that kind, or "none".
  void expect_report_to_show(const std::string& kind) const {
    const std::string scripts = BDMPI_TEST_VIEWER "/scripts/";
    if (const Result probe = Command({"sh", scripts + "run.sh", "--version"}).run(); probe.status != 0)
      GTEST_SKIP() << lines(probe.out).at(1);
    const std::string page = folder_ / "report.html";
    ASSERT_EQ(bdprof("report", {"-o", page}).status, 0);
    const Result result = Command({"sh", scripts + "run.sh", scripts + "check.js", page + "=" + kind}).run();
    EXPECT_EQ(result.status, 0) << result;
  }

  TempDir folder_;
  std::string trace_ = folder_ / "trace";
};

}  // namespace bdmpi::test
