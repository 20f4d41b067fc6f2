#include "libbdgraph/import/import.hpp"

#include <fcntl.h>

#include <cstdio>

#include "libbdgraph/base/error.hpp"
#include "libbdgraph/base/text.hpp"
#include "libbdgraph/import/edge_writer.hpp"
#include "libbdgraph/import/id_map.hpp"

namespace bdgraph {
namespace {

// An edge has a vertex that the vertex file lacks.
struct Unlisted : Error {
  Unlisted(Id id, const Traits& traits)
      : Error(traits.origin + ": " + describe(id, traits)),
        number(id.number),
        name(id.name),
        cause(describe(id, traits)) {}

  static std::string describe(Id id, const Traits& traits) {
    std::string text;
    append_id(id, traits.ids, text);
    return "vertex " + in_quotes(text) + " is not in " + traits.vertex_file;
  }

  uint64_t number;
  std::string name;
  std::string cause;
};

// Takes the input: the ends of edges go to the map of ids, and their weights to a spool.
class Collector : public EdgeSink {
 public:
  explicit Collector(const Workspace& workspace)
      : workspace_(workspace), scratch_(workspace), weights_(scratch_, workspace.budget / 64) {}

  void edge(Id from, Id to, double weight) override {
    IdMap& map = map_for(from);
    ++records;
    if (from == to) {
      ++self_loops;
      return map.add_vertex(from, false);
    }
    map.add_edge(from, to);
    weighted |= weight != 1;
    weighted ? weights_.put_raw(weight) : static_cast<void>(++leading_ones_);
  }

  void vertex(Id id) override { map_for(id).add_vertex(id, true); }

  void seal() {
    weights_.close();
    scratch_.seal();
  }

  uint64_t next_weight_bits() {
    if (leading_ones_ == 0) return weight_reader_.get_raw<uint64_t>();
    --leading_ones_;
    return std::bit_cast<uint64_t>(1.0);
  }

  std::unique_ptr<IdMap> ids;
  uint64_t records = 0;
  uint64_t self_loops = 0;
  bool weighted = false;

 private:
  IdMap& map_for(Id id) {
    if (!ids) ids = make_id_map(!id.name.empty(), workspace_);
    return *ids;
  }

  const Workspace& workspace_;
  Scratch scratch_;
  Spool weights_;
  Spool::Reader weight_reader_{weights_};
  uint64_t leading_ones_ = 0;  // Weights that came before the first that is not 1, and are not in the spool.
};

// Returns the sum of the weights.
template <class OutEdge>
double write_edges(Collector& input, bool directed, std::span<Block> blocks, StoreWriter& writer,
                   const Workspace& workspace, Progress& progress) {
  EdgeWriter<OutEdge> edges(directed, workspace, workspace.budget * 2 / 5);
  const uint64_t entries = 2 * (input.records - input.self_loops);
  progress.begin("sorting edges", entries);
  std::vector<Index> ends(kPage);
  for (size_t count = 0; (count = input.ids->read(ends)) > 0; progress.advance(count)) {
    for (size_t i = 0; i < count; i += 2)
      edges.add(ends[i], ends[i + 1], std::is_same_v<OutEdge, KeyedValue> ? input.next_weight_bits() : 0);
  }
  input.ids.reset();
  progress.begin("writing the store", entries);
  return edges.write(blocks, writer, progress);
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

}  // namespace

Traits build_store(const GraphSource& source, const File& file, const Workspace& workspace,
                   Progress& progress) {
  Collector input(workspace);
  Traits traits = source(input);
  input.seal();
  if (!input.ids) throw Error(traits.origin + ": there are no edges or vertices in it");

  std::function<void(Id)> on_unlisted;
  if (!traits.vertex_file.empty()) on_unlisted = [&](Id id) { throw Unlisted(id, traits); };
  StoreWriter writer(file, workspace.write_buffer_bytes());
  Summary summary{.records = input.records,
                  .self_loops = input.self_loops,
                  .ids = traits.ids,
                  .directed = traits.directed,
                  .weighted = input.weighted};
  Numbering::Tables tables;
  {
    Numbering numbering(input.ids->count(traits.ids, on_unlisted, progress), writer);
    input.ids->number(numbering, progress);
    tables = numbering.finish();
    summary.vertices = numbering.vertices();
    summary.linked = numbering.linked();
  }
  input.ids->translate(progress);
  const auto write = input.weighted ? write_edges<KeyedValue> : write_edges<uint64_t>;
  summary.weight_sum = write(input, traits.directed, tables.blocks, writer, workspace, progress);

  summary.blocks = tables.blocks.size();
  for (const Block& block : tables.blocks) summary.edges += block.edges[kOut];
  if (!input.weighted) summary.weight_sum = static_cast<double>(summary.edges);
  if (!traits.directed) summary.edges /= 2;
  StoreWriter::Batch texts(writer);
  texts.add(contents_of(traits.origin), summary.origin);
  texts.add(contents_of(traits.first_negative), summary.first_negative);
  texts.flush();
  writer.finish(summary, tables.blocks, tables.id_pages);
  return traits;
}

void import_file(const std::string& path, const InputOptions& options, const File& file,
                 const Workspace& workspace, bool show_progress) {
  Traits traits;
  {
    Progress progress(show_progress);
    try {
      traits = build_store([&](EdgeSink& sink) { return read_graph(path, options, sink, progress); }, file,
                           workspace, progress);
    } catch (const Unlisted& unlisted) {
      UnlistedFinder finder(unlisted);
      if (path != "-" && File::open(path, O_RDONLY | O_NONBLOCK).is_regular())
        read_graph(path, options, finder, progress);
      throw;
    }
  }
  for (const std::string& note : traits.notes) std::fprintf(stderr, "note: %s\n", note.c_str());
}

Store open_graph(const std::string& path, const InputOptions& options, const Workspace& workspace,
                 bool show_progress) {
  if (!Store::is_store(path)) {
    File file = File::nameless(workspace.folder);
    import_file(path, options, file, workspace, show_progress);
    return Store(std::move(file));
  }
  Store store(File::open(path, O_RDONLY));
  const bool directed = store.summary().directed != 0;
  if (options.directed.value_or(directed) != directed) {
    throw UsageError(path + " was imported as " + (directed ? "directed" : "undirected") +
                     "; import it again to change that");
  }
  if (!options.vertex_file.empty()) throw UsageError(path + " is a store, so --vertices does not apply");
  return store;
}

}  // namespace bdgraph
