#include "libbdmpi/mpi/group.hpp"

#include <algorithm>
#include <numeric>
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
  int rank_of(int world) const override {
    return world >= first_ && world - first_ < size_ ? world - first_ : MPI_UNDEFINED;
  }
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
    in_node_order_ = nodes_ == 1 || nodes_ == size_;
    const int own_node = job.node_of(self);
    const int own_index = self - job.first_rank(own_node);
    place_ = {own_index * nodes_ + own_node, own_node, own_index};
  }

  int world_rank(int rank) const override { return job_.first_rank(rank % nodes_) + rank / nodes_; }
  int rank_of(int world) const override {
    const int its_node = job_.node_of(world);
    return member(its_node, world - job_.first_rank(its_node));
  }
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
      if (!ranks.empty() && ranks.back() != member_rank - 1) in_node_order_ = false;
      ranks.push_back(member_rank);
      by_world_rank_.push_back(member_rank);
    }
    std::sort(by_world_rank_.begin(), by_world_rank_.end(),
              [&](int first, int second) { return listed(first) < listed(second); });
    nodes_ = static_cast<int>(by_node_.size());
  }

  int world_rank(int rank) const override { return listed(rank); }
  int rank_of(int world) const override {
    const auto found = std::partition_point(by_world_rank_.begin(), by_world_rank_.end(),
                                            [&](int rank) { return listed(rank) < world; });
    return found != by_world_rank_.end() && listed(*found) == world ? *found : MPI_UNDEFINED;
  }
  int members(int node) const override {
    return static_cast<int>(by_node_[static_cast<size_t>(node)].size());
  }
  int member(int node, int index) const override {
    return by_node_[static_cast<size_t>(node)][static_cast<size_t>(index)];
  }

 private:
  int listed(int rank) const { return world_ranks_[static_cast<size_t>(rank)]; }

  std::vector<int> world_ranks_;
  std::vector<int> by_world_rank_;
  std::vector<std::vector<int>> by_node_;
};

}  // namespace

std::vector<int> Group::world_ranks() const {
  std::vector<int> ranks(static_cast<size_t>(size_));
  for (int rank = 0; rank < size_; ++rank) ranks[static_cast<size_t>(rank)] = world_rank(rank);
  return ranks;
}

int compare(const Group& first, const Group& second) {
  if (first.size() != second.size()) return MPI_UNEQUAL;
  int result = MPI_IDENT;
  for (int rank = 0; rank < first.size(); ++rank) {
    const int there = second.rank_of(first.world_rank(rank));
    if (there == MPI_UNDEFINED) return MPI_UNEQUAL;
    if (there != rank) result = MPI_SIMILAR;
  }
  return result;
}

std::shared_ptr<const Group> make_block_group(int first, JobShape shape, int self) {
  return std::make_shared<BlockGroup>(first, shape, self);
}

std::shared_ptr<const Group> make_cyclic_group(JobShape job, int self) {
  if (job.is_even()) return std::make_shared<CyclicGroup>(job, self);
  std::vector<int> world_ranks(static_cast<size_t>(job.ranks));
  std::iota(world_ranks.begin(), world_ranks.end(), 0);
  std::ranges::stable_sort(world_ranks, {},
                           [&](int rank) { return rank - job.first_rank(job.node_of(rank)); });
  return make_listed_group(std::move(world_ranks), job, self);
}

std::shared_ptr<const Group> make_listed_group(std::vector<int> world_ranks, JobShape job, int self) {
  return std::make_shared<ListedGroup>(std::move(world_ranks), job, self);
}

}  // namespace bdmpi::mpi
