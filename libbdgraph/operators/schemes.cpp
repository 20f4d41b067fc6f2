#include "libbdgraph/operators/schemes.hpp"

namespace bdgraph {
namespace {

// The vertices' values as the leaders of the parts pass them on.
class Values {
 public:
  Values(const LocalGraph& graph, const SharedBytes& values, size_t value_bytes)
      : graph_(graph), world_(graph.world), values_(values), value_bytes_(value_bytes) {}

  void send_to_first_part() const {
    for (int part = 1; part < world_.parts(); ++part) {
      const Range range = graph_.range_of(part);
      if (world_.part == part) {
        mark(range, 0);
        MPI_Send_c(data(range), bytes(range), MPI_BYTE, 0, kValuesTag, world_.leaders);
      }
      if (world_.part == 0) receive(range, part);
    }
  }

  void broadcast() const {
    const Range all{0, graph_.linked()};
    for (int part = 1; world_.part == 0 && part < world_.parts(); ++part) mark(all, part);
    MPI_Bcast_c(data(all), bytes(all), MPI_BYTE, 0, world_.leaders);
  }

  // Parts have alike edges, so one may have most of the vertices. Its values go on piece by piece, or each
  // link would wait in turn for all of them.
  void pass_round_ring() const {
    const auto behind = [&](int steps) { return (world_.part + world_.parts() - steps) % world_.parts(); };
    const uint64_t step = kRingPieceBytes / value_bytes_;
    std::vector<MPI_Request> sends;
    for (int hops = 0; hops < world_.parts(); ++hops) {
      const Range range = graph_.range_of(behind(hops));
      for (uint64_t first = range.begin; first < range.end; first += step) {
        const Range piece{static_cast<Index>(first),
                          static_cast<Index>(std::min<uint64_t>(first + step, range.end))};
        if (hops > 0) receive(piece, behind(1));
        if (hops + 1 == world_.parts()) continue;
        mark(piece, behind(-1));
        MPI_Isend_c(data(piece), bytes(piece), MPI_BYTE, behind(-1), kValuesTag, world_.leaders,
                    &sends.emplace_back());
      }
    }
    for (MPI_Request& send : sends) MPI_Wait(&send, MPI_STATUS_IGNORE);
  }

 private:
  std::byte* data(Range range) const { return values_.bytes() + range.begin * value_bytes_; }
  MPI_Count bytes(Range range) const { return static_cast<MPI_Count>(range.size() * value_bytes_); }
  void mark(Range range, int to) const { marks::messages(world_.members[to][0], range.size(), bytes(range)); }
  void receive(Range range, int from) const {
    MPI_Recv_c(data(range), bytes(range), MPI_BYTE, from, kValuesTag, world_.leaders, MPI_STATUS_IGNORE);
  }

  const LocalGraph& graph_;
  const World& world_;
  const SharedBytes& values_;
  size_t value_bytes_;
};

}  // namespace

void gather_at_first_part(const LocalGraph& graph, const SharedBytes& values, size_t value_bytes) {
  graph.world.sync();
  if (graph.world.is_leader()) Values(graph, values, value_bytes).send_to_first_part();
  graph.world.sync();
}

void broadcast_from_first_part(const LocalGraph& graph, const SharedBytes& values, size_t value_bytes) {
  if (graph.world.is_leader() && graph.world.parts() > 1) Values(graph, values, value_bytes).broadcast();
  graph.world.sync();
}

double share_values(const LocalGraph& graph, Scheme scheme, const SharedBytes& values, size_t value_bytes) {
  const World& world = graph.world;
  if (world.parts() == 1) return 0;
  Stopwatch watch;
  const marks::Region region("exchange");
  const Values passed(graph, values, value_bytes);
  if (world.is_leader() && scheme == Scheme::kMasterWorker) {
    passed.send_to_first_part();
    passed.broadcast();
  } else if (world.is_leader()) {
    passed.pass_round_ring();
  }
  world.sync();
  return watch.lap();
}

void sum_at_owners(const LocalGraph& graph, std::span<uint64_t> counts) {
  const World& world = graph.world;
  world.sync();
  for (int part = 0; world.is_leader() && world.parts() > 1 && part < world.parts(); ++part) {
    const Range range = graph.range_of(part);
    for (uint64_t first = range.begin; first < range.end; first += kMiB) {
      const auto count = static_cast<int>(std::min(kMiB, range.end - first));
      const std::vector<uint64_t> mine(&counts[first], &counts[first] + count);
      MPI_Reduce(mine.data(), &counts[first], count, MPI_UINT64_T, MPI_SUM, part, world.leaders);
      if (part != world.part) std::fill_n(&counts[first], count, 0);
    }
  }
  world.sync();
}

Boundary::Boundary(LocalGraph& graph, bool both_directions, bool keeps_edges, bool with_weights) {
  const World& world = graph.world;
  const Range sources = graph.range_of(world.part);
  std::vector<Visit> visits = graph.dealt_visits();
  std::ranges::stable_sort(visits, {}, [&](const Visit& visit) { return graph.owner(visit.block); });

  std::vector<uint64_t> counts(world.size);
  RowCursor cursors[2];
  RowPacker packer;
  sweep(
      graph, visits, both_directions,
      [&](uint32_t block, const Rows& in, const Rows& out) {
        cursors[0].open(in);
        cursors[1].open(out);
        for (uint32_t row = 0; row < in.count; ++row) {
          const uint32_t before = packer.edges();
          for (RowCursor& cursor : cursors) {
            cursor.for_neighbours(row, [&](std::span<const Index> all, uint32_t first) {
              for (const Index& source : within(all, sources)) {
                packer.add(source);
                if (with_weights) packer.add_weight(cursor.rows().weight(first + (&source - all.data())));
              }
            });
          }
          if (packer.edges() == before) continue;
          packer.end_row();
          targets.push_back(graph.blocks()[block].first + row);
        }
        counts[graph.owner(block)] += packer.rows();
        if (PackedRows piece = packer.finish(); keeps_edges && piece.count > 0)
          pieces.push_back(std::move(piece));
      },
      with_weights);
  rows = targets.size();
  exchange.emplace(counts).run(targets, places);
  for (uint32_t& place : places) place = graph.place(place);
  if (keeps_edges) targets = std::vector<Index>();
}

}  // namespace bdgraph
