// Communities by label propagation: in each iteration every vertex takes the commonest label among its
// neighbours, and of those the smallest. Labels are ordinals, which sort as the ids do.
#include "libbdgraph/algorithms/algorithms.hpp"
#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/base/text.hpp"
#include "libbdgraph/model/choose.hpp"

namespace bdgraph {
namespace {

Ordinal commonest(std::span<Ordinal> labels) {
  sort(labels);
  Ordinal best = labels[0];
  size_t most = 0;
  for (size_t i = 0; i + most < labels.size(); ++i) {
    for (; i + most < labels.size() && labels[i + most] == labels[i]; ++most) best = labels[i];
  }
  return best;
}

// Rows that wait for their neighbours' labels. When the labels do not fit memory, many rows are collected, so
// that each window of labels is brought in seldom.
class Batch {
 public:
  Batch(const Graph& graph, const Shared<Ordinal>& labels, std::vector<Ordinal>& results)
      : windows_(graph.windows({0, graph.linked()}, sizeof(Ordinal))),
        capacity_(windows_.size() == 1 ? kPage : graph.budget() / 32 / graph.world.locals()),
        labels_(labels),
        result_(results.data()) {}

  void add(std::span<const Index> in, std::span<const Index> out) {
    neighbours_.insert(neighbours_.end(), in.begin(), in.end());
    neighbours_.insert(neighbours_.end(), out.begin(), out.end());
    ends_.push_back(neighbours_.size());
    if (neighbours_.size() >= capacity_) flush();
  }

  void flush() {
    seen_.resize(neighbours_.size());
    for (const Range window : windows_) {
      for (size_t i = 0; i < seen_.size(); ++i) {
        if (window.has(neighbours_[i])) seen_[i] = labels_[neighbours_[i]];
      }
    }
    size_t begin = 0;
    for (const size_t end : ends_)
      *result_++ = commonest({&seen_[std::exchange(begin, end)], seen_.data() + end});
    neighbours_.clear();
    ends_.clear();
  }

 private:
  std::vector<Range> windows_;
  size_t capacity_;
  const Shared<Ordinal>& labels_;
  Ordinal* result_;
  std::vector<Index> neighbours_;
  std::vector<size_t> ends_;
  std::vector<Ordinal> seen_;
};

}  // namespace

void cdlp(Job& job) {
  Graph& graph = job.graph;
  const Workload workload = workload_of("cdlp", job.options, job.store);
  const Scheme scheme = choose(job, workload).scheme;
  graph.plan_memory(2 * sizeof(Ordinal) * graph.linked(), 2);
  std::vector<Ordinal> labels = own_ordinals(graph);
  Milestone at = job.checkpoints.restore(graph, labels).value_or(Milestone{});
  {
    const Shared<Ordinal> shared(job.world, graph.linked());
    job.end_setup();
    while (at.superstep < static_cast<uint64_t>(workload.iterations)) {
      copy_own(graph, labels, shared);
      job.world.sync();
      job.note_exchange(share_values(graph, scheme, shared, sizeof(Ordinal)));
      Batch batch(graph, shared, labels);
      for_each_row(graph, graph.own_visits(), [&](Index, auto in, auto out) { batch.add(in, out); });
      batch.flush();
      const uint64_t changed = count_changes(graph, labels, shared);
      job.end_superstep("iteration " + std::to_string(++at.superstep),
                        counted(changed, "label") + " changed");
      if (changed == 0) break;
      job.checkpoints.save_if_due(at, graph, labels);
    }
  }
  job.write(std::move(labels), [&](const Ordinal* own, Index, Ordinal ordinal, std::string& out) {
    job.append_id(own != nullptr ? *own : ordinal, out);
  });
  job.conclude(counted(at.superstep, "iteration"));
}

}  // namespace bdgraph
