// Every constructor whose result does not depend on how the job is laid out, on both kinds of communicator.
#include <algorithm>

#include "tests/programs/random/step.hpp"

namespace {

// Some ranks of `size`, in a random order.
std::vector<int> draw_ranks(Draw draw, int size) {
  std::vector<int> ranks;
  for (int rank = 0; rank < size; ++rank) {
    if (!draw.one_in(5)) ranks.insert(ranks.begin() + draw.below(ranks.size() + 1), rank);
  }
  return ranks;
}

void dup(Step& step, Communicator& child) { MPI_Comm_dup(step.comm, &child.handle); }

void idup(Step& step, Communicator& child) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (only_blocking) {
    dup(step, child);
  } else {
    MPI_Comm_idup(step.comm, &child.handle, &request);
  }
  run_collective(step);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void split(Step& step, Communicator& child) {
  const int colour = step.own.one_in(8) ? MPI_UNDEFINED : step.own.below(3) / 2 * 1000;
  MPI_Comm_split(step.comm, colour, step.own.below(5) - 2, &child.handle);
  child.key += colour;
}

void from_group(Step& step, Communicator& child, bool all_call) {
  const std::vector<int> ranks =
      draw_ranks(Draw{step.shared.bits(), static_cast<uint64_t>(step.side)}, step.size);
  MPI_Group whole = MPI_GROUP_NULL;
  MPI_Group part = MPI_GROUP_NULL;
  MPI_Comm_group(step.comm, &whole);
  MPI_Group_incl(whole, static_cast<int>(ranks.size()), ranks.data(), &part);
  if (all_call) {
    MPI_Comm_create(step.comm, part, &child.handle);
  } else if (std::count(ranks.begin(), ranks.end(), step.rank) != 0) {
    MPI_Comm_create_group(step.comm, part, 5, &child.handle);
  }
  MPI_Group_free(&part);
  MPI_Group_free(&whole);
}

void create(Step& step, Communicator& child) { from_group(step, child, true); }
void create_group(Step& step, Communicator& child) { from_group(step, child, false); }

// The ranks are shuffled and cut in two.
void intercomm(Step& step, Communicator& child) {
  const std::vector<int> ranks = draw_ranks(Draw{step.shared.bits()}, step.size);
  const auto members = static_cast<int>(ranks.size());
  if (members < 2) return;
  const int cut = 1 + step.shared.below(members - 1);
  const int leaders[] = {step.shared.below(cut), cut + step.shared.below(members - cut)};
  const auto place = static_cast<int>(std::find(ranks.begin(), ranks.end(), step.rank) - ranks.begin());
  child.side = place < cut ? 0 : 1;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(step.comm, place == members ? MPI_UNDEFINED : child.side, place, &half);
  if (half == MPI_COMM_NULL) return;
  MPI_Intercomm_create(half, leaders[child.side] - child.side * cut, step.comm,
                       ranks[leaders[1 - child.side]], 3, &child.handle);
  MPI_Comm_free(&half);
}

void merge(Step& step, Communicator& child) {
  MPI_Intercomm_merge(step.comm, step.side ^ step.shared.below(2), &child.handle);
  child.side = 0;
}

// MPICH 4.0 is no oracle for a periodic axis of fewer than three ranks.
void cart(Step& step, Communicator& child) {
  const int axes = 1 + step.shared.below(3);
  int sizes[3] = {};
  int periods[3] = {};
  int remain[3] = {};
  MPI_Dims_create(std::max(1, step.size - step.shared.below(2)), axes, sizes);
  for (int axis = 0; axis < axes; ++axis) {
    periods[axis] = step.shared.one_in(2) && sizes[axis] > 2 ? 1 : 0;
    remain[axis] = axis == 0 || step.shared.one_in(2) ? 1 : 0;
  }
  MPI_Cart_create(step.comm, axes, sizes, periods, 0, &child.handle);
  if (child.handle == MPI_COMM_NULL || step.shared.one_in(2)) return;
  MPI_Comm whole = child.handle;
  MPI_Cart_sub(whole, remain, &child.handle);
  MPI_Comm_free(&whole);
}

// The other ends of a rank's edges, with loops. Unless `directed`, edges come in opposite pairs. None is
// repeated, since MPICH 4.0 would match those in reverse.
std::vector<int> draw_edges(uint64_t seed, int rank, int size, bool directed, bool outgoing) {
  std::vector<int> ends;
  for (int other = 0; other < size; ++other) {
    const bool first = directed ? outgoing : rank < other;
    Draw draw{seed, static_cast<uint64_t>(first ? rank : other), static_cast<uint64_t>(first ? other : rank)};
    if (!draw.one_in(3)) ends.push_back(other);
  }
  if (rank % 2 == 1) std::reverse(ends.begin(), ends.end());
  return ends;
}

void graph(Step& step, Communicator& child) {
  const uint64_t seed = step.shared.bits();
  const int size = std::max(1, step.size - step.shared.below(2));
  std::vector<int> index;
  std::vector<int> edges;
  edges.reserve(1);  // MPICH refuses a null array, even of no edges.
  for (int rank = 0; rank < size; ++rank) {
    for (const int end : draw_edges(seed, rank, size, false, true)) edges.push_back(end);
    index.push_back(static_cast<int>(edges.size()));
  }
  MPI_Graph_create(step.comm, size, index.data(), edges.data(), 0, &child.handle);
}

void dist_graph(Step& step, Communicator& child) {
  const uint64_t seed = step.shared.bits();
  const std::vector<int> in = draw_edges(seed, step.rank, step.size, true, false);
  const std::vector<int> out = draw_edges(seed, step.rank, step.size, true, true);
  MPI_Dist_graph_create_adjacent(step.comm, static_cast<int>(in.size()), in.data(), MPI_UNWEIGHTED,
                                 static_cast<int>(out.size()), out.data(), MPI_UNWEIGHTED, MPI_INFO_NULL, 0,
                                 &child.handle);
}

// Frees the group.
void digest_members(Step& step, MPI_Group group) {
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  int size = 0;
  MPI_Group_size(group, &size);
  for (int rank = 0; rank < size; ++rank) {
    int in_world = -1;
    MPI_Group_translate_ranks(group, 1, &rank, world, &in_world);
    step.digest.add(in_world);
  }
  MPI_Group_free(&group);
  MPI_Group_free(&world);
}

struct Constructor {
  const char* name;
  void (*call)(Step&, Communicator&);
};

}  // namespace

Communicator derive(Step& step) {
  static constexpr Constructor kFromIntra[] = {{"dup", dup},
                                               {"idup", idup},
                                               {"split", split},
                                               {"create", create},
                                               {"create_group", create_group},
                                               {"cart", cart},
                                               {"graph", graph},
                                               {"dist_graph", dist_graph},
                                               {"intercomm", intercomm},
                                               {"intercomm", intercomm}};
  static constexpr Constructor kFromInter[] = {
      {"dup", dup}, {"idup", idup}, {"split", split}, {"create", create}, {"merge", merge}};
  const Constructor constructor =
      step.inter ? step.shared.one_of(kFromInter) : step.shared.one_of(kFromIntra);
  step.label += std::string(" ") + constructor.name;
  Communicator child{MPI_COMM_NULL, step.shared.bits(), step.side};
  constructor.call(step, child);
  if (child.handle == MPI_COMM_NULL) return child;

  int answer = 0;
  MPI_Comm_compare(step.comm, child.handle, &answer);
  step.digest.add(answer);
  MPI_Topo_test(child.handle, &answer);
  step.digest.add(answer);
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm_group(child.handle, &group);
  digest_members(step, group);
  MPI_Comm_test_inter(child.handle, &answer);
  if (answer != 0) {
    MPI_Comm_remote_group(child.handle, &group);
    digest_members(step, group);
  }
  return child;
}
