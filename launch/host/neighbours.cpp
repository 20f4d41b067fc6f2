// A lock covers one byte, whose place spells the claim. From the top bit down: 1, then the fields below.
#include "launch/host/neighbours.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "common/linux.hpp"

namespace bdmpi {
namespace {

constexpr int kSizeBits = 23;   // Up to 8 TiB.
constexpr int kOwnerBits = 14;  // Tells equal claims apart.
constexpr uint64_t kLargestSize = (uint64_t{1} << kSizeBits) - 1;
constexpr uint64_t kFirstPlace = uint64_t{1} << (2 * kSizeBits + 1 + kOwnerBits);

constexpr uint64_t kRoomToStart = 32 * kMiB;

uint64_t place_of(const MemoryClaim& claim) {
  const auto size = [](uint64_t bytes) { return std::min(round_up(bytes, kMiB) / kMiB, kLargestSize); };
  const uint64_t fields =
      (size(claim.bytes) << kSizeBits | size(claim.anonymous)) << 1 | (claim.wants_more ? 1 : 0);
  return kFirstPlace | fields << kOwnerBits | static_cast<uint64_t>(getpid()) % (1U << kOwnerBits);
}

MemoryClaim claim_at(uint64_t place) {
  const uint64_t fields = place >> kOwnerBits;
  return {(fields >> (kSizeBits + 1) & kLargestSize) * kMiB, (fields >> 1 & kLargestSize) * kMiB,
          (fields & 1) != 0};
}

struct flock lock_on(short kind, uint64_t first, uint64_t end) {
  return {kind, SEEK_SET, static_cast<off_t>(first), static_cast<off_t>(end - first), 0};
}

}  // namespace

Neighbours::Neighbours(const std::string& limit_file)
    : file_(open(limit_file.c_str(), O_RDONLY | O_CLOEXEC)) {}

// The new lock comes first, so for an instant a neighbour may count both, but never neither.
void Neighbours::publish(const MemoryClaim& claim) {
  const uint64_t place = place_of(claim);
  struct flock lock = lock_on(F_RDLCK, place, place + 1);
  if (place == place_ || fcntl(file_.get(), F_OFD_SETLK, &lock) != 0) return;
  const uint64_t old = std::exchange(place_, place);
  lock = lock_on(F_UNLCK, old, old + 1);
  fcntl(file_.get(), F_OFD_SETLK, &lock);
}

std::vector<MemoryClaim> Neighbours::claims() const {
  std::vector<MemoryClaim> found;
  find(kFirstPlace, 2 * kFirstPlace, found);
  return found;
}

// The kernel names any one lock in the range. One that covers more than a byte is no claim.
void Neighbours::find(uint64_t first, uint64_t end, std::vector<MemoryClaim>& found) const {
  struct flock lock = lock_on(F_WRLCK, first, end);
  if (first == end || fcntl(file_.get(), F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK ||
      lock.l_len != 1)
    return;
  const auto place = static_cast<uint64_t>(lock.l_start);
  found.push_back(claim_at(place));
  find(first, place, found);
  find(place + 1, end, found);
}

uint64_t share_of(uint64_t total, bool wants_more, const std::vector<MemoryClaim>& neighbours) {
  const uint64_t equal = total / (neighbours.size() + 1);
  for (const MemoryClaim& other : neighbours) {
    const uint64_t wish = other.wants_more ? equal : wants_more ? 2 * other.bytes + kRoomToStart : 0;
    total = excess(total, std::max(other.bytes, std::min(equal, wish)));
  }
  return total;
}

}  // namespace bdmpi
