#include "libbdgraph/session/open.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "libbdgraph/base/events.hpp"
#include "libbdgraph/planner/choose.hpp"
#include "libbdgraph/runtime/new_store.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

std::string loops_and_repeats(const Store& store) {
  return counted(store.summary().self_loops, "self-loop") + " and " +
         counted(store.details().repeats, "repeated edge");
}

std::string account_of(const Graph& graph) {
  const Store& store = *graph.state().store;
  std::string reading = store.text(store.details().reading);
  if (!reading.empty()) reading[0] = ':';
  std::string text = "read " + store.text(store.summary().origin) + reading + "\n" +
                     (graph.is_directed() ? "directed, " : "undirected, ") +
                     (graph.is_weighted() ? "weighted: " : "unweighted: ") +
                     counted(graph.vertex_count(), "vertex", "vertices") + ", " +
                     counted(graph.edge_count(), "edge");
  if (store.summary().self_loops + store.details().repeats == 0) return text;
  return text + (store.details().simple != 0 ? ", after dropping " : ", among them ") +
         loops_and_repeats(store);
}

std::shared_ptr<const Store> open_same_store(const World& world, const Input& input) {
  std::shared_ptr<const Store> store;
  uint64_t fingerprint = 0;
  if (world.rank == 0) {
    store = std::make_shared<const Store>(open_store(input));
    fingerprint = store->fingerprint();
  }
  MPI_Bcast(&fingerprint, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  if (!store && input.is_store()) store = std::make_shared<const Store>(File::open(input.paths[0], O_RDONLY));
  if (!store || store->fingerprint() != fingerprint) {
    throw Error("rank " + std::to_string(world.rank) + " does not see the store that rank 0 does at " +
                input.paths[0] + "; all hosts must have it at that path");
  }
  return store;
}

}  // namespace

std::unique_ptr<Runtime> make_runtime(const Settings& settings, const Workspace& workspace) {
  return std::make_unique<Runtime>(settings, workspace, std::make_unique<ModelPlanner>(settings));
}

Graph open_on_all_ranks(Runtime& runtime, const Input& input) {
  const bool is_store =
      runtime.world.combined(runtime.world.rank == 0 && input.is_store() ? 1 : 0, MPI_MAX) != 0;
  const auto import = [&](const File& file, const Workspace& workspace) {
    import_files(input, file, workspace, !runtime.settings.quiet);
  };
  const GraphState whole{runtime,
                         is_store ? open_same_store(runtime.world, input) : make_store(runtime, import),
                         input.options.weights != Weights::kIgnored};
  Graph graph = whole.select(is_store ? Selection::of(input.options) : Selection{});
  runtime.say(account_of(graph));
  if (runtime.world.rank == 0) report_graph(*graph.state().store);
  return graph;
}

void report_graph(const Store& store) {
  report_event([&summary = store.summary()](nlohmann::ordered_json& event) {
    event["vertices"] = summary.vertices;
    event["edges"] = summary.edges;
    event["directed"] = summary.directed != 0;
    event["weighted"] = summary.weighted != 0;
    event["names"] = summary.ids == IdKind::kName;
  });
}

std::string note_on_age(const Store& store) {
  if (store.version() >= 3 || store.summary().self_loops + store.details().repeats == 0) return "";
  return "this store is from an older bdgraph, which dropped " + loops_and_repeats(store) +
         "; a new import keeps them, and PageRank would then differ";
}

void note_surprises(const Graph& graph, const InputOptions& options, bool counts_loops_and_repeats) {
  const Store& store = *graph.state().store;
  const Runtime& runtime = graph.state().runtime;
  if (const std::string age = note_on_age(store); !age.empty() && counts_loops_and_repeats && !options.simple)
    runtime.note(age);
  if (options.weights != Weights::kDeclared) return;
  if (store.version() < 3 && graph.is_weighted())
    runtime.note(
        "an older bdgraph took this store's weights from any third column; pass --unweighted if they are "
        "something else");
  if (const std::string doubt = store.text(store.details().doubt); !doubt.empty())
    runtime.note("no weights are used, but " + doubt);
}

Workspace workspace_of_rank() {
  const char* folder = std::getenv("BDMPI_SCRATCH");
  const char* budget = std::getenv("BDMPI_BUDGET");
  const uint64_t memory = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  return {folder != nullptr ? folder : "/var/tmp",
          std::max(parse<uint64_t>(budget != nullptr ? budget : "").value_or(memory / 2), kLeastBudget),
          allowed_cores()};
}

}  // namespace bdgraph
