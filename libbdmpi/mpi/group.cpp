#include "libbdmpi/mpi/group.hpp"

#include <unordered_map>
#include <utility>

namespace bdmpi::mpi {
namespace {

class BlockGroup final : public Group {
 public:
  BlockGroup(int first, JobShape shape, int self) : first_(first), shape_(shape) {
    size_ = shape.ranks;
    nodes_ = shape.nodes;
    const int own_node = shape.node_of(self - first);
    place_ = {self - first, own_node, self - first - shape.first_rank(own_node)};
  }

  int world_rank(int rank) const override { return first_ + rank; }
  int members(int node) const override { return shape_.slaves(node); }
  int member(int node, int index) const override { return shape_.first_rank(node) + index; }

 private:
  int first_;
  JobShape shape_;
};

// Relies on the nodes with one rank more being the first ones.
class CyclicGroup final : public Group {
 public:
  CyclicGroup(JobShape job, int self) : job_(job) {
    size_ = job.ranks;
    nodes_ = job.nodes;
    const int own_node = job.node_of(self);
    const int own_index = self - job.first_rank(own_node);
    place_ = {own_index * nodes_ + own_node, own_node, own_index};
  }

  int world_rank(int rank) const override { return job_.first_rank(rank % nodes_) + rank / nodes_; }
  int members(int node) const override { return job_.slaves(node); }
  int member(int node, int index) const override { return index * nodes_ + node; }

 private:
  JobShape job_;
};

class ListedGroup final : public Group {
 public:
  ListedGroup(std::vector<int> world_ranks, JobShape job, int self) : world_ranks_(std::move(world_ranks)) {
    size_ = static_cast<int>(world_ranks_.size());
    std::unordered_map<int, int> numbers;  // From the job's nodes to the group's.
    for (int member_rank = 0; member_rank < size_; ++member_rank) {
      const int world = world_ranks_[static_cast<size_t>(member_rank)];
      const auto [entry, is_new] = numbers.try_emplace(job.node_of(world), static_cast<int>(by_node_.size()));
      if (is_new) by_node_.emplace_back();
      std::vector<int>& ranks = by_node_[static_cast<size_t>(entry->second)];
      if (world == self) place_ = {member_rank, entry->second, static_cast<int>(ranks.size())};
      ranks.push_back(member_rank);
    }
    nodes_ = static_cast<int>(by_node_.size());
  }

  int world_rank(int rank) const override { return world_ranks_[static_cast<size_t>(rank)]; }
  int members(int node) const override {
    return static_cast<int>(by_node_[static_cast<size_t>(node)].size());
  }
  int member(int node, int index) const override {
    return by_node_[static_cast<size_t>(node)][static_cast<size_t>(index)];
  }

 private:
  std::vector<int> world_ranks_;
  std::vector<std::vector<int>> by_node_;
};

}  // namespace

std::shared_ptr<const Group> make_block_group(int first, JobShape shape, int self) {
  return std::make_shared<BlockGroup>(first, shape, self);
}

std::shared_ptr<const Group> make_cyclic_group(JobShape job, int self) {
  return std::make_shared<CyclicGroup>(job, self);
}

std::shared_ptr<const Group> make_listed_group(std::vector<int> world_ranks, JobShape job, int self) {
  return std::make_shared<ListedGroup>(std::move(world_ranks), job, self);
}

}  // namespace bdmpi::mpi
