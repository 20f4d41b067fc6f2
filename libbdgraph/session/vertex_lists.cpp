#include "libbdgraph/session/vertex_lists.hpp"

#include <filesystem>

#include "bdgraph/operators.hpp"
#include "libbdgraph/base/text.hpp"
#include "libbdgraph/runtime/run.hpp"
#include "libbdgraph/session/options.hpp"

namespace bdgraph {

std::vector<WeightedVertex> read_personalization(const Store& store, const std::string& list,
                                                 const Workspace& workspace) {
  std::vector<WeightedVertex> chosen;
  const auto add = [&](const std::string& id, double weight) {
    const std::optional vertex = store.find(id);
    if (!vertex)
      throw Error("--personalize: " + in_quotes(id) + (id == list ? " is no file, and" : "") +
                  " is not a vertex of " + store.text(store.summary().origin));
    if (weight < 0) throw Error("--personalize: the weight of " + in_quotes(id) + " is negative");
    chosen.push_back({*vertex, weight});
  };
  if (std::error_code absent; !std::filesystem::exists(list, absent)) {
    for (const std::string& id : list_in({"--personalize", list})) add(id, 1);
  } else if (store.find(list)) {
    throw UsageError(in_quotes(list) + " is a vertex and a file; write ./" + list +
                     " for the file, or put the id in CSV's quotes");
  } else {
    read_vertex_file(list, store.summary().ids == IdKind::kName, true, workspace, add);
  }
  if (chosen.empty()) throw Error(list + " lists no vertex");
  return chosen;
}

std::vector<WeightedVertex> read_personalization(const Graph& graph, const std::string& list) {
  const Runtime& runtime = graph.state().runtime;
  std::vector<WeightedVertex> chosen;
  if (runtime.world.rank == 0) chosen = read_personalization(*graph.state().store, list, runtime.workspace);
  chosen.resize(runtime.world.combined(chosen.size(), MPI_MAX));
  MPI_Bcast_c(chosen.data(), std::ssize(contents_of(chosen)), MPI_BYTE, 0, MPI_COMM_WORLD);
  return chosen;
}

Column<bool> read_choice(const Graph& graph, const std::string& path) {
  const Runtime& runtime = graph.state().runtime;
  const Store& store = *graph.state().store;
  Column<bool> is_listed = vertex_map(graph, [](Index) { return false; });
  if (runtime.world.rank == 0) {
    std::array<uint64_t, 2> counts{};  // Of the unknown, and of the known.
    std::string unknown;
    read_vertex_file(path, store.summary().ids == IdKind::kName, false, runtime.workspace,
                     [&](const std::string& id, double) {
                       const std::optional vertex = store.find(id);
                       if (vertex) is_listed.data()[*vertex] = true;
                       if (++counts[vertex ? 1 : 0] == 1 && !vertex)
                         unknown =
                             in_quotes(id) + " is not a vertex of " + store.text(store.summary().origin);
                     });
    if (counts[1] == 0) throw Error(path + " lists no vertex" + (unknown.empty() ? "" : ": " + unknown));
    if (counts[0] != 0) runtime.note("left out " + counted(counts[0], "id") + " of " + path + "; " + unknown);
  }
  if (runtime.world.is_leader())
    MPI_Bcast_c(is_listed.data(), std::ssize(is_listed.values()), MPI_BYTE, 0, runtime.world.leaders);
  runtime.world.sync();
  return is_listed;
}

}  // namespace bdgraph
