// An ordered set of processes, and how they lie on the nodes.
#pragma once

#include <mpi.h>

#include <memory>
#include <vector>

#include "common/job_shape.hpp"

namespace bdmpi::mpi {

// Immutable. Its nodes are those that hold a member, numbered in the order of their first members; a node's
// members are numbered in rank order. A node's first member is its leader.
class Group {
 public:
  // Where this process is. Its rank is MPI_UNDEFINED if it is no member.
  struct Place {
    int rank;
    int node;
    int index;
  };

  virtual ~Group() = default;

  int size() const { return size_; }
  int nodes() const { return nodes_; }
  int rank() const { return place_.rank; }
  int node() const { return place_.node; }
  int index() const { return place_.index; }
  int local_size() const { return members(node()); }
  int leader(int node) const { return member(node, 0); }

  // Whether each node's members have consecutive ranks, so that node order is rank order.
  bool in_node_order() const { return in_node_order_; }

  std::vector<int> world_ranks() const;

  virtual int world_rank(int rank) const = 0;
  virtual int rank_of(int world) const = 0;  // MPI_UNDEFINED if it is no member.
  virtual int members(int node) const = 0;
  virtual int member(int node, int index) const = 0;  // Its rank.

 protected:
  int size_ = 0;
  int nodes_ = 0;
  bool in_node_order_ = true;
  Place place_{MPI_UNDEFINED, 0, 0};
};

// MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL.
int compare(const Group& first, const Group& second);

// In each of these, `self` is this process's world rank. The first two take constant memory, and need
// it to be a member.

// The world ranks from `first` on, which lie on their nodes as `shape` says.
std::shared_ptr<const Group> make_block_group(int first, JobShape shape, int self);

// The whole job, by local index and then by node.
std::shared_ptr<const Group> make_cyclic_group(JobShape job, int self);

std::shared_ptr<const Group> make_listed_group(std::vector<int> world_ranks, JobShape job, int self);

}  // namespace bdmpi::mpi
