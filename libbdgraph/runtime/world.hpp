// The ranks of a job. Those that share memory form one part; a part holds one copy of the vertex values, and
// its first rank is its leader. Every call here is collective over the ranks that it concerns.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "libbdgraph/base/bytes.hpp"
#include "libbdgraph/runtime/marks.hpp"

namespace bdgraph {

enum Tag { kPlainTag, kValuesTag, kBatchTag };

class World {
 public:
  World();

  bool is_leader() const { return local == 0; }
  int locals() const { return static_cast<int>(members[part].size()); }
  int parts() const { return static_cast<int>(members.size()); }

  // The host of each part, numbered from 0 in the order of the parts.
  std::vector<int> hosts() const;

  // Within the part. What was written to shared memory before it is seen after it, as with combine().
  void sync() const;
  // Over all ranks, in place.
  void combine(std::span<uint64_t> values, MPI_Op op) const;
  uint64_t combined(uint64_t value, MPI_Op op) const {
    combine({&value, 1}, op);
    return value;
  }

  // From one rank to another, in order.
  static void send(Bytes bytes, int to);
  static std::vector<std::byte> receive(int from, int tag = kPlainTag);

  int rank = 0;
  int size = 0;
  int part = 0;
  int local = 0;
  std::vector<std::vector<int>> members;  // The ranks of each part. Rank 0 leads part 0.
  MPI_Comm within = MPI_COMM_NULL;
  MPI_Comm leaders = MPI_COMM_NULL;
};

// The text of the communicator's rank 0.
std::string broadcast(std::string text, MPI_Comm ranks);

// An exchange among all ranks, which can be repeated with the same counts.
class Exchange {
 public:
  // How many items this rank has for each rank.
  explicit Exchange(const std::vector<uint64_t>& counts);

  size_t incoming() const { return starts_[1].back(); }
  // Both are grouped by rank. The trace counts each item as a vertex message.
  template <class T>
  void run(const std::vector<T>& out, std::vector<T>& in) const {
    in.resize(incoming());
    run(out.data(), in.data(), sizeof(T));
  }

 private:
  void run(const void* out, void* in, int item_bytes) const;

  std::vector<MPI_Count> counts_[2];
  std::vector<MPI_Aint> starts_[2];
};

// Sends a rank's items to one rank of each other part, and returns those that came.
template <class T>
std::vector<T> from_other_parts(const World& world, const std::vector<T>& items) {
  std::vector<T> theirs;
  if (world.parts() == 1) return theirs;
  std::vector<uint64_t> counts(world.size);
  std::vector<T> copies;
  for (int part = 0; part < world.parts(); ++part) {
    if (part == world.part) continue;
    counts[world.members[part][world.local % world.members[part].size()]] = items.size();
    copies.insert(copies.end(), items.begin(), items.end());
  }
  Exchange(counts).run(copies, theirs);
  return theirs;
}

// One copy for the part, in an MPI window. It starts with no defined contents. Eight bytes more can be read.
class SharedBytes {
 public:
  SharedBytes(const World& world, uint64_t bytes);
  SharedBytes(const SharedBytes&) = delete;
  SharedBytes& operator=(const SharedBytes&) = delete;
  ~SharedBytes();

  std::byte* bytes() const { return bytes_; }

 private:
  std::byte* bytes_ = nullptr;
  MPI_Win window_ = MPI_WIN_NULL;
};

template <class T>
class Shared : public SharedBytes {
 public:
  Shared(const World& world, uint64_t count) : SharedBytes(world, count * sizeof(T)) {}
  Shared(const World& world, uint64_t count, T value) : Shared(world, count) {
    std::fill(data() + count * world.local / world.locals(),
              data() + count * (world.local + 1) / world.locals(), value);
    world.sync();
  }

  T* data() const { return reinterpret_cast<T*>(bytes()); }
  T& operator[](uint64_t i) const { return data()[i]; }
};

// For values that other ranks change meanwhile. They order nothing; World's calls do that.
template <class T>
T load_shared(T& value) {
  return __atomic_load_n(&value, __ATOMIC_RELAXED);
}

template <class T>
bool replace_shared(T& value, T& expected, T wanted) {
  return __atomic_compare_exchange_n(&value, &expected, wanted, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

template <class T>
void add_shared(T& value, T more) {
  __atomic_fetch_add(&value, more, __ATOMIC_RELAXED);
}

// True if `value` was above `bound`.
template <class T>
bool lower_shared(T& value, T bound) {
  for (T seen = load_shared(value); bound < seen;) {
    if (replace_shared(value, seen, bound)) return true;
  }
  return false;
}

}  // namespace bdgraph
