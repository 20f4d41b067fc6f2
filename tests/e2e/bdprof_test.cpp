// bdprof's commands and exports, on stored, damaged and hostile traces.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "tests/support/traces.hpp"

namespace bdmpi::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// The stored trace is of `traced ring 5` on 3 masters of one machine, with 2 slaves each.
class Bdprof : public Traced {
 protected:
  void SetUp() override { std::filesystem::copy(source_path("tests/stored/trace-version-1"), trace_); }

  std::string node_file(int node) const { return trace_ + "/node-" + std::to_string(node) + ".bdtrace"; }

  void expect_refusal(const Result& result, int status, const std::string& cause) const {
    EXPECT_EQ(result.status, status) << result;
    EXPECT_THAT(result.err, HasSubstr(cause));
    EXPECT_EQ(result.out, "");
  }
};

TEST_F(Bdprof, ReadsFormatVersion1) {
  EXPECT_EQ(ask("pairs", {"--p2p"}),
            "src,dst,messages,bytes\n0,1,5,40\n1,2,5,40\n2,3,5,40\n3,4,5,40\n4,5,5,40\n5,0,5,40\n");
  EXPECT_THAT(ask("pairs", {"--steps", "1:2"}), HasSubstr("\n0,1,2,16\n"));
  EXPECT_THAT(ask("summary"), AllOf(HasSubstr("6 ranks on 3 hosts, 6 supersteps"),
                                    HasSubstr("240 B in 30 messages"), HasSubstr("No findings")));
  EXPECT_THAT(ask("paths"), StartsWith("pass: 30 messages"));
  EXPECT_THAT(ask("waits"), HasSubstr("format version 1"));
  EXPECT_THAT(ask("memory"), HasSubstr("format version 1"));
}

TEST_F(Bdprof, SumsPairsByHostAndByRack) {
  EXPECT_EQ(ask("pairs", {"--by", "host"}),
            "src,dst,messages,bytes\nalpha/0,alpha/0,5,40\nalpha/0,alpha/1,5,40\nalpha/1,alpha/1,5,40\n"
            "alpha/1,alpha/2,5,40\nalpha/2,alpha/0,5,40\nalpha/2,alpha/2,5,40\n");
  expect_refusal(bdprof("pairs", {"--by", "rack"}), 2, "--racks");
  write_file(trace_ + "/racks", "\xef\xbb\xbf# where\r\nalpha\tleft side\r\n\r\nalpha/2  =right,\"1\"");
  EXPECT_EQ(ask("pairs", {"--by", "rack"}),
            "src,dst,messages,bytes\nleft side,left side,15,120\nleft side,\"'=right,\"\"1\"\"\",5,40\n"
            "\"'=right,\"\"1\"\"\",left side,5,40\n\"'=right,\"\"1\"\"\",\"'=right,\"\"1\"\"\",5,40\n");
}

TEST_F(Bdprof, NamesWhatIsWrongWithARackFile) {
  const auto with = [&](const std::string& text) {
    return bdprof("summary", {"--racks", folder_.write("racks", text)});
  };
  expect_refusal(with("alpha a\nbeta\n"), 1, "line 2: expected a host and its rack");
  expect_refusal(with("alpha a\nalpha b\n"), 1, "line 2: 'alpha' is in another rack");
  expect_refusal(with({"a\0l\0 \0r\0", 8}), 1, "not UTF-8");
  EXPECT_THAT(with("alpha/0 a\n").err, HasSubstr("no rack for 2 hosts"));
}

TEST_F(Bdprof, NamesWhatIsWrongWithACommand) {
  expect_refusal(bdprof("sumary"), 2, "unknown command");
  expect_refusal(bdprof("report"), 2, "-o is missing");
  expect_refusal(bdprof("export", {"--format", "xml", "-o", "x"}), 2, "xml");
  expect_refusal(bdprof("pairs", {"--steps", "3:1"}), 2, "a range such as");
  expect_refusal(bdprof("pairs", {"--steps", "6:"}), 2, "only supersteps 0 to 5");
  expect_refusal(Command({tool("bdprof"), "summary", folder_.path()}).run(), 1, "holds no trace");
  const std::string before = read_file(node_file(1));
  EXPECT_NE(bdprof("pairs", {"-o", node_file(1)}).status, 0);
  EXPECT_EQ(read_file(node_file(1)), before);
}

TEST_F(Bdprof, RefusesALaterFormatVersion) {
  write_file(node_file(0), read_file(node_file(0)).replace(8, 1, "\3"));
  expect_refusal(bdprof("summary"), 1, "has format version 3");
}

TEST_F(Bdprof, KeepsAHostsRackWhenTheOthersAreMissing) {
  for (const int node : {1, 2}) std::filesystem::remove(node_file(node));
  write_file(trace_ + "/racks", "alpha/0 left\n");
  EXPECT_THAT(bdprof("pairs", {"--by", "rack"}).out, HasSubstr("\nleft,left,5,40\n"));
}

TEST_F(Bdprof, WarnsOfAMissingFile) {
  std::filesystem::remove(node_file(1));
  const Result result = bdprof("summary");
  EXPECT_THAT(result.err, HasSubstr("node 1 is missing"));
  EXPECT_THAT(result.out, AllOf(HasSubstr("There is no trace of host node1"), HasSubstr("in 20 messages")));
}

TEST_F(Bdprof, ReadsADamagedTraceAsFarAsItIsWhole) {
  trace({"-ns", "2", program("traced"), "ring", "40000"});
  const std::string whole = read_file(node_file(0));
  std::mt19937 random(1);
  for (int round = 0; round < 8; ++round) {
    const size_t at = whole.size() / 2 + random() % (whole.size() / 2 - 8);
    write_file(node_file(0),
               round % 2 == 0 ? whole.substr(0, at) : std::string(whole).replace(at, 4, "oops"));
    const Result result = bdprof("pairs");
    ASSERT_EQ(result.status, 0) << result;
    EXPECT_THAT(result.err, HasSubstr("warning: " + node_file(0)));
    long messages = 0;
    long bytes = 0;
    ASSERT_EQ(std::sscanf(lines(result.out).at(1).c_str(), "0,1,%ld,%ld", &messages, &bytes), 2);  // NOLINT
    EXPECT_THAT(messages, AllOf(testing::Gt(0), testing::Le(40000)));
    EXPECT_EQ(bytes, 8 * messages);
  }
}

TEST_F(Bdprof, SurvivesDamageAtEveryPlace) {
  const std::string whole = read_file(node_file(2));
  for (size_t at = 0; at < whole.size(); at += 13) {
    write_file(node_file(2), whole.substr(0, at));
    const Result result = bdprof("summary");
    EXPECT_EQ(result.status, 0) << at << result;
    EXPECT_THAT(result.err, HasSubstr("warning")) << at;
  }
}

TEST_F(Bdprof, ExportsCsvAndSqlite) {
  EXPECT_THAT(
      ask("export", {"--format", "csv", "-o", "-"}),
      AllOf(StartsWith("step,label,kind,src,dst,messages,bytes\n"), HasSubstr("\n4,pass,p2p,5,0,1,8\n")));
  EXPECT_EQ(query("SELECT count(*), sum(bytes) FROM pairs; PRAGMA user_version; PRAGMA integrity_check"),
            "30|240\n1\nok\n");
}

TEST_F(Bdprof, ExportsTraceEventsForPerfetto) {
  const auto document = nlohmann::json::parse(ask("export", {"--format", "perfetto", "-o", "-"}));
  std::map<std::string, int> counts;
  for (const auto& event : document.at("traceEvents")) ++counts[event.at("name")];
  EXPECT_EQ(counts["process_name"], 3);
  EXPECT_EQ(counts["thread_name"], 12);
  EXPECT_EQ(counts["pass"], 30);
  EXPECT_GE(counts["turn"], 6);
}

TEST_F(Bdprof, ExportsAnArchiveThatOtf2PrintAccepts) {
  SKIP_WITHOUT_OTF2();
  ask("export", {"--format", "otf2", "-o", folder_ / "archive"});
  const Result printed = Command({"otf2-print", "-A", "-Werror", folder_ / "archive/traces.otf2"}).run();
  ASSERT_EQ(printed.status, 0) << printed;
  EXPECT_EQ(printed.err, "");
  const std::vector<std::string> events = lines(printed.out);
  EXPECT_THAT(events, testing::Contains(ContainsRegex("^MPI_SEND .*Length: 8")).Times(30));
  EXPECT_THAT(events, testing::Contains(ContainsRegex("^MPI_RECV .*Length: 8")).Times(30));
  EXPECT_THAT(events, testing::Contains(ContainsRegex("^ENTER .*\"pass\"")).Times(30));
  expect_refusal(bdprof("export", {"--format", "otf2", "-o", folder_ / "archive"}), 1,
                 "a folder with files in it");
}

TEST_F(Bdprof, KeepsLabelsAsText) {
  const std::string label = "=1,\"x\"');DROP TABLE steps;</script><img src=x>\n\x1b[2J{}";
  trace({"-ns", "2", program("traced"), "label", label + "\xff"});
  EXPECT_THAT(query("SELECT label FROM steps LIMIT 1"), StartsWith(label));
  EXPECT_THAT(ask("export", {"--format", "csv", "-o", "-"}), HasSubstr(",\"'=1,\"\"x\"\"');DROP"));
  const auto document = nlohmann::json::parse(ask("export", {"--format", "perfetto", "-o", "-"}));
  EXPECT_TRUE(std::ranges::any_of(document.at("traceEvents"),
                                  [&](const auto& event) { return event.at("name") == label + "\uFFFD"; }));
  for (const char* command : {"summary", "paths"})
    EXPECT_THAT(ask(command), AllOf(HasSubstr("DROP"), Not(HasSubstr("\x1b"))));
  expect_report_to_show("none");
}

}  // namespace
}  // namespace bdmpi::test
