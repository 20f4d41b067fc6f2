#include "libbdgraph/algorithms/algorithms.hpp"

#include "libbdgraph/base/text.hpp"

namespace bdgraph {
namespace {

struct Entry {
  const char* name;
  void (*run)(Job&);
  bool needs_source;
  const char* variants;
};

constexpr Entry kEntries[] = {
    {"pagerank", pagerank, false, "auto edge push pull pull-nodiv"},
    {"bfs", bfs, true, "auto edge reverse-edge push pull classic"},
    {"sssp", sssp, true, "auto"},
    {"wcc", wcc, false, "auto union-find labels"},
    {"cdlp", cdlp, false, "auto"},
    {"lcc", lcc, false, "auto"},
};

void refuse_negative_weights(const Store& store) {
  const std::string first = store.text(store.summary().first_negative);
  if (!first.empty()) throw Error(first + " is negative, and sssp needs weights of zero or more");
}

}  // namespace

void add_algorithm_options(CommandLine& line, JobOptions& options) {
  line.add("--tolerance T",
           "pagerank: stop once the values change by less in sum (1e-9 without --iterations)",
           [&](const Argument& argument) { options.tolerance = argument.real(1e-18, 2); });
  line.add("--damping D", "pagerank: the chance of following an edge (0.85)",
           [&](const Argument& argument) { options.damping = argument.real(0, 0.999); });
  line.add("--scheme SCHEME", "how nodes share values: auto, vpc-mw, vpc-ring or epc",
           [&](const Argument& argument) { options.scheme = argument.choice("auto vpc-mw vpc-ring epc"); });
  line.add(
      "--variant NAME",
      "auto, edge, push, pull; pagerank: pull-nodiv; bfs: reverse-edge, classic; wcc: union-find, labels",
      options.variant);
  add_model_options(line, options);
}

void add_model_options(CommandLine& line, JobOptions& options) {
  line.add("--profile FILE", "from calibrate (~/.config/bdgraph/profile.json, or else defaults)",
           options.profile);
  line.add("--trees FILE", "from train (~/.config/bdgraph/trees.json, or else bdgraph's own)", options.trees);
}

Task algorithm(const std::string& name, const JobOptions& options) {
  const auto* entry = std::ranges::find(kEntries, name, &Entry::name);
  if (entry == std::end(kEntries))
    throw UsageError("the algorithm " + in_quotes(name) + " is not one of: " + kAlgorithms);
  Argument{"--variant for " + name, options.variant}.choice(entry->variants);
  if (entry->needs_source && options.source.empty()) throw UsageError(name + " needs --source");
  if (options.iterations && !is_among(name, "pagerank cdlp")) {
    throw UsageError(name + " runs until it is done, so --iterations does not apply");
  }
  return {.name = name, .check = name == "sssp" ? refuse_negative_weights : nullptr, .run = entry->run};
}

}  // namespace bdgraph
