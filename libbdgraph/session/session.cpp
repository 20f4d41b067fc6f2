#include <cerrno>

#include "libbdgraph/session/open.hpp"
#include "support/command_line.hpp"

namespace bdgraph {
namespace {

Workspace workspace_for(const Settings& settings) {
  int is_initialised = 0;
  MPI_Initialized(&is_initialised);
  if (is_initialised == 0) throw UsageError("a session needs MPI_Init_thread first; run_session calls it");
  if (settings.memory != 0 && settings.memory < kLeastBudget) throw UsageError("a budget is at least 32 MiB");
  Workspace workspace = workspace_of_rank();
  if (settings.memory != 0) workspace.budget = settings.memory;
  if (!settings.scratch.empty()) workspace.folder = settings.scratch;
  return workspace;
}

}  // namespace

Session::Session(const Settings& settings) : runtime_(make_runtime(settings, workspace_for(settings))) {}

Session::~Session() = default;

bool Session::is_first() const { return runtime_->world.rank == 0; }

Graph Session::open(const std::vector<std::string>& paths, const InputOptions& options) {
  if (options.columns.size() == 1 || options.columns.size() > 3)
    throw UsageError("`columns` has two or three names or numbers");
  Argument{"`format`", options.format}.choice(kFormats);
  Graph graph = open_on_all_ranks(*runtime_, {paths, options});
  note_surprises(graph, options, true);
  return graph;
}

void Session::remove_checkpoints() { runtime_->remove_checkpoints(); }

int run_session(const std::function<void(Session&)>& body, const Settings& settings) {
  return run_as_rank(program_invocation_short_name, [&] {
    Session session(settings);
    body(session);
    session.remove_checkpoints();
  });
}

}  // namespace bdgraph
