// Random walks. They are cut into pieces, which the ranks of all nodes take in turn. A rank walks as many
// pieces together as its memory holds, keeps each step on disk, and then reads them back a piece at a time.
#include "libbdgraph/algorithms/walks.hpp"

#include "libbdgraph/algorithms/registry.hpp"
#include "libbdgraph/base/events.hpp"
#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/operators/walkers.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

constexpr uint64_t kLongestWalk = 10'000;

// A piece has one walk from each of some consecutive ids of one page.
struct Pieces {
  Pieces(uint64_t vertex_count, const WalkOptions& options, uint64_t room)
      : vertices(vertex_count),
        size(std::clamp<uint64_t>(std::bit_floor(room / 64 / options.length), 1, kIdsInPage)),
        of_round(units_for(vertices, size)),
        count(of_round * options.walks) {}

  Range ordinals(uint64_t piece) const {
    const uint64_t first = piece % of_round * size;
    return {static_cast<Ordinal>(first), static_cast<Ordinal>(std::min(first + size, vertices))};
  }

  uint64_t vertices;
  uint64_t size;
  uint64_t of_round;
  uint64_t count;
};

// The ids of a large graph are on disk, so they are looked up in order.
void add_rows(const Store& store, std::span<const Ordinal> steps, uint64_t length, Output& output) {
  std::vector<uint64_t> keys;
  for (uint64_t place = 0; place < steps.size(); ++place) {
    if (steps[place] != Walkers::kEnded) keys.push_back(uint64_t{steps[place]} << 32 | place);
  }
  sort(keys);
  std::string names;
  std::vector<std::pair<uint64_t, uint32_t>> ids(steps.size());  // A number, or where a name is and its size.
  for (size_t i = 0; i < keys.size(); ++i) {
    auto& found = ids[static_cast<uint32_t>(keys[i])];
    if (i > 0 && keys[i] >> 32 == keys[i - 1] >> 32) {
      found = ids[static_cast<uint32_t>(keys[i - 1])];
    } else {
      const Id id = store.id(keys[i] >> 32);
      found = {id.name.empty() ? id.number : names.size(), id.name.size()};
      names += id.name;
    }
  }
  size_t place = 0;
  for (Strip& strip : output.strips()) {
    for (const size_t end = place + steps.size() / length; place < end; ++place) {
      const auto [number, size] = ids[place];
      steps[place] == Walkers::kEnded ? strip.add_null()
      : size != 0                     ? strip.add_text(std::string_view(names).substr(number, size))
                                      : strip.add_bits(number);
    }
  }
  output.add_rows();
}

void write_batch(Run& run, const Adjacency& edges, const WalkOptions& options, const Pieces& pieces,
                 uint64_t first, uint64_t end, Output& output) {
  const World& world = run.world;
  std::vector<std::vector<Scratch::Chunk>> chunks;  // By own piece, and by step.
  Scratch scratch(run.runtime.workspace);
  {
    Walkers walkers(run.graph, edges, run.whole.is_weighted(), options);
    for (uint64_t piece = first + world.rank; piece < end; piece += world.size, chunks.emplace_back()) {
      const Range starts = pieces.ordinals(piece);
      const std::vector<Index> indices = run.store.indices(starts.begin / kIdsInPage);
      for (const Ordinal start : starts.all())
        walkers.add(indices[start % kIdsInPage], piece / pieces.of_round * pieces.vertices + start);
    }
    for (uint64_t step = 0; step < options.length; ++step) {
      if (step > 0) walkers.step();
      const std::vector<Ordinal> ordinals = walkers.ordinals();
      for (size_t own = 0, place = 0; own < chunks.size(); ++own) {
        const size_t size = pieces.ordinals(first + world.rank + own * world.size).size();
        chunks[own].push_back(scratch.append(
            contents_of(std::span(ordinals).subspan(std::exchange(place, place + size), size))));
      }
      if (world.rank == 0)
        report_progress("walking", first + (end - first) * step / options.length, pieces.count);
    }
  }
  scratch.seal();
  Buffer buffer;
  for (uint64_t piece = first; piece < end; ++piece) {
    const auto rank = static_cast<int>((piece - first) % world.size);
    if (rank == world.rank) {
      std::vector<Ordinal> steps;
      for (const Scratch::Chunk& chunk : chunks[(piece - first) / world.size]) {
        const std::span ordinals(reinterpret_cast<const Ordinal*>(scratch.read(chunk, buffer).data()),
                                 chunk.bytes / sizeof(Ordinal));
        steps.insert(steps.end(), ordinals.begin(), ordinals.end());
      }
      add_rows(run.store, steps, options.length, output);
    }
    output.pass_on(rank);
    // Or the others would run ahead of a slow disk.
    if (rank + 1 == world.size) MPI_Barrier(MPI_COMM_WORLD);
  }
}

}  // namespace

void check_walks(const WalkOptions& options) {
  if (options.length < 1 || options.length > kLongestWalk)
    throw UsageError("--length takes a number from 1 to " + grouped(kLongestWalk));
  if (options.walks < 1 || options.walks > UINT32_MAX)
    throw UsageError("--walks takes a number from 1 to " + grouped(UINT32_MAX));
  if (!(std::min(options.p, options.q) >= 0.001 && std::max(options.p, options.q) <= 1000))
    throw UsageError("--p and --q take a number from 0.001 to 1000");
}

uint64_t write_walks(const Graph& graph, const WalkOptions& options, Output& output) {
  check_walks(options);
  const Params params;
  Run run = begin_run("walk", graph, params);
  LocalGraph& local = run.graph;
  const uint64_t room = run.world.combined(local.budget() / 3 / run.world.locals(), MPI_MIN);
  local.plan_memory(local.budget() / 2 + (run.whole.is_weighted() ? weight_bytes(run.store) : 0), 1, 1);
  Adjacency edges(local, kOut, run.whole.is_weighted());
  local.reader(kOut).expect_jumps();
  edges.unpack(local.budget() / 4);
  const Pieces pieces(graph.vertex_count(), options, room);
  // Larger batches would only fall out of the cache, and take more scratch space.
  const uint64_t most_walkers = std::max<uint64_t>(graph.edge_count() / 4, 1 << 18);
  const uint64_t piece_bytes = pieces.size * Walkers::kBytesEach + options.length * sizeof(Scratch::Chunk);
  const uint64_t of_batch =
      run.world.size * std::max<uint64_t>(std::min(room / piece_bytes, most_walkers / pieces.size), 1);
  std::vector<Field> fields;
  fields.reserve(options.length);
  for (uint64_t step = 0; step < options.length; ++step)
    fields.push_back(id_field("step_" + std::to_string(step), run.store));
  output.begin(std::move(fields));
  run.end_setup();
  for (uint64_t first = 0; first < pieces.count; first += of_batch) {
    const uint64_t end = std::min(first + of_batch, pieces.count);
    write_batch(run, edges, options, pieces, first, end, output);
    run.end_superstep("batch " + std::to_string(first / of_batch + 1),
                      std::to_string(100 * end / pieces.count) + "% of the walks", end, pieces.count);
  }
  run.end();
  return output.end();
}

uint64_t write_walks(const Graph& graph, const WalkOptions& walks, const std::string& path,
                     const OutputOptions& options) {
  Output output(graph.state().runtime, destination_of(path, options));
  return write_walks(graph, walks, output);
}

}  // namespace bdgraph
