#include "libbdgraph/import/import.hpp"

#include <fcntl.h>

#include <filesystem>

#include "libbdgraph/base/team.hpp"
#include "libbdgraph/io/members.hpp"
#include "support/paths.hpp"
#include "support/print.hpp"

namespace bdgraph {
namespace {

// Most graphs have no more vertices than their files have bytes.
uint64_t likely_ids(const std::vector<std::string>& paths) {
  uint64_t bytes = 0;
  for (const std::string& path : paths) {
    const std::optional status = examine(path);
    bytes += status && S_ISREG(status->st_mode) ? status->st_size : 256 * kMiB;
  }
  return std::max(bytes, kPage);
}

// A hash of the names, sizes and times of all the files. Nothing if one is absent, or can be read only once.
std::optional<uint64_t> signature_of(const Input& input) {
  std::vector<std::string> paths = input.paths;
  for (const std::string& path : input.paths)
    std::ranges::copy(files_beside(path), std::back_inserter(paths));
  paths.push_back(input.options.vertex_file);
  std::erase(paths, "");
  uint64_t hash = 0;
  for (size_t i = 0; i < paths.size(); ++i) {
    const std::filesystem::path path = paths[i];
    const std::optional status = path == "-" ? std::nullopt : examine(path);
    if (!status || !(S_ISREG(status->st_mode) || S_ISDIR(status->st_mode))) return std::nullopt;
    if (S_ISDIR(status->st_mode)) {
      for (const std::string& file : files_in(path)) paths.push_back(path / file);
      continue;
    }
    const std::array<int64_t, 3> facts{status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec};
    hash = mix(hash + checksum(contents_of(path.native()))) + checksum(contents_of(facts));
  }
  return hash;
}

// Stops a second reading of the file at the first edge that has the vertex.
class UnlistedFinder : public EdgeSink {
 public:
  explicit UnlistedFinder(const Unlisted& unlisted) : unlisted_(unlisted) {}

  void edge(Id from, Id to, double /*weight*/) override {
    if (const Id id{unlisted_.number, unlisted_.name}; from == id || to == id) throw BadEdge(unlisted_.cause);
  }
  void vertex(Id /*id*/) override {}

 private:
  const Unlisted& unlisted_;
};

// Of the edges that every node reads, each keeps every Nth run. Threads read only their own node's pieces.
class NodesShare : public EdgeSink {
 public:
  NodesShare(EdgeSink& sink, const Team& team) : sink_(sink), team_(team) {}

  void edge(Id from, Id to, double weight) override {
    constexpr int64_t kRun = 1024;
    if (edges_++ / kRun % team_.size == team_.member) sink_.edge(from, to, weight);
  }
  void vertex(Id id) override { sink_.vertex(id); }
  void listed_vertex(Id id) override { sink_.listed_vertex(id); }
  std::unique_ptr<EdgeSink> for_another_thread() override { return sink_.for_another_thread(); }

 private:
  EdgeSink& sink_;
  const Team& team_;
  int64_t edges_ = 0;
};

std::unique_ptr<StoreBuilder> read_input(const Input& input, const Workspace& workspace, Progress& progress) {
  const ImportPlan plan{Selection::of(input.options), input.options.weights != Weights::kIgnored,
                        input.only_components, likely_ids(input.paths)};
  InputOptions options = input.options;
  if (plan.selection.limits_weights() && options.weights != Weights::kGuessed)
    options.weights = Weights::kRequired;
  const auto read = [&](EdgeSink& sink) {
    if (workspace.team == nullptr) return read_graph(input.paths, options, sink, workspace, progress);
    NodesShare share(sink, *workspace.team);
    return read_graph(input.paths, options, share, workspace, progress);
  };
  for (;;) {
    try {
      return std::make_unique<StoreBuilder>(read, plan, workspace, progress);
    } catch (const NeedsNames&) {
      if (!signature_of(input) || std::exchange(options.names, true)) throw;
    } catch (const Unlisted& unlisted) {
      UnlistedFinder finder(unlisted);
      if (signature_of(input)) read_graph(input.paths, options, finder, workspace.alone(), progress);
      throw;
    }
  }
}

bool all_see_the_files(const Team& team, const Input& input) {
  std::vector<uint64_t> signatures;
  team.together([&] { signatures = team.share_value(signature_of(input).value_or(0)); });
  return signatures[0] != 0 && std::ranges::count(signatures, signatures[0]) == team.size;
}

}  // namespace

void import_files(const Input& input, const File& file, const Workspace& workspace, bool show_progress) {
  const bool is_first = workspace.team == nullptr || workspace.team->member == 0;
  const bool is_shared = workspace.team != nullptr && all_see_the_files(*workspace.team, input);
  if (!is_first && !is_shared) return;
  const Workspace used = is_shared ? workspace : workspace.alone();
  std::vector<std::string> notes;
  {
    Progress progress(show_progress && is_first);
    std::unique_ptr<StoreBuilder> builder;
    const auto read = [&] {
      for (const std::string& path : input.paths) {
        if (Store::is_store(path))
          throw UsageError(path + " is a store, which cannot be read with other files");
      }
      builder = read_input(input, used, progress);
    };
    is_shared ? used.team->together(read) : read();
    builder->write(file);
    notes = builder->traits().notes;
  }
  if (!is_first) return;
  if (workspace.team != nullptr && !is_shared)
    notes.emplace_back("the nodes do not all have this input, so the first has imported it alone");
  for (const std::string& note : notes) print_error("note: {}\n", note);
}

Store open_store(const Input& input) {
  Store store(File::open(input.paths[0], O_RDONLY));
  const InputOptions& options = input.options;
  const std::string& path = store.file().name();
  const bool directed = store.summary().directed != 0;
  if (options.directed.value_or(directed) != directed) {
    throw UsageError(path + " was imported as " + (directed ? "directed" : "undirected") +
                     "; import it again to change that");
  }
  if (!options.vertex_file.empty()) throw UsageError(path + " is a store, so --vertices does not apply");
  if (options.weights == Weights::kRequired && !store.text(store.details().doubt).empty())
    throw UsageError(path + " was imported without weights; import it again with --weighted");
  check_selection(store, Selection::of(options));
  return store;
}

Store open_or_import(const Input& input, const Workspace& workspace, bool show_progress) {
  if (input.is_store()) return open_store(input);
  File file = File::nameless(workspace.folder);
  import_files(input, file, workspace, show_progress);
  return Store(std::move(file));
}

Store open_graph(const Input& input, const Workspace& workspace, bool show_progress) {
  Store store = open_or_import(input, workspace, show_progress);
  const Selection selection = Selection::of(input.options);
  if (!input.is_store() || !selection.changes(store)) return store;
  File file = File::nameless(workspace.folder);
  write_selection(store, selection, file, workspace);
  return Store(std::move(file));
}

}  // namespace bdgraph
