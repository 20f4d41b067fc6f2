// Sorts more edges than memory holds. An edge is a key, row << 32 | neighbour, alone or with a weight's bits.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/import/spool.hpp"

namespace bdgraph {

constexpr uint64_t key_of(uint64_t edge) { return edge; }
constexpr uint64_t key_of(const KeyedValue& edge) { return edge.key; }

// One half of its memory fills while another thread sorts the other into a run.
template <class Edge>
class EdgeSorter {
 public:
  using Consumer = std::function<void(std::span<const Edge>)>;

  EdgeSorter(const Workspace& workspace, uint64_t memory);

  void push(Edge edge) {
    reinterpret_cast<Edge*>(filling_.data())[filled_] = edge;
    if (++filled_ == filling_.size() / sizeof(Edge)) start_run();
  }
  // Gives all that was pushed, in batches, with the keys ascending.
  void drain(const Consumer& consume);

 private:
  void start_run();

  const Workspace& workspace_;
  const uint64_t memory_;
  Buffer filling_;
  Buffer sorting_;
  size_t filled_ = 0;
  std::unique_ptr<Scratch> scratch_;
  std::deque<Spool> runs_;
  std::future<void> sort_;
};

extern template class EdgeSorter<uint64_t>;
extern template class EdgeSorter<KeyedValue>;

}  // namespace bdgraph
