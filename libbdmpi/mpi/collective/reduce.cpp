// Reduce: Allreduce's tree and fold, and so the same bits, with the fold on the root.
// Cost: ranks - 1 combinations; a message a node. Only the root waits.
#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/to_root.hpp"

namespace bdmpi::mpi {
namespace {

Signature signature_of(uint64_t bytes, const Reduction& reduction, int root) {
  return {CollectiveKind::kReduce, root, reduction.op, bytes};
}

class Reduce final : public ToRoot {
 public:
  Reduce(Runtime& runtime, Comm& comm, const Buffer& own, const Buffer& recv, const Reduction& reduction,
         int root)
      : ToRoot(runtime, comm, signature_of(own.bytes(), reduction, root)),
        combiner_(store(), reduction),
        type_(reduction.type),
        recv_(recv) {
    deposit(combiner_, {{}, &own});
  }

  void before_blocking() override { recv_.forget(); }

  bool redirect(const Buffer& recv, const Signature& expected, const Datatype* type) {
    if (signature() != expected || type_ != type) return false;
    recv_ = recv;
    return true;
  }

 private:
  void complete() override {
    if (!is_root()) return;
    const Blob result = fold(combiner_);
    expect_size(result, recv_.bytes());
    result.read(0, recv_);
  }

  Combiner combiner_;
  const Datatype* type_;
  Buffer recv_;
};

}  // namespace

Started start_reduce(Runtime& runtime, Comm& comm, const Buffer& send, const Buffer& recv,
                     const Reduction& reduction, int root) {
  return std::make_unique<Reduce>(runtime, comm, send, recv, reduction, root);
}

bool redirect_reduce(Request& request, const Buffer& recv, uint64_t bytes, const Reduction& reduction,
                     int root) {
  auto* reduce = dynamic_cast<Reduce*>(&request);
  return reduce != nullptr && reduce->redirect(recv, signature_of(bytes, reduction, root), reduction.type);
}

}  // namespace bdmpi::mpi
