// Tells from a rank's running totals that it reads far more than it can be using. No I/O.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "libbdmpi/heap/extent_table.hpp"

namespace bdmpi::heap {

class ThrashAlarm {
 public:
  // A program that had gone through this much would most likely have been found computing at some timer
  // interrupt. One that only adds up many arrays is missed now and then, so each alarm that ends makes the
  // next need more.
  static constexpr uint64_t kLeastEvidence = 48 * kMiB;
  static constexpr uint64_t kMostEvidence = 16 * kLeastEvidence;

  struct Totals {
    uint64_t bytes_read;  // In page faults.
    uint64_t major_faults;
    Duration computed;
  };

  // One alarm can be chance. The second in a row confirms it.
  enum class Verdict : uint8_t { kNone, kSuspected, kConfirmed };

  Verdict check(const Totals& now) {
    const uint64_t read = excess(now.bytes_read, before_.bytes_read);
    const bool has_computed = now.computed != before_.computed;
    if (!has_computed && read < evidence_) return Verdict::kNone;
    // A pass over an array is read ahead by the kernel, and so has few major faults.
    const bool is_scattered = (now.major_faults - before_.major_faults) * 3 * kExtentBytes >= read;
    before_ = now;
    const bool was_raised = std::exchange(is_raised_, !has_computed && is_scattered);
    if (is_raised_) return was_raised ? Verdict::kConfirmed : Verdict::kSuspected;
    if (was_raised) evidence_ = std::min(4 * evidence_, kMostEvidence);
    return Verdict::kNone;
  }

 private:
  Totals before_{};
  uint64_t evidence_ = kLeastEvidence;
  bool is_raised_ = false;
};

}  // namespace bdmpi::heap
