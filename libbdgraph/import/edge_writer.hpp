// Sorts a graph's edges, and writes them as the pieces of a store's blocks.
#pragma once

#include <optional>

#include "libbdgraph/import/edge_sorter.hpp"
#include "libbdgraph/store/rows.hpp"
#include "libbdgraph/store/store_writer.hpp"

namespace bdgraph {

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

// An OutEdge is a KeyedValue in a graph with weights, and else a key.
template <class OutEdge>
class EdgeWriter {
 public:
  EdgeWriter(bool directed, const Workspace& workspace, uint64_t memory)
      : out_(workspace, directed ? memory / 2 : memory) {
    if (directed) in_.emplace(workspace, memory / 2);
  }

  // An undirected edge is given once.
  void add(Index from, Index to, uint64_t weight_bits) {
    const uint64_t forward = uint64_t{from} << 32 | to;
    const uint64_t backward = std::rotl(forward, 32);
    if constexpr (std::is_same_v<OutEdge, KeyedValue>) {
      out_.push({weight_bits, forward});
      in_ ? in_->push(backward) : out_.push({weight_bits, backward});
    } else {
      out_.push(forward);
      (in_ ? *in_ : out_).push(backward);
    }
  }

  // Returns the sum of the weights.
  double write(std::span<Block> blocks, StoreWriter& writer, Progress& progress) {
    const auto write_in_edges = [&] {
      if (in_) BlockWriter(blocks, kIn, writer).write(*in_, progress);
    };
    std::future<void> in_edges = std::async(std::launch::async, write_in_edges);
    BlockWriter out_edges(blocks, kOut, writer);
    out_edges.write(out_, progress);
    in_edges.get();
    return out_edges.weight_sum();
  }

 private:
  EdgeSorter<OutEdge> out_;
  std::optional<EdgeSorter<uint64_t>> in_;
};

}  // namespace bdgraph
