// bdgraph predict: what `run` would cost with the same options, and with more nodes.
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <set>

#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/import/import.hpp"
#include "libbdgraph/planner/choose.hpp"
#include "support/print.hpp"
#include "support/text.hpp"
#include "support/units.hpp"
#include "tools/bdgraph/launch.hpp"

namespace bdgraph {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kExamples = R"(  bdgraph predict web.bdg --hosts a,b,c,d
  bdgraph predict wcc web.bdg --np 4 --mem 512M --json
  bdgraph predict web.bdg --np 4 --scheme epc --pairs
)";

// The models were compared with measurements up to here.
constexpr int kMostNodesMeasured = 8;
constexpr int kMostNodesShown = 4096;

struct Forecast {
  Layout layout;
  std::vector<Prediction> schemes;

  bool is_extrapolated() const { return layout.nodes > kMostNodesMeasured; }
};

class Predictor {
 public:
  Predictor(std::string algorithm, const JobOptions& options, const Launch& launch)
      : algorithm_(std::move(algorithm)),
        options_(options),
        launch_(launch),
        models_(options),
        store_(open_graph(options.input, completed(options.workspace), true)),
        workload_(workload_of(algorithm_, options, store_)),
        layout_(asked_layout()),
        shape_(shape_of(store_, layout_.nodes, !workload_.is_pagerank,
                        layout_.nodes > 1 && workload_.can_combine ? Counting::kPairs : Counting::kNothing)),
        choice_(models_.decide(options, store_, layout_, workload_)) {
    if (const std::string note = note_on_parts(store_, layout_.nodes); !note.empty())
      print_error("{}\n", note);
  }

  std::string pairs() const {
    const CostModel costs{models_.profile, store_, shape_, layout_, workload_};
    std::string text = "src,dst,bytes\n";
    for (int from = 0; from < layout_.nodes; ++from) {
      for (int to = 0; to < layout_.nodes; ++to) {
        if (const auto bytes = static_cast<uint64_t>(costs.bytes(choice_.scheme, from, to)); bytes > 0)
          text += std::to_string(from) + "," + std::to_string(to) + "," + std::to_string(bytes) + "\n";
      }
    }
    return text;
  }

  std::string json() const {
    Json json{{"format", "bdgraph prediction"}, {"version", 1}};
    json["algorithm"] = algorithm_;
    json["vertices"] = store_.summary().vertices;
    json["edges"] = store_.summary().edges;
    json["iterations"] = workload_.iterations;
    json["calibrated"] = !models_.profile_path.empty();
    json["recommended"]["scheme"] = name_of(choice_.scheme);
    json["recommended"]["variant"] = takes_union() ? "union-find" : variant_name(choice_.variant);
    json["recommended"]["ns"] = layout_.ranks;
    json["recommended"]["nr"] = running();
    json["job"] = json_of(forecast(layout_, shape_));
    for (const Forecast& each : growth()) json["growth"].push_back(json_of(each));
    return json.dump(2) + '\n';
  }

  std::string text() const {
    const Forecast job = forecast(layout_, shape_);
    std::vector<Words> schemes{{"scheme", "variant", "sent", "communication", "compute", "paging",
                                "an iteration", "set-up", "in all"}};
    Words heading{"nodes"};
    for (const Prediction& p : job.schemes) {
      schemes.push_back({name_of(p.scheme), variant_name(p.variant),
                         bdmpi::format_bytes(static_cast<uint64_t>(p.bytes)), duration(p.communication),
                         duration(p.compute), duration(p.paging), duration(p.iteration()), duration(p.setup),
                         duration(p.job(workload_))});
      heading.push_back(name_of(p.scheme));
    }
    std::vector<Words> counts{heading};
    for (const Forecast& each : growth()) {
      Words& row = counts.emplace_back(1, grouped(each.layout.nodes));
      for (const Prediction& p : each.schemes) row.push_back(duration(p.iteration()));
      if (each.is_extrapolated()) row.emplace_back("extrapolated");
    }
    const std::string profile = models_.profile_path.empty()
                                    ? "defaults; `bdgraph calibrate` measures this machine"
                                    : models_.profile_path;
    return algorithm_ + " on " + counted(store_.summary().vertices, "vertex", "vertices") + " and " +
           counted(store_.summary().edges, "edge") + ", for about " +
           counted(std::llround(workload_.iterations), "iteration") + "\nprofile: " + profile + "\n\nOn " +
           counted(layout_.nodes, "node") + " of " + counted(layout_.hosts, "host") + ", each with " +
           counted(layout_.ranks, "rank") + " and " + bdmpi::format_bytes(layout_.budget) +
           (job.is_extrapolated() ? " (extrapolated)" : "") + ":\n\n" + table(schemes, 2) +
           "\nAn iteration, if each node has a host like this one:\n\n" + table(counts, 0) +
           "\nrecommended: --scheme " + name_of(choice_.scheme) + ", with -ns " +
           std::to_string(layout_.ranks) + " -nr " + std::to_string(running()) + "\n" +
           (takes_union()
                ? "These figures are for passing labels. With these options, run takes union-find: one "
                  "sweep.\n"
                : "");
  }

 private:
  Layout layout_of(int nodes, int hosts) const {
    const uint64_t on_host = units_for(nodes, hosts);
    const Workspace node = completed(options_.workspace, static_cast<int>(on_host));
    const uint64_t ranks = launch_.ranks_on_node.value_or(choose_ranks(node, on_host, store_.summary()));
    return {nodes, static_cast<int>(ranks), hosts, node.threads, node.budget};
  }

  Layout asked_layout() const {
    const Words names = host_names(launch_);
    const uint64_t nodes = launch_.nodes.value_or(std::max<size_t>(1, names.size()));
    const uint64_t hosts = std::clamp<uint64_t>(std::set(names.begin(), names.end()).size(), 1, nodes);
    return layout_of(static_cast<int>(nodes), static_cast<int>(hosts));
  }

  bool takes_union() const { return algorithm_ == "wcc" && finds_by_union(options_); }

  int running() const { return std::clamp(layout_.cores * layout_.hosts / layout_.nodes, 1, layout_.ranks); }

  std::string variant_name(PageRankVariant variant) const {
    return workload_.is_pagerank ? name_of(variant) : "labels";
  }

  Forecast forecast(const Layout& layout, const Shape& shape) const {
    const CostModel costs{models_.profile, store_, shape, layout, workload_};
    Forecast result{layout, {}};
    for (const Scheme scheme : {Scheme::kMasterWorker, Scheme::kRing, Scheme::kEdgeCombining}) {
      if (scheme != Scheme::kEdgeCombining || workload_.can_combine)
        result.schemes.push_back(costs.best(scheme, models_.variant(options_, costs)));
    }
    return result;
  }

  std::vector<Forecast> growth() const {
    std::vector<Forecast> forecasts;
    for (int nodes = 1; nodes <= kMostNodesShown; nodes *= 2) {
      const Counting counting = nodes > 1 && workload_.can_combine ? Counting::kSample : Counting::kNothing;
      forecasts.push_back(
          forecast(layout_of(nodes, nodes), shape_of(store_, nodes, !workload_.is_pagerank, counting)));
    }
    return forecasts;
  }

  Json json_of(const Forecast& forecast) const {
    Json json{{"nodes", forecast.layout.nodes},
              {"hosts", forecast.layout.hosts},
              {"ranks", forecast.layout.ranks},
              {"budget", forecast.layout.budget},
              {"extrapolated", forecast.is_extrapolated()}};
    for (const Prediction& p : forecast.schemes) {
      json["schemes"][name_of(p.scheme)] = {{"variant", variant_name(p.variant)},
                                            {"bytes", std::llround(p.bytes)},
                                            {"published", p.published},
                                            {"communication", p.communication},
                                            {"compute", p.compute},
                                            {"paging", p.paging},
                                            {"iteration", p.iteration()},
                                            {"setup", p.setup},
                                            {"resident", p.resident}};
    }
    return json;
  }

  const std::string algorithm_;
  const JobOptions& options_;
  const Launch& launch_;
  const Models models_;
  const Store store_;
  const Workload workload_;
  const Layout layout_;
  const Shape shape_;
  const Choice choice_;
};

}  // namespace

int predict_command(int argc, char** argv) {
  JobOptions options;
  Launch launch;
  bool as_json = false;
  bool as_pairs = false;
  CommandLine line;
  line.add("--json", "print JSON, with times in seconds", as_json);
  line.add("--pairs", "print as CSV the bytes that each node sends each other in an iteration", as_pairs);
  add_layout_options(line, launch);
  line.add("--iterations N", "as for run, like all below",
           [&](const Argument& a) { options.iterations = a.whole(0, UINT32_MAX); });
  add_sweep_options(line, options);
  add_workspace_options(line, options.workspace);
  add_input_options(line, options.input.options);
  const std::optional words =
      read_words(line, argc, argv, 1, "predict [pagerank|wcc|cdlp] INPUT [options]", kExamples, 1);
  if (!words) return 0;
  if (as_json && as_pairs) throw UsageError("--json and --pairs contradict each other");
  const std::string name =
      words->size() == 1 ? "pagerank" : Argument{"predict", words->front()}.choice("pagerank wcc cdlp");
  find_algorithm(name).check(options);
  options.input.paths = {words->back()};
  if (name != "pagerank") options.input.options.weights = Weights::kIgnored;
  const Predictor predictor(name, options, launch);
  std::fputs((as_json ? predictor.json() : as_pairs ? predictor.pairs() : predictor.text()).c_str(), stdout);
  return 0;
}

}  // namespace bdgraph
