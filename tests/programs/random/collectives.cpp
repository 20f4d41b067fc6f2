// Every collective, with random types, counts, roots and layouts: in place or not; blocking, nonblocking or
// persistent; within a group, between two, or among neighbours.
#include <algorithm>

#include "tests/programs/random/step.hpp"

// The three calls of a collective.
#define FORMS(name, lower) MPI_##name, MPI_I##lower, MPI_##name##_init

namespace {

// Blocks in a shuffled order, with gaps between them.
struct Layout {
  Layout(std::vector<int> block_counts, Draw& draw) : counts(std::move(block_counts)), starts(counts.size()) {
    std::vector<int> order;
    const bool dense = draw.one_in(3);
    for (int block = 0; block < static_cast<int>(counts.size()); ++block) {
      order.insert(order.begin() + (dense ? block : draw.below(block + 1)), block);
    }
    for (const int block : order) {
      starts[block] = total + (dense ? 0 : draw.below(5));
      total = starts[block] + counts[block];
    }
  }

  template <class Offset>
  std::vector<Offset> in_bytes(const Type& type) const {
    std::vector<Offset> offsets(starts.begin(), starts.end());
    for (Offset& offset : offsets) offset *= type.extent;
    return offsets;
  }

  std::vector<int> counts;
  std::vector<int> starts;
  int total = 0;
};

// The ranks that a neighbourhood collective's blocks come from and go to.
struct Neighbors {
  explicit Neighbors(const Step& step) {
    int kind = MPI_UNDEFINED;
    MPI_Topo_test(step.comm, &kind);
    exist = kind != MPI_UNDEFINED;
    int in = 0;
    int out = 0;
    sources.reserve(1);  // MPICH refuses a null array, even for no ranks.
    destinations.reserve(1);
    if (kind == MPI_CART) {
      MPI_Cartdim_get(step.comm, &in);
      sources.resize(2 * static_cast<size_t>(in));
      for (int axis = 0; axis < in; ++axis) {
        MPI_Cart_shift(step.comm, axis, 1, &sources[2 * axis], &sources[2 * axis + 1]);
      }
      destinations = sources;
    } else if (kind == MPI_GRAPH) {
      MPI_Graph_neighbors_count(step.comm, step.rank, &in);
      sources.resize(in);
      MPI_Graph_neighbors(step.comm, step.rank, in, sources.data());
      destinations = sources;
    } else if (kind == MPI_DIST_GRAPH) {
      MPI_Dist_graph_neighbors_count(step.comm, &in, &out, &kind);
      sources.resize(in);
      destinations.resize(out);
      MPI_Dist_graph_neighbors(step.comm, in, sources.data(), MPI_UNWEIGHTED, out, destinations.data(),
                               MPI_UNWEIGHTED);
    }
  }

  bool exist = false;
  std::vector<int> sources;
  std::vector<int> destinations;
};

class Collective {
 public:
  explicit Collective(Step& step)
      : step_(step),
        type_(draw_type(step.shared)),
        handle_(type_.handle),
        op_(step.shared.one_of(type_.ops)),
        root_side_(step.inter ? step.shared.below(2) : step.side),
        root_rank_(step.shared.below(step.size_of(root_side_))),
        in_place_(step.shared.one_in(3) && !step.inter),
        seed_(step.shared.bits()),
        neighbors_(step) {}

  void run() {
    struct Kind {
      const char* name;
      void (Collective::*call)();
    };
    static constexpr Kind kKinds[] = {{"barrier", &Collective::barrier},
                                      {"bcast", &Collective::bcast},
                                      {"reduce", &Collective::reduce},
                                      {"allreduce", &Collective::allreduce},
                                      {"reduce_scatter", &Collective::reduce_scatter},
                                      {"reduce_scatter_block", &Collective::reduce_scatter_block},
                                      {"scan", &Collective::scan},
                                      {"exscan", &Collective::exscan},
                                      {"gather", &Collective::gather},
                                      {"gatherv", &Collective::gatherv},
                                      {"scatter", &Collective::scatter},
                                      {"scatterv", &Collective::scatterv},
                                      {"allgather", &Collective::allgather},
                                      {"allgatherv", &Collective::allgatherv},
                                      {"alltoall", &Collective::alltoall},
                                      {"alltoallv", &Collective::alltoallv},
                                      {"alltoallw", &Collective::alltoallw}};
    static constexpr Kind kNeighborKinds[] = {{"neighbor_allgather", &Collective::neighbor_allgather},
                                              {"neighbor_allgatherv", &Collective::neighbor_allgatherv},
                                              {"neighbor_alltoall", &Collective::neighbor_alltoall},
                                              {"neighbor_alltoallv", &Collective::neighbor_alltoallv},
                                              {"neighbor_alltoallw", &Collective::neighbor_alltoallw}};
    const bool among_neighbors = neighbors_.exist && step_.shared.one_in(2);
    if (among_neighbors) in_place_ = false;
    const Kind kind = among_neighbors ? step_.shared.one_of(kNeighborKinds) : step_.shared.one_of(kKinds);
    step_.label += std::string(" ") + kind.name + (in_place_ ? " in-place " : " ") + type_.name;
    (this->*kind.call)();
    step_.label += " counts " + std::to_string(send_.count()) + "/" + std::to_string(receive_.count());
    step_.digest.add(send_.digest());
    step_.digest.add(receive_.digest());
  }

 private:
  template <class Blocking, class Nonblocking, class Persistent, class... Arguments>
  void call(Blocking blocking, Nonblocking nonblocking, Persistent persistent, Arguments... arguments) {
    MPI_Request request = MPI_REQUEST_NULL;
    const int form = step_.shared.below(5);
    const bool is_nonblocking = form == 2 || form == 3;
    step_.label += is_nonblocking ? " nonblocking" : form == 4 ? " persistent" : "";
    if (form < 2 || only_blocking) {
      blocking(arguments..., step_.comm);
    } else if (is_nonblocking) {
      nonblocking(arguments..., step_.comm, &request);
    } else {
      persistent(arguments..., step_.comm, MPI_INFO_NULL, &request);
      for (int starts = in_place_ ? 1 : 2; starts > 0; --starts) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
      }
      MPI_Request_free(&request);
    }
    if (is_nonblocking) complete(request);
  }

  // Another collective may overlap this one, which some ranks finish before it and others after.
  void complete(MPI_Request& request) {
    const auto finish = [&] {
      if (step_.own.one_in(2)) MPI_Wait(&request, MPI_STATUS_IGNORE);
      for (int done = 0; done == 0;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    };
    const bool finish_first = step_.own.one_in(3);
    if (finish_first) finish();
    if (step_.shared.one_in(3)) run_collective(step_);
    if (!finish_first) finish();
  }

  int most_blocks() const { return std::max(step_.size, step_.peers); }
  int whole_count() { return type_.draw_count(step_.shared); }
  int block_count() { return type_.draw_count(step_.shared, most_blocks()); }

  // What a rank of one side sends: to `receiver`, or to all alike.
  int count_from(int side, int sender, int receiver = -1) const {
    if (in_place_ && receiver >= 0 && sender > receiver)
      std::swap(sender, receiver);  // They swap equal blocks.
    Draw draw{seed_, static_cast<uint64_t>(side), static_cast<uint64_t>(sender),
              static_cast<uint64_t>(receiver)};
    return type_.draw_count(draw, most_blocks());
  }

  std::vector<int> all_peers() const {
    std::vector<int> ranks(step_.peers);
    for (int rank = 0; rank < step_.peers; ++rank) ranks[rank] = rank;
    return ranks;
  }

  int own_count() const { return count_from(step_.side, step_.rank); }

  Layout layout_from(std::vector<int> senders, int receiver = -1) {
    for (int& each : senders) each = count_from(step_.peer_side(), each, receiver);
    return {std::move(senders), step_.own};
  }

  Layout layout_to(std::vector<int> receivers) {
    for (int& each : receivers) each = count_from(step_.side, step_.rank, each);
    return {std::move(receivers), step_.own};
  }

  void allocate(int send_count, int receive_count) {
    send_ = Buffer(type_, send_count, step_.own.bits());
    receive_ = Buffer(type_, receive_count, step_.own.bits());
  }

  bool at_root() const { return step_.side == root_side_ && step_.rank == root_rank_; }
  int root() const {
    if (!step_.inter || step_.side != root_side_) return root_rank_;
    return at_root() ? MPI_ROOT : MPI_PROC_NULL;
  }

  void* source() { return in_place_ ? MPI_IN_PLACE : send_.data(); }
  void* source_to_root() { return at_root() ? source() : send_.data(); }
  void* target_from_root() { return at_root() && in_place_ ? MPI_IN_PLACE : receive_.data(); }

  // MPI leaves it open whether a lone operand of a logical op becomes 0 or 1, or stays as it is.
  int prepare_reduction(int count, bool is_prefix = false) {
    const bool has_lone_operand = is_prefix || step_.size == 1 || step_.peers == 1;
    if (has_lone_operand && (op_ == MPI_LAND || op_ == MPI_LOR || op_ == MPI_LXOR)) op_ = MPI_BXOR;
    allocate(count, count);
    return count;
  }

  void barrier() { call(FORMS(Barrier, barrier)); }

  void bcast() {
    allocate(0, whole_count());
    call(FORMS(Bcast, bcast), receive_.data(), receive_.count(), handle_, root());
  }

  void reduce() {
    const int count = prepare_reduction(whole_count());
    // MPICH 4.0 crashes on a large reduction in place at any other root.
    if (in_place_) root_rank_ = 0;
    call(FORMS(Reduce, reduce), source_to_root(), at_root() ? receive_.data() : nullptr, count, handle_, op_,
         root());
  }

  void allreduce() {
    const int count = prepare_reduction(whole_count());
    call(FORMS(Allreduce, allreduce), source(), receive_.data(), count, handle_, op_);
  }

  void reduce_scatter() {
    int left = prepare_reduction(whole_count());
    Draw draw{seed_, static_cast<uint64_t>(step_.side)};
    std::vector<int> counts(step_.size);
    for (int& count : counts) left -= count = draw.one_in(4) ? 0 : draw.below(left / 2 + 1);
    counts[draw.below(step_.size)] += left;
    call(FORMS(Reduce_scatter, reduce_scatter), source(), receive_.data(), counts.data(), handle_, op_);
    if (in_place_) receive_.keep(counts[step_.rank]);
  }

  void reduce_scatter_block() {
    const int count = type_.draw_count(step_.shared, step_.size * step_.peers) * step_.peers;
    prepare_reduction(count * step_.size);
    call(FORMS(Reduce_scatter_block, reduce_scatter_block), source(), receive_.data(), count, handle_, op_);
    if (in_place_) receive_.keep(count);
  }

  void scan() {
    if (step_.inter) return allreduce();
    const int count = prepare_reduction(whole_count(), true);
    call(FORMS(Scan, scan), source(), receive_.data(), count, handle_, op_);
  }

  void exscan() {
    if (step_.inter) return reduce();
    const int count = prepare_reduction(whole_count(), true);
    call(FORMS(Exscan, exscan), source(), receive_.data(), count, handle_, op_);
    if (step_.rank == 0) receive_.keep(0);
  }

  void gather() {
    const int count = block_count();
    allocate(count, at_root() ? count * step_.peers : 0);
    call(FORMS(Gather, gather), source_to_root(), count, handle_, receive_.data(), count, handle_, root());
  }

  void gatherv() {
    const Layout to = layout_from(all_peers());
    allocate(own_count(), at_root() ? to.total : 0);
    call(FORMS(Gatherv, gatherv), source_to_root(), send_.count(), handle_, receive_.data(),
         at_root() ? to.counts.data() : nullptr, at_root() ? to.starts.data() : nullptr, handle_, root());
  }

  void scatter() {
    const int count = block_count();
    allocate(at_root() ? count * step_.peers : 0, count);
    call(FORMS(Scatter, scatter), send_.data(), count, handle_, target_from_root(), count, handle_, root());
  }

  void scatterv() {
    const Layout from = layout_from(all_peers());
    allocate(at_root() ? from.total : 0, own_count());
    call(FORMS(Scatterv, scatterv), send_.data(), at_root() ? from.counts.data() : nullptr,
         at_root() ? from.starts.data() : nullptr, handle_, target_from_root(), receive_.count(), handle_,
         root());
  }

  void allgather() {
    const int count = block_count();
    allocate(count, count * step_.peers);
    call(FORMS(Allgather, allgather), source(), count, handle_, receive_.data(), count, handle_);
  }

  void allgatherv() {
    Layout to = layout_from(all_peers());
    if (step_.peers == 1) to.starts[0] = 0;  // MPICH 4.0 ignores the displacement of a lone member.
    allocate(own_count(), to.total);
    call(FORMS(Allgatherv, allgatherv), source(), send_.count(), handle_, receive_.data(), to.counts.data(),
         to.starts.data(), handle_);
  }

  void alltoall() {
    const int count = block_count();
    allocate(count * step_.peers, count * step_.peers);
    call(FORMS(Alltoall, alltoall), source(), count, handle_, receive_.data(), count, handle_);
  }

  template <class... Forms>
  void exchange_v(const Layout& from, const Layout& to, Forms... forms) {
    allocate(from.total, to.total);
    call(forms..., source(), from.counts.data(), from.starts.data(), handle_, receive_.data(),
         to.counts.data(), to.starts.data(), handle_);
  }

  template <class Count, class Offset, class... Forms>
  void exchange_w(const Layout& from, const Layout& to, Forms... forms) {
    allocate(from.total, to.total);
    // MPICH 4.0 checks an entry for each member, however few of them are neighbours.
    const size_t entries = from.counts.size() + to.counts.size() + step_.size;
    std::vector<Count> sent(from.counts.begin(), from.counts.end());
    std::vector<Count> received(to.counts.begin(), to.counts.end());
    sent.resize(entries);
    received.resize(entries);
    const std::vector<MPI_Datatype> types(entries, handle_);
    call(forms..., source(), sent.data(), from.in_bytes<Offset>(type_).data(), types.data(), receive_.data(),
         received.data(), to.in_bytes<Offset>(type_).data(), types.data());
  }

  void alltoallv() {
    const Layout from = layout_to(all_peers());
    exchange_v(from, layout_from(all_peers(), step_.rank), FORMS(Alltoallv, alltoallv));
  }

  void alltoallw() {
    const Layout from = layout_to(all_peers());
    exchange_w<int, int>(from, layout_from(all_peers(), step_.rank), FORMS(Alltoallw, alltoallw));
  }

  int in_degree() const { return static_cast<int>(neighbors_.sources.size()); }

  void neighbor_allgather() {
    const int count = block_count();
    allocate(count, count * in_degree());
    call(FORMS(Neighbor_allgather, neighbor_allgather), send_.data(), count, handle_, receive_.data(), count,
         handle_);
  }

  void neighbor_allgatherv() {
    const Layout to = layout_from(neighbors_.sources);
    allocate(own_count(), to.total);
    call(FORMS(Neighbor_allgatherv, neighbor_allgatherv), send_.data(), send_.count(), handle_,
         receive_.data(), to.counts.data(), to.starts.data(), handle_);
  }

  void neighbor_alltoall() {
    const int count = block_count();
    allocate(count * static_cast<int>(neighbors_.destinations.size()), count * in_degree());
    call(FORMS(Neighbor_alltoall, neighbor_alltoall), send_.data(), count, handle_, receive_.data(), count,
         handle_);
  }

  void neighbor_alltoallv() {
    const Layout from = layout_to(neighbors_.destinations);
    exchange_v(from, layout_from(neighbors_.sources, step_.rank),
               FORMS(Neighbor_alltoallv, neighbor_alltoallv));
  }

  void neighbor_alltoallw() {
    const Layout from = layout_to(neighbors_.destinations);
    // On some directed graphs, MPICH 4.0's form with int counts disagrees with this one.
    exchange_w<MPI_Count, MPI_Aint>(from, layout_from(neighbors_.sources, step_.rank),
                                    MPI_Neighbor_alltoallw_c, MPI_Ineighbor_alltoallw_c,
                                    MPI_Neighbor_alltoallw_init_c);
  }

  Step& step_;
  const Type& type_;
  MPI_Datatype handle_;
  MPI_Op op_;
  int root_side_;
  int root_rank_;
  bool in_place_;
  uint64_t seed_;
  Neighbors neighbors_;
  Buffer send_{type_, 0, 0};
  Buffer receive_{type_, 0, 0};
};

}  // namespace

void run_collective(Step& step) { Collective(step).run(); }
