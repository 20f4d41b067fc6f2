#include "libbdgraph/planner/costs.hpp"

#include <cmath>

#include "libbdgraph/operators/schemes.hpp"

namespace bdgraph {
namespace {

// Counts of operations. An update is atomic where a node has several ranks, and else a write.
struct Work {
  double steps = 0;
  double reads = 0;
  double updates = 0;
  double divides = 0;
  double rows = 0;
};

struct WorkModel {
  Work an_edge;
  Work a_row;
};

// By PageRankVariant.
constexpr WorkModel kPageRankWork[] = {
    {{.steps = 3, .updates = 1}, {.steps = 2}},
    {{.steps = 1, .updates = 1}, {.rows = 1}},
    {{.steps = 1, .reads = 2, .divides = 1}, {.steps = 3}},
    {{.steps = 1, .reads = 1}, {.steps = 3}},
};
constexpr WorkModel kLabelWork{{.steps = 2, .reads = 1}, {.rows = 1}};
// To give out a vertex's value, and to take in its next.
constexpr Work kPageRankVertex{.steps = 6, .divides = 1};
constexpr Work kLabelVertex{.steps = 2};
// To find a part's edges among all: for each of all, for each row of all, and for each that it keeps.
constexpr WorkModel kScanWork{{.steps = 1}, {.rows = 2}};
constexpr Work kPackWork{.steps = 8};

class Estimate {
 public:
  Estimate(const CostModel& model, Scheme scheme, PageRankVariant variant)
      : model_(model),
        layout_(model.layout),
        link_(layout_.hosts > 1 ? model.profile.between_hosts : model.profile.between_nodes),
        nodes_(layout_.nodes),
        value_bytes_(static_cast<double>(model.workload.value_bytes())),
        vertices_(model.shape.total(&PartShape::vertices)),
        edges_(model.shape.total(&PartShape::edges)),
        combines_(scheme == Scheme::kEdgeCombining && nodes_ > 1),
        scatters_(model.workload.is_pagerank && scatters(variant)),
        result{scheme, variant} {
    if (nodes_ > 1) add_communication();
    add_compute();
    add_paging();
  }

 private:
  template <class Function>
  double most(Function of_part) const {
    double value = 0;
    for (const PartShape& part : model_.shape.parts) value = std::max(value, of_part(part));
    return value;
  }

  // A node's link carries one word at a time each way, and all nodes' links work at once.
  void add_communication() {
    const double eta = value_bytes_ / kWordBytes;
    const double tw = eta * link_.tw;
    const double a_message = model_.profile.within_node.ts;
    double values = 0;
    if (result.scheme == Scheme::kMasterWorker) {
      values = nodes_ * vertices_ - model_.shape.parts[0].vertices;
      result.published = 2 * nodes_ * link_.ts + (nodes_ + 1) * vertices_ * tw;
      result.communication = 2 * link_.ts + 2 * (nodes_ - 1) * a_message + values * tw;
    } else if (result.scheme == Scheme::kRing) {
      values = (nodes_ - 1) * vertices_;
      const double largest = most([](const PartShape& part) { return part.vertices; });
      const double busiest = most([&](const PartShape& part) { return vertices_ - part.vertices; });
      const double longest = largest + (nodes_ - 2) * std::min(largest, kRingPieceBytes / value_bytes_);
      result.published = (nodes_ - 1) * (link_.ts + vertices_ / nodes_ * tw);
      result.communication = (nodes_ - 1) * link_.ts + std::max(busiest, longest) * tw;
    } else {
      values = model_.shape.total(&PartShape::sent);
      const double busiest = most([](const PartShape& part) { return std::max(part.sent, part.received); });
      const double messages = std::min(busiest, (nodes_ - 1) * layout_.ranks * layout_.ranks);
      result.published = nodes_ * link_.ts + values * tw;
      result.communication = link_.ts + messages * a_message + busiest * tw;
      // The parts tell each other how many values they will send, and for which vertices.
      result.setup = 2 * link_.ts + busiest * sizeof(Index) / kWordBytes * link_.tw;
    }
    // Within a host a link is a core that copies.
    if (layout_.hosts == 1)
      result.communication = std::max(result.communication, values * tw / layout_.cores);
    result.bytes = values * value_bytes_;
  }

  double seconds(const Work& work, double table_bytes) const {
    const Profile& profile = model_.profile;
    const AccessCosts access = profile.access(table_bytes);
    return work.steps * profile.step + work.reads * access.read + work.divides * profile.divide +
           work.updates * (layout_.ranks > 1 ? access.atomic : access.write) + work.rows * profile.row;
  }

  // The slowest part's time, or that of the cores that parts share.
  template <class Function>
  double in_parallel(Function seconds_of_part) const {
    double sum = 0;
    for (const PartShape& part : model_.shape.parts) sum += seconds_of_part(part);
    return std::max(most(seconds_of_part) / std::min(layout_.ranks, layout_.cores),
                    sum / layout_.hosts / layout_.cores);
  }

  // Epc reverses which end of an edge is in the part.
  double table_bytes(const PartShape& part) const {
    return value_bytes_ * (combines_ != scatters_ ? part.vertices : vertices_);
  }
  double bands(const PartShape& part) const {
    return static_cast<double>(band_count(static_cast<uint64_t>(table_bytes(part)), layout_.budget));
  }
  // To scatter to its own vertices, a part looks through the out-edges of all.
  bool scans_all() const { return scatters_ && !combines_; }

  void add_compute() {
    const bool is_pagerank = model_.workload.is_pagerank;
    const WorkModel& work = is_pagerank ? kPageRankWork[static_cast<size_t>(result.variant)] : kLabelWork;
    result.compute = in_parallel([&](const PartShape& part) {
      const double table = table_bytes(part) / bands(part);
      const double rows = scans_all()               ? vertices_
                          : combines_ && !scatters_ ? part.sent + part.kept
                                                    : part.vertices;
      const double passed_over = bands(part) * (scans_all() ? edges_ : part.edges) - part.edges;
      const double combined = combines_ ? part.sent + part.received + 2 * part.kept : 0;
      return part.edges * seconds(work.an_edge, table) + passed_over * seconds({.steps = 2}, 0) +
             bands(part) * rows * seconds(work.a_row, table) + combined * seconds({.steps = 3}, 0) +
             part.vertices * seconds(is_pagerank ? kPageRankVertex : kLabelVertex, 0);
    });
    // All ranks then agree on whether to go on.
    const double within = model_.profile.within_node.ts;
    result.compute += 8 * (layout_.ranks - 1) * within + (nodes_ > 1 ? 2 * (link_.ts + nodes_ * within) : 0);
    if (!combines_) return;
    result.setup += in_parallel([&](const PartShape& part) {
      return edges_ * seconds(kScanWork.an_edge, 0) + vertices_ * seconds(kScanWork.a_row, 0) +
             (part.edges + 4 * (part.sent + part.kept)) * seconds(kPackWork, 0);
    });
  }

  // Edges that the budget does not cache are read while the ranks compute. Values that it does not hold are
  // written and read while they wait.
  void add_paging() {
    const Workload& workload = model_.workload;
    const int directions = workload.is_pagerank ? 1 : 2;
    const double all_bytes = edge_bytes(model_.store, directions);
    const double disk = model_.profile.disk_bytes_a_second * layout_.hosts / nodes_;
    const double share = scans_all() ? 1 : 1 / nodes_;
    const PartShape& part = *std::ranges::max_element(model_.shape.parts, {}, &PartShape::vertices);
    const double boundary = (value_bytes_ + sizeof(Index)) * (part.sent + part.received + 2 * part.kept);
    const auto own = static_cast<uint64_t>(part.vertices);
    const uint64_t state =
        combines_
            ? state_bytes(workload, result.variant, scatters_ ? model_.store.summary().linked : own, own) +
                  static_cast<uint64_t>(boundary)
            : state_bytes(workload, result.variant, model_.store.summary().linked, own);
    result.resident = std::clamp(
        cached_share(model_.store, layout_.budget, layout_.ranks, state, directions, share), 0.0, 1.0);
    const double streamed = bands(part) * (1 - result.resident) * share * all_bytes;
    const double spilled = std::max(0.0, static_cast<double>(state) - static_cast<double>(layout_.budget));
    result.paging = std::max(0.0, streamed / disk - result.compute) + 2 * spilled / disk;
    // Epc reads all edges once, and writes what it cannot hold of its copy.
    if (combines_ && result.resident < 1) result.setup += (all_bytes + streamed) / disk;
  }

  const CostModel& model_;
  const Layout& layout_;
  const Link& link_;
  const double nodes_;
  const double value_bytes_;
  const double vertices_;
  const double edges_;
  const bool combines_;
  const bool scatters_;

 public:
  Prediction result;
};

}  // namespace

Prediction CostModel::predict(Scheme scheme, PageRankVariant variant) const {
  return Estimate(*this, scheme, variant).result;
}

Prediction CostModel::best(std::optional<Scheme> scheme, std::optional<PageRankVariant> variant) const {
  using enum PageRankVariant;
  // Of equals, the first is kept.
  Prediction chosen = predict(scheme.value_or(Scheme::kRing), variant.value_or(kPullNoDivide));
  for (const Scheme s : {Scheme::kRing, Scheme::kEdgeCombining, Scheme::kMasterWorker}) {
    if (scheme ? s != *scheme : s == Scheme::kEdgeCombining && !workload.can_combine) continue;
    for (const PageRankVariant v : {kPullNoDivide, kPull, kPush, kEdge}) {
      const Prediction other = predict(s, variant.value_or(v));
      if (other.job(workload) < chosen.job(workload)) chosen = other;
    }
  }
  return chosen;
}

double CostModel::bytes(Scheme scheme, int from, int to) const {
  const double all = store.summary().linked;
  double values = 0;
  if (from == to) return 0;
  if (scheme == Scheme::kMasterWorker) {
    values = from == 0 ? all : to == 0 ? shape.parts[from].vertices : 0;
  } else if (scheme == Scheme::kRing) {
    values = to == (from + 1) % layout.nodes ? all - shape.parts[to].vertices : 0;
  } else if (const auto pair = shape.alpha.find({from, to}); pair != shape.alpha.end()) {
    values = pair->second;
  }
  return values * static_cast<double>(workload.value_bytes());
}

}  // namespace bdgraph
