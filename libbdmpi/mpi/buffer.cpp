#include "libbdmpi/mpi/buffer.hpp"

#include <memory>

#include "support/units.hpp"

namespace bdmpi::mpi {
namespace {

// From this length on, a system call for each run costs less than one more copy.
constexpr uint64_t kLongRun = 32 * kKiB;

// Calls use(offset, staging, bytes) for each piece of `total` bytes.
template <class Use>
void in_pieces(uint64_t total, Use use) {
  std::array<std::byte, 4 * kKiB> small;
  if (total <= small.size()) return use(0, small.data(), total);
  const uint64_t most = std::min(total, 64 * kKiB);
  const auto staging = std::make_unique_for_overwrite<std::byte[]>(most);
  for (uint64_t offset = 0; offset < total; offset += most) {
    use(offset, staging.get(), std::min(most, total - offset));
  }
}

std::byte* displaced(std::byte* base, int64_t by) {
  return reinterpret_cast<std::byte*>(reinterpret_cast<intptr_t>(base) + by);
}

}  // namespace

void Buffer::pack_scattered(FunctionRef<void(uint64_t, const std::byte*, uint64_t)> sink) const {
  if (type->mean_run() >= kLongRun) {
    uint64_t offset = 0;
    return type->for_each_run(0, bytes(), [&](int64_t at, uint64_t run) {
      sink(offset, displaced(base, at), run);
      offset += run;
    });
  }
  in_pieces(bytes(), [&](uint64_t offset, std::byte* staging, uint64_t piece) {
    type->pack(base, offset, staging, piece);
    sink(offset, staging, piece);
  });
}

void Buffer::unpack_scattered(uint64_t total,
                              FunctionRef<void(uint64_t, std::byte*, uint64_t)> source) const {
  if (type->mean_run() >= kLongRun) {
    uint64_t offset = 0;
    return type->for_each_run(0, total, [&](int64_t at, uint64_t run) {
      heap::overwritten_now(displaced(base, at), run);
      source(offset, displaced(base, at), run);
      offset += run;
    });
  }
  in_pieces(total, [&](uint64_t offset, std::byte* staging, uint64_t piece) {
    source(offset, staging, piece);
    type->unpack(base, offset, staging, piece);
  });
}

}  // namespace bdmpi::mpi
