// bdgraph train. It times the variants in a job for each graph, and has fit_trees.py fit the trees.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/base/stopwatch.hpp"
#include "libbdgraph/import/import.hpp"
#include "libbdgraph/planner/choose.hpp"
#include "libbdgraph/planner/timings.hpp"
#include "support/file_name.hpp"
#include "support/print.hpp"
#include "support/text.hpp"
#include "tools/bdgraph/launch.hpp"

namespace bdgraph {
namespace {

constexpr const char* kExamples =
    R"(  bdgraph train                      (on generated graphs; writes ~/.config/bdgraph/trees.json)
  bdgraph train --synthetic web.bdg roads.gr --timings kept.jsonl -o trees.json
  bdgraph train --judge friends.bdg --trees trees.json
)";

std::vector<Recipe> synthetic_recipes() {
  return {{"kron", 12, 16, 1, true},
          {"kron", 14, 4, 2},
          {"kron", 16, 48, 3, true},
          {"kron", 17, 8, 4},
          {"kron", 19, 4, 5, true},
          {"kron", 20, 16, 6},
          {"uniform", 12, 8, 7},
          {"uniform", 15, 32, 8, true},
          {"uniform", 17, 2, 9, true},
          {"uniform", 19, 12, 10},
          {"grid", 12},
          {"grid", 18}};
}

struct Request {
  TimingPlan plan;
  std::optional<uint64_t> ranks;
  std::string timings;
  bool synthetic = false;
  bool only_time = false;
  bool judge = false;
};

// It only ever grows by whole graphs.
File open_timings(const std::string& path, const Workspace& workspace, bool to_add) {
  if (path.empty()) return File::nameless(workspace.folder);
  if (!to_add) return File::open(path, O_RDONLY);
  File file(open(path.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666), path);
  if (!file) fail_with_errno("cannot write " + path);
  if (!file.is_regular()) throw Error(path + " is not a plain file");
  std::string start(kTimingsBegin);
  if (file.read_at(0, std::as_writable_bytes(std::span(start))) > 0 && start != kTimingsBegin)
    throw Error(path + " is not a plain file of timings, so none are added to it");
  if (std::byte last{};
      file.size() > 0 && file.read_at(file.size() - 1, {&last, 1}) == 1 && last != std::byte{'\n'})
    file.write(contents_of(std::string("\n")));
  return file;
}

void append_whole(const File& file, const std::string& lines) {
  const auto before = static_cast<off_t>(file.size());
  try {
    file.write(contents_of(lines));
    if (fdatasync(file.fd()) != 0) fail_with_errno("cannot write " + file.name());
  } catch (const Error& error) {
    if (ftruncate(file.fd(), before) == 0) throw;
    throw Error(std::string(error.what()) + "; its last graph's lines may be incomplete");
  }
}

class Trainer {
 public:
  Trainer(const JobOptions& options, const Request& request, bool adds)
      : options_(options),
        request_(request),
        workspace_(completed(options.workspace)),
        timings_(open_timings(request.timings, workspace_, adds)) {}

  void time_file(const std::string& path) const {
    time(open_graph({{path}, options_.input.options}, workspace_, !options_.quiet),
         std::string(bdmpi::file_name(path)));
  }

  void time_generated(const Recipe& recipe) const {
    File file = File::nameless(workspace_.folder);
    Progress progress;
    build_store([&](EdgeSink& sink) { return generate_graph(recipe, sink, progress); }, {}, file, workspace_,
                progress);
    time(Store(std::move(file)), recipe.kind + "-" + std::to_string(recipe.scale));
  }

  std::string script(const std::string& action) const {
    return output_of({"python3", installed("share/bdgraph/fit_trees.py"), action,
                      request_.timings.empty() ? timings_.process_path() : request_.timings});
  }

 private:
  // With one rank, and with as many as a job would have.
  void time(const Store& store, const std::string& name) const {
    if (store.summary().edges == 0) throw Error(name + " has no edges to time");
    const uint64_t most = request_.ranks.value_or(choose_ranks(workspace_, 1, store.summary()));
    std::vector<uint64_t> counts{most};
    if (most > 1 && !request_.ranks && !request_.judge) counts.push_back(1);
    const TimingPlan& plan = request_.plan;
    Words words{"train", "--roots", std::to_string(plan.roots), "--repeats", std::to_string(plan.repeats)};
    if (!options_.trees.empty()) words.insert(words.end(), {"--trees", options_.trees});
    if (!options_.profile.empty()) words.insert(words.end(), {"--profile", options_.profile});
    words.insert(words.end(), {"--", name});
    Stopwatch watch;
    std::string lines;
    for (const uint64_t ranks : counts)
      lines += output_of(launcher({1, ranks, "", ""}, options_, &store, words));
    append_whole(timings_, lines);
    if (!options_.quiet) print_error("timed {} in {}\n", name, duration(watch.lap()));
  }

  const JobOptions& options_;
  const Request& request_;
  const Workspace workspace_;
  const File timings_;
};

void time_as_rank(const JobOptions& options, const TimingPlan& plan) {
  const World world;
  if (world.parts() > 1 || options.input.paths.empty()) throw UsageError("train starts its own ranks");
  const std::string lines = gather_timings(world, Store(File::open(options.input.paths[0], O_RDONLY)),
                                           options, options.workspace.budget, plan);
  if (world.rank == 0) std::fputs(lines.c_str(), stdout);
}

void train(JobOptions options, const Request& request, const Words& graphs) {
  const bool generates = request.synthetic || (graphs.empty() && request.timings.empty());
  const bool fits = !request.only_time && !request.judge;
  if (request.only_time && request.timings.empty()) throw UsageError("--only-time needs --timings");
  if (!fits && !options.output.empty())
    throw UsageError("--only-time and --judge write no trees, so -o does not apply");
  const bool times = generates || !graphs.empty();
  if (!times && !(options.trees + options.profile).empty())
    throw UsageError("--trees and --profile apply to new timings, so they need a graph");
  // Whatever is amiss shows before the long part.
  if (times) static_cast<void>(Models(options));
  std::optional<NewFile> output;
  if (fits) {
    default_to_own_settings(options, kTreesName);
    for (const std::string& graph : graphs) check_distinct(graph, options.output);
    output.emplace(options.output, options.if_present());
  }
  for (const std::string& graph : graphs) {
    if (graph != "-" && access(graph.c_str(), R_OK) != 0) fail_with_errno("cannot open " + graph);
  }
  const Trainer trainer(options, request, times);
  check_distinct(request.timings, options.output);
  if (fits) trainer.script("check");

  for (const Recipe& recipe : generates ? synthetic_recipes() : std::vector<Recipe>())
    trainer.time_generated(recipe);
  for (const std::string& graph : graphs) trainer.time_file(graph);
  if (request.judge) std::fputs(trainer.script("judge").c_str(), stdout);
  if (!fits) return;
  output->file().write(contents_of(trainer.script(options.quiet ? "fit-quietly" : "fit")));
  output->commit();
  if (!options.quiet) print_error("wrote {}\n", options.output);
}

}  // namespace

int train_command(int argc, char** argv) {
  JobOptions options;
  Request request;
  CommandLine line;
  add_output_options(line, options);
  line.add("--synthetic", "time twelve generated graphs too (the default with no graphs and no --timings)",
           request.synthetic);
  line.add("--timings FILE", "add the timings to that file, and use all that it has", request.timings);
  line.add("--only-time", "fit no trees", request.only_time);
  line.add("--judge", "fit none, but say how the trees did that were in use", request.judge);
  line.add("--roots N", "searches in each graph (3)",
           [&](const Argument& a) { request.plan.roots = a.whole(1, 1000); });
  line.add("--repeats N", "of each, for a median (3)",
           [&](const Argument& a) { request.plan.repeats = a.whole(1, 1000); });
  line.add("--ns N", "ranks (one, and then one for each core)",
           [&](const Argument& a) { request.ranks = a.whole(1, 8192); });
  add_model_options(line, options);
  add_workspace_options(line, options.workspace);
  add_input_options(line, options.input.options);
  const std::optional words =
      read_words(line, argc, argv, 0, "train [INPUT ...] [options] [-o TREES]", kExamples, argc);
  if (!words) return 0;
  if (is_rank()) {
    request.plan.graph_name = words->empty() ? "" : words->front();
    return run_as_rank("bdgraph", [&] { time_as_rank(of_rank(options), request.plan); });
  }
  train(options, request, *words);
  return 0;
}

}  // namespace bdgraph
