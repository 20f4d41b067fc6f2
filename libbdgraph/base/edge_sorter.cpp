#include "libbdgraph/base/edge_sorter.hpp"

#include <optional>

namespace bdgraph {
namespace {

// Edges that a merge holds of each run.
constexpr size_t kHeadEdges = 2048;

size_t chunk_bytes(uint64_t memory) { return std::clamp(memory / 256, 16 * kKiB, kMiB); }

uint64_t order_of(uint64_t edge) { return edge; }
std::pair<uint64_t, uint64_t> order_of(const KeyedValue& edge) { return {edge.key, edge.value}; }

// A run holds the differences of its keys.
template <class Edge>
void put_edges(std::span<const Edge> edges, uint64_t& last_key, Spool& run) {
  uint64_t last = last_key;
  for (const Edge& edge : edges) {
    run.put(key_of(edge) - last);
    last = key_of(edge);
    if constexpr (std::is_same_v<Edge, KeyedValue>) run.put_raw(edge.value);
  }
  last_key = last;
}

template <class Edge>
struct RunHead {
  explicit RunHead(const Spool& run) : reader(run) {}

  void top_up() {
    size_t size = edges.size();
    if (size >= kHeadEdges / 2) return;
    edges.resize(kHeadEdges);
    uint64_t key = last_key;
    for (; size < kHeadEdges && reader.more(); ++size) {
      key += reader.get<uint64_t>().value;
      if constexpr (std::is_same_v<Edge, KeyedValue>) {
        edges[size] = {reader.get_raw<uint64_t>(), key};
      } else {
        edges[size] = key;
      }
    }
    edges.resize(size);
    last_key = key;
  }

  Spool::Reader reader;
  uint64_t last_key = 0;
  std::vector<Edge> edges;
};

// Takes from each run all that no run can still undercut, and sorts that. With a vectorised sort this is
// several times quicker than a heap.
template <class Edge, class Iterator, class Consumer>
void merge(const Iterator& first_run, const Iterator& end_run, const Consumer& consume) {
  std::vector<RunHead<Edge>> heads(first_run, end_run);
  for (std::vector<Edge> batch;; batch.clear()) {
    std::optional<decltype(order_of(Edge()))> limit;
    for (RunHead<Edge>& head : heads) {
      head.top_up();
      if (head.reader.more() && (!limit || order_of(head.edges.back()) < *limit))
        limit = order_of(head.edges.back());
    }
    for (RunHead<Edge>& head : heads) {
      const auto end = std::ranges::partition_point(
          head.edges, [&](const Edge& e) { return !limit || order_of(e) <= *limit; });
      batch.insert(batch.end(), head.edges.begin(), end);
      head.edges.erase(head.edges.begin(), end);
    }
    if (batch.empty()) return;
    sort(std::span(batch));
    consume(batch);
  }
}

}  // namespace

template <class Edge>
EdgeSorter<Edge>::EdgeSorter(const Workspace& workspace, uint64_t memory)
    : workspace_(workspace), memory_(memory), buffer_(page_ceiling(memory)) {}

template <class Edge>
std::span<const Edge> EdgeSorter<Edge>::take_sorted() {
  const std::span edges(reinterpret_cast<Edge*>(buffer_.data()), std::exchange(filled_, 0));
  sort(edges);
  return edges;
}

template <class Edge>
void EdgeSorter<Edge>::write_run() {
  if (!scratch_) scratch_ = std::make_unique<Scratch>(workspace_);
  Spool& run = runs_.emplace_back(*scratch_, chunk_bytes(memory_));
  uint64_t last_key = 0;
  put_edges(take_sorted(), last_key, run);
  run.close();
}

template <class Edge>
void EdgeSorter<Edge>::drain(const Consumer& consume) {
  if (runs_.empty()) return consume(take_sorted());
  write_run();
  buffer_ = Buffer(buffer_.size());  // Its pages go, to make room for the merge.
  scratch_->seal();

  const auto fan_in =
      std::max<ptrdiff_t>(2, memory_ / (chunk_bytes(memory_) + 3 * kHeadEdges * sizeof(Edge)));
  while (std::ssize(runs_) > fan_in) {
    auto scratch = std::make_unique<Scratch>(workspace_);
    std::deque<Spool> longer;
    for (auto first = runs_.begin(); first != runs_.end();) {
      const auto end = first + std::min(fan_in, runs_.end() - first);
      Spool& run = longer.emplace_back(*scratch, chunk_bytes(memory_));
      uint64_t last_key = 0;
      merge<Edge>(std::exchange(first, end), end,
                  [&](std::span<const Edge> edges) { put_edges(edges, last_key, run); });
      run.close();
    }
    scratch->seal();
    runs_ = std::move(longer);
    scratch_ = std::move(scratch);
  }
  merge<Edge>(runs_.begin(), runs_.end(), consume);
  runs_.clear();
  scratch_.reset();
}

template class EdgeSorter<uint64_t>;
template class EdgeSorter<KeyedValue>;

}  // namespace bdgraph
