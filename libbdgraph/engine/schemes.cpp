#include "libbdgraph/engine/schemes.hpp"

namespace bdgraph {
namespace {

struct Slice {
  std::byte* data;
  MPI_Count bytes;
};

Slice slice_of(const Graph& graph, int part, const SharedBytes& values, size_t value_bytes) {
  const Range range = graph.range_of(part);
  return {values.bytes() + range.begin * value_bytes, static_cast<MPI_Count>(range.size() * value_bytes)};
}

void send_to_first_part(const Graph& graph, const SharedBytes& values, size_t value_bytes) {
  const World& world = graph.world;
  for (int part = 1; part < world.parts(); ++part) {
    const auto [data, bytes] = slice_of(graph, part, values, value_bytes);
    if (world.part == part) MPI_Send_c(data, bytes, MPI_BYTE, 0, kValuesTag, world.leaders);
    if (world.part == 0)
      MPI_Recv_c(data, bytes, MPI_BYTE, part, kValuesTag, world.leaders, MPI_STATUS_IGNORE);
  }
}

void pass_round_ring(const Graph& graph, const SharedBytes& values, size_t value_bytes) {
  const World& world = graph.world;
  const auto behind = [&](int steps) { return (world.part + world.parts() - steps) % world.parts(); };
  for (int step = 0; step + 1 < world.parts(); ++step) {
    const Slice out = slice_of(graph, behind(step), values, value_bytes);
    const Slice in = slice_of(graph, behind(step + 1), values, value_bytes);
    MPI_Sendrecv_c(out.data, out.bytes, MPI_BYTE, behind(-1), kValuesTag, in.data, in.bytes, MPI_BYTE,
                   behind(1), kValuesTag, world.leaders, MPI_STATUS_IGNORE);
  }
}

}  // namespace

void gather_at_first_part(const Graph& graph, const SharedBytes& values, size_t value_bytes) {
  graph.world.sync();
  if (graph.world.is_leader()) send_to_first_part(graph, values, value_bytes);
  graph.world.sync();
}

void share_values(const Graph& graph, Scheme scheme, const SharedBytes& values, size_t value_bytes) {
  const World& world = graph.world;
  if (world.parts() == 1) return;
  if (world.is_leader() && scheme == Scheme::kMasterWorker) {
    send_to_first_part(graph, values, value_bytes);
    MPI_Bcast_c(values.bytes(), static_cast<MPI_Count>(graph.linked() * value_bytes), MPI_BYTE, 0,
                world.leaders);
  } else if (world.is_leader()) {
    pass_round_ring(graph, values, value_bytes);
  }
  world.sync();
}

Boundary::Boundary(Graph& graph, bool both_directions) {
  const World& world = graph.world;
  const Range sources = graph.range_of(world.part);
  std::vector<Visit> visits;
  for (uint32_t block = world.local; block < graph.blocks().size(); block += world.locals())
    visits.push_back({block});
  std::ranges::stable_sort(visits, {}, [&](const Visit& visit) { return graph.owner(visit.block); });

  std::vector<uint64_t> counts(world.size);
  std::vector<Index> targets;
  RowCursor cursors[2];
  RowPacker packer;
  sweep(graph, visits, both_directions, [&](uint32_t block, const Rows& in, const Rows& out) {
    cursors[0].open(in);
    cursors[1].open(out);
    for (uint32_t row = 0; row < in.count; ++row) {
      const uint32_t before = packer.edges();
      for (RowCursor& cursor : cursors) {
        for (const Index source : within(cursor.neighbours(row), sources)) packer.add(source);
      }
      if (packer.edges() == before) continue;
      packer.end_row();
      targets.push_back(graph.blocks()[block].first + row);
    }
    counts[graph.owner(block)] += packer.rows();
    if (packer.rows() > 0) pieces.push_back(packer.finish());
  });
  rows = targets.size();
  exchange.emplace(counts).run(targets, places);
  for (uint32_t& place : places) place = graph.place(place);
}

}  // namespace bdgraph
