// bdgraph as a user meets it: mistakes, files that must not be harmed, kills, and memory caps.
#include "tests/support/graph_commands.hpp"

#include <gmock/gmock.h>

#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include "tests/support/graph_model.hpp"
#include "tests/support/meter.hpp"
#include "tests/support/stats.hpp"

namespace bdmpi::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST_F(GraphCommands, NameEachMistakeAndWriteNothing) {
  folder.write("g", "1 2 3\n2 3 -1\n");
  folder.write("bad", "1 2\n2\n");
  expect_failure({"run", "bfs", "g", "--source", "7", "-o", "out"}, 1, "the source '7' is not a vertex of g");
  expect_failure({"run", "sssp", "g", "--source", "1", "-o", "out"}, 1, "pass --weighted");
  expect_failure({"run", "sssp", "g", "--weighted", "--source", "1", "-o", "out"}, 1,
                 "g:2: the weight '-1' is negative");
  expect_failure({"run", "pagerank", "g", "--weighted", "-o", "out"}, 1, "g:2: the weight '-1' is negative");
  expect_failure({"run", "wcc", "g", "--weighted", "--unweighted", "-o", "out"}, 2, "contradict");
  expect_failure({"run", "wcc", "g", "-o", "out.parquet.gz"}, 2, "compressed already");
  expect_failure({"run", "wcc", "bad", "-o", "out"}, 1, "bad:2: an edge needs two ids");
  expect_failure({"run", "wcc", "g", "--vertices", "/dev/null", "-o", "out"}, 1, "is not in /dev/null");
  expect_failure({"run", "wcc", "absent", "-o", "out"}, 1, "cannot open absent");
  expect_failure({"run", "wcc", "g", "-o", "no/out"}, 1, "cannot write no/out");
  expect_failure({"run", "wcc", "g", "-o", "/dev/full"}, 1, "No space left");
  expect_failure({"import", "bad", "-o", "out"}, 1, "bad:2:");
  expect_failure({"import", "g", "--scratch", "none", "-o", "out"}, 1, "a scratch file in none");
  expect_failure({"run", "bfs", "g", "-o", "out"}, 2, "bfs needs --source");
  expect_failure({"run", "rank", "g", "-o", "out"}, 2, "'rank' is not one of");
  expect_failure({"run", "wcc", "g"}, 2, "-o must say");
  expect_failure({"run", "wcc", "g", "--scheme", "x", "-o", "out"}, 2, "--scheme takes one of");
  expect_failure({"run", "wcc", "g", "--mem", "5", "-o", "out"}, 2, "at least 32M");
  expect_failure({"run", "wcc", "g", "--fast", "-o", "out"}, 2, "unknown option '--fast'");
  expect_failure({"run", "wcc", "g", "--resume", "-o", "out"}, 2, "--resume needs --checkpoint");
  expect_failure({"gen", "kron", "-o", "out"}, 2, "needs --scale");
  EXPECT_THAT(folder.entries(), ElementsAre("bad", "g"));
}

TEST_F(GraphCommands, ReplaceNothingUnasked) {
  folder.write("g", "1 2\n");
  folder.write("mine", "precious");
  std::filesystem::create_directory(folder / "folder");
  for (const Args& command :
       {Args{"import", "g"}, Args{"run", "wcc", "g"}, Args{"gen", "grid", "--scale", "2"}}) {
    expect_failure(command + Args{"-o", "mine"}, 1, "mine exists; pass --force");
    expect_failure(command + Args{"--force", "-o", "folder"}, 1, "Is a directory");
  }
  expect_failure({"run", "wcc", "g", "--checkpoint", "folder", "--resume", "-o", "mine"}, 1, "mine exists");
  expect_failure({"import", "g", "--force", "-o", "./g"}, 2, "-o names the input");
  const TempDir pair;
  expect_failure({"import", pair.write("g.v", "1\n2\n"), "--force", "-o", pair.write("g.e", "1 2\n")}, 2,
                 "-o names the input");
  EXPECT_EQ(read_file(folder / "mine"), "precious");
  succeed({"run", "wcc", "g", "--force", "-o", "mine"});
  EXPECT_EQ(read_file(folder / "mine"), "1 1\n2 1\n");
  EXPECT_THAT(folder.entries(), ElementsAre("folder", "g", "mine"));
}

TEST_F(GraphCommands, WorkInAPipeAndKeepNamesAsText) {
  const Command command = bdgraph({"run", "wcc", "-", "-o", "-"}).input("from,to\n$(x),\"b c\"\n#y z,w\n");
  EXPECT_EQ(command.run().status, 1);
  EXPECT_EQ(succeed(Command(command).input("from,to\n$(x),\"b c\"\n\"#y\",w\n")).out,
            "\"#y\" \"#y\"\n$(x) $(x)\n\"b c\" $(x)\nw \"#y\"\n");
}

TEST_F(GraphCommands, WriteTablesWithAHeaderAndNulls) {
  folder.write("g", "from,to\n\"a,b\",@c\n=1+1,d\n@c,e\n");
  const auto written = [&](const Args& job, const std::string& name, const std::string& reader = "cat") {
    succeed(Args{"run"} + job + Args{"g", "--force", "-o", name});
    return Command({reader, folder / name}).run().out;
  };
  const Args bfs{"bfs", "--source", "a,b"};
  const std::string table = "id,hops\n\"'=1+1\",\n@c,1\n\"a,b\",0\nd,\ne,2\n";
  EXPECT_EQ(written(bfs, "out.csv"), table);
  for (const auto& [suffix, reader] :
       {std::pair(".gz", "zcat"), {".zst", "zstdcat"}, {".xz", "xzcat"}, {".bz2", "bzcat"}})
    EXPECT_EQ(written(bfs, std::string("out.csv") + suffix, reader), table);
  EXPECT_EQ(written(bfs + Args{"--top", "9"}, "out.tsv"), "id\thops\n\"a,b\"\t0\n@c\t1\ne\t2\n");
  EXPECT_EQ(written({"wcc", "--top", "1", "--ns", "2"}, "out.gz", "zcat"), "@c @c\na,b @c\ne @c\n");
  EXPECT_THAT(lines(written({"pagerank", "--top", "2"}, "out")),
              ElementsAre(testing::StartsWith("e "), testing::StartsWith("@c ")));
}

TEST_F(GraphCommands, SayHowTheyReadAndWhatHasNotSettled) {
  folder.write("g", "from,to,amount\nx,x,1\nx,y,2\nx,y,3\ny,z,\n");
  const auto said = [&](const Args& job) { return succeed(Args{"run"} + job + Args{"-o", "/dev/null"}).err; };
  EXPECT_THAT(
      said({"pagerank", "g"}),
      testing::AllOf(HasSubstr("edges from 'from' to 'to'\ndirected, unweighted: 3 vertices, 4 edges, "
                               "among them 1 self-loop and 1 repeated edge\n"),
                     HasSubstr("'amount' might be weights"), testing::Not(HasSubstr("settled"))));
  EXPECT_THAT(said({"lcc", "g"}), HasSubstr("2 edges, after dropping 1 self-loop"));
  EXPECT_THAT(said({"wcc", "g", "--min-weight", "3", "--missing", ""}),
              HasSubstr("dropped 1 edge with a missing value; dropped 2 edges with a weight below 3"));
  for (const std::string name : {"pagerank", "cdlp"})
    EXPECT_THAT(said({name, "g", "--undirected", "--iterations", "2", "--quiet"}),
                HasSubstr(name + " has not settled after 2 iterations"));
  succeed({"import", "g", "-o", "store"});
  expect_failure({"run", "sssp", "store", "--source", "x", "-o", "out"}, 1, "'amount' might be weights");
  EXPECT_THAT(said({"pagerank", source_path("tests/stored/version-1.bdg")}), HasSubstr("an older bdgraph"));
}

TEST_F(GraphCommands, FindTheSameComponentsFromTextAsFromAStore) {
  succeed({"gen", "kron", "--scale", "17", "-o", "g.txt"});
  for (const Args& ids : {Args{}, Args{"--names"}}) {
    succeed(Args{"import", "g.txt", "--force", "-o", "store"} + ids);
    const Result direct = succeed(Args{"run", "wcc", "g.txt", "-o", "-"} + ids);
    EXPECT_THAT(direct.err, HasSubstr("kept only enough to tell the components"));
    EXPECT_TRUE(direct.out == succeed({"run", "wcc", "store", "--variant", "labels", "-o", "-"}).out);
  }
}

TEST_F(GraphCommands, FindTheComponentsOfLongPathsBeyondTheBudget) {
  constexpr uint32_t kVertices = 6'000'000;
  constexpr uint32_t kPaths = 3;
  const auto id = [](uint64_t step) { return static_cast<uint32_t>(step * 2'654'435'761 % kVertices); };
  std::vector<uint32_t> ends;
  for (uint32_t step = kPaths; step < kVertices; ++step)
    ends.insert(ends.end(), {id(step), id(step - kPaths)});
  folder.write("g", {reinterpret_cast<const char*>(ends.data()), ends.size() * sizeof(uint32_t)});
  const Result result =
      succeed({"run", "wcc", "g", "--format", "binary", "--mem", "32M", "--ns", "2", "-o", "out"});
  EXPECT_THAT(result.err, HasSubstr("wcc: 3 components"));
  EXPECT_THAT(read_file(folder / "out"), testing::EndsWith("5999997 0\n5999998 1\n5999999 2\n"));
}

// The checkpoint was saved by release 0.1, which ignored weights, self-loops and repeats.
TEST_F(GraphCommands, ResumeUnderTheDefinitionOfTheirCheckpoint) {
  const Args job{"run",          "pagerank", source_path("tests/stored/checkpoint-1.txt"),
                 "--iterations", "100000",   "--damping",
                 "0.5",          "-o",       "-"};
  std::filesystem::create_directory(folder / "saved");
  std::filesystem::copy(source_path("tests/stored/checkpoint-1"), folder / "saved/bdgraph.checkpoint");
  const Result resumed = succeed(job + Args{"--checkpoint", "saved", "--resume"});
  EXPECT_THAT(resumed.err, HasSubstr("resuming after"));
  EXPECT_EQ(resumed.out, succeed(job + Args{"--unweighted", "--simple"}).out);
  EXPECT_NE(resumed.out, succeed(job).out);
}

TEST_F(GraphCommands, KeepAProfileThatTheyCannotRead) {
  for (const char* text : {"{\"format\": \"bdgraph profile\", \"version\": 9}", "{ oops"}) {
    folder.write("profile", text);
    expect_failure({"calibrate", "--force", "-o", "profile"}, 1, "calibrate leaves profile as it is");
    EXPECT_EQ(read_file(folder / "profile"), text);
  }
}

TEST_F(GraphCommands, HaveALibraryWhoseAlgorithmsChain) {
  const GraphModel model(5, true);
  folder.write("g", model.text);
  const Answers ranks = model.solve("pagerank", 200);
  Answers surroundings;
  for (const auto& [vertex, targets] : model.out) {
    double sum = std::stod(ranks.at(std::to_string(vertex)));
    for (const auto& [target, weight] : targets) sum += std::stod(ranks.at(std::to_string(target)));
    surroundings[std::to_string(vertex)] = testing::PrintToString(sum);
  }
  GraphModel from_hub = model;
  from_hub.source = std::stoull(
      std::ranges::max_element(ranks, {}, [](const auto& entry) { return std::stod(entry.second); })->first);
  for (const Args& start :
       {Args{example("influence")}, Args{tool("bdmpiexec"), "-np", "3", "-ns", "2", example("influence")},
        Args{BDMPI_TEST_MPICH_MPIEXEC, "-np", "2", mpich_example("influence")}}) {
    const TempDir results;
    succeed(Command(start + Args{folder / "g", results / "hops", results / "around"}));
    EXPECT_EQ(compare_answers("bfs", from_hub.solve("bfs", 0), read_answers(results / "hops"), 0), "");
    EXPECT_EQ(compare_answers("pagerank", surroundings, read_answers(results / "around"), 1e-4), "");
  }
}

TEST_F(GraphCommands, GenerateTheSameEdgesInEachForm) {
  for (const std::string kind : {"kron", "uniform", "grid"}) {
    std::vector<std::string> edges;
    for (const std::string name : {"g.bdg", "g.el", "g.bin"}) {
      succeed({"gen", kind, "--scale", "9", "--undirected", "--force", "-o", name});
      const Args format = name == "g.bin" ? Args{"--format", "binary", "--undirected"} : Args{};
      const std::vector<std::string> info = lines(succeed(Args{"info", name} + format).out);
      edges.push_back(info.at(1) + info.at(3) + info.at(4));
    }
    EXPECT_THAT(edges, testing::Each(edges[0]));
    EXPECT_THAT(edges[0], HasSubstr(kind == "grid" ? "records     976" : "records     8192"));
  }
}

TEST_F(GraphCommands, LeaveNothingWhenKilled) {
  for (const int number : {SIGKILL, SIGINT, SIGHUP}) {
    Process process(bdgraph({"gen", "kron", "--scale", "26", "-o", "store"}));
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    process.signal(number);
    const Result result = process.wait();
    EXPECT_EQ(result.signal, number);
    EXPECT_THAT(result.leftovers, IsEmpty());
    EXPECT_THAT(folder.entries(), IsEmpty());
  }
}

TEST_F(GraphCommands, KeepToTheBudget) {
  const Meter meter;
  succeed(meter.measuring(
      bdgraph({"gen", "kron", "--scale", "20", "--degree", "24", "--mem", "48M", "-o", "store"})));
  const Result result = succeed(meter.measuring(
      bdgraph({"run", "pagerank", "store", "--iterations", "3", "--mem", "48M", "-o", "/dev/null"})));
  EXPECT_GT(std::filesystem::file_size(folder / "store"), 64 * kMiB);
  meter.expect_peak_below(56, result);
}

// The hub's list alone takes most of the cap.
TEST_F(GraphCommands, KeepToACapAroundAHub) {
  const MemoryCap cap(64 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  std::vector<uint32_t> ends{1, 2};
  for (uint32_t leaf = 1; leaf <= 12'000'000; ++leaf) ends.insert(ends.end(), {0, leaf});
  folder.write("g", {reinterpret_cast<const char*>(ends.data()), ends.size() * sizeof(uint32_t)});
  const Args job{"run", "lcc", "g", "--format", "binary", "--undirected", "--top", "2", "-o", "-"};
  EXPECT_EQ(succeed(bdgraph(job).under(cap)).out, "1 1\n2 1\n");
  EXPECT_EQ(cap.oom_kills(), 0U);
}

TEST_F(GraphCommands, WriteEveryFormatUnderACap) {
  const MemoryCap cap(48 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  if (!std::filesystem::exists(BDMPI_BUILD_DIR "/libexec/bdmpi/bdgraph-tables"))
    GTEST_SKIP() << "bdgraph was built without Arrow";
  succeed({"gen", "grid", "--scale", "19", "--weighted", "-o", "store"});
  for (const char* out : {"out.parquet", "out.arrow", "out.csv.gz"}) {
    for (const char* thresholds : {"100", "130,140,150,160,170,180,190,200,210,220,230,240"})
      succeed(bdgraph({"run", "wcc", "store", "--thresholds", thresholds, "--force", "-o", out}).under(cap));
  }
  EXPECT_EQ(cap.oom_kills(), 0U);
}

TEST_F(GraphCommands, SearchAGridWithoutReadingItAtEachLevel) {
  const MemoryCap cap(64 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  succeed({"gen", "grid", "--scale", "22", "-o", "store"});
  const Result result =
      succeed(bdgraph({"run", "bfs", "store", "--source", "0", "--stats", "-o", "hops"}).under(cap));
  std::ifstream hops(folder / "hops");
  uint64_t right = 0;
  for (uint64_t id = 0, level = 0; hops >> id >> level;) right += level == id / 2048 + id % 2048 ? 1 : 0;
  EXPECT_EQ(right, 2048U * 2048);
  EXPECT_THAT(result.err, HasSubstr("in 4,095 levels"));
  EXPECT_LT(stat(result, "read from disk"),
            20.0 * static_cast<double>(std::filesystem::file_size(folder / "store")) / kMiB);
}

TEST_F(GraphCommands, WalkAStoreThatIsLargerThanTheCap) {
  const MemoryCap cap(64 * kMiB);
  SKIP_WITHOUT_CAP(cap);
  succeed({"gen", "uniform", "--scale", "20", "-o", "store"});
  const Args job{"walk", "store", "--length", "3", "--walks", "1", "--seed", "5", "-o"};
  succeed(job + Args{"free"});
  succeed(bdgraph(job + Args{"capped"}).under(cap));
  EXPECT_GT(std::filesystem::file_size(folder / "store"), 64 * kMiB);
  EXPECT_TRUE(read_file(folder / "capped") == read_file(folder / "free"));
}

class GraphCheckpoints : public GraphCommands, public testing::WithParamInterface<Args> {};

INSTANTIATE_TEST_SUITE_P(, GraphCheckpoints,
                         testing::Values(Args{"pagerank", "--iterations", "300"},
                                         Args{"bfs", "--source", "0"}, Args{"sssp", "--source", "0"},
                                         Args{"wcc", "--variant", "labels"},
                                         Args{"cdlp", "--iterations", "200"}, Args{"lcc", "--mem", "32M"},
                                         Args{"leiden", "--iterations", "12"},
                                         Args{"hits", "--iterations", "200"}, Args{"kcore"},
                                         Args{"betweenness", "--samples", "1500"}, Args{"max_value"}),
                         [](const auto& test) { return test.param[0]; });

TEST_P(GraphCheckpoints, GiveTheSameAnswerAfterKills) {
  // Each takes many supersteps.
  const Args graph = GetParam()[0] == "lcc"     ? Args{"uniform", "--scale", "18", "--degree", "60"}
                     : GetParam()[0] == "kcore" ? Args{"kron", "--scale", "17"}
                                                : Args{"grid", "--scale", "16", "--weighted"};
  succeed(Args{"gen", "-o", "store"} + graph);
  const bool is_built_in = GetParam()[0] != "max_value";
  const auto job = [&](int ranks, const Args& more) {
    const Args start = is_built_in
                           ? Args{tool("bdgraph"), "run"} + GetParam() + Args{"--ns", std::to_string(ranks)}
                           : Args{tool("bdmpiexec"), "-ns", "3", example("max_value")};
    return Command(start + Args{"store"} + more).in_folder(folder.path());
  };
  succeed(job(1, {"-o", "expected"}));

  const Args saving{"--checkpoint", "saved", "-o", "out"};
  const std::string saved = folder / "saved/bdgraph.checkpoint";
  std::mt19937 random(1);
  for (int kill = 0; kill < 3; ++kill) {
    const std::string before = kill == 0 ? "" : read_file(saved);
    Process process(job(1 + kill, saving + Args{"--checkpoint-every", "0", "--resume"}));
    const Instant deadline = Clock::now() + std::chrono::seconds(60);
    while (!std::filesystem::exists(saved) || read_file(saved) == before) {
      ASSERT_LT(Clock::now(), deadline) << process.wait();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 2000));
    process.signal_group(SIGKILL);
    EXPECT_THAT(process.wait().leftovers, IsEmpty());
    ASSERT_FALSE(std::filesystem::exists(folder / "out"));
  }

  EXPECT_THAT(job(2, saving).run().err, HasSubstr("pass --resume"));
  EXPECT_THAT(job(2, saving + Args{"--resume", "--source", "5"}).run().err, HasSubstr("is from another job"));
  EXPECT_THAT(succeed(job(2, saving + Args{"--resume"})).err, HasSubstr("resuming after"));
  EXPECT_TRUE(read_file(folder / "out") == read_file(folder / "expected"));
  EXPECT_FALSE(std::filesystem::exists(saved));
  succeed(job(2, {"--checkpoint", "saved", "--resume", "-o", "out"}));
}

}  // namespace
}  // namespace bdmpi::test
