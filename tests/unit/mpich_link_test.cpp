// What the MPICH link decides and repairs before MPICH is started.
#include <gmock/gmock.h>

#include <csignal>
#include <cstdlib>
#include <map>

#include "bdmprun/link/link.hpp"
#include "bdmprun/link/ucx_settings.hpp"
#include "tests/unit/store_support.hpp"

namespace bdmpi::test {
namespace {

void with_environment(const std::map<std::string, std::string>& variables,
                      const std::function<void()>& body) {
  in_processes(1, [&](int) {
    clearenv();
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
    body();
  });
}

TEST(MpichLink, PeersAreKnownFromTheProcessManager) {
  with_environment({}, [] { EXPECT_FALSE(launched_with_peers()); });
  with_environment({{"PMI_SIZE", "1"}}, [] { EXPECT_FALSE(launched_with_peers()); });
  with_environment({{"PMI_SIZE", "3"}}, [] { EXPECT_TRUE(launched_with_peers()); });
  with_environment({{"PMI_PORT", "localhost:1"}}, [] { EXPECT_TRUE(launched_with_peers()); });
}

TEST(MpichLink, OpenMpisLauncherIsRefusedRatherThanRunningSeparateJobs) {
  with_environment({{"OMPI_COMM_WORLD_SIZE", "2"}}, [] {
    EXPECT_TRUE(launched_with_peers());
    EXPECT_THAT(open_mpich_link, testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("Open MPI")));
  });
}

TEST(MpichLink, LoadingMpichLeavesNoSignalHandler) {
  for (const int number : {SIGHUP, SIGILL}) {
    struct sigaction action {};
    ASSERT_EQ(sigaction(number, nullptr, &action), 0);
    EXPECT_TRUE(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) << number;
  }
}

TEST(UcxSettings, ApplyOnlyWhereTcpIsUsed) {
  EXPECT_TRUE(talks_over_tcp("tcp,self", false, true));
  EXPECT_TRUE(talks_over_tcp("", true, false));
  EXPECT_FALSE(talks_over_tcp("", true, true));
  EXPECT_FALSE(talks_over_tcp("", false, false));
  EXPECT_FALSE(talks_over_tcp("rc,tcp", true, true));
}

TEST(UcxSettings, YieldToTheUsersAndDoNotReachTheRanks) {
  with_environment({{"UCX_TLS", "tcp"}, {"UCX_TCP_TX_SEG_SIZE", "16k"}}, [] {
    {
      const UcxSettings settings(false);
      EXPECT_STREQ(std::getenv("UCX_RNDV_THRESH"), "inf");
      EXPECT_STREQ(std::getenv("UCX_TCP_TX_SEG_SIZE"), "16k");
    }
    EXPECT_EQ(std::getenv("UCX_RNDV_THRESH"), nullptr);
    EXPECT_STREQ(std::getenv("UCX_TCP_TX_SEG_SIZE"), "16k");
  });
}

TEST(UcxSettings, GiveAllMastersOneSegmentSizeWhateverTheirTransport) {
  for (const char* transports : {"tcp", "rc,tcp"}) {
    with_environment({{"UCX_TLS", transports}}, [] {
      const UcxSettings settings(true);
      EXPECT_STREQ(std::getenv("UCX_TCP_RX_SEG_SIZE"), "520k");
    });
  }
}

}  // namespace
}  // namespace bdmpi::test
