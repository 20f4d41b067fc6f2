// When a rank counts as thrashing, on made-up totals.
#include "libbdmpi/heap/thrash_alarm.hpp"

#include <gtest/gtest.h>

#include <random>

namespace bdmpi::heap {
namespace {

using namespace std::chrono_literals;
using Verdict = ThrashAlarm::Verdict;

constexpr uint64_t kBytesATick = 8 * kMiB;
constexpr uint64_t kScattered = kBytesATick / kExtentBytes;

class Reader {
 public:
  Verdict tick(uint64_t faults, bool computes) {
    totals_.bytes_read += kBytesATick;
    totals_.major_faults += faults;
    if (computes) totals_.computed += 1ms;
    return alarm_.check(totals_);
  }

  // The bytes that it reads without computing until that is confirmed as thrashing.
  uint64_t thrash() {
    uint64_t bytes = kBytesATick;
    while (tick(kScattered, false) != Verdict::kConfirmed && bytes < 64 * kGiB) bytes += kBytesATick;
    return bytes;
  }

 private:
  ThrashAlarm alarm_;
  ThrashAlarm::Totals totals_{};
};

TEST(ThrashAlarm, IsConfirmedByScatteredReadsWithoutComputing) {
  EXPECT_EQ(Reader().thrash(), 2 * ThrashAlarm::kLeastEvidence);
}

TEST(ThrashAlarm, IgnoresAPassThatTheKernelReadsAhead) {
  Reader reader;
  for (int tick = 0; tick < 1000; ++tick) ASSERT_EQ(reader.tick(tick % 2, false), Verdict::kNone);
}

// As a Krylov solver does, which reads many arrays side by side. Each alarm slows it down for long.
TEST(ThrashAlarm, SoonLeavesAloneARankThatIsSeldomFoundComputing) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::bernoulli_distribution computes(0.2);
    Reader reader;
    int alarms = 0;
    for (int tick = 0; tick < 5000; ++tick)
      alarms += reader.tick(kScattered, computes(random)) != Verdict::kNone;
    EXPECT_LE(alarms, 12) << "seed " << seed;
  }
}

TEST(ThrashAlarm, IsStillRaisedAfterManyHaveEnded) {
  Reader reader;
  for (int alarm = 0; alarm < 20; ++alarm) {
    ASSERT_LE(reader.thrash(), 2 * ThrashAlarm::kMostEvidence);
    ASSERT_EQ(reader.tick(0, true), Verdict::kNone);
  }
}

}  // namespace
}  // namespace bdmpi::heap
