#include "libbdgraph/operators/jumps.hpp"

#include <cmath>

#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/operators/adjacency.hpp"

namespace bdgraph {
namespace {

// Vertices and their values, ascending.
using Sparse = std::vector<KeyedValue>;

void add_up(Sparse& values) {
  sort(std::span(values));
  size_t count = 0;
  for (const KeyedValue each : values) {
    if (count > 0 && values[count - 1].key == each.key) {
      values[count - 1].value += each.value;
    } else if (each.value != 0) {
      values[count++] = each;
    }
  }
  values.resize(count);
}

double difference(Sparse before, const Sparse& after) {
  for (const KeyedValue each : after) before.push_back({-each.value, each.key});
  add_up(before);
  uint64_t sum = 0;
  for (const KeyedValue each : before) sum += std::abs(static_cast<int64_t>(each.value));
  return static_cast<double>(sum) / kOne;
}

// What the edges bring, or nothing if they are more than `most`.
std::optional<Sparse> follow(const Run& run, LocalGraph& graph, const Sparse& values, size_t most) {
  std::vector<Index> vertices;
  for (const KeyedValue each : values) vertices.push_back(each.key);
  std::optional<Sparse> brought = Sparse();
  auto from = values.begin();
  Adjacency(graph, kOut, run.whole.is_weighted()).for_each(vertices, [&](Index vertex, const Edges& edges) {
    if (brought && brought->size() + edges.neighbours.size() > most) brought.reset();
    if (!brought) return;
    while (from->key != vertex) ++from;
    double total = 0;
    for (const Index& to : edges.neighbours) total += edges.weight(to);
    if (total == 0) return;
    const double value = run.params.damping * real(from->value);
    for (const Index& to : edges.neighbours)
      brought->push_back({fixed(value * (edges.weight(to) / total)), to});
  });
  return brought;
}

}  // namespace

Jumps::Jumps(const Run& run) : run_(run), graph_(run.graph), vertices_(run.whole.vertex_count()) {
  double total = 0;
  for (const auto [vertex, weight] : run.params.personalization) {
    if (vertex >= vertices_ || !(weight >= 0))
      throw UsageError("a personalization needs vertices, with weights of zero or more");
    shares_[vertex] += weight;
    total += weight;
  }
  if (!shares_.empty() && !std::isnormal(total))
    throw Error("the weights of a personalization must have a finite sum above zero");
  for (auto& [vertex, share] : shares_) {
    share /= total;
    if (vertex >= graph_.linked()) unlinked_share_ += share;
  }
}

uint64_t Jumps::at(Index vertex, uint64_t amount) const {
  if (shares_.empty()) return amount;
  const auto found = shares_.find(vertex);
  return found != shares_.end() ? fixed(real(amount) * found->second) : 0;
}

uint64_t Jumps::at_unlinked(uint64_t amount) const {
  return shares_.empty() ? (vertices_ - graph_.linked()) * amount : fixed(real(amount) * unlinked_share_);
}

void Jumps::add_if_own(Index vertex, uint64_t value, std::vector<uint64_t>& values) const {
  if (vertex < graph_.linked() && graph_.owner(graph_.store.block_of(vertex)) == graph_.world.rank)
    values[graph_.place(vertex)] += value;
}

void Jumps::land(uint64_t amount, double damping, std::vector<uint64_t>& values) const {
  const uint64_t everywhere = shares_.empty() ? amount : 0;
  for (uint64_t& value : values) value = everywhere + fixed(damping * real(value));
  for (const auto& [vertex, share] : shares_) add_if_own(vertex, fixed(real(amount) * share), values);
}

// The last iteration is left to the caller, which then knows the change.
Milestone Jumps::start(uint64_t most_iterations, double tolerance, std::vector<uint64_t>& values) const {
  Milestone at{0, amount_of(kOne)};
  if (shares_.empty()) return land(at.extra, 0, values), at;
  const auto with_jumps = [&](Sparse sparse, uint64_t amount) {
    for (const auto& [vertex, share] : shares_) {
      if (vertex < graph_.linked()) sparse.push_back({fixed(real(amount) * share), vertex});
    }
    add_up(sparse);
    return sparse;
  };
  const size_t most_edges = std::min<uint64_t>(run_.whole.edge_count() / 32, 1 << 18);
  LocalGraph nearby(run_.world, run_.store, graph_.budget());  // The run has yet to plan its own readers.
  nearby.keep_resident(1);
  Sparse sparse = with_jumps({}, at.extra);
  while (at.superstep + 1 < most_iterations && sparse.size() <= most_edges) {
    std::optional<Sparse> brought = follow(run_, nearby, sparse, most_edges);
    if (!brought) break;
    uint64_t amount = fixed(kOne);
    for (const KeyedValue each : *brought) amount -= each.value;
    Sparse next = with_jumps(std::move(*brought), amount);
    if (difference(sparse, next) < tolerance) break;
    sparse = std::move(next);
    at = {at.superstep + 1, amount};
  }
  for (const KeyedValue each : sparse) add_if_own(each.key, each.value, values);
  return at;
}

}  // namespace bdgraph
