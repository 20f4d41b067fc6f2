// Importing and storing graphs, against simple models.
#include <fcntl.h>
#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "libbdgraph/import/edge_sorter.hpp"
#include "libbdgraph/import/import.hpp"
#include "libbdgraph/store/id_page.hpp"
#include "tests/support/jobs.hpp"

namespace bdgraph {
namespace {

using bdmpi::test::TempDir;
using testing::HasSubstr;

TEST(PackedList, GivesBackAnyNumbersFromAnyChunk) {
  std::mt19937 random(1);
  for (uint32_t size = 0; size < 400; ++size) {
    std::vector<uint32_t> numbers;
    Packer packer;
    for (uint32_t last = 0; numbers.size() < size; packer.push(last))
      numbers.push_back(last += random() >> random() % 32);
    std::vector<std::byte> bytes = packer.finish();
    bytes.resize(bytes.size() + kOverread);
    const PackedList list(bytes, size);
    ASSERT_EQ(list.all(), numbers);
    const uint32_t chunks = units_for(size, kChunk);
    for (uint32_t first = 0; first < chunks; ++first) {
      for (const auto unpack : {&PackedList::unpack, &PackedList::unpack_plainly}) {
        std::vector<uint32_t> out(size_t{chunks} * kChunk);
        (list.*unpack)(first, chunks, out.data());
        ASSERT_TRUE(std::equal(numbers.begin() + first * kChunk, numbers.end(), out.begin()))
            << size << " " << first;
      }
    }
  }
}

TEST(EdgeSorter, MergesInSeveralRoundsWhenRunsAreMany) {
  const TempDir folder;
  const Workspace workspace{folder.path(), kMiB};
  std::mt19937_64 random(2);
  for (const int bits : {3, 20, 63}) {
    EdgeSorter<KeyedValue> sorter(workspace, 256 * kKiB);
    std::vector<std::pair<uint64_t, uint64_t>> expected(150'000);
    for (auto& [key, value] : expected) sorter.push({value = random(), key = random() >> (64 - bits)});
    std::vector<std::pair<uint64_t, uint64_t>> found;
    sorter.drain([&](std::span<const KeyedValue> edges) {
      for (const KeyedValue& edge : edges) found.emplace_back(edge.key, edge.value);
    });
    EXPECT_TRUE(std::ranges::is_sorted(found, {}, &std::pair<uint64_t, uint64_t>::first));
    std::ranges::sort(found);
    std::ranges::sort(expected);
    EXPECT_TRUE(found == expected);
  }
}

using Edges = std::map<std::pair<std::string, std::string>, double>;

std::string id_text(const Store& store, Ordinal ordinal) {
  std::string text;
  append_id(store.id(ordinal), store.summary().ids, text);
  return text;
}

// In-edges have no weights.
Edges edges_in(const Store& store, Direction direction) {
  std::vector<std::string> ids;
  for (const Block& block : store.blocks()) {
    for (const Ordinal ordinal : store.ordinals(block)) ids.push_back(id_text(store, ordinal));
  }
  Edges edges;
  for (const Block& block : store.blocks()) {
    Rows rows = store.rows(block, direction);
    if (direction == kOut) rows.weights = store.read(block.weights);
    RowCursor cursor;
    cursor.open(rows);
    for (uint32_t row = 0; row < block.rows; ++row) {
      uint32_t edge = cursor.edges(row).begin;
      for (const Index other : cursor.neighbours(row))
        edges[{ids.at(block.first + row), ids.at(other)}] = rows.weight(edge++);
    }
  }
  return edges;
}

class GraphStore : public testing::Test {
 protected:
  Store import(const std::string& text, const InputOptions& options = {}, uint64_t budget = kLeastBudget) {
    return open_graph(folder.write("graph", text), options, {folder.path(), budget, 2}, false);
  }

  template <class Action>
  static std::string error_of(Action action) {
    try {
      action();
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  }

  TempDir folder;
};

TEST_F(GraphStore, HoldsTheSimpleGraphOfItsInput) {
  for (int seed = 0; seed < 24; ++seed) {
    std::mt19937_64 random(seed);
    const bool directed = seed % 2 == 0;
    const auto draw_id = [&, count = 2 + random() % 6000] {
      const uint64_t number = random() % (1 + random() % count);
      const std::string forms[] = {std::to_string(number), std::to_string(mix(number)),
                                   std::to_string(static_cast<int64_t>(mix(number))),
                                   "v" + std::to_string(number)};
      return forms[seed / 2 % 4];
    };
    std::string text;
    Edges out;
    Edges in;
    std::set<std::string> vertices;
    uint64_t loops = 0;
    for (int line = 0; line < 8000; ++line) {
      const std::string from = *vertices.insert(draw_id()).first;
      const std::string to = *vertices.insert(draw_id()).first;
      const std::string weight =
          seed < 8 || line < 100 ? "1" : std::to_string(random() % 9 - 2.0 + (seed < 16 ? 0.5 : 0.1));
      text += from + " " + to + " " + weight + "\n";
      loops += from == to ? 1 : 0;
      for (int way = 0; from != to && way < (directed ? 1 : 2); ++way) {
        const auto ends = way == 0 ? std::pair(from, to) : std::pair(to, from);
        double& least = out.emplace(ends, INFINITY).first->second;
        least = std::min(least, std::stod(weight));
        in[{ends.second, ends.first}] = 1;
      }
    }

    const Store store = import(text, {.directed = directed});
    EXPECT_TRUE(edges_in(store, kOut) == out) << seed;
    EXPECT_TRUE(edges_in(store, kIn) == in) << seed;
    EXPECT_EQ(store.summary().vertices, vertices.size());
    EXPECT_EQ(store.summary().edges, out.size() / (directed ? 1 : 2));
    EXPECT_EQ(store.summary().self_loops, loops);
    for (const std::string& id : vertices) {
      const Index vertex = store.find(id).value_or(0);
      const Block& block = store.blocks()[store.block_of(vertex)];
      ASSERT_EQ(id_text(store, store.ordinals(block)[vertex - block.first]), id);
    }
    EXPECT_FALSE(store.find("123456789"));
  }
}

// With small tables, the ids outgrow their first partitions.
TEST_F(GraphStore, IsTheSameWhateverTheBudget) {
  const auto source = [](EdgeSink& sink) {
    const std::string padding(200, 'x');
    for (uint64_t i = 0; i < 60'000; ++i) {
      if (i % 7 == 0) sink.vertex({0, "lone" + std::to_string(i)});
      sink.edge({0, std::to_string(mix(i) % 50'000) + padding}, {0, std::to_string(i) + padding}, 1);
    }
    return Traits{"made up", true, IdKind::kName};
  };
  std::set<uint64_t> fingerprints;
  for (const uint64_t table_bytes : {128 * kKiB, 256 * kMiB}) {
    File file = File::nameless(folder.path());
    Progress progress;
    build_store(source, file, {folder.path(), kLeastBudget, 2, table_bytes}, progress);
    fingerprints.insert(Store(std::move(file)).fingerprint());
  }
  EXPECT_EQ(fingerprints.size(), 1U);
  Progress progress;
  EXPECT_THAT(
      error_of([&] {
        build_store(source, File::nameless(folder.path()), {folder.path(), kLeastBudget, 2, kKiB}, progress);
      }),
      HasSubstr("too many vertices for a budget"));
}

TEST_F(GraphStore, FindsTheLineWithAVertexThatIsNotListed) {
  const InputOptions options{.vertex_file = folder.write("vertices", "1\n2\n3\n")};
  EXPECT_EQ(import("1 2\n", options).summary().vertices, 3U);
  EXPECT_THAT(error_of([&] { import("1 2\n2 4\n4 1\n", options); }),
              HasSubstr("graph:2: vertex '4' is not in"));
  EXPECT_THAT(error_of([&] { import("1 2\n5 5\n", options); }), HasSubstr("graph:2: vertex '5' is not in"));
  EXPECT_THAT(error_of([&] { import("# nothing\n"); }), HasSubstr("no edges or vertices"));
}

TEST_F(GraphStore, NoticesEveryDamagedByteAndEveryCut) {
  const std::string whole = bdmpi::test::read_file(import("a b 2\nb c -1\n").file().process_path());
  const auto read_all = [&](const std::string& bytes) {
    return error_of([&] {
      const Store store(File::open(folder.write("store", bytes), O_RDONLY));
      Progress progress;
      store.verify_all(progress);
    });
  };
  EXPECT_EQ(read_all(whole), "");
  int unnoticed = 0;
  for (size_t at = sizeof kStoreMagic; at < whole.size(); ++at) {
    std::string damaged = whole;
    damaged[at] ^= 0x10;
    unnoticed += read_all(damaged).empty() ? 1 : 0;
    EXPECT_THAT(read_all(whole.substr(0, at)), HasSubstr("cut short"));
  }
  EXPECT_LT(unnoticed, 8) << "only the padding before the catalogue means nothing";
  EXPECT_THAT(read_all(whole.substr(0, 8) + '\3' + whole.substr(9)), HasSubstr("format version 3"));
}

TEST_F(GraphStore, OpensFormatVersionOne) {
  const Store store(File::open(bdmpi::test::source_path("tests/stored/version-1.bdg"), O_RDONLY));
  EXPECT_EQ(edges_in(store, kOut),
            (Edges{{{"ann", "bob"}, 0.1}, {{"bob", "cy"}, 2}, {{"cy", "ann"}, 1}, {{"cy", "bob"}, 3}}));
  EXPECT_EQ(edges_in(store, kIn).size(), 4U);
  EXPECT_EQ(store.find("dee"), 3U);
}

TEST_F(GraphStore, OpensFormatVersionTwo) {
  const Store first(File::open(bdmpi::test::source_path("tests/stored/version-1.bdg"), O_RDONLY));
  const Store second(File::open(bdmpi::test::source_path("tests/stored/version-2.bdg"), O_RDONLY));
  EXPECT_EQ(first.parts(), 0);
  EXPECT_EQ(second.parts(), 2);
  for (const Direction direction : {kOut, kIn})
    EXPECT_EQ(edges_in(second, direction), edges_in(first, direction));
}

}  // namespace
}  // namespace bdgraph
