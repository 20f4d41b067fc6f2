// Every collective of the subset, with random types, counts, roots and layouts, in place or not.
#include <algorithm>

#include "tests/programs/random/step.hpp"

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

  std::vector<int> counts;
  std::vector<int> starts;
  int total = 0;
};

class Collective {
 public:
  explicit Collective(Step& step)
      : step_(step),
        comm_(step.comm),
        type_(draw_type(step.shared)),
        handle_(type_.handle),
        op_(step.shared.one_of(type_.ops)),
        root_(step.shared.below(step.size)),
        in_place_(step.shared.one_in(3)) {}

  void run() {
    struct Form {
      const char* name;
      void (Collective::*call)();
    };
    static constexpr Form kForms[] = {
        {"barrier", &Collective::barrier},     {"bcast", &Collective::bcast},
        {"reduce", &Collective::reduce},       {"allreduce", &Collective::allreduce},
        {"scan", &Collective::scan},           {"exscan", &Collective::exscan},
        {"gather", &Collective::gather},       {"gatherv", &Collective::gatherv},
        {"scatter", &Collective::scatter},     {"scatterv", &Collective::scatterv},
        {"allgather", &Collective::allgather}, {"allgatherv", &Collective::allgatherv},
        {"alltoall", &Collective::alltoall},   {"alltoallv", &Collective::alltoallv}};
    const Form form = step_.shared.one_of(kForms);
    step_.label += std::string(" ") + form.name + (in_place_ ? " in-place " : " ") + type_.name;
    (this->*form.call)();
    step_.label += " counts " + std::to_string(send_.count()) + "/" + std::to_string(receive_.count());
    step_.digest.add(send_.digest());
    step_.digest.add(receive_.digest());
  }

 private:
  int whole_count() { return type_.draw_count(step_.shared); }
  int block_count() { return type_.draw_count(step_.shared, step_.size); }

  Layout uneven_layout() {
    std::vector<int> counts(step_.size);
    std::generate(counts.begin(), counts.end(), [&] { return block_count(); });
    return {counts, step_.own};
  }

  void allocate(int send_count, int receive_count) {
    send_ = Buffer(type_, send_count, step_.own.bits());
    receive_ = Buffer(type_, receive_count, step_.own.bits());
  }

  bool at_root() const { return step_.rank == root_; }
  void* source() { return in_place_ ? MPI_IN_PLACE : send_.data(); }
  void* source_to_root() { return at_root() ? source() : send_.data(); }
  void* target_from_root() { return at_root() && in_place_ ? MPI_IN_PLACE : receive_.data(); }

  // MPI leaves it open whether a lone operand of a logical op becomes 0 or 1, or stays as it is.
  int prepare_reduction(bool has_lone_operand) {
    if (has_lone_operand && (op_ == MPI_LAND || op_ == MPI_LOR || op_ == MPI_LXOR)) op_ = MPI_BXOR;
    const int count = whole_count();
    allocate(count, count);
    return count;
  }

  void barrier() { MPI_Barrier(comm_); }

  void bcast() {
    allocate(0, whole_count());
    MPI_Bcast(receive_.data(), receive_.count(), handle_, root_, comm_);
  }

  void reduce() {
    const int count = prepare_reduction(step_.size == 1);
    // MPICH 4.0 crashes on a large reduction in place at any other root.
    if (in_place_) root_ = 0;
    MPI_Reduce(source_to_root(), at_root() ? receive_.data() : nullptr, count, handle_, op_, root_, comm_);
  }

  void allreduce() {
    const int count = prepare_reduction(step_.size == 1);
    MPI_Allreduce(source(), receive_.data(), count, handle_, op_, comm_);
  }

  void scan() {
    const int count = prepare_reduction(true);
    MPI_Scan(source(), receive_.data(), count, handle_, op_, comm_);
  }

  void exscan() {
    const int count = prepare_reduction(true);
    MPI_Exscan(source(), receive_.data(), count, handle_, op_, comm_);
    if (step_.rank == 0) receive_ = Buffer(type_, 0, 0);  // Its result is undefined.
  }

  void gather() {
    const int count = block_count();
    allocate(count, at_root() ? count * step_.size : 0);
    MPI_Gather(source_to_root(), count, handle_, receive_.data(), count, handle_, root_, comm_);
  }

  void gatherv() {
    const Layout to = uneven_layout();
    allocate(to.counts[step_.rank], at_root() ? to.total : 0);
    MPI_Gatherv(source_to_root(), send_.count(), handle_, receive_.data(),
                at_root() ? to.counts.data() : nullptr, at_root() ? to.starts.data() : nullptr, handle_,
                root_, comm_);
  }

  void scatter() {
    const int count = block_count();
    allocate(at_root() ? count * step_.size : 0, count);
    MPI_Scatter(send_.data(), count, handle_, target_from_root(), count, handle_, root_, comm_);
  }

  void scatterv() {
    const Layout from = uneven_layout();
    allocate(at_root() ? from.total : 0, from.counts[step_.rank]);
    MPI_Scatterv(send_.data(), at_root() ? from.counts.data() : nullptr,
                 at_root() ? from.starts.data() : nullptr, handle_, target_from_root(), receive_.count(),
                 handle_, root_, comm_);
  }

  void allgather() {
    const int count = block_count();
    allocate(count, count * step_.size);
    MPI_Allgather(source(), count, handle_, receive_.data(), count, handle_, comm_);
  }

  void allgatherv() {
    Layout to = uneven_layout();
    if (step_.size == 1) to.starts[0] = 0;  // MPICH 4.0 ignores the displacement of a lone member.
    allocate(to.counts[step_.rank], to.total);
    MPI_Allgatherv(source(), send_.count(), handle_, receive_.data(), to.counts.data(), to.starts.data(),
                   handle_, comm_);
  }

  void alltoall() {
    const int count = block_count();
    allocate(count * step_.size, count * step_.size);
    MPI_Alltoall(source(), count, handle_, receive_.data(), count, handle_, comm_);
  }

  void alltoallv() {
    const uint64_t seed = step_.shared.bits();
    const auto count_between = [&](uint64_t sender, uint64_t receiver) {
      if (in_place_ && sender > receiver) std::swap(sender, receiver);  // Each pair then swaps equal blocks.
      Draw draw{seed, sender, receiver};
      return type_.draw_count(draw, step_.size);
    };
    std::vector<int> sent;
    std::vector<int> received;
    for (int peer = 0; peer < step_.size; ++peer) {
      sent.push_back(count_between(step_.rank, peer));
      received.push_back(count_between(peer, step_.rank));
    }
    const Layout from(sent, step_.own);
    const Layout to(received, step_.own);
    allocate(from.total, to.total);
    MPI_Alltoallv(source(), from.counts.data(), from.starts.data(), handle_, receive_.data(),
                  to.counts.data(), to.starts.data(), handle_, comm_);
  }

  Step& step_;
  MPI_Comm comm_;
  const Type& type_;
  MPI_Datatype handle_;
  MPI_Op op_;
  int root_;
  bool in_place_;
  Buffer send_{type_, 0, 0};
  Buffer receive_{type_, 0, 0};
};

}  // namespace

void run_collective(Step& step) { Collective(step).run(); }
