#include "libbdgraph/model/choose.hpp"

#include <sched.h>

#include <cmath>

namespace bdgraph {
namespace {

// Parts differ in what they hold, and must all pick alike.
double least_resident(const Graph& graph) {
  constexpr double kSteps = 1024;
  return static_cast<double>(
             graph.world.combined(static_cast<uint64_t>(kSteps * graph.resident()), MPI_MIN)) /
         kSteps;
}

int allowed_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
}

}  // namespace

std::optional<PageRankVariant> Models::variant(const JobOptions& options, const CostModel& costs) const {
  if (!costs.workload.is_pagerank) return PageRankVariant::kPullNoDivide;
  if (options.variant != "auto") return named<PageRankVariant>(kPageRankNames, options.variant);
  // The tree has seen only jobs of one node.
  if (costs.layout.nodes > 1) return std::nullopt;
  const double resident = costs.predict(Scheme::kRing, PageRankVariant::kPullNoDivide).resident;
  return trees.for_pagerank(Features(costs.store, resident, costs.layout.ranks));
}

Choice Models::decide(const JobOptions& options, const Store& store, const Layout& layout,
                      const Workload& workload) const {
  std::optional scheme = named<Scheme>(kSchemeNames, options.scheme);
  if (scheme == Scheme::kEdgeCombining && !workload.can_combine) scheme = Scheme::kRing;
  const bool may_combine = scheme.value_or(Scheme::kEdgeCombining) == Scheme::kEdgeCombining &&
                           workload.can_combine && layout.nodes > 1;
  const Shape shape = shape_of(store, layout.nodes, !workload.is_pagerank,
                               may_combine ? Counting::kSample : Counting::kNothing);
  const CostModel costs{profile, store, shape, layout, workload};
  const Prediction best = costs.best(scheme, variant(options, costs));
  return {best.scheme, best.variant};
}

double tolerance_of(const JobOptions& options) {
  constexpr double kDefaultTolerance = 1e-9;
  return options.tolerance.value_or(options.iterations ? 0 : kDefaultTolerance);
}

// The change falls by the damping factor in each iteration, so a tolerance gives a bound that rounding
// cannot.
uint64_t most_iterations(const JobOptions& options) {
  const double tolerance = tolerance_of(options);
  if (tolerance == 0) return options.iterations.value_or(0);
  const double bound = 2 + std::log(tolerance / 2) / std::log(options.damping);
  return std::min(options.iterations.value_or(UINT64_MAX), static_cast<uint64_t>(bound));
}

Workload workload_of(const std::string& algorithm, const JobOptions& options, const Store& store) {
  constexpr uint64_t kCdlpIterations = 10;
  if (algorithm == "cdlp")
    return {false, false, static_cast<double>(options.iterations.value_or(kCdlpIterations))};
  // Labels take a step for each of the diameter, which in most graphs grows as this does.
  if (algorithm == "wcc") return {false, true, std::log2(static_cast<double>(store.summary().linked) + 2)};
  // Most graphs meet a tolerance in about half of the bound.
  const auto bound = static_cast<double>(most_iterations(options));
  return {true, true, options.iterations ? bound : std::ceil(bound / 2)};
}

bool finds_by_union(const JobOptions& options, const Store& store, uint64_t budget) {
  const bool fits = window_count(store.summary().linked * sizeof(Index), budget) == 1;
  return options.variant == "auto" ? options.scheme == "auto" && fits : options.variant == "union-find";
}

std::string note_on_parts(const Store& store, int nodes) {
  if (store.parts() % nodes == 0) return "";
  return "note: the store's " + std::to_string(store.parts()) + " parts are not used, as " +
         std::to_string(nodes) + " nodes cannot share them evenly";
}

Choice choose(Job& job, const Workload& workload) {
  const World& world = job.world;
  const std::vector<int> hosts = world.hosts();
  Choice choice{};
  if (world.rank == 0) {
    const Layout layout{world.parts(), world.locals(), 1 + std::ranges::max(hosts), allowed_cores(),
                        job.graph.budget()};
    choice = Models(job.options).decide(job.options, job.store, layout, workload);
  }
  MPI_Bcast(&choice, sizeof choice, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (const std::string note = note_on_parts(job.store, world.parts()); !note.empty()) job.announce(note);
  if (world.parts() > 1) job.announce("scheme " + name_of(choice.scheme));
  if (workload.is_pagerank) job.announce("variant " + name_of(choice.variant));
  return choice;
}

Tree bfs_tree(const World& world, const JobOptions& options) {
  Tree tree = world.rank == 0 ? read_trees(settings_in_use(options.trees, kTreesName)).bfs : Tree();
  tree.nodes.resize(world.combined(tree.nodes.size(), MPI_MAX));
  MPI_Bcast_c(tree.nodes.data(), std::ssize(contents_of(tree.nodes)), MPI_BYTE, 0, MPI_COMM_WORLD);
  return tree;
}

LevelChooser::LevelChooser(const Graph& graph, const std::string& rule, const Tree& tree)
    : fixed_(named<BfsVariant>(kBfsNames, rule)),
      is_classic_(rule == "classic"),
      tree_(tree),
      vertices_(graph.linked()),
      features_(graph.store, least_resident(graph), static_cast<int>(graph.world.members[0].size())) {}

BfsVariant LevelChooser::operator()(const Level& level) {
  features_.set_level(level);
  if (fixed_) return *fixed_;
  if (!is_classic_) return static_cast<BfsVariant>(tree_.pick(features_));
  // The direction-optimising rule of Beamer, Asanovic and Patterson, with the GAP suite's constants.
  constexpr uint64_t kAlpha = 15;
  constexpr uint64_t kBeta = 18;
  const bool grows = level.frontier >= std::exchange(last_frontier_, level.frontier);
  pulls_ = pulls_ ? grows || level.frontier > vertices_ / kBeta
                  : grows && level.frontier_edges > level.unreached_edges / kAlpha;
  return pulls_ ? BfsVariant::kPull : BfsVariant::kPush;
}

}  // namespace bdgraph
