// Which loans (see loans.hpp) are mapped, and which have ended. No system calls. Needs Space::mutex().
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <optional>

namespace bdmpi::heap {

// Loans are numbered from 1.
class LoanBook {
 public:
  unsigned stints_since_loan = 0;

  // Copying page by page is several times slower than a plain copy. Writing one's own block of an in-place
  // Allgather is not enough to matter.
  bool pays() const { return 4 * written_ <= borrowed_; }
  void note_written_extent() { ++written_; }

  // Zero if the book is full.
  uint8_t open(uint64_t token, uint64_t extents) {
    const int index = std::countr_one(mapped_ | ended_);
    if (index == kMostLoans) return 0;
    entries_[static_cast<size_t>(index)] = {token, extents};
    borrowed_ += extents;
    stints_since_loan = 0;
    mapped_ |= 1U << index;
    return static_cast<uint8_t>(index + 1);
  }

  void unmap_extent(uint8_t loan) {
    if (--entries_[loan - 1U].extents != 0) return;
    mapped_ &= ~(1U << (loan - 1));
    ended_ |= 1U << (loan - 1);
  }

  std::optional<uint64_t> take_ended() {
    if (ended_ == 0) return std::nullopt;
    const int index = std::countr_zero(ended_.load());
    ended_ &= ~(1U << index);
    return entries_[static_cast<size_t>(index)].token;
  }

  uint64_t mapped_extents() const {
    uint64_t total = 0;
    for (const Entry& entry : entries_) total += entry.extents;
    return total;
  }
  uint64_t extents_ever_borrowed() const { return borrowed_; }
  bool any_mapped() const { return mapped_ != 0; }
  bool any_ended() const { return ended_.load(std::memory_order_relaxed) != 0; }  // Needs no lock.

 private:
  static constexpr int kMostLoans = 32;

  struct Entry {
    uint64_t token;
    uint64_t extents;
  };

  std::array<Entry, kMostLoans> entries_{};
  uint64_t borrowed_ = 0;
  uint64_t written_ = 0;
  uint32_t mapped_ = 0;
  std::atomic<uint32_t> ended_ = 0;
};

}  // namespace bdmpi::heap
