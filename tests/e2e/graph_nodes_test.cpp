// What several nodes make together: imports, contracted graphs, and algorithms that call others.
#include <random>
#include <set>

#include "tests/support/graph_commands.hpp"

namespace bdmpi::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using Text = const std::string&;

// About 4 MiB, of which each of three nodes parses a piece.
constexpr int kRows = 300'000;

class GraphNodes : public GraphCommands {
 protected:
  template <class Row>
  static std::string table(std::string text, Row row) {
    std::mt19937 random(1);
    for (int number = 0; number < kRows; ++number) {
      const uint64_t from = random() % 900'000 % (1 + random() % 900'000);
      text += row(number, std::to_string(from), std::to_string(random() % 900'000)) + "\n";
    }
    return text;
  }

  // The two jobs read the in-edges and the out-edges.
  std::string contents(const std::string& store) {
    const std::string facts = succeed({"info", store, "--verify"}).out;
    const auto answer = [&](const Args& job) {
      return succeed(Args{"run"} + job + Args{store, "-o", "-"}).out;
    };
    return facts + answer({"pagerank", "--iterations", "2", "--variant", "pull"}) +
           answer({"pagerank", "--iterations", "1", "--variant", "push"});
  }

  void expect_as_on_one(const Args& input) {
    succeed(Args{"import", "--force", "-o", "one"} + input);
    EXPECT_THAT(succeed(Args{"import", "--np", "3", "--force", "-o", "three"} + input).err,
                Not(HasSubstr("alone")));
    EXPECT_TRUE(contents("one") == contents("three")) << input[0];
  }
};

TEST_F(GraphNodes, ImportTheStoreThatOneWould) {
  folder.write("names.csv", table("source,target,weight\n", [](int row, Text from, Text to) {
                 return "v" + from + "," + (row % 1000 == 0 ? "NA" : "v" + to) + "," +
                        std::to_string(row % 9) + ".5";
               }));
  expect_as_on_one({"names.csv", "--missing", "NA", "--min-weight", "1"});
  folder.write("signed", table("", [](int row, Text from, Text to) {
                 return (row == kRows / 2 ? "-5" : from) + " " + to;
               }));
  expect_as_on_one({"signed", "--undirected", "--simple"});
  folder.write("g.mtx", table("%%MatrixMarket matrix coordinate pattern general\n20 20 300000\n",
                              [](int row, Text, Text) {
                                return std::to_string(1 + row % 17) + " " + std::to_string(1 + row % 19);
                              }));
  expect_as_on_one({"g.mtx"});
  expect_as_on_one({folder.write("tiny", "1 2\n")});
}

// Here there are many buckets, and ids that have no room.
TEST_F(GraphNodes, ImportBeyondTheirBudgets) {
  std::mt19937_64 random(2);
  std::string text;
  for (int row = 0; row < 4 * kRows; ++row)
    text +=
        std::to_string(random() % 1'000'000 << 30) + " " + std::to_string(random() % 1'000'000 << 30) + "\n";
  expect_as_on_one({folder.write("sparse", text), "--mem", "32M"});
}

TEST_F(GraphNodes, ReportAFaultOnceWhoeverFindsIt) {
  const auto expect_once = [&](const Args& input, const std::string& message) {
    const Result result = bdgraph(Args{"import", "--np", "3", "-o", "out"} + input).run();
    EXPECT_EQ(result.status, 1) << result;
    EXPECT_THAT(lines(result.err), testing::Contains(HasSubstr(message)).Times(1));
    EXPECT_THAT(result.leftovers, testing::IsEmpty());
    EXPECT_THAT(folder.entries(), Not(testing::Contains("out")));
  };
  for (const int bad : {1000, 110'000, 190'000, 270'000}) {
    folder.write("g",
                 table("", [&](int row, Text from, Text to) { return row == bad ? from : from + " " + to; }));
    expect_once({"g"}, "g:" + std::to_string(bad + 1) + ": an edge needs two ids");
  }
  folder.write("g",
               table("# Nodes: 5 Edges: 300001\n", [](int, Text from, Text to) { return from + " " + to; }));
  expect_once({"g"}, "the file ends after 300,000 edges");
  folder.write("g", table("", [](int row, Text, Text) {
                 return std::string(row == 190'000 ? "3" : "100000") + " 200000";
               }));
  expect_once({"g", "--vertices", folder.write("v", "100000\n200000\n")}, "g:190001: vertex '3' is not in");
}

TEST_F(GraphNodes, LeaveAPipeToTheFirst) {
  const Result result = succeed(bdgraph({"import", "-", "--np", "2", "-o", "store"}).input("1 2\n2 3\n"));
  EXPECT_THAT(result.err, HasSubstr("the first has imported it alone"));
  EXPECT_THAT(result.out, HasSubstr("edges       2\n"));
}

TEST_F(GraphNodes, RunFromTextOnSeveralHosts) {
  const Args hosts{source_path("bench/models/hosts.sh"), "2", "2000"};
  if (const Result probe = Command(hosts + Args{"true"}).run(); probe.status != 0)
    GTEST_SKIP() << "cannot make network namespaces: " << lines(probe.err).at(0);
  const std::string text =
      folder.write("g", table("", [](int, Text from, Text to) { return from + " " + to; }));
  const Args job{"run", "pagerank", text, "--iterations", "3", "-o", "-"};
  EXPECT_TRUE(
      succeed(Command(hosts + Args{tool("bdgraph")} + job + Args{"--hosts", "10.0.0.1,10.0.0.2"})).out ==
      succeed(job).out);
}

TEST_F(GraphNodes, ContractGroupsAndSumTheirEdges) {
  for (const std::string kind : {"directed", "undirected"}) {
    // Names sort as their numbers do. The last group has no edges.
    const auto name = [](uint64_t vertex) { return "v" + std::to_string(100 + vertex); };
    std::string text = "*Vertices 77\n";
    std::multiset<std::string> expected;
    for (uint64_t vertex = 0; vertex < 77; ++vertex) {
      text += std::to_string(vertex + 1) + " " + name(vertex) + "\n";
      expected.insert(name(vertex) + " " + name(vertex / 7 * 7));
    }
    text += "*Arcs\n";
    std::map<std::string, uint64_t> sums;
    std::mt19937 random(3);
    for (int edge = 0; edge < 300; ++edge) {
      const uint64_t from = random() % 70;
      const uint64_t to = edge % 20 == 0 ? from : random() % 70;
      const uint64_t weight = 1 + random() % 5;
      text += std::to_string(from + 1) + " " + std::to_string(to + 1) + " " + std::to_string(weight) + "\n";
      sums[name(from / 7 * 7) + " " + name(to / 7 * 7)] += weight;
      if (kind == "undirected" && from / 7 != to / 7)
        sums[name(to / 7 * 7) + " " + name(from / 7 * 7)] += weight;
    }
    for (const auto& [ends, sum] : sums) expected.insert(ends + " " + std::to_string(sum));
    for (const Args& layout : {Args{"-n", "1"}, Args{"-np", "3", "-ns", "2"}}) {
      const Args job{program("graph_groups"), folder.write("g.net", text), kind};
      const std::vector found = lines(succeed(Command(Args{tool("bdmpiexec")} + layout + job)).out);
      EXPECT_EQ(std::multiset(found.begin(), found.end()), expected) << kind;
    }
  }
}

TEST_F(GraphNodes, AnAlgorithmCanReadAnyOthersResult) {
  succeed({"gen", "kron", "--scale", "15", "--degree", "24", "--weighted", "-o", "store"});
  const auto answer = [&](const Args& layout, const Args& more) {
    const Args job{program("graph_composed"), folder / "store", folder / "out.csv"};
    succeed(Command(Args{tool("bdmpiexec")} + layout + job + more));
    return read_file(folder / "out.csv");
  };
  const std::string expected = answer({"-n", "1"}, {});
  const Args three_nodes{"-np", "3", "-ns", "2"};
  EXPECT_TRUE(answer(three_nodes, {}) == expected);
  // This shows that the nodes do need each other's values.
  EXPECT_FALSE(answer(three_nodes, {"only-writes"}) == expected);
}

}  // namespace
}  // namespace bdmpi::test
