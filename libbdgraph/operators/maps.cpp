// vertex_map and edge_map, less the types of their values; and the column of the ids.
#include "bdgraph/operators.hpp"
#include "libbdgraph/operators/schemes.hpp"
#include "libbdgraph/runtime/runtime.hpp"

namespace bdgraph {
namespace detail {

// Every part has all values, so each computes them all, and nothing is sent.
void fill_column(const AnyColumn& column, const std::function<void(Index first, Index end)>& fill) {
  const World& world = column.graph().state().runtime.world;
  const Range share =
      Range{0, static_cast<Index>(column.graph().vertex_count())}.share(world.local, world.locals());
  fill(share.begin, share.end);
  world.sync();
}

void update_column(const AnyColumn& column, Direction direction, const AnyColumn& read,
                   const std::function<void(const EdgeStrip&)>& update) {
  const GraphState& state = column.graph().state();
  const Store& store = *state.store;
  if (read.graph().vertex_count() != store.summary().vertices)
    throw UsageError("edge_map was given a column of another graph");
  const bool with_weights = column.graph().is_weighted();
  if (with_weights && !store.has_weights_for(direction))
    throw Error(store.file().name() +
                " is from an older bdgraph, which kept no weights for in-edges; import the graph again");
  LocalGraph graph(state.runtime.world, store, state.runtime.workspace.budget);
  const std::vector<Range> bands = graph.bands({0, graph.linked()}, read.value_bytes());
  graph.plan_memory(
      graph.linked() * (read.value_bytes() + column.value_bytes()) + (with_weights ? weight_bytes(store) : 0),
      1);

  std::array<Index, kStrip> vertices{};
  std::array<Index, kStrip> neighbours{};
  std::array<double, kStrip> weights{};
  EdgeReader& reader = graph.reader(direction);
  for (const Range band : bands) {
    reader.start(graph.own_visits(), with_weights);
    for (const OwnBlock& own : graph.own()) {
      const Rows rows = reader.next();
      uint32_t edge = 0;
      for_each_strip(rows, [&](std::span<const uint32_t> from, std::span<const Index> to) {
        size_t count = 0;
        for (size_t i = 0; i < to.size(); ++i, ++edge) {
          vertices[count] = own.block.first + from[i];
          neighbours[count] = to[i];
          weights[count] = rows.weight(edge);
          count += band.has(to[i]) ? 1 : 0;
        }
        update({{vertices.data(), count}, {neighbours.data(), count}, {weights.data(), count}});
      });
    }
  }
  graph.world.sync();
  share_values(graph, Scheme::kRing, column.storage(), column.value_bytes());
}

}  // namespace detail

Column<Label> own_labels(const Graph& graph) {
  const World& world = graph.state().runtime.world;
  const Store& store = *graph.state().store;
  Column<Label> labels(graph);
  for (size_t block = world.local; block < store.blocks().size(); block += world.locals()) {
    std::ranges::copy(store.ordinals(store.blocks()[block]),
                      reinterpret_cast<Ordinal*>(labels.data()) + store.blocks()[block].first);
  }
  world.sync();
  labels.name = "id";
  return labels;
}

}  // namespace bdgraph
