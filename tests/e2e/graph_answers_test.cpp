// bdgraph and vertex programs give the right answers, and the same bits however they are run.
#include <gmock/gmock.h>

#include "tests/support/graph_model.hpp"
#include "tests/support/jobs.hpp"

namespace bdmpi::test {
namespace {

using testing::HasSubstr;

class GraphAnswers : public testing::TestWithParam<std::string> {
 protected:
  // Returns the output file's text.
  std::string run(const Args& command) {
    const Result result = Command(command + Args{"--force", "-o", output}).run();
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_TRUE(result.leftovers.empty()) << result;
    return result.status == 0 ? read_file(output) : "";
  }

  static Args parameters(const std::string& source, int iterations) {
    if (GetParam() == "bfs" || GetParam() == "sssp") return {"--source", source};
    if (GetParam() == "pagerank" || GetParam() == "cdlp") return {"--iterations", std::to_string(iterations)};
    return {};
  }

  static Args job(const std::string& graph) { return {tool("bdgraph"), "run", GetParam(), graph}; }

  void expect_as_in(const std::string& expected, const Args& command) {
    run(command + (GetParam() == "pagerank" ? Args{"--unweighted", "--simple"} : Args{}));
    EXPECT_EQ(compare_answers(GetParam(), read_answers(shared_data(expected)), read_answers(output), 1e-4),
              "")
        << expected;
  }

  TempDir folder;
  const std::string output = folder / "out";
};

INSTANTIATE_TEST_SUITE_P(, GraphAnswers, testing::Values("pagerank", "bfs", "sssp", "wcc", "cdlp", "lcc"),
                         [](const auto& test) { return test.param; });

std::vector<Args> layouts_for(const std::string& algorithm) {
  std::vector<Args> layouts{{"--ns", "3"}, {"--np", "3", "--ns", "2"}};
  if (algorithm == "pagerank" || algorithm == "wcc") {
    for (const char* scheme : {"vpc-mw", "vpc-ring", "epc"})
      layouts.push_back({"--np", "3", "--ns", "2", "--scheme", scheme});
  }
  if (algorithm == "bfs") {
    for (const char* variant : {"push", "pull", "edge", "reverse-edge", "classic"})
      layouts.push_back({"--np", "2", "--ns", "2", "--variant", variant});
  }
  if (algorithm == "pagerank") {
    for (const char* variant : {"edge", "push", "pull"}) {
      layouts.push_back({"--ns", "1", "--variant", variant});
      for (const char* scheme : {"vpc-ring", "epc"})
        layouts.push_back({"--np", "2", "--ns", "2", "--scheme", scheme, "--variant", variant});
    }
  }
  return layouts;
}

TEST_P(GraphAnswers, FollowTheDefinitionInEveryLayout) {
  for (const bool directed : {true, false}) {
    const GraphModel model(directed ? 1 : 2, directed);
    const Args command = job(folder.write("graph", model.text)) +
                         parameters(std::to_string(model.source), 7) +
                         Args{directed ? "--directed" : "--undirected"};
    const std::string first = run(command);
    const std::string kind = GetParam() == "wcc" ? "smallest id" : GetParam();
    EXPECT_EQ(compare_answers(kind, model.solve(GetParam(), 7), read_answers(output), 1e-11), "");
    for (const Args& layout : layouts_for(GetParam()))
      EXPECT_TRUE(run(command + layout) == first) << layout.back();
    EXPECT_TRUE(run(Args{BDMPI_TEST_MPICH_MPIEXEC, "-np", "2"} + command) == first);
    if (GetParam() != "pagerank" || !directed) continue;
    const std::string plain = run(command + Args{"--unweighted"});
    for (const Args& layout : layouts_for(GetParam()))
      EXPECT_TRUE(run(command + layout + Args{"--unweighted"}) == plain) << layout.back();
  }
}

TEST_P(GraphAnswers, SuitGraphsWithNoEdges) {
  const std::map<std::string, std::string> expected{
      {"pagerank", "1 0.5\n2 0.5\n"}, {"bfs", "1 9223372036854775807\n2 0\n"},
      {"sssp", "1 infinity\n2 0\n"},  {"wcc", "1 1\n2 2\n"},
      {"cdlp", "1 1\n2 2\n"},         {"lcc", "1 0\n2 0\n"}};
  EXPECT_EQ(run(job(folder.write("loops", "2 2\n1 1\n")) + parameters("2", 3) + Args{"--ns", "2"}),
            expected.at(GetParam()));
}

// Here the values of the vertices take several bands, and the edges pass the cache by.
TEST_P(GraphAnswers, DoNotDependOnTheBudget) {
  const std::string store = folder / "store";
  const Args gen{tool("bdgraph"), "gen", "uniform",    "--scale",     "22",
                 "--degree",      "1",   "--weighted", "--undirected"};
  ASSERT_EQ(Command(gen + Args{"-o", store}).run().status, 0);
  const Args command = job(store) + parameters("1", 2);
  const std::string expected = run(command);
  EXPECT_TRUE(run(command + Args{"--mem", "40M", "--ns", "2"}) == expected);
  if (GetParam() == "wcc") {
    EXPECT_TRUE(run(command + Args{"--mem", "40M", "--np", "3", "--ns", "1"}) == expected);
  }
  if (GetParam() != "pagerank") return;
  EXPECT_TRUE(run(command + Args{"--mem", "90M", "--ns", "2", "--variant", "edge"}) == expected);
  const Args plain = command + Args{"--unweighted"};
  EXPECT_TRUE(run(plain + Args{"--mem", "90M", "--ns", "2", "--variant", "pull"}) == run(plain));
}

TEST_P(GraphAnswers, MatchGraphalytics) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::string set = "graphalytics/" + (GetParam() == "pagerank" ? "pr" : GetParam());
  std::string suffix = GetParam() == "pagerank" ? "PR" : GetParam();
  std::ranges::transform(suffix, suffix.begin(), toupper);
  for (const bool directed : {true, false}) {
    const std::string kind = directed ? "directed" : "undirected";
    const std::string name = set + (directed ? "/dir" : "/undir");
    const Args input = GetParam() == "sssp"
                           ? job(shared_data(name + "-input.e"))
                           : job(shared_data(name + "-input")) + Args{"--format", "adjacency"};
    const int iterations = GetParam() == "cdlp" ? 5 : directed ? 14 : 26;
    expect_as_in(name + "-output", input + parameters("1", iterations) + Args{"--" + kind});

    const std::string example = "graphalytics/example/example-" + kind;
    expect_as_in(example + "-" + suffix, job(shared_data(example + ".e")) +
                                             parameters(directed ? "1" : "2", 2) +
                                             Args{"--" + kind, "--np", "2"});
  }
  const Args p2p = job(shared_data("p2p-31/p2p-31.e")) + parameters("6", 10);
  expect_as_in("p2p-31/p2p-31-" + suffix, p2p + Args{"--undirected"});
  if (suffix == "BFS" || suffix == "SSSP") expect_as_in("p2p-31/p2p-31-" + suffix + "-directed", p2p);
}

TEST(RealGraphs, HaveTheirKnownCounts) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::vector<Args> graphs{{"wiki-Vote.txt", "7115", "103689", "100762", "24 components"},
                                 {"email-Enron.txt.gz", "36692", "367662", "183831", "1,065 components"},
                                 {"jagmesh7.mtx", "1138", "4294", "3156", " 1 component\n"},
                                 {"lesmis.graph", "77", "508", "254", " 1 component\n"},
                                 {"flights-airport.csv", "305", "5366", "2834", " 1 component\n"}};
  for (const Args& graph : graphs) {
    const Args input{shared_data("real/" + graph[0]), "--undirected", "--simple"};
    const Result result = Command(Args{tool("bdgraph"), "run", "wcc", "-o", "/dev/null"} + input).run();
    EXPECT_THAT(Command(Args{tool("bdgraph"), "info"} + input).run().out,
                HasSubstr("vertices    " + graph[1] + "\nedges       " + graph[3] + "\nrecords     " +
                          graph[2] + "\n"));
    EXPECT_THAT(result.err, HasSubstr(graph[4]));
  }
}

TEST(PageRankToATolerance, StopsOnceTheValuesAreThatClose) {
  const TempDir folder;
  const GraphModel model(3, true);
  const Args command{tool("bdgraph"), "run", "pagerank",    folder.write("graph", model.text),
                     "--force",       "-o",  folder / "out"};
  const Answers limit = model.solve("pagerank", 200);
  ASSERT_EQ(Command(command).run().status, 0);
  EXPECT_EQ(compare_answers("pagerank", limit, read_answers(folder / "out"), 1e-5), "");
  ASSERT_EQ(Command(command + Args{"--tolerance", "0.01"}).run().status, 0);
  EXPECT_NE(compare_answers("pagerank", limit, read_answers(folder / "out"), 1e-3), "");
}

class VertexPrograms : public GraphAnswers {};

INSTANTIATE_TEST_SUITE_P(, VertexPrograms, testing::Values("max_value", "sssp", "vertex_census"),
                         [](const auto& test) { return test.param; });

TEST_P(VertexPrograms, FollowTheDefinitionInEveryLayout) {
  const bool is_example = GetParam() != "vertex_census";
  const GraphModel model(4, true);
  const Args job{folder.write("graph", model.text), "--source", std::to_string(model.source)};
  const std::string ours = is_example ? example(GetParam()) : program(GetParam());
  const std::string theirs = is_example ? mpich_example(GetParam()) : mpich_program(GetParam());
  for (const Args& start : {Args{ours}, Args{tool("bdmpiexec"), "-np", "2", "-ns", "3", ours},
                            Args{tool("bdmpiexec"), "-np", "2", "-ns", "3", ours, "--partition", "range"},
                            Args{BDMPI_TEST_MPICH_MPIEXEC, "-np", "2", theirs}}) {
    run(start + job);
    EXPECT_EQ(compare_answers(GetParam(), model.solve(GetParam(), 0), read_answers(output), 0), "")
        << start.back();
  }
}

TEST_P(VertexPrograms, RunPaged) {
  const std::string store = folder / "store";
  ASSERT_EQ(
      Command({tool("bdgraph"), "gen", "kron", "--scale", "18", "--undirected", "--weighted", "-o", store})
          .run()
          .status,
      0);
  const Args job{GetParam() == "vertex_census" ? program(GetParam()) : example(GetParam()),
                 store,
                 "--source",
                 "1",
                 "--iterations",
                 "4"};
  EXPECT_TRUE(run(Args{tool("bdmpiexec"), "-ns", "8", "-mem", "64M"} + job) == run(job));
}

}  // namespace
}  // namespace bdmpi::test
