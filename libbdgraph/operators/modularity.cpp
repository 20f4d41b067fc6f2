#include "libbdgraph/operators/modularity.hpp"

#include <cmath>
#include <numeric>

#include "libbdgraph/operators/tally.hpp"

namespace bdgraph {
namespace {

struct Move {
  Index vertex;
  Index label;
};

struct [[gnu::packed]] Gain {
  Index label;
  int64_t degree;
};

// Every part adds those of all ranks. `items` is then empty.
template <class T, class Function>
void apply_everywhere(const Run& run, std::vector<T>& items, Index bound, size_t value_bytes,
                      Function apply) {
  const std::vector<T> theirs = from_other_parts(run.world, items);
  items.insert(items.end(), theirs.begin(), theirs.end());
  by_band(run.graph, bound, value_bytes, items, apply);
  items.clear();
}

void add_everywhere(const Run& run, std::vector<Gain>& gains, Index bound, const Shared<int64_t>& totals) {
  apply_everywhere(run, gains, bound, sizeof(int64_t), [&](const Gain& gain, Range band) {
    constexpr ptrdiff_t kAhead = 16;
    if (&gains.back() - &gain >= kAhead) prefetch(&totals[(&gain)[kAhead].label]);
    if (band.has(gain.label)) add_shared(totals[gain.label], gain.degree);
  });
}

// Moves vertices among groups: among communities, or else among the clusters within `communities`.
class Mover {
 public:
  Mover(const Moving& moving, const Shared<Index>& labels, const Shared<Index>* communities)
      : run_(moving.run),
        layer_(moving.layer),
        random_(moving.random),
        is_careful_(moving.is_careful),
        price_(moving.resolution / layer_.total_degree()),
        is_bold_(communities != nullptr && moving.pace == Pace::kBold),
        labels_(labels),
        communities_(communities),
        totals_(run_.world, layer_.size(), 0),
        groups_(run_.graph, layer_) {
    add_degrees(run_, layer_, labels, layer_.size(), totals_);
  }

  // Returns the modularity that the moves expected to gain. After the first, it takes only the vertices whose
  // neighbours have moved away from them.
  double sweep() {
    const std::optional<Bits> wanted =
        std::exchange(stirred_, Bits(communities_ == nullptr ? layer_.size() : 0));
    std::vector<std::vector<uint32_t>> batches(is_careful_ ? layer_.patches() : layer_.batches());
    for (const uint32_t patch : layer_.own()) {
      if (!wanted || has_any(*wanted, layer_.range(patch))) batches[batch_of(patch)].push_back(patch);
    }
    random_.shuffle(batches);
    seed_ = random_();
    std::vector<uint32_t> patches;
    for (const std::vector<uint32_t>& batch : batches)
      patches.insert(patches.end(), batch.begin(), batch.end());
    layer_.start(std::move(patches));
    gained_ = 0;
    for (const std::vector<uint32_t>& batch : batches) {
      for (size_t left = batch.size(); left != 0;) left -= take_group(left, wanted ? &*wanted : nullptr);
      publish();
    }
    run_.world.combine(stirred_->words(), MPI_BOR);
    return 2 * static_cast<double>(run_.world.combined(gained_, MPI_SUM)) / layer_.total_degree();
  }

 private:
  uint32_t batch_of(uint32_t patch) const { return is_careful_ ? patch : layer_.batch_of(patch); }

  static bool has_any(const Bits& bits, Range range) {
    return std::ranges::any_of(bits.words().first(units_for(range.end, 64)).subspan(range.begin / 64),
                               std::identity());
  }

  size_t take_group(size_t most, const Bits* wanted) {
    const std::span group = groups_.read(most, wanted);
    if (communities_ != nullptr) {
      groups_.look_up_labels(*communities_);
      for (LabelledPatch& patch : group) keep_inner_edges(patch);
    }
    groups_.look_up_labels(labels_);
    groups_.number_labels();
    by_band(run_.graph, layer_.size(), sizeof(int64_t), group,
            [&](LabelledPatch& patch, Range band) { look_up(totals_, band, patch.labels, patch.totals); });
    for (LabelledPatch& patch : group) move_within(patch);
    return group.size();
  }

  static void keep_inner_edges(LabelledPatch& patch) {
    uint32_t kept = 0;
    for (uint32_t row = 0, edge = 0; row < patch.vertices.size(); ++row) {
      for (; edge < patch.starts[row + 1]; ++edge) {
        patch.neighbours[kept] = patch.neighbours[edge];
        patch.weights[kept] = patch.weights[edge];
        kept += patch.of_edges[edge] == patch.of_rows[row] ? 1 : 0;
      }
      patch.starts[row + 1] = kept;
    }
    patch.neighbours.resize(kept);
  }

  void move_within(LabelledPatch& patch) {
    // An edge within the patch finds its label at its other end's row, where it may change.
    const Range range = patch.range;
    slots_.assign(range.size(), UINT32_MAX);
    for (uint32_t row = 0; row < patch.vertices.size(); ++row)
      slots_[patch.vertices[row] - range.begin] = patch.of_rows[row];
    order_.resize(patch.vertices.size());
    std::iota(order_.begin(), order_.end(), 0);
    Random(seed_, patch.number).shuffle(order_);
    tally_.prepare(patch);
    before_ = patch.totals;
    for (const uint32_t row : order_) {
      const Index vertex = patch.vertices[row];
      const Index own = patch.of_rows[row];
      const double degree = patch.degrees[row];
      if (communities_ != nullptr && patch.totals[own] != degree) continue;
      for (const uint32_t edge : patch.edges(row)) {
        const Index to = patch.neighbours[edge];
        if (range.has(to) && slots_[to - range.begin] != UINT32_MAX)
          patch.of_edges[edge] = slots_[to - range.begin];
        tally_.add(patch.of_edges[edge], patch.weights[edge]);
      }
      patch.totals[own] -= degree;
      const Index best = choose(patch, own, degree);
      patch.totals[best] += degree;
      if (best == own) continue;
      slots_[vertex - range.begin] = best;
      moves_.push_back({vertex, patch.labels[best]});
      if (communities_ != nullptr) continue;
      for (const uint32_t edge : patch.edges(row)) {
        if (patch.of_edges[edge] != best) stirred_->add(patch.neighbours[edge]);
      }
    }
    for (size_t slot = 0; slot < before_.size(); ++slot) {
      if (const double more = patch.totals[slot] - before_[slot]; more != 0)
        gains_.push_back({patch.labels[slot], static_cast<int64_t>(more)});
    }
  }

  Index choose(const LabelledPatch& patch, Index own, double degree) {
    constexpr double kNudge = 0.01;
    const double price = price_ * degree;
    const double staying = tally_.sum(own) - price * patch.totals[own];
    double most = staying;
    Index best = own;
    tally_.drain([&](Index slot, double weight) {
      double worth = weight - price * patch.totals[slot];
      if (is_bold_ && worth > 0) worth = weight + kNudge * price * patch.totals[slot];
      if (worth < most) return;
      // A tie goes by chance, which favours no direction.
      if (worth == most && (best == own || mix(patch.labels[slot] ^ seed_) > mix(patch.labels[best] ^ seed_)))
        return;
      if (communities_ != nullptr && may_leave(patch, patch.labels[slot])) return;
      most = worth;
      best = slot;
    });
    gained_ += static_cast<int64_t>(most - staying);
    return best;
  }

  // A cluster is named by its first vertex, which stays once it has seen another join it. One that left at
  // the same time would leave them unconnected.
  bool may_leave(const Patch& patch, Index founder) const {
    return !patch.range.has(founder) && batch_of(layer_.patch_of(founder)) == batch_of(patch.number);
  }

  void publish() {
    run_.world.sync();
    apply_everywhere(run_, moves_, layer_.size(), 0,
                     [&](Move move, Range) { labels_[move.vertex] = move.label; });
    add_everywhere(run_, gains_, layer_.size(), totals_);
    run_.world.sync();
  }

  Run& run_;
  Layer& layer_;
  Random& random_;
  const bool is_careful_;
  const double price_;  // Of a unit of degree, for each of a group's total.
  const bool is_bold_;
  const Shared<Index>& labels_;
  const Shared<Index>* const communities_;
  Shared<int64_t> totals_;  // Of the degrees, by label.
  PatchGroups groups_;
  Tally tally_;
  std::optional<Bits> stirred_;
  uint64_t seed_ = 0;
  uint64_t gained_ = 0;
  std::vector<Index> slots_;  // By vertex of the patch.
  std::vector<uint32_t> order_;
  std::vector<double> before_;
  std::vector<Move> moves_;
  std::vector<Gain> gains_;
};

}  // namespace

void add_degrees(const Run& run, const Layer& layer, const Shared<Index>& labels, Index bound,
                 const Shared<int64_t>& totals) {
  const size_t most = run.graph.budget() / 32 / run.world.size / sizeof(Gain);
  std::vector<Gain> gains;
  auto patch = layer.own().begin();
  do {
    for (; patch != layer.own().end() && gains.size() < most; ++patch) {
      Index vertex = layer.range(*patch).begin;
      for (const double degree : layer.degrees(*patch))
        gains.push_back({labels[vertex++], static_cast<int64_t>(degree)});
    }
    add_everywhere(run, gains, bound, totals);
  } while (run.world.combined(patch != layer.own().end() ? 1 : 0, MPI_MAX) != 0);
}

// What a sweep leaves undone, the next layer or iteration makes up for at less cost.
void move_vertices(const Moving& moving, const Shared<Index>& communities) {
  constexpr int kMostSweeps = 30;
  constexpr double kLeastShare = 0.04;
  constexpr double kLeastGain = 1e-5;
  const marks::Region region("move");
  Mover mover(moving, communities, nullptr);
  double total = 0;
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    const double gain = mover.sweep();
    if (total += gain;
        gain == 0 || (moving.pace != Pace::kThorough && gain < std::max(kLeastShare * total, kLeastGain)))
      return;
  }
}

Index refine(const Moving& moving, const Shared<Index>& communities, const Shared<Index>& clusters) {
  const marks::Region region("refine");
  const World& world = moving.run.world;
  const Range all{0, moving.layer.size()};
  const Range mine = moving.run.graph.share_of(all);
  std::iota(&clusters[mine.begin], &clusters[mine.end], mine.begin);
  world.sync();
  Mover(moving, clusters, &communities).sweep();
  Bits founders(all.end);
  for (const Index vertex : all.all()) founders.add(clusters[vertex]);
  const Places places(std::move(founders));
  world.sync();
  for (const Index vertex : mine.all()) clusters[vertex] = places.of(clusters[vertex]);
  world.sync();
  return places.count();
}

double modularity_of(const Run& run, const Layer& layer, double resolution) {
  constexpr double kUnit = 0x1p62;
  uint64_t squares = 0;
  for (const uint32_t patch : layer.own()) {
    for (const double degree : layer.degrees(patch))
      squares += static_cast<int64_t>(std::pow(degree / layer.total_degree(), 2) * kUnit);
  }
  return 1 - layer.edge_weight() / layer.total_degree() -
         resolution * static_cast<double>(run.world.combined(squares, MPI_SUM)) / kUnit;
}

}  // namespace bdgraph
