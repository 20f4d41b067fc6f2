// The command line, and what a master makes of it and of its host.
#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <random>

#include "bdmprun/job/node_plan.hpp"
#include "launch/host/budget.hpp"
#include "launch/options/options.hpp"
#include "launch/options/packed.hpp"
#include "support/error.hpp"
#include "support/sizes.hpp"
#include "tests/support/files.hpp"

namespace bdmpi {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Words = std::vector<std::string>;

Options parse(const Words& words) { return parse_options(Tool::kBdmpiexec, words); }

TEST(Options, AllSpellingsMeanTheSame) {
  for (const Words& words :
       {Words{"-ns", "4", "p"}, Words{"-ns=4", "p"}, Words{"--ns=4", "p"}, Words{"--ns", "4", "p"}}) {
    EXPECT_EQ(parse(words).slaves, 4) << words[0];
  }
  EXPECT_EQ(parse({"-nn", "3", "p"}).nodes, 3);
  EXPECT_EQ(parse({"-nr", "auto", "p"}).slots, std::nullopt);
}

TEST(Options, NpCountsRanksUnlessAnotherOptionDoes) {
  const auto counts = [](Words words) {
    words.emplace_back("p");
    const Options options = parse(parse(words).master_arguments);
    return std::array{options.nodes.value_or(0), options.ranks.value_or(0), options.slots.value_or(0)};
  };
  EXPECT_THAT(counts({"-np", "4"}), ElementsAre(0, 4, 0));
  EXPECT_THAT(counts({"-n", "4"}), ElementsAre(0, 4, 0));
  EXPECT_THAT(counts({"-nr", "1", "-np", "4"}), ElementsAre(0, 4, 1));
  EXPECT_THAT(counts({"-np", "4", "-ns", "20"}), ElementsAre(4, 0, 1));
  EXPECT_THAT(counts({"-np", "4", "-n", "80"}), ElementsAre(4, 80, 1));
  EXPECT_THAT(counts({"-np", "2", "a", ":", "b", ":", "-n", "3"}), ElementsAre(0, 6, 0));
  EXPECT_THAT(counts({"-np", "2", "-n", "1", "a", ":", "-np", "3"}), ElementsAre(2, 4, 1));
}

TEST(Options, AColonIsAnArgumentAfterTwoDashes) {
  const Options options = parse(parse({"a", "x", ":", "--", "b", ":", "c"}).master_arguments);
  ASSERT_EQ(options.programs.size(), 2);
  EXPECT_THAT(options.programs[0].command, ElementsAre("a", "x"));
  EXPECT_THAT(options.programs[1].command, ElementsAre("b", ":", "c"));
}

TEST(Options, EndAtTheProgram) {
  const Options options = parse({"-stats", "p", "-ns", "4", "-h"});
  EXPECT_THAT(options.programs.at(0).command, ElementsAre("p", "-ns", "4", "-h"));
  EXPECT_FALSE(options.slaves || options.help);
  EXPECT_THAT(parse({"--", "-p"}).programs.at(0).command, ElementsAre("-p"));
}

TEST(Options, BareNumbersArePagesExceptForMem) {
  const Options options = parse({"-im", "4", "-sm", "20", "-mm", "32", "-rm", "1000", "p"});
  EXPECT_EQ(options.inline_limit, 16 * kKiB);
  EXPECT_EQ(options.message_memory, 80 * kKiB);
  EXPECT_EQ(options.chunk_bytes, 128 * kKiB);
  EXPECT_EQ(options.budget, 4000 * kKiB);
  EXPECT_EQ(parse({"-mem", "2000000", "p"}).budget, 2'000'000);
}

TEST(Options, Sizes) {
  const std::map<std::string, uint64_t> sizes{{"3K", 3 * kKiB},    {"3m", 3 * kMiB},      {"2GiB", 2 * kGiB},
                                              {"1T", 1024 * kGiB}, {"1.5G", 1536 * kMiB}, {"7B", 7}};
  for (const auto& [text, bytes] : sizes) EXPECT_EQ(parse_size(text, kPageBytes), bytes) << text;
  for (const char* text : {"", "G", "-1", "1X", "1 G", "1.5", "1..5G", "1e3", "16777216T", "4KK", "0x10"}) {
    EXPECT_EQ(parse_size(text, kPageBytes), std::nullopt) << text;
  }
}

TEST(JobShape, PlacesEveryRankOnTheNodeThatCountsIt) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<int> counts(1 + random() % 8);
    for (int& count : counts) count = static_cast<int>(1 + random() % 3);
    const JobShape shape =
        shape_of(parse({"-spread", format_counts(counts), "p"}), static_cast<int>(counts.size()));
    int rank = 0;
    for (int node = 0; node < shape.nodes; ++node) {
      ASSERT_EQ(shape.first_rank(node), rank);
      ASSERT_EQ(shape.slaves(node), counts[node]);
      for (int local = 0; local < counts[node]; ++local) ASSERT_EQ(shape.node_of(rank++), node);
    }
    EXPECT_EQ(shape.ranks, rank);
    EXPECT_EQ(shape.is_even(),
              std::ranges::is_sorted(counts, std::greater()) && counts.front() - counts.back() <= 1);
  }
}

TEST(Options, MistakesAreNamed) {
  const std::vector<std::pair<Words, std::string>> mistakes{
      {{}, "no program"},
      {{"-ns"}, "-ns needs N"},
      {{"-genv", "A"}, "-genv needs NAME VALUE"},
      {{"-", "p"}, "unknown option -"},
      {{"--"}, "no program"},
      {{"--=", "p"}, "unknown option"},
      {{"-nsx", "p"}, "unknown option -nsx"},
      {{"-ns", "p"}, "not 'p'"},
      {{"-ns", "0", "p"}, "from 1 to 8192"},
      {{"-ns", "8193", "p"}, "from 1 to 8192"},
      {{"-n", "4294967297", "p"}, "-n takes"},
      {{"-nr", "many", "p"}, "or auto"},
      {{"-im", "129K", "p"}, "128 KiB"},
      {{"-mem", "512", "p"}, "add K, M, G or T"},
      {{"-wd=", "p"}, "-wd takes a name"},
      {{"-stats=1", "p"}, "takes no value"},
      {{"-genv", "=b", "p"}, "-genv takes a name"},
      {{"-ppn", "2", "-ns", "2", "p"}, "only one of"},
      {{"-spread", "2,0", "p"}, "a count for each node"},
      {{"-spread", "2,1", "-n", "4", "p"}, "does not fit -n 4"},
      {{"--map-by", "ppr:2:rack", "p"}, "ppr:N:node"},
      {{"--bind-to", "sky", "p"}, "not 'sky'"},
      {{"-H", "a", "p", ":", "-H", "b", "q", ":", "r"}, "give -host once"},
      {{"-n", "4", "-ns", "2", "p"}, "not both"},
      {{"-n", "1", "p"}, "no rank"},
      {{"-n", "16385", "p"}, "8192 slaves a node"},
      {{"-np", "3", "-ns", "1", "p"}, "started on 2 nodes"},
      {{"p", ":"}, "no program after ':'"},
      {{":", "p"}, "no program to run"},
      {{"-ns", "2", "p", ":", "q"}, "-n, not -ns"},
      {{"-nn", "2", "-np", "3", "-n", "4", "p"}, "counted twice"},
      {{"-n", "2147483647", "p", ":", "q"}, "more than 2147483647 ranks"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { shape_of(parse(mistake.first), 2); },
                ThrowsMessage<UsageError>(HasSubstr(mistake.second)));
  }
  EXPECT_THROW(parse_options(Tool::kBdmprun, Words{"-hosts", "a", "p"}), UsageError);
}

TEST(Options, MastersGetTheirOwnOptionsWithAbsolutePaths) {
  const std::string here = std::filesystem::current_path();
  EXPECT_THAT(parse({"-hosts", "a", "--wd=x", "-genv=A", "", "p", "-f"}).master_arguments,
              ElementsAre("-wd", here + "/x", "-genv", "A", "", "--", "p", "-f"));
}

TEST(PackedArguments, CarryAnyWords) {
  std::mt19937 random(1);
  for (const size_t count : {0, 1, 7, 20'000}) {
    Words words(count);
    for (std::string& word : words) {
      for (size_t left = random() % 8; left > 0; --left) word += static_cast<char>(1 + random() % 255);
    }
    const Words packed = pack_arguments(words);
    EXPECT_LT(packed.size(), 10);
    EXPECT_EQ(unpack_arguments(packed), words);
    EXPECT_EQ(unpack_arguments(words), std::nullopt);
  }
}

// A /proc and a /sys of our own making, on a host with 64 GiB available.
class FakeHost : public testing::Test {
 protected:
  void SetUp() override { put("proc/meminfo", "MemTotal: 99999999 kB\nMemAvailable:   67108864 kB\n"); }

  void put(const std::string& name, const std::string& text) {
    std::filesystem::create_directories(std::filesystem::path(root_ / name).parent_path());
    root_.write(name, text);
  }
  void put(const std::string& name, uint64_t value) { put(name, std::to_string(value) + '\n'); }
  void join_v2() {
    put("proc/self/cgroup", "0::/a/b\n");
    put("proc/self/mountinfo",
        "1 0 0:1 / / rw - ext4 /dev/a rw\n2 1 0:2 / /cg rw shared:4 - cgroup2 none rw\n");
  }
  const std::string& root() const { return root_.path(); }

 private:
  test::TempDir root_;
};

TEST_F(FakeHost, WithoutCgroupsAvailableMemoryIsSharedLessAtMostOneGiB) {
  const HostMemory memory = measure_memory(root());
  EXPECT_EQ(memory.hard_cap, std::nullopt);
  EXPECT_EQ(default_budget(memory, 1), 63 * kGiB);
  EXPECT_EQ(default_budget(memory, 3), 21 * kGiB);
}

TEST_F(FakeHost, AnAncestorBindsByWhatOthersUseButNotByPageCache) {
  join_v2();
  put("cg/a/b/memory.max", 900 * kMiB);
  put("cg/a/b/memory.high", "max\n");
  put("cg/a/memory.max", 1000 * kMiB);
  put("cg/a/memory.stat", "anon_thp 1\nanon 419430400\nfile 524288000\nshmem 104857600\n");
  const HostMemory memory = measure_memory(root());
  EXPECT_EQ(memory.hard_cap, 900 * kMiB);
  EXPECT_EQ(default_budget(memory, 1), (500 - 10 - 16) * kMiB);
}

TEST_F(FakeHost, TheMastersOwnMemoryIsNotChargedTwice) {
  join_v2();
  put("cg/a/b/memory.high", 500 * kMiB);
  put("cg/a/b/memory.stat", "anon 20971520\n");
  put("proc/self/status", "Name:\tbdmprun\nRssAnon:\t   10240 kB\n");
  EXPECT_EQ(default_budget(measure_memory(root()), 2), 237 * kMiB);
  EXPECT_EQ(measure_memory(root()).hard_cap, std::nullopt);
}

TEST_F(FakeHost, VersionOneInAContainerOnAHybridHost) {
  put("proc/self/cgroup", "4:memory:/docker/x/job\n2:cpu,cpuacct:/docker/x\n0::/\n");
  put("proc/self/mountinfo",
      "2 1 0:2 / /unified rw - cgroup2 none rw\n"
      "3 1 0:3 /docker/x /c\\040g/memory rw - cgroup cgroup rw,memory\n"
      "4 1 0:4 /docker/x /cpu rw - cgroup cgroup rw,cpu,cpuacct\n");
  put("c g/memory/job/memory.limit_in_bytes", "9223372036854771712\n");
  put("c g/memory/job/memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 3\n");
  EXPECT_EQ(measure_memory(root()).room, 64 * kGiB);
  put("c g/memory/memory.stat", "rss 1\nhierarchical_memory_limit 1073741824\ntotal_rss 268435456\n");
  EXPECT_EQ(measure_memory(root()).room, 768 * kMiB);
  EXPECT_EQ(count_oom_kills(root()), 3);

  put("cpu/cpu.cfs_period_us", 100'000);
  put("cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cores_within_quota(8, root()), 8);
  put("cpu/cpu.cfs_quota_us", 250'000);
  EXPECT_EQ(cores_within_quota(8, root()), 3);
}

TEST_F(FakeHost, AnAncestorsCpuQuotaBinds) {
  join_v2();
  put("cg/a/b/cpu.max", "max 100000\n");
  put("cg/a/cpu.max", "200000 100000\n");
  EXPECT_EQ(cores_within_quota(8, root()), 2);
  EXPECT_EQ(cores_within_quota(1, root()), 1);
}

TEST_F(FakeHost, AFullOrSilentHostGivesNoBudget) {
  put("proc/meminfo", "MemAvailable: 100 kB\n");
  EXPECT_EQ(default_budget(measure_memory(root()), 1), 0);
  put("proc/meminfo", "");
  EXPECT_THAT([&] { default_budget(measure_memory(root()), 1); },
              ThrowsMessage<std::runtime_error>(HasSubstr("pass -mem")));
}

TEST(NodePlan, TunesToTheBudgetAndTheHost) {
  const Host host{{.room = kGiB, .hard_cap = kGiB}, 8, 2, "/scratch"};
  const auto plan = [&](const Words& words) { return plan_node(parse(words), host, 1, 2); };
  EXPECT_EQ(plan({"-n", "7", "p"}).config.first_rank(), 4);
  EXPECT_EQ(plan({"-ns", "16", "-nr", "auto", "p"}).config.slots, 4);
  EXPECT_EQ(plan({"-ns", "3", "-nr", "9", "p"}).config.slots, 3);
  EXPECT_TRUE(plan({"-ns", "16", "-nr", "3", "p"}).config.has_spare_core);
  EXPECT_FALSE(plan({"-ns", "16", "-nr", "4", "p"}).config.has_spare_core);
  EXPECT_EQ(plan({"-ns", "16", "-mem", "256M", "p"}).config.message_memory, kMiB);
  EXPECT_EQ(plan({"-ns", "4000", "p"}).config.message_memory, 64 * kKiB);
  EXPECT_EQ(plan({"p"}).config.message_memory, 4 * kMiB);
  EXPECT_THAT(plan({"-mem", "512M", "p"}).warnings, ElementsAre());
  EXPECT_THAT(plan({"-mem", "513M", "p"}).warnings, ElementsAre(HasSubstr("cgroup limit of 1 GiB")));
}

}  // namespace
}  // namespace bdmpi
