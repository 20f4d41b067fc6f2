// bdprof's rule for a slow host, on traces whose times are made up.
#include "tools/bdprof/findings.hpp"

#include <gmock/gmock.h>

#include <random>

#include "bdmprun/trace/trace_file.hpp"
#include "common/trace/coding.hpp"
#include "tests/support/files.hpp"

namespace bdmpi::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr int kHosts = 2;
constexpr int kSlaves = 4;

// The titles for a job whose ranks run for `milliseconds(host, step)`, one at a time on each host. The
// files of all hosts but the first may stop short.
std::vector<std::string> titles_for(int steps, auto milliseconds, int steps_of_others = INT_MAX) {
  const TempDir folder;
  for (int host = 0; host < kHosts; ++host) {
    trace::TraceFile file(folder / "trace", host, kHosts);
    const auto add = [&](uint64_t stream, const auto& record) {
      std::string bytes;
      trace::Encoder(bytes).record(record);
      file.add(stream, bytes);
    };
    add(0, trace::NodeHead{1, static_cast<uint64_t>(host), kHosts, uint64_t{kHosts} * kSlaves, 1, 0,
                           "h" + std::to_string(host), "job"});
    trace::StepRecord step_record{
        .ending = trace::StepRecord::Ending::kCollective, .label = "", .work = {}, .flows = {}};
    for (int step = 0; step < (host == 0 ? steps : std::min(steps, steps_of_others)); ++step) {
      step_record.work.running = static_cast<uint64_t>(1e6 * milliseconds(host, step));
      for (uint64_t slave = 0; slave < kSlaves; ++slave) {
        step_record.end += step_record.work.running;
        add(1 + slave, step_record);
      }
    }
    if (host == 0 || steps <= steps_of_others) add(0, trace::NodeEnd{step_record.end, 0, ""});
    file.write_block();
  }
  const bdprof::Trace trace(folder / "trace");
  EXPECT_EQ(trace.warnings.empty(), steps <= steps_of_others);
  std::vector<std::string> titles;
  for (const bdprof::Finding& finding : bdprof::find_faults(bdprof::Profile(trace)))
    titles.push_back(finding.title);
  return titles;
}

TEST(SlowHost, IsNamedThoughOtherWorkHoldsUpManyShortSuperstepsElsewhere) {
  for (const double work : {0.1, 0.3, 1.0}) {
    for (unsigned seed = 0; seed < 10; ++seed) {
      SCOPED_TRACE(testing::Message() << work << " ms a superstep, seed " << seed);
      std::mt19937 random(seed);
      const auto held_up = [&] { return random() % 5 < 2 ? 5 * work : work; };
      const auto steps = static_cast<int>(200 / work);
      EXPECT_THAT(titles_for(steps, [&](int host, int) { return host == 1 ? 6 * work : held_up(); }),
                  ElementsAre("Host h1 is slow"));
      EXPECT_THAT(titles_for(steps, [&](int, int) { return held_up(); }), IsEmpty());
    }
  }
}

TEST(SlowHost, IsNotOneWhoseFileAloneIsWhole) {
  for (const int kept : {0, 2, 10}) {
    EXPECT_THAT(titles_for(
                    40, [](int, int) { return 50.0; }, kept),
                ElementsAre(testing::EndsWith("stops short")));
  }
}

TEST(SlowHost, IsNotOneThatIsSlowInAFewLongSupersteps) {
  EXPECT_THAT(titles_for(40, [](int host, int step) { return host == 1 && step % 4 == 0 ? 500.0 : 50.0; }),
              IsEmpty());
}

TEST(SlowHost, IsNotOneThatStallsOnce) {
  constexpr int kSteps = 20;
  for (const double work : {0.5, 2.0, 50.0}) {
    for (int stalled = 0; stalled < kSteps; ++stalled) {
      const auto milliseconds = [&](int host, int step) {
        return host == 1 && step / 2 == stalled / 2 ? 40 * work : work;
      };
      EXPECT_THAT(titles_for(kSteps, milliseconds), IsEmpty()) << work << " ms, superstep " << stalled;
    }
  }
}

}  // namespace
}  // namespace bdmpi::test
