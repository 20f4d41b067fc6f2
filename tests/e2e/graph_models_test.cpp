// bdgraph calibrate, predict, partition and train, as a user meets them.
#include <nlohmann/json.hpp>

#include "tests/support/graph_commands.hpp"
#include "tests/support/graph_model.hpp"

namespace bdmpi::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class GraphChoices : public GraphCommands {
 protected:
  std::string answer(const Args& job) { return succeed(Args{"run"} + job + Args{"-o", "-"}).out; }

  // Bytes between different nodes, from CSV that begins with two ranks and ends with bytes.
  static std::map<std::pair<int, int>, int64_t> pairs(const std::string& csv, int ranks_a_node) {
    std::map<std::pair<int, int>, int64_t> bytes;
    for (const std::string& line : lines(csv.substr(csv.find('\n') + 1))) {
      const int from = std::stoi(line) / ranks_a_node;
      const int to = std::stoi(line.substr(line.find(',') + 1)) / ranks_a_node;
      if (from != to) bytes[{from, to}] += std::stoll(line.substr(line.rfind(',') + 1));
    }
    return bytes;
  }

  const Args quickly{"--roots", "1", "--repeats", "1", "--ns", "1"};
};

TEST_F(GraphChoices, PredictedBytesAreThoseOfTheTrace) {
  succeed({"gen", "kron", "--scale", "11", "--degree", "4", "-o", "g"});
  for (const auto& [algorithm, agreeing] : {std::pair("pagerank", 16), {"wcc", 8}}) {
    for (const char* scheme : {"vpc-mw", "vpc-ring", "epc"}) {
      const Args job =
          Args{algorithm, "g", "--np", "3", "--ns", "2", "--scheme", scheme, "--tolerance", "1e-3"};
      answer(job + Args{"--trace", "trace"});
      auto traced =
          pairs(succeed(Command({tool("bdprof"), "pairs", folder / "trace", "--steps", "2"})).out, 2);
      // Each of two ranks of a node also tells each of the other's whether to go on.
      for (auto& [pair, bytes] : traced) bytes -= 2 * 2 * agreeing;
      std::erase_if(traced, [](const auto& entry) { return entry.second == 0; });
      EXPECT_GE(traced.size(), 3U);
      EXPECT_EQ(pairs(succeed(Args{"predict", "--pairs"} + job).out, 1), traced)
          << algorithm << " " << scheme;
    }
  }
}

TEST_F(GraphChoices, AutoTakesWhatPredictRecommendsByTheUsersProfile) {
  succeed({"gen", "grid", "--scale", "12", "-o", "g"});
  EXPECT_THAT(succeed({"predict", "g"}).out,
              ContainsRegex("profile: defaults.*\n    8 [^e]*\n   16 .*extrapolated\n.*4,096 .*recommended"));
  EXPECT_THAT(succeed({"calibrate", "--mem", "64M"}).err, ContainsRegex("between hosts .* not measured"));
  json profile = json::parse(read_file(folder / "config/bdgraph/profile.json"));
  EXPECT_GT(profile["between_nodes"]["tw"], 0);
  profile["between_hosts"]["ts"] = 0.5;
  folder.write("config/bdgraph/profile.json", profile.dump());
  succeed({"calibrate", "--mem", "64M"});
  EXPECT_EQ(json::parse(read_file(folder / "config/bdgraph/profile.json"))["between_hosts"]["ts"], 0.5);

  const Args job{"pagerank", "g", "--np", "3", "--iterations", "3"};
  profile["step"] = 1e-6;
  for (const auto& [tw, scheme] : {std::pair<double, std::string>(1, "epc"), {0, "vpc-"}}) {
    profile["between_nodes"]["tw"] = tw;
    folder.write("config/bdgraph/profile.json", profile.dump());
    const json prediction = json::parse(succeed(Args{"predict", "--json"} + job).out);
    const std::string recommended = prediction["recommended"]["scheme"];
    EXPECT_THAT(recommended, testing::StartsWith(scheme));
    EXPECT_EQ(prediction["growth"].back()["extrapolated"], true);
    EXPECT_THAT(succeed(Args{"run", "-o", "-"} + job).err, HasSubstr("scheme " + recommended + "\n"));
  }
}

TEST_F(GraphChoices, CalibrateReachesAnotherHost) {
  const Args hosts{source_path("bench/models/hosts.sh"), "2", "2000"};
  if (const Result probe = Command(hosts + Args{"true"}).run(); probe.status != 0)
    GTEST_SKIP() << "cannot make network namespaces: " << lines(probe.err).at(0);
  const Result result = succeed(Command(
      hosts + Args{tool("bdgraph"), "calibrate", "--hosts", "10.0.0.1,10.0.0.2", "--mem", "64M", "-o", "-"}));
  EXPECT_THAT(result.err, Not(HasSubstr("not measured")));
  EXPECT_EQ(json::parse(result.out)["format"], "bdgraph profile");
}

TEST_F(GraphChoices, ASearchMaySwitchAmongAllVariants) {
  succeed({"gen", "grid", "--scale", "10", "-o", "g"});
  const Args job{"bfs", "g", "--source", "0", "--np", "2", "--ns", "2"};
  EXPECT_TRUE(answer(job + Args{"--trees", source_path("tests/stored/trees-1.json"), "--trace", "trace"}) ==
              answer(job + Args{"--variant", "push"}));
  const std::string steps =
      succeed(Command({tool("bdprof"), "export", folder / "trace", "--format", "perfetto", "-o", "-"})).out;
  for (const std::string variant : {"edge", "reverse-edge", "push", "pull"})
    EXPECT_THAT(steps, HasSubstr(" by " + variant + '"'));
}

TEST_F(GraphChoices, APartitionChangesNoAnswer) {
  const GraphModel model(5, true);
  folder.write("g", model.text);
  succeed({"partition", "g", "--parts", "4", "-o", "cut"});
  EXPECT_THAT(succeed({"info", "cut", "--verify"}).out, HasSubstr("parts       4\n"));
  const std::string source = std::to_string(model.source);
  // Four nodes take the parts as they are, two take them in pairs, and three ignore them.
  for (const Args& job : {Args{"pagerank", "--np", "4", "--scheme", "epc"}, Args{"wcc", "--np", "2"},
                          Args{"bfs", "--source", source, "--np", "3"}, Args{"sssp", "--source", source},
                          Args{"cdlp"}, Args{"lcc"}}) {
    EXPECT_TRUE(answer(job + Args{"cut"}) == answer(job + Args{"g", "--np", "1"})) << job[0];
  }
}

TEST_F(GraphChoices, AnyNumberOfPartsCanBeMadeAndOneThatGoesUnusedIsNamed) {
  succeed({"gen", "kron", "--scale", "10", "-o", "kron"});
  folder.write("tiny", "a b\nb c\n");
  for (const std::string graph : {"kron", "tiny"}) {
    for (const std::string parts : {"1", "200", "1024"}) {
      succeed({"partition", graph, "--parts", parts, "--force", "-o", "cut"});
      EXPECT_TRUE(answer({"wcc", "cut", "--np", "2"}) == answer({"wcc", graph})) << graph << parts;
    }
  }
  for (const Args& command : {Args{"run", "-o", "-"}, Args{"predict"}})
    EXPECT_THAT(succeed(command + Args{"pagerank", "cut", "--np", "3"}).err,
                HasSubstr("1024 parts are not used"));
}

TEST_F(GraphChoices, PartitionsGoToAndComeFromMetis) {
  folder.write("g", "10 20\n20 10\n20 30\n40 30\n50 50\n");
  EXPECT_EQ(succeed({"partition", "g", "--for-metis", "--simple", "-o", "-"}).out,
            "5 3 010\n2 2\n3 1 3\n2 2 4\n1 3\n0\n");
  const Args given{"partition", "g", "--simple", "--parts", "2", "--assignment", "parts"};
  folder.write("parts", "0\r\n0\r\n1\r\n1\r\n0");
  EXPECT_THAT(succeed(given).out, ContainsRegex("given +1 +1 +25%"));
  for (const auto& [text, message] :
       {std::pair("0\n0\n2\n", "parts:3: '2' is not a part's number from 0 to 1"),
        {"0\n1\n", "it gives 2 parts, but the graph has 5 vertices"},
        {"0\n0\n0\n0\n0\n0\n", "parts:6: this line is one too many"}}) {
    folder.write("parts", text);
    expect_failure(given, 1, message);
  }
}

TEST_F(GraphChoices, ARealGraphIsCutFarBetterThanByHash) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto sent = [&](const std::string& method) {
    succeed({"partition", shared_data("real/email-Enron.txt.gz"), "--parts", "4", "--method", method, "-o",
             method});
    return json::parse(
               succeed({"predict", method, "--np", "4", "--json"}).out)["job"]["schemes"]["epc"]["bytes"]
        .get<double>();
  };
  EXPECT_LT(sent("stream"), sent("hash") / 2);
}

TEST_F(GraphChoices, APartitionKeepsToACap) {
  const MemoryCap cap(64 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  succeed({"gen", "grid", "--scale", "20", "-o", "g"});
  succeed(bdgraph({"partition", "g", "--parts", "4", "--passes", "2", "-o", "cut"}).under(cap));
  EXPECT_EQ(cap.oom_kills(), 0U);
}

TEST_F(GraphChoices, TrainedTreesAreUsedAndJudged) {
  succeed({"gen", "kron", "--scale", "10", "-o", "kron"});
  folder.write("text", GraphModel(6, true).text);
  succeed(Args{"train", "kron", "--timings", "t", "--only-time"} + quickly);
  EXPECT_FALSE(json::parse(succeed({"train", "--timings", "t", "-o", "-"}).out).contains("bfs"))
      << "one graph proves nothing";
  const std::string timings = read_file(folder / "t");
  folder.write("t", timings.substr(0, timings.size() - 1));
  EXPECT_THAT(succeed(Args{"train", "text", "--timings", "t"} + quickly).err,
              HasSubstr("on graphs left out"));
  EXPECT_EQ(json::parse(read_file(folder / "config/bdgraph/trees.json"))["graphs"], json({"kron", "text"}));
  const Args job{"bfs", "kron", "--source", "1"};
  EXPECT_TRUE(answer(job) == answer(job + Args{"--variant", "pull"}));
  EXPECT_THAT(succeed({"train", "--judge", "--timings", "t"}).out, ContainsRegex("auto +classic.*\nall +2 "));
  folder.write("config/bdgraph/trees.json", "{");
  expect_failure(Args{"run", "-o", "-"} + job, 1, "config/bdgraph/trees.json is not JSON");
}

TEST_F(GraphChoices, TheDefaultTreesAreWhatTrainGives) {
  if (!Command({"/usr/bin/python3", "-c", "import sklearn; print(sklearn.__version__)"})
           .run()
           .out.starts_with("1.2."))
    GTEST_SKIP()
        << "they were grown by Debian 12's scikit-learn 1.2, and other versions break ties differently";
  const std::string timings = source_path("libbdgraph/planner/default_timings.jsonl.gz");
  EXPECT_EQ(succeed({"train", "--timings", timings, "-o", "-"}).out,
            read_file(source_path("libbdgraph/planner/default_trees.json")));
}

TEST_F(GraphChoices, NameEachMistakeAndWriteNothing) {
  folder.write("g", "1 2\n");
  folder.write("loop", "1 1\n");
  folder.write("short", R"({"format":"bdgraph timing","version":1})");
  expect_failure({"predict", "lcc", "g"}, 2, "predict takes one of: pagerank wcc cdlp");
  expect_failure({"predict", "g", "--profile", "absent"}, 1, "cannot open absent");
  expect_failure({"run", "pagerank", "g", "--variant", "classic", "-o", "out"}, 2, "pull-nodiv");
  expect_failure({"predict", "g", "--profile", "/dev/stdin"}, 1, "is not a plain file");
  expect_failure({"run", "wcc", "g", "--trees", "short", "--force", "-o", "short"}, 2, "-o names the input");
  expect_failure({"train", "--timings", "short", "--judge", "--trees", "g"}, 2, "they need a graph");
  expect_failure({"calibrate", "-o", "g"}, 1, "g exists; pass --force");
  expect_failure({"partition", "g", "-o", "out"}, 2, "needs --parts");
  expect_failure({"partition", "g", "--parts", "2", "--force", "-o", "g"}, 2, "-o names the input");
  expect_failure({"train", "g", "--only-time"}, 2, "needs --timings");
  expect_failure({"train", "g", "absent", "-o", "out"}, 1, "cannot open absent");
  expect_failure({"train", "loop", "--simple", "--judge"}, 1, "loop has no edges");
  expect_failure({"train", "g", "--timings", "loop", "--only-time"}, 1,
                 "loop is not a plain file of timings");
  expect_failure({"train", "--timings", "g", "--judge"}, 1, "g:1: this is not a line of JSON");
  expect_failure({"train", "--timings", "short", "--judge"}, 1, "short:1: 'algorithm' is missing");
  EXPECT_THAT(folder.entries(), ElementsAre("g", "loop", "short"));
}

}  // namespace
}  // namespace bdmpi::test
