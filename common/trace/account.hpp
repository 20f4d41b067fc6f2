// What a traced rank and its master tell each other.
#pragma once

#include <sys/time.h>

#include <atomic>
#include <cstdint>

#include "support/units.hpp"

namespace bdmpi::trace {

// Each rank's records pass to the master through a ring of this size in the segment.
inline constexpr uint32_t kRingBytes = 16 * kKiB;

// Its logbook follows the ring. Little of that is touched, unless the rank has many peers.
inline constexpr uint32_t kLogbookBytes = 84 * kKiB;

struct Account {
  // Bytes put into the ring and taken from it, modulo 2^32. Each side raises its count after it has copied.
  std::atomic<uint32_t> written;
  std::atomic<uint32_t> taken;  // A rank whose ring is full sleeps on it.

  // When the rank's wait ended, so that it began to wait for a slot. The rank clears it.
  std::atomic<Instant> ready_at;

  // From the rank, in nanoseconds: its waits for a slot that it lost in the middle of a turn.
  std::atomic<uint64_t> queued_outside_mpi;
  std::atomic<Instant> queued_at;  // Set during such a wait.

  // From the master, since the job began. Times are in nanoseconds.
  std::atomic<uint64_t> disk_wait_without_slot;
  std::atomic<uint64_t> disk_wait_with_slot;
  std::atomic<uint64_t> read_ahead_bytes;
  std::atomic<uint64_t> dropped_bytes;
  std::atomic<Instant> ended_at;

  void note_ready() {
    Instant none{};
    ready_at.compare_exchange_strong(none, Clock::now());
  }
};

constexpr uint64_t nanoseconds(Duration duration) {
  return duration.count() < 0 ? 0 : static_cast<uint64_t>(std::chrono::nanoseconds(duration).count());
}

constexpr uint64_t nanoseconds(const timeval& time) {
  return nanoseconds(std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec));
}

}  // namespace bdmpi::trace
