#include "libbdgraph/planner/trees.hpp"

#include <cmath>

#include "libbdgraph/planner/settings_file.hpp"

namespace bdgraph {
namespace {

constexpr const char* kFormat = "bdgraph trees";
constexpr int kVersion = 1;
constexpr const char* kDefaultTrees =
#include "default_trees.inc"
    ;

uint32_t read_name(const SettingsFile& json, const std::string& pointer, std::span<const char* const> names) {
  if (const std::optional place = named<uint32_t>(names, json.text(pointer))) return *place;
  std::string all;
  for (const char* name : names) all += std::string(" ") + name;
  json.reject(pointer, "one of:" + all);
}

Tree read_tree(const SettingsFile& json, const std::string& list, std::span<const char* const> variants) {
  Tree tree;
  const size_t size = json.length(list);
  for (size_t i = 0; i < size; ++i) {
    const std::string node = list + "/" + std::to_string(i);
    if (json.has(node + "/variant")) {
      tree.nodes.push_back({Tree::kLeaf, {read_name(json, node + "/variant", variants), 0}, 0});
      continue;
    }
    // Each leads only to later ones, so every walk ends.
    const auto later = [&](const char* key) {
      return static_cast<uint32_t>(
          json.number(node + key, static_cast<double>(i + 1), static_cast<double>(size - 1)));
    };
    tree.nodes.push_back({read_name(json, node + "/feature", Features::kNames),
                          {later("/then"), later("/else")},
                          json.number(node + "/at_most", -1e38, 1e38)});
  }
  return tree;
}

}  // namespace

Features::Features(const Store& store, double resident, int ranks)
    : vertices_(std::max<double>(1, static_cast<double>(store.summary().linked))) {
  std::vector<std::pair<double, uint32_t>> degrees;
  for (const Block& block : store.linked_blocks()) {
    degrees.emplace_back((static_cast<double>(block.edges[kOut]) + block.edges[kIn]) / block.rows,
                         block.rows);
    edges_ += block.edges[kOut];
  }
  edges_ = std::max(edges_, 1.0);
  std::ranges::sort(degrees);
  const double mean = 2 * static_cast<double>(store.summary().edges) / vertices_;
  double squares = 0;
  double seen = 0;
  double quartiles[5] = {};
  for (size_t next = 0; const auto& [degree, rows] : degrees) {
    squares += rows * (degree - mean) * (degree - mean);
    for (seen += rows; next < 5 && 4 * seen >= static_cast<double>(next) * vertices_;)
      quartiles[next++] = degree;
  }
  const double all[kFirstOfLevel] = {vertices_,
                                     edges_,
                                     mean,
                                     quartiles[0],
                                     quartiles[1],
                                     quartiles[2],
                                     quartiles[3],
                                     quartiles[4],
                                     std::sqrt(squares / vertices_),
                                     resident,
                                     static_cast<double>(ranks)};
  std::ranges::copy(all, values_.begin());
}

void Features::set_level(const Level& level) {
  const auto frontier = static_cast<double>(level.frontier);
  const auto frontier_edges = static_cast<double>(level.frontier_edges);
  const auto discovered = static_cast<double>(level.discovered);
  const auto unreached_edges = static_cast<double>(level.unreached_edges);
  const double all[kNames.size() - kFirstOfLevel] = {frontier,
                                                     frontier / vertices_,
                                                     frontier_edges / edges_,
                                                     discovered / vertices_,
                                                     unreached_edges / edges_,
                                                     frontier_edges / (unreached_edges + 1),
                                                     frontier_edges / (vertices_ - discovered + 1)};
  std::ranges::copy(all, values_.begin() + kFirstOfLevel);
}

Trees read_trees(const std::string& path) {
  const SettingsFile json = path.empty() ? SettingsFile(kDefaultTrees, "the default trees", kFormat, kVersion)
                                         : SettingsFile::read(path, kFormat, kVersion);
  return {json.has("/bfs") || path.empty() ? read_tree(json, "/bfs", kBfsNames) : read_trees("").bfs,
          json.has("/pagerank") ? read_tree(json, "/pagerank", kPageRankNames) : Tree()};
}

}  // namespace bdgraph
