#include "libbdgraph/planner/timings.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "libbdgraph/base/stopwatch.hpp"
#include "libbdgraph/operators/pagerank_sums.hpp"
#include "libbdgraph/operators/search.hpp"
#include "libbdgraph/planner/choose.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

using Json = nlohmann::ordered_json;

using Samples = std::map<std::string, std::vector<double>>;  // Seconds, by variant or rule.

struct TimedLevel {
  Level level;
  double seconds;
};

// Nanoseconds are as fine as the clock is, and keep the lines short.
double to_nanoseconds(double seconds) { return std::round(seconds * 1e9) / 1e9; }

class Timer {
 public:
  Timer(const World& world, const Store& store, const Settings& settings, uint64_t budget,
        const TimingPlan& plan, double resident)
      : world_(world),
        store_(store),
        plan_(plan),
        models_(settings),
        layout_{1, world.size, 1, world.size, budget},
        resident_(resident),
        features_(store, resident, world.size) {}

  std::string time_searches() {
    constexpr uint64_t kTriesARoot = 10;
    std::string lines;
    const uint64_t vertices = store_.summary().linked;
    for (uint64_t draw = 0, roots = 0; roots < plan_.roots && draw < kTriesARoot * plan_.roots; ++draw) {
      const Index root = mix(draw + 1) % vertices;
      const std::vector<TimedLevel> levels = search(root, "push", 1);
      // A root in a small component says nothing of the graph.
      if (levels.back().level.discovered < vertices / 20) continue;
      lines += time_levels(root, levels);
      ++roots;
    }
    return lines;
  }

  std::string time_pagerank() {
    const Workload workload;
    const Shape shape = shape_of(store_, 1, false, Counting::kNothing);
    const CostModel costs{models_.profile, store_, shape, layout_, workload};
    Samples samples;
    Json line = begin_line("pagerank", 0, 1);
    for (const std::string name : kPageRankNames) {
      const PageRankVariant variant = named<PageRankVariant>(kPageRankNames, name).value();
      samples[name] = iterate(variant);
      line["predicted"][name] = to_nanoseconds(costs.predict(Scheme::kRing, variant).compute);
    }
    const PageRankVariant by_work = costs.best(Scheme::kRing, std::nullopt).variant;
    samples["work models"] = samples[name_of(by_work)];
    samples["auto"] = samples[name_of(models_.trees.for_pagerank(features_).value_or(by_work))];
    return end_line(line, samples);
  }

 private:
  LocalGraph open_graph() const {
    LocalGraph graph(world_, store_, layout_.budget);
    graph.keep_resident(resident_);
    return graph;
  }

  // The rule is asked at every level, and followed at those that are timed. The others push.
  std::vector<TimedLevel> search(Index root, const std::string& rule, uint64_t stride) const {
    LocalGraph graph = open_graph();
    std::vector<uint32_t> depths = first_depths(graph, root);
    LevelChooser chooser(graph, rule, models_.trees.bfs);
    Search search(graph, depths, 0);
    std::vector<TimedLevel> levels;
    for (Stopwatch watch; search.level().frontier > 0;) {
      const Level level = search.level();
      const BfsVariant variant = chooser(level);
      search.advance(level.number % stride == stride / 2 ? variant : BfsVariant::kPush);
      levels.push_back({level, watch.lap()});
    }
    return levels;
  }

  std::string time_levels(Index root, const std::vector<TimedLevel>& levels) {
    const uint64_t stride = units_for(levels.size(), plan_.levels);
    std::vector<std::string> rules{"classic", "auto"};
    rules.insert(rules.end(), kBfsNames.begin(), kBfsNames.end());
    std::vector<Samples> samples(levels.size());
    for (uint64_t repeat = 0; repeat < plan_.repeats; ++repeat) {
      for (const std::string& rule : rules) {
        for (const auto& [level, seconds] : search(root, rule, stride))
          samples[level.number][rule].push_back(seconds);
      }
      // So that none always follows the same.
      std::ranges::reverse(rules);
    }
    std::string lines;
    for (size_t level = stride / 2; level < levels.size(); level += stride) {
      features_.set_level(levels[level].level);
      Json line = begin_line("bfs", root, stride);
      lines += end_line(line, samples[level]);
    }
    return lines;
  }

  std::vector<double> iterate(PageRankVariant variant) const {
    LocalGraph graph = open_graph();
    PageRankSums sums(graph, Scheme::kRing, variant);
    std::vector<uint64_t> values(graph.own_vertices(), fixed(kOne / graph.linked()));
    std::vector<double> seconds;
    // The first brings the graph in.
    for (Stopwatch watch; seconds.size() <= plan_.repeats; seconds.push_back(watch.lap())) {
      std::array<uint64_t, 2> totals = sums.publish(values, seconds.empty());
      world_.combine(totals, MPI_SUM);
      sums.collect(values);
    }
    return {seconds.begin() + 1, seconds.end()};
  }

  Json begin_line(const std::string& algorithm, Index root, uint64_t stands_for) const {
    Json line{{"format", "bdgraph timing"}, {"version", 1}};
    line["graph"] = plan_.graph_name;
    line["algorithm"] = algorithm;
    line["root"] = root;
    line["stands_for"] = stands_for;
    for (size_t i = 0; i < Features::kNames.size(); ++i) {
      std::string shortest;
      append_number(features_[i], shortest);
      line["features"][Features::kNames[i]] = parse<double>(shortest).value();
    }
    return line;
  }

  static std::string end_line(Json& line, const Samples& samples) {
    for (const auto& [name, seconds] : samples) line["seconds"][name] = to_nanoseconds(median(seconds));
    return line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  }

  const World& world_;
  const Store& store_;
  const TimingPlan& plan_;
  const Models models_;
  const Layout layout_;
  const double resident_;
  Features features_;
};

}  // namespace

std::string gather_timings(const World& world, const Store& store, const Settings& settings, uint64_t budget,
                           const TimingPlan& plan) {
  // A store that the least budget holds is always resident. Another is also timed with a quarter resident.
  constexpr uint64_t kAlwaysResident = 16 * kMiB;
  const uint64_t state =
      state_bytes({}, PageRankVariant::kPush, store.summary().linked, store.summary().linked);
  const double most = std::clamp(cached_share(store, budget, world.size, state, 2, 1), 0.0, 1.0);
  std::vector<double> shares{most};
  if (store.file().size() > kAlwaysResident && most > 0.5) shares.push_back(0.25);
  std::string lines;
  for (const double resident : shares) {
    Timer timer(world, store, settings, budget, plan, resident);
    lines += timer.time_pagerank();
    lines += timer.time_searches();
  }
  return lines;
}

}  // namespace bdgraph
