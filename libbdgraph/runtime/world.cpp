#include "libbdgraph/runtime/world.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <exception>
#include <map>
#include <numeric>

namespace bdgraph {
namespace {

// Values are read at random, which on small pages is mostly misses of the TLB. Shared memory seldom gets huge
// pages by default, but from Linux 6.1 on it can ask for them where it has a page already.
void use_huge_pages(std::byte* bytes, uint64_t size, int first, int step) {
  constexpr uint64_t kHugePage = 2 * kMiB;
  constexpr int kPopulateRead = 22;  // Older headers lack these two.
  constexpr int kCollapse = 25;
  for (uint64_t at = -reinterpret_cast<uintptr_t>(bytes) % kHugePage + first * kHugePage;
       at + kHugePage <= size; at += step * kHugePage) {
    if (madvise(bytes + at, kPage, kPopulateRead) != 0 || madvise(bytes + at, kHugePage, kCollapse) != 0)
      return;
  }
}

}  // namespace

World::World() {
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &within);
  MPI_Comm_rank(within, &local);
  MPI_Comm_split(MPI_COMM_WORLD, is_leader() ? 0 : MPI_UNDEFINED, rank, &leaders);
  if (is_leader()) MPI_Comm_rank(leaders, &part);
  MPI_Bcast(&part, 1, MPI_INT, 0, within);

  std::vector<int> part_of(size);
  MPI_Allgather(&part, 1, MPI_INT, part_of.data(), 1, MPI_INT, MPI_COMM_WORLD);
  members.resize(1 + *std::ranges::max_element(part_of));
  for (int other = 0; other < size; ++other) members[part_of[other]].push_back(other);
}

std::vector<int> World::hosts() const {
  if (parts() == 1) return {0};
  char name[256] = {};
  gethostname(name, sizeof name - 1);
  const uint64_t mine = checksum(bytes_of(name));
  std::vector<uint64_t> of_rank(size);
  MPI_Allgather(&mine, 1, MPI_UINT64_T, of_rank.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
  std::map<uint64_t, int> numbers;
  std::vector<int> of_part;
  of_part.reserve(members.size());
  for (const std::vector<int>& ranks : members)
    of_part.push_back(numbers.try_emplace(of_rank[ranks[0]], numbers.size()).first->second);
  return of_part;
}

void World::sync() const {
  std::atomic_thread_fence(std::memory_order_release);
  MPI_Barrier(within);
  std::atomic_thread_fence(std::memory_order_acquire);
}

void World::combine(std::span<uint64_t> values, MPI_Op op) const {
  std::atomic_thread_fence(std::memory_order_release);
  // MPICH 4.0 compares unsigned numbers as signed ones anyway. Those that are compared here are below 2^63.
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()),
                op == MPI_SUM ? MPI_UINT64_T : MPI_INT64_T, op, MPI_COMM_WORLD);
  std::atomic_thread_fence(std::memory_order_acquire);
}

void World::send(Bytes bytes, int to) {
  MPI_Send_c(bytes.data(), std::ssize(bytes), MPI_BYTE, to, kPlainTag, MPI_COMM_WORLD);
}

std::vector<std::byte> World::receive(int from, int tag) {
  MPI_Status status;
  MPI_Count size = 0;
  MPI_Probe(from, tag, MPI_COMM_WORLD, &status);
  MPI_Get_count_c(&status, MPI_BYTE, &size);
  std::vector<std::byte> bytes(size);
  MPI_Recv_c(bytes.data(), size, MPI_BYTE, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return bytes;
}

std::string broadcast(std::string text, MPI_Comm ranks) {
  uint64_t size = text.size();
  MPI_Bcast(&size, 1, MPI_UINT64_T, 0, ranks);
  text.resize(size);
  MPI_Bcast(text.data(), static_cast<int>(size), MPI_CHAR, 0, ranks);
  return text;
}

Exchange::Exchange(const std::vector<uint64_t>& counts) {
  counts_[0].assign(counts.begin(), counts.end());
  counts_[1].resize(counts.size());
  MPI_Alltoall(counts_[0].data(), 1, MPI_COUNT, counts_[1].data(), 1, MPI_COUNT, MPI_COMM_WORLD);
  for (int side = 0; side < 2; ++side) {
    starts_[side].resize(counts.size() + 1);
    std::partial_sum(counts_[side].begin(), counts_[side].end(), starts_[side].begin() + 1);
  }
}

void Exchange::run(const void* out, void* in, int item_bytes) const {
  const marks::Region region("exchange");
  for (size_t rank = 0; rank < counts_[0].size(); ++rank)
    marks::messages(static_cast<int>(rank), counts_[0][rank], counts_[0][rank] * item_bytes);
  MPI_Datatype item = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(item_bytes, MPI_BYTE, &item);
  MPI_Type_commit(&item);
  // MPICH takes two null buffers for one that is passed twice.
  std::byte spare{};
  MPI_Alltoallv_c(out, counts_[0].data(), starts_[0].data(), item, in != nullptr ? in : &spare,
                  counts_[1].data(), starts_[1].data(), item, MPI_COMM_WORLD);
  MPI_Type_free(&item);
}

SharedBytes::SharedBytes(const World& world, uint64_t bytes) {
  auto size = static_cast<MPI_Aint>(world.is_leader() ? page_ceiling(bytes + sizeof(uint64_t)) : 0);
  int unit = 1;
  MPI_Win_allocate_shared(size, unit, MPI_INFO_NULL, world.within, &bytes_, &window_);
  MPI_Win_shared_query(window_, 0, &size, &unit, &bytes_);
  // Each rank has its share of the pages cleared, and then maps the others'.
  use_huge_pages(bytes_, size, world.local, world.locals());
  world.sync();
  if (world.locals() > 1) use_huge_pages(bytes_, size, 0, 1);
}

SharedBytes::~SharedBytes() {
  // The other ranks would not join a rank that is failing.
  if (std::uncaught_exceptions() == 0) MPI_Win_free(&window_);
}

}  // namespace bdgraph
