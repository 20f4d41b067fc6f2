#include "libbdgraph/import/import.hpp"

#include <fcntl.h>

#include <cstdio>

#include "libbdgraph/base/error.hpp"
#include "libbdgraph/base/text.hpp"
#include "libbdgraph/import/edge_sorter.hpp"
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

// Turns the sorted edges of one direction into the pieces of the blocks.
class BlockWriter {
 public:
  BlockWriter(std::span<Block> blocks, Direction direction, StoreWriter& writer)
      : blocks_(blocks), direction_(direction), ends_(writer), neighbours_(writer), weights_(writer) {}

  template <class Edge>
  void write(EdgeSorter<Edge>& sorter, Progress& progress) {
    std::optional<Edge> held;
    sorter.drain([&](std::span<const Edge> edges) {
      for (const Edge& edge : edges) {
        if (!held || key_of(*held) != key_of(edge)) {
          if (held) add(*held);
          held = edge;
        } else if constexpr (std::is_same_v<Edge, KeyedValue>) {
          if (std::bit_cast<double>(edge.value) < std::bit_cast<double>(held->value)) held = edge;
        }
      }
      progress.advance(edges.size());
    });
    if (held) add(*held);
    while (!blocks_.empty()) end_row();
    for (StoreWriter::Batch* batch : {&ends_, &neighbours_, &weights_}) batch->flush();
  }

  double weight_sum() const { return weight_sum_; }

 private:
  void add(uint64_t key) {
    while (row_ < key >> 32) end_row();
    packer_.add(static_cast<Index>(key));
  }

  void add(const KeyedValue& edge) {
    add(edge.key);
    packer_.add_weight(std::bit_cast<double>(edge.value));
    weight_sum_ += std::bit_cast<double>(edge.value);
  }

  void end_row() {
    ++row_;
    packer_.end_row();
    Block& block = blocks_.front();
    if (packer_.rows() < block.rows) return;
    blocks_ = blocks_.subspan(1);
    const PackedRows packed = packer_.finish();
    if (block.edges[direction_] = packed.edges; packed.edges == 0) return;
    ends_.add(Bytes(packed.ends).first(packed.ends.size() - kOverread), block.ends[direction_]);
    neighbours_.add(Bytes(packed.neighbours).first(packed.neighbours.size() - kOverread),
                    block.neighbours[direction_]);
    weights_.add(packed.weights, block.weights);
  }

  std::span<Block> blocks_;  // Those that are still to come.
  const Direction direction_;
  Index row_ = 0;
  double weight_sum_ = 0;
  RowPacker packer_;
  StoreWriter::Batch ends_;
  StoreWriter::Batch neighbours_;
  StoreWriter::Batch weights_;
};

// Returns the sum of the weights.
template <class OutEdge>
double write_edges(Collector& input, bool directed, std::span<Block> blocks, StoreWriter& writer,
                   const Workspace& workspace, Progress& progress) {
  const uint64_t memory = workspace.budget * 2 / 5;
  EdgeSorter<OutEdge> out(workspace, directed ? memory / 2 : memory);
  std::optional<EdgeSorter<uint64_t>> in;
  if (directed) in.emplace(workspace, memory / 2);

  const uint64_t entries = 2 * (input.records - input.self_loops);
  progress.begin("sorting edges", entries);
  std::vector<Index> ends(kPage);
  for (size_t count = 0; (count = input.ids->read(ends)) > 0; progress.advance(count)) {
    for (size_t i = 0; i < count; i += 2) {
      const uint64_t forward = uint64_t{ends[i]} << 32 | ends[i + 1];
      const uint64_t backward = std::rotl(forward, 32);
      if constexpr (std::is_same_v<OutEdge, KeyedValue>) {
        const uint64_t weight = input.next_weight_bits();
        out.push({weight, forward});
        directed ? in->push(backward) : out.push({weight, backward});
      } else {
        out.push(forward);
        (directed ? *in : out).push(backward);
      }
    }
  }
  input.ids.reset();

  progress.begin("writing the store", entries);
  const auto write_in_edges = [&] {
    if (directed) BlockWriter(blocks, kIn, writer).write(*in, progress);
  };
  std::future<void> in_edges = std::async(std::launch::async, write_in_edges);
  BlockWriter out_edges(blocks, kOut, writer);
  out_edges.write(out, progress);
  in_edges.get();
  return out_edges.weight_sum();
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
