// What -trace records: traffic, time, paging and call paths, also when the job ends badly.
#include <gmock/gmock.h>

#include <csignal>
#include <sstream>
#include <thread>

#include "tests/support/traces.hpp"

namespace bdmpi::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Message {
  int step = 0;
  std::string kind;
  int source = 0;
  int target = 0;
  long bytes = 0;
};

// The CSV of the messages that a program printed and `keep` takes.
std::string csv_of(const std::string& ledger, auto keep) {
  std::map<std::pair<int, int>, std::pair<long, long>> pairs;
  std::istringstream in(ledger);
  for (Message message;
       in >> message.step >> message.kind >> message.source >> message.target >> message.bytes;) {
    if (!keep(message)) continue;
    auto& [messages, bytes] = pairs[{message.source, message.target}];
    ++messages;
    bytes += message.bytes;
  }
  std::ostringstream csv;
  csv << "src,dst,messages,bytes\n";
  for (const auto& [ends, sums] : pairs)
    csv << ends.first << ',' << ends.second << ',' << sums.first << ',' << sums.second << '\n';
  return csv.str();
}

std::string csv_of(const std::string& ledger) {
  EXPECT_NE(ledger, "");
  return csv_of(ledger, [](const Message& message) { return message.kind != "vertex"; });
}

using Trace = Traced;

TEST_F(Trace, CountsEachPairInEachSuperstepExactly) {
  for (const std::string scenario : {"point_to_point", "collectives", "one_sided"}) {
    for (const Args& layout : {Args{"-ns", "6"}, Args{"-np", "3", "-ns", "2", "-nr", "2"}}) {
      SCOPED_TRACE(scenario + " " + layout[1]);
      const std::string ledger = trace(layout + Args{program("traced"), scenario});
      EXPECT_EQ(ask("pairs"), csv_of(ledger));
      for (const std::string kind : {"p2p", "collective", "one-sided", "vertex"})
        EXPECT_EQ(ask("pairs", {"--kind", kind}), csv_of(ledger, [&](auto& m) { return m.kind == kind; }))
            << kind;
      const int steps = std::stoi(query("SELECT supersteps FROM job"));
      for (int step = 0; step < steps; ++step) {
        EXPECT_EQ(ask("pairs", {"--steps", std::to_string(step)}),
                  csv_of(ledger, [&](auto& m) { return m.step == step && m.kind != "vertex"; }))
            << "superstep " << step;
      }
    }
  }
}

TEST_F(Trace, KnowsWhatCrossedBetweenMasters) {
  trace({"-np", "3", "-ns", "2", program("traced"), "point_to_point"});
  // Only rank 1 sends large messages. Framing and the masters' own talk add little.
  EXPECT_EQ(query("SELECT dst_host, round(1.0 * sum(bytes) / (SELECT sum(bytes) FROM pairs WHERE src < 2 AND "
                  "dst / 2 = dst_host), 2) FROM links WHERE src_host = 0 GROUP BY dst_host"),
            "1|1.0\n2|1.0\n");
}

TEST_F(Trace, AccountsForAllOfARanksTimeAndForItsPaging) {
  trace({"-ns", "8", "-mem", "96M", example("pagerank"), "--scale", "18", "--degree", "160", "--iterations",
         "2"});
  EXPECT_EQ(query("SELECT count(*) FROM steps WHERE running_ns + blocked_ns + slot_wait_ns + disk_wait_ns != "
                  "end_ns - start_ns"),
            "0\n");
  EXPECT_EQ(
      query("SELECT sum(paged_in) > 1e8, sum(evicted) > 1e8, sum(disk_wait_ns) > 0, sum(blocked_ns) > 0, "
            "sum(slot_wait_ns) > 0, max(memory) > 2e7 FROM steps"),
      "1|1|1|1|1|1\n");
  EXPECT_EQ(query("SELECT sum(read) > 1e8, sum(written) > 1e8, max(run_queue) > 0 FROM samples"), "1|1|1\n");
  // There is one slot, so the ranks cannot have run for longer than the job.
  EXPECT_EQ(query("SELECT sum(busy_ns) <= duration_ns, count(DISTINCT rank) FROM turns, job"), "1|8\n");
}

TEST_F(Trace, KeepsCallPathsApartByTheirAncestry) {
  trace({"-np", "2", "-ns", "2", program("traced"), "chain"});
  std::string expected;
  for (const std::string row : {"A > C|0|2|%|3", "A > C > D|2|3|%|3", "B > C|1|2|%|5", "B > C > D|2|3|%|5"}) {
    for (const char* point : {"answer", "receive", "reply", "send"})
      expected += std::string(row).replace(row.find('%'), 1, point) + "\n";
  }
  EXPECT_EQ(query("SELECT path, origin, target, point, count FROM paths ORDER BY path, point"), expected);
  // D sleeps for 2 ms, which all that wait for it must see.
  EXPECT_EQ(query("SELECT min(time_ns / count) >= 2e6 FROM paths WHERE point IN ('reply', 'answer')"), "1\n");
  EXPECT_THAT(ask("paths"), AllOf(HasSubstr("A > C > D: 3 messages"), HasSubstr("B > C > D: 5 messages")));
}

TEST_F(Trace, NamesACallSiteByFunctionAndLine) {
  const std::string printed = lines(trace({"-ns", "2", program("traced"), "site"})).front();
  EXPECT_THAT(ask("paths"), AllOf(HasSubstr("pass_token"),
                                  HasSubstr("traced.c:" + printed.substr(printed.rfind(' ') + 1))));
}

TEST_F(Trace, KeepsItsNamesWhenTheProgramIsReplaced) {
  const std::string copy = folder_ / "copy";
  for (const Args& job : {Args{"traced", "site"}, Args{"arrays", "1"}}) {
    std::filesystem::copy_file(program(job[0]), copy, std::filesystem::copy_options::overwrite_existing);
    trace({"-ns", "2", copy, job[1]});
    const auto all = [&] { return ask("paths") + ask("waits") + ask("memory", {"--top", "4"}); };
    const std::string before = all();
    ASSERT_THAT(before, HasSubstr(job[0] + ".c:"));
    std::filesystem::copy_file(program("stuck"), copy, std::filesystem::copy_options::overwrite_existing);
    EXPECT_EQ(all(), before);
  }
}

TEST_F(Trace, KeepsItsNamesWhenAProgramWithNoBuildIdIsRebuilt) {
  const std::string path = folder_ / "program";
  const auto build = [&](const std::string& name) {
    const Result built = Command({tool("bdmpicc"), "-g", "-Wl,--build-id=none", "-Dzeroed=" + name, "-o",
                                  path, source_path("tests/programs/static_arrays.c")})
                             .run();
    ASSERT_EQ(built.status, 0) << built;
  };
  build("first_name");
  trace({"-ns", "2", "-mem", "80M", path});
  build("second_name");
  EXPECT_THAT(ask("memory"), AllOf(HasSubstr("first_name"), testing::Not(HasSubstr("second_name"))));
}

TEST_F(Trace, ThatWasCutShortTakesNoNamesFromAnotherProgram) {
  const std::string copy = folder_ / "copy";
  std::filesystem::copy_file(program("traced"), copy);
  trace({"-ns", "2", copy, "site"});
  const std::string file = trace_ + "/node-0.bdtrace";
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  std::filesystem::copy_file(program("stuck"), copy, std::filesystem::copy_options::overwrite_existing);
  EXPECT_THAT(bdprof("paths").out, AllOf(HasSubstr("copy+0x"), Not(HasSubstr("stuck.c"))));
}

TEST_F(Trace, IsWholeAfterADeadlockOrACrash) {
  for (const auto& [ending, cause] : {std::pair("deadlock", "1. The job deadlocked\n"),
                                      std::pair("cycle", "1. The job deadlocked on ranks 1, 3\n"),
                                      std::pair("crash", "1. The job failed on host")}) {
    const Result result = job({"-np", "2", "-ns", "2", program("traced"), "then", ending}).run();
    ASSERT_GT(result.status, 0) << result;
    EXPECT_EQ(ask("pairs"), csv_of(result.out));
    EXPECT_THAT(ask("summary"), AllOf(HasSubstr(cause), Not(HasSubstr("\n2. "))));
  }
}

TEST_F(Trace, BlamesNoHostForASignalOrTheTimeLimit) {
  const Args sleeping{"-np", "2", "-ns", "2", program("traced"), "then", "sleep"};
  Process process(job(sleeping));
  ASSERT_TRUE(process.wait_for_output(" p2p ", 12));
  process.signal_group(SIGTERM);
  EXPECT_EQ(process.wait().status, 143);
  EXPECT_THAT(ask("summary"),
              AllOf(HasSubstr("1. A signal ended the job"), HasSubstr("SIGTERM"), Not(HasSubstr("failed"))));

  EXPECT_NE(job(Args{"-timeout", "1"} + sleeping).run().status, 0);
  EXPECT_THAT(ask("summary"),
              AllOf(HasSubstr("1. The job reached its time limit"), Not(HasSubstr("failed"))));
  expect_report_to_show("ending");
}

TEST_F(Trace, ComparesRunsByPhaseAndPath) {
  trace({"-n", "2", "-nr", "2", program("traced"), "phases", "2"});
  std::filesystem::rename(trace_, folder_ / "other");
  trace({"-n", "3", "-nr", "3", program("traced"), "phases", "30"});
  const std::string diff = ask("diff", {folder_ / "other"});
  EXPECT_THAT(diff, AllOf(HasSubstr("3 ranks"), HasSubstr("2 ranks"), HasSubstr("\nphase load\n")));
  EXPECT_THAT(diff, testing::ContainsRegex("\nphase solve #\n(  [^\n]*\n)*  sent +720 B +32 B +-688 B"));
  EXPECT_THAT(diff, testing::ContainsRegex("\npath solve 11\n[^\n]*\n  messages +87 +2 +-85 "));
  EXPECT_THAT(ask("diff", {trace_}), Not(testing::ContainsRegex(" [-+][0-9]")));
}

TEST_F(Trace, IsReadableWhileTheJobRunsAndAfterItsMastersAreKilled) {
  Process process(job({"-np", "2", "-ns", "2", program("traced"), "then", "sleep"}));
  ASSERT_TRUE(process.wait_for_output(" p2p ", 12));
  const std::string expected = csv_of(process.out());
  for (int tries = 0; tries < 600 && bdprof("pairs").out != expected; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  for (const pid_t master : process.processes("bdmprun")) kill(master, SIGKILL);
  EXPECT_NE(process.wait().status, 0);
  const Result pairs = bdprof("pairs");
  EXPECT_EQ(pairs.out, expected);
  EXPECT_THAT(pairs.err, HasSubstr("has no end"));
  EXPECT_THAT(bdprof("summary").out, HasSubstr("stops short"));
}

TEST_F(Trace, KeepsAHostsNameWhenAnothersFileIsMissing) {
  trace({"-np", "2", "-ns", "2", program("traced"), "ring", "1"});
  const std::string row = lines(ask("pairs", {"--by", "host"})).at(1);
  std::filesystem::remove(trace_ + "/node-1.bdtrace");
  EXPECT_EQ(lines(bdprof("pairs", {"--by", "host"}).out).at(1), row);
}

TEST_F(Trace, LosesNothingOfManySupersteps) {
  trace({"-ns", "3", program("traced"), "ring", "30000"});
  EXPECT_EQ(ask("pairs"), "src,dst,messages,bytes\n0,1,30000,240000\n1,2,30000,240000\n2,0,30000,240000\n");
  EXPECT_THAT(ask("summary"), AllOf(HasSubstr("30,001 supersteps"), HasSubstr("merged in runs")));
}

TEST_F(Trace, ReplacesAnEarlierOneAndLeavesOtherFiles) {
  trace({"-np", "3", "-ns", "1", program("traced"), "ring", "2"});
  write_file(trace_ + "/notes.txt", "mine");
  const std::string ledger = trace({"-ns", "2", program("traced"), "ring", "1"});
  EXPECT_EQ(ask("pairs"), csv_of(ledger));
  EXPECT_THAT(folder_.entries(), testing::ElementsAre("trace", "trace/node-0.bdtrace", "trace/notes.txt"));
}

TEST_F(Trace, ThatCannotBeginStopsTheJobBeforeItRuns) {
  write_file(trace_, "a file");
  const Result result = job({"-ns", "2", example("hello")}).run();
  EXPECT_GT(result.status, 0);
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(result.err, HasSubstr(trace_));
  EXPECT_EQ(read_file(trace_), "a file");
}

TEST_F(Trace, ChangesNoAnswer) {
  const Args args{"-np", "2", "-ns", "2", program("random"), "7", "120", "4"};
  const Result plain = bdmpiexec(args).over_tcp().run();
  ASSERT_EQ(plain.status, 0) << plain;
  EXPECT_EQ(sorted_lines(trace(args)), sorted_lines(plain.out));
}

}  // namespace
}  // namespace bdmpi::test
