// The analyses give the same bits however they are run, and refuse what they are not defined for. Their
// answers are compared with NetworkX's and igraph's in peers/analyses.py.
#include "tests/support/graph_commands.hpp"

namespace bdmpi::test {
namespace {

using testing::HasSubstr;

struct Analysis {
  std::string name;
  Args words;
};
void PrintTo(const Analysis& analysis, std::ostream* stream) { *stream << analysis.name; }

class GraphAnalyses : public GraphCommands, public testing::WithParamInterface<Analysis> {
 protected:
  Args job(const Args& more) { return GetParam().words + Args{"store", "--force", "-o", "out"} + more; }
  std::string answer(const Command& command) {
    succeed(command);
    return read_file(folder / "out");
  }
};

INSTANTIATE_TEST_SUITE_P(
    , GraphAnalyses,
    testing::Values(Analysis{"leiden", {"run", "leiden", "--iterations", "1", "--seed", "5"}},
                    Analysis{"scc", {"run", "scc"}}, Analysis{"kcore", {"run", "kcore"}},
                    Analysis{"triangles", {"run", "triangles"}}, Analysis{"degree", {"run", "degree"}},
                    Analysis{"hits", {"run", "hits", "--iterations", "2"}},
                    Analysis{"thresholds", {"run", "wcc", "--thresholds", "100,10,200"}},
                    Analysis{"personal",
                             {"run", "pagerank", "--personalize", "0,1,2,3", "--iterations", "22"}},
                    Analysis{"betweenness", {"run", "betweenness", "--samples", "3"}},
                    Analysis{"weighted_betweenness", {"run", "betweenness", "--samples", "2", "--weighted"}},
                    Analysis{"route", {"run", "sssp", "--source", "2", "--target", "7"}},
                    Analysis{"walk", {"walk", "--length", "3", "--walks", "1", "--q", "2"}},
                    Analysis{"extract", {"extract", "--largest"}}),
    testing::PrintToStringParamName());

TEST_P(GraphAnalyses, DoNotDependOnTheRanks) {
  succeed({"gen", "kron", "--scale", "15", "--degree", "24", "--weighted", "-o", "store"});
  const std::string expected = answer(bdgraph(job({"--ns", "1"})));
  EXPECT_TRUE(answer(bdgraph(job({"--ns", "3"}))) == expected);
  EXPECT_TRUE(answer(bdgraph(job({"--np", "3", "--ns", "2"}))) == expected);
  const Args under_mpich{BDMPI_TEST_MPICH_MPIEXEC, "-np", "2", tool("bdgraph")};
  EXPECT_TRUE(answer(Command(under_mpich + job({})).in_folder(folder.path())) == expected);
}

// Each graph is just so large that the values take two bands.
TEST_P(GraphAnalyses, DoNotDependOnTheBudget) {
  const std::map<std::string, Args> sizes{{"kcore", {"22", "2"}},
                                          {"thresholds", {"22", "2"}},
                                          {"extract", {"22", "2"}},
                                          {"leiden", {"21", "1"}},
                                          {"weighted_betweenness", {"20", "2"}}};
  const Args size = sizes.contains(GetParam().name) ? sizes.at(GetParam().name) : Args{"21", "2"};
  succeed({"gen", "uniform", "--scale", size[0], "--degree", size[1], "--weighted", "-o", "store"});
  const std::string expected = answer(bdgraph(job({})));
  EXPECT_TRUE(answer(bdgraph(job({"--mem", "40M", "--ns", "2"}))) == expected);
}

// Ids without gaps are computed, and others are looked up.
TEST_F(GraphCommands, LabelsAreTheUsersOwnIds) {
  for (const Args& ids :
       {Args{"0", "1", "2", "3"},
        {"-2", "-1", "0", "1"},
        {"1", "2", "3", "5"},
        {"-9223372036854775808", "0", "1", "9223372036854775807"},
        {"9223372036854775806", "9223372036854775807", "9223372036854775808", "9223372036854775809"},
        {"a", "b", "c", "d"}}) {
    const auto row = [&](int a, int b, int c) { return ids[a] + ' ' + ids[b] + ' ' + ids[c] + '\n'; };
    folder.write("g", "source,target,weight\n" + ids[3] + ',' + ids[2] + ",2\n" + ids[2] + ',' + ids[1] +
                          ",1\n" + ids[0] + ',' + ids[0] + ",1\n");
    const Args job{"run", "wcc", "g", "--thresholds", "1,2", "-o", "-"};
    EXPECT_EQ(succeed(job).out, row(0, 0, 0) + row(1, 1, 1) + row(2, 1, 2) + row(3, 1, 2));
    EXPECT_EQ(succeed(job + Args{"--top", "1"}).out, row(1, 1, 1) + row(2, 1, 2) + row(3, 1, 2));
  }
}

using GraphMistakes = GraphCommands;

TEST_F(GraphMistakes, WeightsThatAnAnalysisIsNotDefinedFor) {
  folder.write("g", "source,target,weight\n1,2,1\n2,3,-2\n");
  for (const Args& words :
       {Args{"run", "leiden"}, {"run", "hits"}, {"run", "betweenness", "--weighted"}, {"walk"}})
    expect_failure(words + Args{"g", "-o", "out"}, 1, "g:3: the weight '-2' is negative");
  EXPECT_EQ(succeed({"run", "betweenness", "g", "-o", "-"}).out, "1 0\n2 0.5\n3 0\n");
  succeed({"extract", "g", "--around", "1", "-o", "piece.bdg"});
  succeed({"run", "leiden", "piece.bdg", "-o", "-"});

  folder.write("g", "source,target,weight\n1,2,0\n2,3,0\n");
  expect_failure({"run", "betweenness", "g", "--weighted", "-o", "out"}, 1, "weights above zero");
  expect_failure({"run", "hits", "g", "-o", "out"}, 1, "an edge whose weight is above zero");
  EXPECT_EQ(succeed({"run", "leiden", "g", "-o", "-"}).out, "1 1\n2 2\n3 3\n");
  folder.write("g", "1 2 0.5\n2 3 0.7\n");
  expect_failure({"run", "wcc", "g", "--thresholds", "0.6", "-o", "out"}, 1, "--weighted");
  folder.write("g", "1 2\n2 3\n");
  EXPECT_THAT(succeed({"run", "wcc", "g", "--thresholds", "1,2", "-o", "-"}).err,
              HasSubstr("every weight is 1"));
  EXPECT_EQ(succeed({"run", "wcc", "g", "--thresholds", "1,2", "-o", "-"}).out, "1 1 1\n2 1 2\n3 1 3\n");
  EXPECT_THAT(folder.entries(), testing::Not(testing::Contains("out")));
}

TEST_F(GraphMistakes, OptionsThatDoNotApply) {
  folder.write("g", "1 2\n");
  const auto expect = [&](const Args& words, int status, const char* message) {
    expect_failure(words + Args{"g", "-o", "out"}, status, message);
  };
  expect({"run", "kcore", "--seed", "1"}, 2, "--seed does not apply to kcore");
  expect({"run", "scc", "--thresholds", "1"}, 2, "--thresholds does not apply to scc");
  expect({"run", "hits", "--personalize", "1"}, 2, "--personalize does not apply to hits");
  expect({"run", "wcc", "--thresholds", "1,1.0"}, 2, "twice");
  expect({"run", "bfs", "--source", "1", "--target", "9"}, 1, "the target '9' is not a vertex");
  expect({"run", "pagerank", "--personalize", "1,9"}, 1, "'9' is not a vertex");
  expect({"run", "wcc", "--thresholds", "1", "--simple"}, 2, "lightest");
  expect({"walk", "--length", "0"}, 2, "--length");
  expect({"walk", "--q", "0"}, 2, "--q");
  expect({"extract", "--largest", "--around", "1"}, 2, "only one of");
  expect({"extract", "--hops", "2"}, 2, "need --around");
}

TEST_F(GraphCommands, ListsOfVerticesReadAsUsersSaveThem) {
  folder.write("g", "a b\nb c\nc d\nd a\na c\n");
  const auto ranks = [&](const std::string& list) {
    return succeed({"run", "pagerank", "g", "--personalize", list, "-o", "-"}).out;
  };
  const std::string even = ranks("a,c");
  for (const char* text : {"a\nc", "\xef\xbb\xbfid\r\na\r\n\r\nc\r\n", "# seeds\n\"a\"\n\"c\"\n",
                           "id;weight\na;0,5\nc;0,5\n", "a 2\nc 2\nd 0\n", "rank,id\n1,a\n2,c\n"})
    EXPECT_EQ(ranks(folder.write("list", text)), even) << text;
  EXPECT_EQ(ranks(folder.write("list", "id,weight\na,2\nc,1\n")), ranks("a,a,c"));

  succeed({"run", "degree", "g", "--top", "2", "-o", "best.csv"});
  EXPECT_EQ(succeed({"extract", "g", "--keep", "best.csv", "-o", "-"}).out, "a c\n");
  EXPECT_THAT(succeed({"extract", "g", "--keep", folder.write("list", "id\na\nb\nz\n"), "-o", "-"}).err,
              HasSubstr("left out 1 id"));
  expect_failure({"extract", "g", "--keep", folder.write("list", "id\nz\n"), "-o", "-"}, 1,
                 "lists no vertex");
}

TEST_F(GraphCommands, AListKeepsItsNamesWhole) {
  folder.write(
      "g.csv",
      "source,target\nNew York,New\nNew,York\nRoute 66,Route\n\"Smith, J\",=A1\n\"Smith, J\",New York\n");
  const auto kept = [&](const std::string& list) {
    succeed({"extract", "g.csv", "--keep", list, "--force", "-o", "piece.bdg"});
    return succeed({"run", "kcore", "piece.bdg", "-o", "-"}).out;
  };
  EXPECT_EQ(kept(folder.write("list", "id\nYork\nNew York\n")), "\"New York\" 0\nYork 0\n");
  EXPECT_EQ(kept(folder.write("list", "Route 66\n")), "\"Route 66\" 0\n");
  EXPECT_EQ(kept(folder.write("list", "Smith, J\nNew York\n")), "\"New York\" 1\n\"Smith, J\" 1\n");
  const std::string all = succeed({"run", "kcore", "g.csv", "-o", "-"}).out;
  for (const char* name : {"result.txt", "result.csv"}) {
    for (const char* algorithm : {"wcc", "hits"}) {
      succeed({"run", algorithm, "g.csv", "--force", "-o", name});
      EXPECT_EQ(kept(name), all) << name;
    }
  }
  EXPECT_EQ(
      succeed({"run", "kcore", folder.write("edges", "a \"b, c\"\n\"d, e\" a\nf \"b, c\"\n"), "-o", "-"}).out,
      "a 1\n\"b, c\" 1\n\"d, e\" 1\nf 1\n");
}

TEST_F(GraphCommands, AListThatIsInDoubtSaysSo) {
  folder.write("g", "1 2\n2 10\n10 20\n");
  const auto job = [&](const char* text) {
    return Args{"run", "pagerank", "g", "--quiet", "--personalize", folder.write("list", text), "-o", "-"};
  };
  expect_failure(job(",count\n10,2\n20,1\n"), 1, "call theirs 'id'");
  EXPECT_EQ(succeed(job(",user\n0,10\n1,20\n")).out, succeed(job("10\n20\n")).out);
  EXPECT_THAT(succeed(job("10 2\n20 1\n")).err, HasSubstr("is taken for weights"));
  EXPECT_THAT(succeed(job("id,score\n10,2\n20,1\n")).err, HasSubstr("count alike"));
}

TEST_F(GraphCommands, AStoreWithNoWeightsForInEdgesIsCopiedWhereTheyAreNeeded) {
  const std::string old = source_path("tests/stored/version-2.bdg");
  succeed({"extract", old, "-o", "all.graphml"});
  for (const char* algorithm : {"degree", "hits", "leiden"}) {
    EXPECT_EQ(succeed({"run", algorithm, old, "-o", "-"}).out,
              succeed({"run", algorithm, "all.graphml", "-o", "-"}).out);
  }
}

}  // namespace
}  // namespace bdmpi::test
