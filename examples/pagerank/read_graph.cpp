// Builds a graph from an edge list. Each rank owns a range of ids, chosen from a sample so that the ranges
// hold about as many edges each, and vertices are numbered in the order of their ids.
#include <algorithm>
#include <climits>
#include <numeric>
#include <tuple>

#include "../common/split_mix.hpp"
#include "../common/world.hpp"
#include "graph.hpp"
#include "id_file.hpp"

namespace {

using Ids = std::vector<uint64_t>;

struct Edge {
  uint64_t target;
  uint64_t source;

  bool operator<(const Edge& other) const {
    return std::tie(target, source) < std::tie(other.target, other.source);
  }
  bool operator==(const Edge& other) const { return target == other.target && source == other.source; }
};

struct SourceUse {
  uint64_t id;
  uint64_t edges;
};

// The id whose owner an item is sent to.
uint64_t key(uint64_t id) { return id; }
uint64_t key(const Edge& edge) { return edge.target; }
uint64_t key(const SourceUse& use) { return use.id; }

template <class T>
void sort_unique(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

template <class T>
size_t place_of(const std::vector<T>& sorted, uint64_t id) {
  return std::partition_point(sorted.begin(), sorted.end(), [&](const T& item) { return key(item) < id; }) -
         sorted.begin();
}

std::vector<int> starts_of(const std::vector<int>& counts) {
  std::vector<int> starts(counts.size() + 1);
  std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
  return starts;
}

std::vector<int> all_gather(int value) {
  std::vector<int> values(rank_count());
  MPI_Allgather(&value, 1, MPI_INT, values.data(), 1, MPI_INT, MPI_COMM_WORLD);
  return values;
}

// Collective. `counts` comes in as the items for each rank, and goes out as the items from each.
template <class T>
std::vector<T> exchange(const std::vector<T>& items, std::vector<int>& counts) {
  constexpr int kWords = sizeof(T) / 8;  // Of MPI_UINT64_T.
  std::vector<int> sent = counts;
  MPI_Alltoall(sent.data(), 1, MPI_INT, counts.data(), 1, MPI_INT, MPI_COMM_WORLD);
  const size_t total = std::accumulate(counts.begin(), counts.end(), size_t{0});
  fail_if_any(std::max(total, items.size()) > INT_MAX / kWords ? "one rank has too many edges; use more ranks"
                                                               : "");

  std::vector<int> received = counts;
  for (int& count : sent) count *= kWords;
  for (int& count : received) count *= kWords;
  std::vector<T> result(total);
  MPI_Alltoallv(items.data(), sent.data(), starts_of(sent).data(), MPI_UINT64_T, result.data(),
                received.data(), starts_of(received).data(), MPI_UINT64_T, MPI_COMM_WORLD);
  return result;
}

// Collective. The lowest id that each rank owns.
Ids choose_ranges(const std::vector<Edge>& edges) {
  Ids sample;
  SplitMix random(my_rank());
  for (size_t i = 0; i < std::min<size_t>(edges.size(), 256); ++i) {
    const Edge& edge = edges[random() % edges.size()];
    sample.push_back(i % 4 == 3 ? edge.source : edge.target);  // A vertex without in-edges takes room too.
  }
  const std::vector<int> counts = all_gather(sample.size());
  const std::vector<int> starts = starts_of(counts);
  Ids all(starts.back());
  MPI_Allgatherv(sample.data(), sample.size(), MPI_UINT64_T, all.data(), counts.data(), starts.data(),
                 MPI_UINT64_T, MPI_COMM_WORLD);
  std::sort(all.begin(), all.end());
  Ids lowest(rank_count());
  for (size_t rank = 1; rank < lowest.size(); ++rank) lowest[rank] = all[rank * all.size() / lowest.size()];
  return lowest;
}

template <class T>
std::vector<int> count_by_owner(const std::vector<T>& sorted, const Ids& lowest) {
  std::vector<int> counts;
  for (size_t rank = 0; rank < lowest.size(); ++rank) {
    const size_t end = rank + 1 < lowest.size() ? place_of(sorted, lowest[rank + 1]) : sorted.size();
    counts.push_back(end - place_of(sorted, lowest[rank]));
  }
  return counts;
}

// Collective. Gives the items that this rank owns, sorted and without repeats.
template <class T>
std::vector<T> send_to_owners(std::vector<T> items, const Ids& lowest) {
  sort_unique(items);
  std::vector<int> counts = count_by_owner(items, lowest);
  items = exchange(items, counts);
  sort_unique(items);
  return items;
}

std::vector<Edge> read_edges(const std::string& path, bool undirected) {
  const Ids ends = read_ids(path, 2);
  fail_if_any(all_reduce(ends.size(), MPI_SUM) == 0 ? path + " holds no edges" : "");
  std::vector<Edge> edges;
  edges.reserve(undirected ? ends.size() : ends.size() / 2);
  for (size_t i = 0; i < ends.size(); i += 2) {
    edges.push_back({ends[i + 1], ends[i]});
    if (undirected) edges.push_back({ends[i], ends[i + 1]});
  }
  return edges;
}

std::vector<SourceUse> count_sources(const std::vector<Edge>& edges) {
  Ids sources;
  sources.reserve(edges.size());
  for (const Edge& edge : edges) sources.push_back(edge.source);
  std::sort(sources.begin(), sources.end());
  std::vector<SourceUse> uses;
  for (const uint64_t id : sources) {
    if (uses.empty() || uses.back().id != id) uses.push_back({id, 0});
    ++uses.back().edges;
  }
  return uses;
}

// Collective. This rank's ids in the vertex file, which must include all of `used`.
Ids read_vertices(const std::string& path, const Ids& used, const Ids& lowest) {
  Ids listed = send_to_owners(read_ids(path, 1), lowest);
  const auto missing = std::find_if(used.begin(), used.end(), [&](uint64_t id) {
    return !std::binary_search(listed.begin(), listed.end(), id);
  });
  fail_if_any(missing == used.end()
                  ? ""
                  : "vertex " + std::to_string(*missing) + " has an edge but is not in " + path);
  return listed;
}

}  // namespace

Graph read_graph(const std::string& edge_file, const std::string& vertex_file, bool undirected) {
  std::vector<Edge> edges = read_edges(edge_file, undirected);
  const Ids lowest = choose_ranges(edges);
  edges = send_to_owners(std::move(edges), lowest);

  Ids ids;
  for (const Edge& edge : edges) {
    if (ids.empty() || ids.back() != edge.target) ids.push_back(edge.target);
  }
  const auto is_loop = [](const Edge& edge) { return edge.source == edge.target; };
  edges.erase(std::remove_if(edges.begin(), edges.end(), is_loop), edges.end());

  // Owners learn which of their vertices are sources, and how often, and answer with those vertices' numbers.
  const std::vector<SourceUse> my_uses = count_sources(edges);
  std::vector<int> counts = count_by_owner(my_uses, lowest);
  const std::vector<SourceUse> their_uses = exchange(my_uses, counts);
  for (const SourceUse& use : their_uses) ids.push_back(use.id);
  sort_unique(ids);
  if (!vertex_file.empty()) ids = read_vertices(vertex_file, ids, lowest);
  ids.shrink_to_fit();
  fail_if_any(all_reduce(ids.size(), MPI_SUM) > INT_MAX ? "the graph has more than 2^31 - 1 vertices" : "");

  Graph graph;
  graph.block_starts = starts_of(all_gather(ids.size()));
  graph.out_degrees.resize(ids.size());
  const int my_start = graph.block_starts[my_rank()];
  Ids numbers;
  for (const SourceUse& use : their_uses) {
    const size_t v = place_of(ids, use.id);
    graph.out_degrees[v] += use.edges;
    numbers.push_back(my_start + v);
  }
  numbers = exchange(numbers, counts);

  graph.in_degrees.resize(ids.size());
  graph.sources.reset(new uint32_t[edges.size()]);
  size_t target = 0;
  for (const Edge& edge : edges) {
    while (ids[target] != edge.target) ++target;
    ++graph.in_degrees[target];
    graph.sources[graph.edge_count++] = numbers[place_of(my_uses, edge.source)];
  }
  graph.ids = std::move(ids);
  return graph;
}
