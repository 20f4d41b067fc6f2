// Merge: Reduce's tree over sparse vectors, each stored as (id, packed value) entries in ascending order.
// Cost: an entry is copied once for each level of its node's tree and each later node; a message a node.
// Only the root waits.
#include <cstring>

#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/to_root.hpp"

namespace bdmpi::mpi {
namespace {

class EntryReader {
 public:
  EntryReader(const Blob& blob, uint64_t entry_bytes)
      : blob_(blob), entry_bytes_(entry_bytes), chunk_(blob.size(), entry_bytes) {
    refill();
  }

  bool done() const { return chunk_start_ + at_ >= blob_.size(); }
  std::byte* value() const { return chunk_.data() + at_ + sizeof(int); }
  int id() const {
    int result = 0;
    std::memcpy(&result, chunk_.data() + at_, sizeof(int));
    return result;
  }

  void next() {
    at_ += entry_bytes_;
    if (at_ < chunk_.size()) return;
    chunk_start_ += std::exchange(at_, 0);
    refill();
  }

 private:
  void refill() {
    if (!done())
      blob_.read(chunk_start_, chunk_.data(), std::min(chunk_.size(), blob_.size() - chunk_start_));
  }

  const Blob& blob_;
  uint64_t entry_bytes_;
  Chunk chunk_;
  uint64_t chunk_start_ = 0;
  uint64_t at_ = 0;
};

class EntryWriter {
 public:
  EntryWriter(MessageStore& store, uint64_t most_bytes, uint64_t entry_bytes)
      : blob_(store, most_bytes), entry_bytes_(entry_bytes), chunk_(most_bytes, entry_bytes) {}

  // Returns where the entry's value goes.
  std::byte* add(int id) {
    if (at_ == chunk_.size()) flush();
    std::byte* entry = chunk_.data() + std::exchange(at_, at_ + entry_bytes_);
    std::memcpy(entry, &id, sizeof(int));
    return entry + sizeof(int);
  }

  Blob close() {
    flush();
    blob_.shrink(written_);
    return std::move(blob_);
  }

 private:
  void flush() {
    if (at_ != 0) blob_.write(written_, chunk_.data(), at_);
    written_ += std::exchange(at_, 0);
  }

  Blob blob_;
  uint64_t entry_bytes_;
  Chunk chunk_;
  uint64_t written_ = 0;
  uint64_t at_ = 0;
};

class SparseCombiner final : public Combiner {
 public:
  using Combiner::Combiner;

  uint64_t value_bytes() const { return reduction_.type->size; }
  uint64_t entry_bytes() const { return sizeof(int) + value_bytes(); }

  Blob combine(Partial left, Partial right) override {
    if (left.size() == 0) return std::move(right.blob);
    if (right.size() == 0) return std::move(left.blob);
    EntryReader lefts(left.blob, entry_bytes());
    EntryReader rights(right.blob, entry_bytes());
    EntryWriter merged(store_, left.size() + right.size(), entry_bytes());
    while (!lefts.done() || !rights.done()) {
      if (!lefts.done() && !rights.done() && lefts.id() == rights.id()) {
        reduction_.apply(lefts.value(), rights.value(), value_bytes());
        lefts.next();
      }
      EntryReader& lower = rights.done() || (!lefts.done() && lefts.id() < rights.id()) ? lefts : rights;
      std::memcpy(merged.add(lower.id()), lower.value(), value_bytes());
      lower.next();
    }
    return merged.close();
  }
};

class Merge final : public ToRoot {
 public:
  Merge(Runtime& runtime, Comm& comm, const SparseVector& own, const SparseVector& recv, size_t* length,
        const Reduction& reduction, int root)
      : ToRoot(runtime, comm, {CollectiveKind::kMerge, root, reduction.op, reduction.type->size}),
        combiner_(store(), reduction),
        recv_(recv),
        length_(length) {
    const uint64_t value_bytes = combiner_.value_bytes();
    EntryWriter entries(store(), own.values.count * combiner_.entry_bytes(), combiner_.entry_bytes());
    for (uint64_t i = 0; i < own.values.count; ++i) {
      reduction.type->pack(own.values.base, i * value_bytes, entries.add(own.ids[i]), value_bytes);
    }
    deposit(combiner_, {entries.close()});
  }

 private:
  void complete() override {
    if (!is_root()) return;
    const Blob result = fold(combiner_);
    *length_ = result.size() / combiner_.entry_bytes();
    if (*length_ > recv_.values.count) {
      fail(MPI_ERR_TRUNCATE, "the result has ", *length_, " ids, but recvcount is ", recv_.values.count);
    }
    const uint64_t value_bytes = combiner_.value_bytes();
    EntryReader entries(result, combiner_.entry_bytes());
    for (uint64_t i = 0; i < *length_; ++i, entries.next()) {
      recv_.ids[i] = entries.id();
      recv_.values.type->unpack(recv_.values.base, i * value_bytes, entries.value(), value_bytes);
    }
  }

  SparseCombiner combiner_;
  SparseVector recv_;
  size_t* length_;
};

}  // namespace

Started start_merge(Runtime& runtime, Comm& comm, const SparseVector& send, const SparseVector& recv,
                    size_t* length, const Reduction& reduction, int root) {
  return std::make_unique<Merge>(runtime, comm, send, recv, length, reduction, root);
}

}  // namespace bdmpi::mpi
