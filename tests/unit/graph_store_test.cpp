// Importing and storing graphs, against simple models.
#include <fcntl.h>
#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "libbdgraph/base/edge_sorter.hpp"
#include "libbdgraph/import/import.hpp"
#include "libbdgraph/store/id_page.hpp"
#include "libbdgraph/store/row_cache.hpp"
#include "libbdgraph/store/scattered_rows.hpp"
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
      numbers.push_back(last += random() >> (size % 2 == 0 ? random() % 32 : 24));
    std::vector<std::byte> bytes = packer.finish();
    bytes.resize(bytes.size() + kOverread);
    const PackedList list(bytes, size);
    ASSERT_EQ(list.all(), numbers);
    for (uint32_t place = 0; place < size; ++place)
      ASSERT_EQ(list.step_at(place), std::pair(place == 0 ? 0 : numbers[place - 1], numbers[place]));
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
    std::ranges::sort(expected);
    EXPECT_TRUE(found == expected);
  }
}

using Edges = std::multimap<std::pair<std::string, std::string>, double>;

std::string id_text(const Store& store, Ordinal ordinal) {
  std::string text;
  append_id(store.id(ordinal), store.summary().ids, text);
  return text;
}

Edges edges_in(const Store& store, Direction direction) {
  std::vector<std::string> ids;
  for (const Block& block : store.blocks()) {
    for (const Ordinal ordinal : store.ordinals(block)) ids.push_back(id_text(store, ordinal));
  }
  Edges edges;
  for (const Block& block : store.blocks()) {
    Rows rows = store.rows(block, direction);
    if (store.has_weights_for(direction))
      rows.weights = store.read(store.weights(&block - store.blocks().data(), direction));
    RowCursor cursor;
    cursor.open(rows);
    for (uint32_t row = 0; row < block.rows; ++row) {
      uint32_t edge = cursor.edges(row).begin;
      for (const Index other : cursor.neighbours(row))
        edges.insert({{ids.at(block.first + row), ids.at(other)}, rows.weight(edge++)});
    }
  }
  return edges;
}

class GraphStore : public testing::Test {
 protected:
  Store import(const std::string& text, const InputOptions& options = {}, uint64_t budget = kLeastBudget) {
    return open_graph({{folder.write("graph", text)}, options}, {folder.path(), budget, 2}, false);
  }

  Store build(const GraphSource& source, const Workspace& workspace) {
    File file = File::nameless(folder.path());
    Progress progress;
    build_store(source, {}, file, workspace, progress);
    return Store(std::move(file));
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

// What a store should have of these lines, in one direction.
Edges expected_edges(const Edges& lines, const InputOptions& options, Direction direction) {
  const Selection selection = Selection::of(options);
  std::set<std::tuple<std::string, std::string, double, size_t>> sorted;
  for (const auto& [ends, weight] : lines) {
    if (!selection.takes(weight) || (options.simple && ends.first == ends.second)) continue;
    if (direction == kOut || options.directed == false)
      sorted.emplace(ends.first, ends.second, weight, sorted.size());
    if (options.directed == true ? direction == kIn : ends.first != ends.second)
      sorted.emplace(ends.second, ends.first, weight, sorted.size());
  }
  Edges edges;
  for (const auto& [from, to, weight, unused] : sorted) {
    if (!options.simple || !edges.contains({from, to})) edges.insert({{from, to}, weight});
  }
  return edges;
}

TEST_F(GraphStore, HoldsTheEdgesThatItsOptionsSelect) {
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
    std::string text = "source target weight\n";
    Edges lines;
    std::set<std::string> vertices;
    uint64_t loops = 0;
    for (int line = 0; line < 4000; ++line) {
      const std::string from = *vertices.insert(draw_id()).first;
      const std::string to = *vertices.insert(draw_id()).first;
      const std::string weight =
          seed < 8 || line < 100 ? "1" : std::to_string(random() % 9 - 2.0 + (seed < 16 ? 0.5 : 0.1));
      text += from + " " + to + " " + weight + "\n";
      lines.insert({{from, to}, std::stod(weight)});
      loops += from == to ? 1 : 0;
    }

    const Store store = import(text, {.directed = directed});
    EXPECT_EQ(store.summary().vertices, vertices.size());
    EXPECT_EQ(store.summary().edges, lines.size());
    EXPECT_EQ(store.summary().self_loops, loops);
    InputOptions options{.directed = directed, .simple = seed % 3 != 0};
    if (seed % 3 != 1) options.min_weight = 0.5, options.max_weight = 4;
    const Store selected = import(text, options);
    const Store derived =
        open_graph({{store.file().process_path()}, options}, {folder.path(), kLeastBudget}, false);
    for (const Direction direction : {kOut, kIn}) {
      EXPECT_TRUE(edges_in(store, direction) == expected_edges(lines, {.directed = directed}, direction))
          << seed;
      EXPECT_TRUE(edges_in(selected, direction) == expected_edges(lines, options, direction)) << seed;
      EXPECT_TRUE(edges_in(derived, direction) == expected_edges(lines, options, direction)) << seed;
    }
    EXPECT_EQ(selected.summary().vertices, vertices.size());
    EXPECT_EQ(derived.summary().records, selected.summary().records);
    EXPECT_EQ(derived.details().repeats, selected.details().repeats);
    for (const std::string& id : vertices) {
      const Index vertex = store.find(id).value_or(0);
      const Block& block = store.blocks()[store.block_of(vertex)];
      ASSERT_EQ(id_text(store, store.ordinals(block)[vertex - block.first]), id);
    }
    EXPECT_FALSE(store.find("123456789"));
  }
}

// With small tables, ids go from the array to the hash tables, from those to the disk, and there outgrow
// their first partitions.
TEST_F(GraphStore, IsTheSameWhateverTheBudget) {
  for (const bool names : {true, false}) {
    const auto source = [names](EdgeSink& sink) {
      std::array<std::string, 2> texts;
      const auto id = [&](uint64_t number, size_t side) {
        return names ? Id{0, texts[side] = std::to_string(number) + std::string(200, 'x')}
                     : Id{number % 3 == 0 ? mix(number) : number};
      };
      for (uint64_t i = 0; i < 60'000; ++i) {
        if (i % 7 == 0) sink.vertex(id(100'000 + i, 0));
        sink.edge(id(mix(i) % 50'000, 0), id(i, 1), 1);
      }
      return Traits{"made up", true, names ? IdKind::kName : IdKind::kSigned};
    };
    const uint64_t fingerprint = build(source, {folder.path(), 1024 * kMiB, 2}).fingerprint();
    for (const uint64_t table_bytes : {256 * kKiB, 2 * kMiB})
      EXPECT_EQ(build(source, {folder.path(), kLeastBudget, 2, table_bytes}).fingerprint(), fingerprint)
          << table_bytes;
    EXPECT_THAT(error_of([&] {
                  build(source, {folder.path(), kLeastBudget, 2, kKiB});
                }),
                HasSubstr("too many vertices for a budget"));
  }
}

// A range of vertices moves on and sometimes jumps back, so the small ring is overwritten many times.
TEST_F(GraphStore, GivesTheSameRowsOneByOneAndFromACache) {
  std::mt19937 random(4);
  constexpr uint32_t kVertices = 300'000;
  const auto source = [&](EdgeSink& sink) {
    for (uint64_t from = 0; from < kVertices; ++from) {
      for (uint64_t edges = random() % (from % 5000 < 300 ? 80 : 6); edges > 0; --edges)
        sink.edge({from}, {random() % kVertices}, 1);
    }
    return Traits{"random"};
  };
  const Store store = build(source, {folder.path(), kLeastBudget});
  RowCursor cursor;
  const auto row_of = [&](Index vertex) {
    const Block& block = store.blocks()[store.block_of(vertex)];
    cursor.open(store.rows(block, kOut));
    const std::span row = cursor.neighbours(vertex - block.first);
    return std::multiset(row.begin(), row.end());
  };
  RowCache cache(store, 64 * kKiB);
  ScatteredRows scattered(store);
  size_t hits = 0;
  for (Index start = 0; start + 1000 < store.summary().linked;
       start += random() % 10 == 0 && start > 3000 ? -3000 : 500) {
    std::vector<Index> vertices;
    std::multiset<Index> expected;
    for (Index vertex = start; vertex < start + 1000; vertex += 1 + random() % 40) {
      if (store.blocks()[store.block_of(vertex)].edges[kOut] == 0) continue;
      vertices.push_back(vertex);
      expected.merge(row_of(vertex));
    }
    std::multiset<Index> found;
    std::vector<Index> missed;
    cache.for_each(vertices, missed,
                   [&](std::span<const Index> row) { found.insert(row.begin(), row.end()); });
    scattered.for_each(missed, kOut, false,
                       [&](Index vertex, std::span<const Index> row, const Rows& rows, uint32_t) {
                         found.insert(row.begin(), row.end());
                         cache.offer(vertex, rows);
                       });
    ASSERT_EQ(found, expected) << start;
    hits += vertices.size() - missed.size();
  }
  EXPECT_GT(hits, 1000U);
}

TEST_F(GraphStore, IsTheSameWhateverTheThreads) {
  std::string text = "from,to,weight,note\n";
  for (uint64_t i = 0; i < 200'000; ++i) {
    text += "v" + std::to_string(mix(i) % 900) + ",v" + std::to_string(mix(~i) % 900) + "," +
            std::to_string(i % 7) + (i % 5 == 0 ? ",\"one\nv1,v2,3,\"\"two\"\"\"\n" : ",5\" tall\n");
  }
  const Input input{{folder.write("graph", text)}};
  const Store alone = open_graph(input, {folder.path(), kLeastBudget, 1}, false);
  EXPECT_EQ(alone.summary().edges, 200'000U);
  EXPECT_EQ(open_graph(input, {folder.path(), 1024 * kMiB, 5}, false).fingerprint(), alone.fingerprint());
  for (const char* start : {"v1,v2,x,\n", "v1,v2,y,\n"}) text += start + text.substr(text.find('\n') + 1);
  EXPECT_THAT(error_of([&] { import(text, {}, 1024 * kMiB); }), HasSubstr("graph:240002: the weight 'x'"));
}

TEST_F(GraphStore, HoldsAVertexWithMoreEdgesThanItsBudget) {
  constexpr uint64_t kEdges = 1'500'000;
  const auto weight_of = [](uint64_t leaf) { return leaf < kEdges / 2 ? 1 : leaf < kEdges ? 0.5 : 0.1; };
  const Store store = build(
      [&](EdgeSink& sink) {
        for (uint64_t i = 0; i < kEdges; ++i)
          sink.edge({0}, {i * 7919 % kEdges + 1}, weight_of(i * 7919 % kEdges + 1));
        return Traits{"star"};
      },
      {folder.path(), kLeastBudget, 2});
  Progress progress;
  store.verify_all(progress);
  Rows rows = store.rows(store.blocks()[0], kOut);
  rows.weights = store.read(store.blocks()[0].weights);
  const std::vector<Index> leaves = rows.neighbours.all();
  ASSERT_EQ(leaves.size(), kEdges);
  for (uint32_t edge = 0; edge < kEdges; ++edge) {
    ASSERT_EQ(leaves[edge], edge + 1);
    ASSERT_EQ(rows.weight(edge), weight_of(edge + 1));
  }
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
  const std::string whole =
      bdmpi::test::read_file(import("from to weight\na b 2\nb c -1\n").file().process_path());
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
  EXPECT_THAT(read_all(whole.substr(0, 8) + '\4' + whole.substr(9)), HasSubstr("format version 4"));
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
