#include "libbdgraph/runtime/run.hpp"

#include <cmath>

#include "libbdgraph/base/events.hpp"
#include "libbdgraph/base/stopwatch.hpp"
#include "support/print.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr size_t kMostTimesKept = 2048;

}  // namespace

std::string job_identity(const std::string& kind, const Params& params, const Store& store) {
  if (params.checkpoint.folder.empty()) return "";
  std::string text = kind + " on the graph " + std::to_string(store.fingerprint());
  if (!params.source.empty()) text += ", source " + params.source;
  if (params.iterations) text += ", iterations " + std::to_string(*params.iterations);
  if (params.damping != Params().damping) append_number(params.damping, text += ", damping ");
  if (params.tolerance) append_number(*params.tolerance, text += ", tolerance ");
  if (!params.target.empty()) text += ", target " + params.target;
  if (params.resolution) append_number(*params.resolution, text += ", resolution ");
  if (params.seed) text += ", seed " + std::to_string(*params.seed);
  if (params.samples) text += ", samples " + std::to_string(*params.samples);
  uint64_t hash = 0;
  for (const auto& [vertex, weight] : params.personalization)
    hash += mix(mix(vertex + 1) + ordered_bits(weight));
  if (hash != 0) text += ", personalization " + std::to_string(hash);
  return text;
}

std::optional<Index> find_vertex(const char* role, const std::string& id, const Store& store) {
  if (id.empty()) return std::nullopt;
  if (const std::optional vertex = store.find(id)) return vertex;
  throw Error(std::string("the ") + role + " " + in_quotes(id) + " is not a vertex of " +
              store.text(store.summary().origin));
}

Run::Run(Graph of, const Params& run_params, const std::string& kind, const std::string& layout)
    : whole(std::move(of)),
      runtime(whole.state().runtime),
      world(runtime.world),
      store(*whole.state().store),
      params(run_params),
      graph(world, store, runtime.workspace.budget),
      source(find_vertex("source", params.source, store)),
      target(find_vertex("target", params.target, store)),
      checkpoints(runtime.checkpoints.emplace_back(world, params.checkpoint,
                                                   job_identity(kind, params, store) + layout)) {
  marks::vertices(graph.own_vertices());
  if (const std::optional<Checkpoint>& saved = checkpoints.resumed())
    runtime.say("resuming after " + counted(saved->milestone().superstep, "superstep"));
}

Choice Run::choose(const Workload& workload) const {
  const Choice choice = runtime.planner->choose(graph, params, workload);
  if (const std::string note = note_on_parts(store, world.parts()); !note.empty()) runtime.say(note);
  if (world.parts() > 1) runtime.say("scheme " + name_of(choice.scheme));
  return choice;
}

void Run::end_setup() {
  marks::superstep("setup");
  last_step_ = Clock::now();
}

void Run::end_superstep(const std::string& label, const std::string& detail, uint64_t done, uint64_t total) {
  marks::superstep(label);
  ++supersteps_;
  if (world.rank == 0) report_progress(label, total != 0 ? done : supersteps_, total);
  const Clock::time_point now = Clock::now();
  const Seconds took = now - std::exchange(last_step_, now);
  in_supersteps_ += took.count();
  if (runtime.settings.stats && exchanging_ && nanoseconds_.size() < kMostTimesKept) {
    for (const double seconds : {took.count(), *exchanging_})
      nanoseconds_.push_back(std::llround(seconds * 1e9));
  }
  if (world.rank != 0 || runtime.settings.quiet || now - last_report_ < Seconds(reports_ < 30 ? 0.1 : 5))
    return;
  print_error("{}, {}; {:.3f} s\n", label, detail, took.count());
  last_report_ = now;
  ++reports_;
}

void Run::end() const {
  if (!nanoseconds_.empty()) {
    std::vector<uint64_t> slowest = nanoseconds_;
    world.combine(slowest, MPI_MAX);
    std::vector<double> seconds[2];
    for (size_t i = 0; i < slowest.size(); ++i)
      seconds[i % 2].push_back(static_cast<double>(slowest[i]) / 1e9);
    if (world.rank == 0) {
      print_error("an iteration took {:.6f} s, of which {:.6f} s exchanging values (medians)\n",
                  median(seconds[0]), median(seconds[1]));
    }
  }
  if (runtime.settings.stats && world.rank == 0 && in_supersteps_ > 0)
    print_error("the supersteps took {:.6f} s\n", in_supersteps_);
}

}  // namespace bdgraph
