// A fixture that runs bdgraph in a folder of its own, where the user's settings are too.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/jobs.hpp"

namespace bdmpi::test {

class GraphCommands : public testing::Test {
 protected:
  Command bdgraph(const Args& args) {
    return Command(Args{tool("bdgraph")} + args)
        .in_folder(folder.path())
        .env("XDG_CONFIG_HOME", folder / "config");
  }

  Result succeed(const Command& command) {
    Result result = command.run();
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.leftovers, testing::IsEmpty());
    return result;
  }
  Result succeed(const Args& args) { return succeed(bdgraph(args)); }
  Result succeed(std::initializer_list<std::string> args) { return succeed(Args(args)); }

  void expect_failure(const Args& args, int status, const std::string& message) {
    const Result result = bdgraph(args).run();
    EXPECT_EQ(result.status, status) << result;
    EXPECT_THAT(result.err, testing::HasSubstr(message));
    EXPECT_THAT(result.leftovers, testing::IsEmpty());
  }

  TempDir folder;
};

}  // namespace bdmpi::test
