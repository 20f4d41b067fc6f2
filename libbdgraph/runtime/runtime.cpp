#include "libbdgraph/runtime/runtime.hpp"

#include <fcntl.h>

#include "support/print.hpp"

namespace bdgraph {
namespace {

Workspace agreed(Workspace workspace, const World& world) {
  workspace.budget = world.combined(workspace.budget, MPI_MIN);
  return workspace;
}

}  // namespace

Runtime::Runtime(Settings job_settings, Workspace of_node, std::unique_ptr<const Planner> job_planner)
    : settings(std::move(job_settings)),
      workspace(agreed(std::move(of_node), world)),
      planner(std::move(job_planner)) {}

void Runtime::say(const std::string& line) const {
  if (world.rank == 0 && !settings.quiet) print_error("{}\n", line);
}

void Runtime::note(const std::string& line) const {
  if (world.rank == 0) print_error("note: {}\n", line);
}

void Runtime::remove_checkpoints() {
  for (; !checkpoints.empty(); checkpoints.pop_back()) checkpoints.back().remove();
}

Graph GraphState::select(const Selection& selection) const {
  if (!selection.changes(*store))
    return Graph(std::make_shared<GraphState>(GraphState{runtime, store, uses_weights}));
  const World& world = runtime.world;
  File file;
  if (world.is_leader())
    write_selection(*store, selection, file = File::nameless(runtime.workspace.folder), runtime.workspace);
  return Graph(
      std::make_shared<GraphState>(GraphState{runtime, open_in_part(world, std::move(file)), uses_weights}));
}

std::shared_ptr<const Store> open_in_part(const World& world, File of_leader) {
  const std::string path = broadcast(world.is_leader() ? of_leader.process_path() : "", world.within);
  File file = world.is_leader() ? std::move(of_leader) : File::open(path, O_RDONLY);
  world.sync();
  return std::make_shared<const Store>(std::move(file));
}

uint64_t Graph::vertex_count() const { return state_->store->summary().vertices; }
uint64_t Graph::edge_count() const { return state_->store->summary().edges; }
bool Graph::is_directed() const { return state_->store->summary().directed != 0; }
bool Graph::is_weighted() const { return state_->uses_weights && state_->store->summary().weighted != 0; }
std::optional<Index> Graph::find(const std::string& id) const { return state_->store->find(id); }

std::string Graph::id(Index vertex) const {
  if (vertex >= vertex_count()) throw UsageError("no vertex has the index " + std::to_string(vertex));
  return state_->store->id_text(state_->store->ordinal(vertex));
}

std::string Graph::id(Label label) const {
  const auto ordinal = static_cast<Ordinal>(label);
  if (ordinal >= vertex_count()) throw UsageError("no vertex has the label " + std::to_string(ordinal));
  return state_->store->id_text(ordinal);
}

Graph Graph::simple() const {
  if (!state_->store->has_loops_or_repeats()) return *this;
  return state_->simple ? *state_->simple : state_->simple.emplace(state_->select({.simple = true}));
}

Graph Graph::with_weights_between(double least, double most) const {
  if (!is_weighted()) throw UsageError("the graph has no weights to select by");
  return state_->select({false, least, most});
}

Graph Graph::unweighted() const {
  return Graph(std::make_shared<GraphState>(GraphState{state_->runtime, state_->store, false}));
}

int run_as_rank(const std::string& program, const std::function<void()>& body) {
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  try {
    body();
  } catch (const std::exception& error) {
    print_error("{}: {}\n", program, error.what());
    MPI_Abort(MPI_COMM_WORLD, exit_status(error));
  }
  return MPI_Finalize();
}

}  // namespace bdgraph
