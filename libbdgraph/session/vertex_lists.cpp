#include "libbdgraph/session/vertex_lists.hpp"

#include <filesystem>

#include "bdgraph/operators.hpp"
#include "libbdgraph/runtime/run.hpp"
#include "libbdgraph/session/options.hpp"
#include "support/text.hpp"

namespace bdgraph {

namespace {

// A CSV file of ours has an apostrophe before a name that a spreadsheet would run.
std::optional<Index> find_listed(const Store& store, std::string_view id) {
  const std::optional vertex = store.find(id);
  const bool is_guarded =
      id.size() > 1 && id[0] == '\'' && std::string_view("=+-@").find(id[1]) != std::string_view::npos;
  return !vertex && is_guarded ? store.find(id.substr(1)) : vertex;
}

std::string unknown(std::string_view id, const Store& store) {
  return in_quotes(id) + " is not a vertex of " + store.text(store.summary().origin);
}

// Says how it read the file, unless there is no runtime.
void read_list(const Store& store, const std::string& path, bool reads_weights, const Workspace& workspace,
               const Runtime* runtime, const std::function<void(std::string_view, double)>& add) {
  uint64_t count = 0;
  const ListSink sink{store.summary().ids == IdKind::kName, reads_weights,
                      [&](std::string_view id) { return find_listed(store, id).has_value(); },
                      [&](std::string_view id, double weight) { ++count, add(id, weight); }};
  const Traits traits = read_vertex_file(path, sink, workspace);
  if (runtime == nullptr) return;
  runtime->say("read " + counted(count, "id") + " from " + path + traits.reading);
  for (const std::string& note : traits.notes) runtime->note(note);
}

std::vector<WeightedVertex> choose(const Store& store, const std::string& list, const Workspace& workspace,
                                   const Runtime* runtime) {
  std::vector<WeightedVertex> chosen;
  const auto add = [&](std::string_view id, double weight) {
    const std::optional vertex = find_listed(store, id);
    if (!vertex) throw Error("--personalize: " + unknown(id, store) + (id == list ? ", and no file" : ""));
    if (weight < 0) throw Error("--personalize: the weight of " + in_quotes(id) + " is negative");
    chosen.push_back({*vertex, weight});
  };
  if (std::error_code absent; !std::filesystem::exists(list, absent)) {
    for (const std::string& id : list_in({"--personalize", list})) add(id, 1);
  } else if (store.find(list)) {
    throw UsageError(in_quotes(list) + " is a vertex and a file; write ./" + list +
                     " for the file, or put the id in CSV's quotes");
  } else {
    read_list(store, list, true, workspace, runtime, add);
  }
  if (chosen.empty()) throw Error(list + " lists no vertex");
  return chosen;
}

}  // namespace

void check_personalization(const Store& store, const std::string& list, const Workspace& workspace) {
  if (std::error_code absent; !std::filesystem::is_other(list, absent))
    choose(store, list, workspace, nullptr);
}

std::vector<WeightedVertex> read_personalization(const Graph& graph, const std::string& list) {
  const Runtime& runtime = graph.state().runtime;
  std::vector<WeightedVertex> chosen;
  if (runtime.world.rank == 0) chosen = choose(*graph.state().store, list, runtime.workspace, &runtime);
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
    std::string first;
    read_list(store, path, false, runtime.workspace, &runtime, [&](std::string_view id, double) {
      const std::optional vertex = find_listed(store, id);
      if (vertex) is_listed.data()[*vertex] = true;
      if (++counts[vertex ? 1 : 0] == 1 && !vertex) first = unknown(id, store);
    });
    if (counts[1] == 0) throw Error(path + " lists no vertex" + (first.empty() ? "" : ": " + first));
    if (counts[0] != 0) runtime.note("left out " + counted(counts[0], "id") + " of " + path + "; " + first);
  }
  if (runtime.world.is_leader())
    MPI_Bcast_c(is_listed.data(), std::ssize(is_listed.values()), MPI_BYTE, 0, runtime.world.leaders);
  runtime.world.sync();
  return is_listed;
}

}  // namespace bdgraph
