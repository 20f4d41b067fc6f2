// The examples, as a user runs them.
#include <gmock/gmock.h>

#include <random>
#include <set>
#include <sstream>

#include "tests/support/jobs.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

using Values = std::map<uint64_t, double>;
using Edges = std::vector<std::pair<uint64_t, uint64_t>>;

Result pagerank(const Args& launch, const Args& options) {
  return bdmpiexec(launch + Args{example("pagerank")} + options).run();
}

std::string checksum(const Result& result) {
  EXPECT_EQ(result.status, 0) << result;
  const size_t at = result.out.find("checksum: ");
  EXPECT_NE(at, std::string::npos) << result;
  return result.out.substr(std::min(at, result.out.size()));
}

Values read_values(const std::string& path) {
  Values values;
  std::istringstream text(read_file(path));
  uint64_t id = 0;
  for (double value = 0; text >> id >> value;)
    EXPECT_TRUE(values.emplace(id, value).second) << id << " twice";
  return values;
}

void expect_values(const Args& launch, const Args& options, const Values& expected, double tolerance) {
  const TempDir folder;
  const Result result = pagerank(launch, options + Args{"-o", folder / "values"});
  ASSERT_EQ(result.status, 0) << result;
  Values got = read_values(folder / "values");
  ASSERT_EQ(got.size(), expected.size()) << result;
  for (const auto& [id, value] : expected) ASSERT_NEAR(got[id], value, tolerance * value) << id << result;
}

// The definition, written down directly.
Values serial_pagerank(const Edges& edges, int iterations, const std::vector<uint64_t>& more_vertices = {}) {
  std::map<uint64_t, std::set<uint64_t>> targets;
  for (const uint64_t id : more_vertices) targets[id];
  for (const auto& [source, target] : edges) {
    targets[target];
    if (source != target) targets[source].insert(target);
  }
  const auto n = static_cast<double>(targets.size());
  Values values;
  for (const auto& vertex : targets) values[vertex.first] = 1 / n;
  while (iterations-- > 0) {
    Values next;
    double dangling = 0;
    for (const auto& [id, out] : targets) {
      if (out.empty()) dangling += values[id];
      for (const uint64_t target : out) next[target] += values[id] / static_cast<double>(out.size());
    }
    for (auto& [id, value] : values) value = 0.15 / n + 0.85 * (next[id] + dangling / n);
  }
  return values;
}

std::string edge_list(const Edges& edges) {
  std::string text;
  for (const auto& [source, target] : edges)
    text += std::to_string(source) + " " + std::to_string(target) + "\n";
  return text;
}

// With 64-bit ids, self-loops, repeated edges, and vertices that have no out-edges or no in-edges.
Edges random_edges() {
  std::mt19937_64 random(5);
  std::vector<uint64_t> ids{0, UINT64_MAX};
  while (ids.size() < 300) ids.push_back(random() >> random() % 50);
  Edges edges{{12345, 12345}, {0, UINT64_MAX}, {0, UINT64_MAX}};
  while (edges.size() < 2000) edges.emplace_back(ids[random() % 200], ids[50 + random() % 250]);
  return edges;
}

TEST(Examples, HelloGreetsFromEveryRank) {
  const Result result = bdmpiexec({"-np", "2", "-ns", "2", example("hello")}).run();
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_THAT(
      sorted_lines(result.out),
      ElementsAre(StartsWith("Hello from rank 0 of 4 on "), StartsWith("Hello from rank 1 of 4 on "),
                  StartsWith("Hello from rank 2 of 4 on "), StartsWith("Hello from rank 3 of 4 on ")));
}

TEST(Examples, RingAddsUpTheRanks) {
  EXPECT_EQ(bdmpiexec({"-np", "2", "-ns", "10", example("ring")}).run().out,
            "The token passed 20 ranks and came back as 190\n");
  EXPECT_EQ(Command({example("ring")}).run().out, "The token passed 1 ranks and came back as 0\n");
}

TEST(Examples, BuildWithEitherMpisWrappersAndAgree) {
  const TempDir folder;
  Args sources;
  for (const auto& entry : std::filesystem::directory_iterator(source_path("examples/pagerank"))) {
    if (entry.path().extension() == ".cpp") sources.push_back(entry.path());
  }
  for (const Args& build :
       {Args{BDMPI_TEST_MPICH_MPICXX, "-o", folder / "pagerank"} + sources,
        Args{BDMPI_TEST_MPICH_MPICC, "-o", folder / "hello", source_path("examples/hello.c")},
        Args{tool("bdmpicc"), "-o", folder / "ring", source_path("examples/ring.c")}}) {
    const Result result = Command(build).run();
    ASSERT_EQ(result.status, 0) << result;
  }
  EXPECT_THAT(mpich_mpiexec(2, {folder / "hello"}).run().out, HasSubstr("rank 1 of 2"));
  EXPECT_THAT(bdmpiexec({"-ns", "4", folder / "ring"}).run().out, HasSubstr("as 6\n"));
  EXPECT_EQ(checksum(mpich_mpiexec(2, {folder / "pagerank", "--scale", "10"}).run()),
            checksum(pagerank({"-ns", "5"}, {"--scale", "10"})));
}

TEST(PageRank, MatchesASerialReference) {
  const TempDir folder;
  const Edges edges = random_edges();
  const std::string file = folder.write("graph", edge_list(edges));
  for (const Args& launch : {Args{"-ns", "1"}, Args{"-ns", "7"}, Args{"-np", "2", "-ns", "3"}}) {
    expect_values(launch, {file, "--iterations", "8"}, serial_pagerank(edges, 8), 1e-13);
  }
  Edges both_ways = edges;
  for (const auto& [source, target] : edges) both_ways.emplace_back(target, source);
  expect_values({"-ns", "4"}, {file, "--undirected"}, serial_pagerank(both_ways, 20), 1e-13);
}

TEST(PageRank, CountsTheIsolatedVerticesOfAVertexFile) {
  const TempDir folder;
  const Edges edges{{1, 2}, {2, 7}};
  const Args options{folder.write("e", edge_list(edges)), "--vertices", folder.write("v", "9 x\n7\n0\n2\n1")};
  expect_values({"-ns", "3"}, options, serial_pagerank(edges, 20, {0, 9}), 1e-13);
}

TEST(PageRank, ReadsEverySpellingOfAnEdgeListWhereverItIsCut) {
  const TempDir folder;
  const Values expected = serial_pagerank({{1, 20}, {20, 300}, {300, 1}, {1, 4}}, 20);
  for (const char* text : {"1 20\n20 300\n300 1\n1 4",
                           "\xEF\xBB\xBF"
                           "1\t20\r\n20\t300\r\n\r\n300\t1\r\n1\t4\r\n",
                           "# 5 6\n\n  1  20 \n% 7 8\n20 \t300 # 9\n \n300 1\n001 4\n\n\n",
                           "1 20 0.5\n20 300 7\n300 1 {'weight': 3}\n1 4\n"}) {
    // With 50 ranks, every byte starts a rank's range, and some ranks have none.
    for (const char* ranks : {"2", "50"})
      expect_values({"-ns", ranks}, {folder.write("graph", text)}, expected, 1e-13);
  }
}

TEST(PageRank, NamesTheFirstBadLine) {
  const TempDir folder;
  const std::string good = edge_list(Edges(40, {1, 2}));
  const std::pair<std::string, std::string> cases[] = {{"3", "two vertex ids"},
                                                       {"3 x", "'x'"},
                                                       {"-3 4", "'-3'"},
                                                       {"3 4.5", "'4.5'"},
                                                       {"3,4", "'3,4'"},
                                                       {"3 18446744073709551616", "'18446744073709551616'"},
                                                       {"3 4\r5 6", "bare CR"},
                                                       {"\x1F\x8B", "gzip"},
                                                       {"%%MatrixMarket matrix", "Matrix Market"},
                                                       {"3 4 5 6", "adjacency list"}};
  for (const auto& [line, cause] : cases) {
    std::string text = good;
    text.append(line).append("\n").append(good).append(line);
    const Result result = pagerank({"-ns", "5"}, {folder.write("graph", text), "-o", folder / "values"});
    EXPECT_EQ(result.status, 1) << result;
    EXPECT_THAT(result.err,
                AllOf(HasSubstr(folder / "graph:41: "), HasSubstr(cause), Not(HasSubstr("graph:82"))));
    EXPECT_THAT(folder.entries(), ElementsAre("graph"));
  }
}

TEST(PageRank, ExplainsWhatItCannotDo) {
  const TempDir folder;
  const std::string graph = folder.write("graph", "1 2\n");
  const auto expect_failure = [](const Args& options, int status, const std::string& cause) {
    const Result result = pagerank({"-ns", "3"}, options);
    EXPECT_EQ(result.status, status) << result;
    EXPECT_THAT(result.err, HasSubstr(cause));
  };
  expect_failure({folder.write("empty", "")}, 1, "empty holds no edges");
  expect_failure({folder.write("comments", "# 1 2\n")}, 1, "comments holds no edges");
  expect_failure({folder / "absent"}, 1, "absent: No such file");
  expect_failure({folder.path()}, 1, "Is a directory");
  expect_failure({graph, "--vertices", folder.write("v", "1\n")}, 1, "vertex 2 has an edge but is not in");
  expect_failure({graph, "-o", folder / "absent/values"}, 1, "values: No such file");
  expect_failure({graph, "-o", "/dev/full"}, 1, "No space left");
  expect_failure({graph, "-o", graph}, 2, "would overwrite the input");
  expect_failure({}, 2, "either an edge file or --scale");
  expect_failure({"--scale", "31"}, 2, "--scale takes a number from 1 to 30");
  expect_failure({graph, "--iterations"}, 2, "--iterations needs a value");
  expect_failure({graph, "--fast"}, 2, "unknown option --fast");
  EXPECT_EQ(read_file(graph), "1 2\n");
}

TEST(PageRank, GeneratesTheSameGraphOnAnyRanksAndAnotherFromAnotherSeed) {
  const std::string expected = checksum(mpich_mpiexec(1, {mpich_example("pagerank"), "--scale", "12"}).run());
  EXPECT_EQ(checksum(pagerank({"-ns", "33"}, {"--scale", "12"})), expected);
  EXPECT_EQ(checksum(pagerank({"-np", "3", "-ns", "2", "-nr", "2"}, {"--scale", "12"})), expected);
  EXPECT_NE(checksum(pagerank({"-ns", "2"}, {"--scale", "12", "--seed", "2"})), expected);
}

TEST(PageRank, WritesAValueForEveryGeneratedVertexAndTheySumToOne) {
  const TempDir folder;
  const Result result = pagerank({"-ns", "2"}, {"--scale", "17", "--degree", "2", "-o", folder / "values"});
  ASSERT_EQ(result.status, 0) << result;
  const Values values = read_values(folder / "values");
  EXPECT_EQ(values.size(), 1 << 17);
  double sum = 0;
  for (const auto& vertex : values) sum += vertex.second;
  EXPECT_NEAR(sum, 1, 1e-10);
}

TEST(PageRank, GivesTheSameBitsPagedAndUnpaged) {
  const Args graph{"--scale", "19", "--degree", "96", "--iterations", "3"};  // 192 MiB of edges.
  const Result paged = pagerank({"-ns", "12", "-mem", "64M", "-stats"}, graph);
  const Result unpaged = pagerank({"-ns", "2", "-nr", "2", "-mem", "1G", "-stats"}, graph);
  EXPECT_EQ(checksum(paged), checksum(unpaged));
  EXPECT_GT(stat(paged, "paged out"), 128) << paged;
  EXPECT_EQ(stat(unpaged, "paged out"), 0) << unpaged;
}

TEST(PageRank, FindsTheTopOfWikiVote) {
  SKIP_WITHOUT_SHARED_DATA();
  const Result result = pagerank({"-np", "4", "-ns", "20"}, {shared_data("real/wiki-Vote.txt")});
  ASSERT_EQ(result.status, 0) << result;
  EXPECT_THAT(result.out, AllOf(HasSubstr("7115 vertices, 103689 edges"), HasSubstr("top  1: vertex 4037 "),
                                HasSubstr("top  2: vertex 15 "), HasSubstr("top  3: vertex 6634 ")));
}

TEST(PageRank, MatchesThePublishedValuesOfP2p31) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::string stem = shared_data("p2p-31/p2p-31");
  expect_values({"-np", "4", "-ns", "20"}, {stem + ".e", "--undirected", "--iterations", "10"},
                read_values(stem + "-PR"), 1e-4);
}

TEST(PageRank, MatchesTheGraphalyticsExamples) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const std::string kind : {"directed", "undirected"}) {
    const std::string stem = shared_data("graphalytics/example/example-" + kind);
    Args options{stem + ".e", "--vertices", stem + ".v", "--iterations", "2"};
    if (kind == "undirected") options.emplace_back("--undirected");
    expect_values({"-np", "2", "-ns", "3"}, options, read_values(stem + "-PR"), 1e-4);
  }
}

}  // namespace
}  // namespace bdmpi::test
