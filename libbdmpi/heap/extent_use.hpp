// How a program has been using one extent, and what follows from that. No system calls.
#pragma once

#include <array>
#include <cstdint>

#include "common/holdings.hpp"
#include "common/turn_plan.hpp"

namespace bdmpi::heap {

inline constexpr uint64_t kExtentPages = kExtentBytes / kPageBytes;

// What one look at the page tables shows, in pages.
struct Sighting {
  uint16_t mapped;
  uint16_t referenced;  // Since the look before. Of a huge page, all or none.
  uint16_t dirty;
  bool is_huge_page;
};

// Times are on the rank's clock, which counts its CPU time. All zeros is an extent that was never used.
class ExtentUse {
 public:
  void note_look(Sighting seen, Duration now);
  void note_resident(uint64_t pages, Duration now);
  void note_eviction() { seen_ = {}, resident_ = 0; }
  void forget_density() { volume_ = peak_ = 0; }
  void note_birth(Duration now) { *this = {}, last_ = arrived_ = now; }

  // Returns the pages that the stint touched, counted once for each look.
  uint64_t end_stint();

  uint64_t resident_bytes() const { return resident_ * kPageBytes; }
  const Sighting& seen() const { return seen_; }
  bool is_used_in_stint() const { return pages_in_stint_ != 0; }

  // Whether it was used before each of the last so many looks of this stint.
  bool is_used_in_last(unsigned looks) const { return (~recent_ & ((1U << looks) - 1)) == 0; }

  // Whether the last look found it in use and the one before did not, and whether either did.
  bool has_just_begun() const { return is_in_use_ && !was_in_use_; }
  bool was_used_lately() const { return is_in_use_ || was_in_use_; }

  // Whether this stint keeps coming back to it.
  bool is_reused() const;

  // Whether few of its pages are used, and whether many more than those are in memory.
  bool is_sparse() const { return volume_ < kExtentPages / 2; }
  bool is_mostly_idle() const;

  // How long until it is used again, at a guess.
  Duration next_use(Duration now) const;

  // How long it has been in memory.
  Duration stay(Duration now) const { return now - arrived_; }

 private:
  Duration last_{};
  Duration arrived_{};
  std::array<uint32_t, 3> pauses_{};  // The latest ones between uses, in microseconds.
  Sighting seen_{};
  uint16_t resident_ = 0;
  uint16_t volume_ = 0;  // The pages touched in its last few uses.
  uint16_t peak_ = 0;    // The most in one of them.
  uint8_t uses_ = 0;     // Since it arrived.
  uint16_t pages_in_stint_ = 0;
  uint8_t recent_ = 0;  // A bit for each look of this stint, with the last one lowest.
  bool was_used_ = false;
  bool is_in_use_ = false;  // At the last look, and at the one before.
  bool was_in_use_ = false;
};

}  // namespace bdmpi::heap
