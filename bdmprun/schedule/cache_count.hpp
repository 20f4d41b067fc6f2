// How much of a rank's scratch file is in the page cache. A count visits every folio, which with small pages
// takes milliseconds for each GiB, so between counts the figure is carried forward. No system calls.
#pragma once

#include <algorithm>
#include <optional>

#include "support/units.hpp"

namespace bdmpi {

class CacheCount {
 public:
  // The rank's own totals. A page that comes in raises one or both.
  struct Signs {
    uint64_t mapped = 0;
    uint64_t read = 0;
  };

  // Nothing if it is time for a count.
  std::optional<uint64_t> estimate(Instant now, Signs signs) const {
    const uint64_t growth = std::max(excess(signs.mapped, signs_.mapped), excess(signs.read, signs_.read));
    const uint64_t doubt = growth + excess(signs_.mapped, signs.mapped);
    if (now >= due_ || doubt > bytes_ / kPartsInDoubt) return std::nullopt;
    return bytes_ + growth;
  }

  void note_count(uint64_t bytes, Signs signs, Instant now, Duration cost) {
    bytes_ = bytes;
    signs_ = signs;
    due_ = now + kPartsPerCount * cost;
  }

  // The master has read or dropped pages itself.
  void forget() { due_ = {}; }

 private:
  // An estimate is wrong by no more than the master keeps free, and counts take as much time as a rank's
  // looks.
  static constexpr uint64_t kPartsInDoubt = 64;
  static constexpr int kPartsPerCount = 40;

  uint64_t bytes_ = 0;
  Signs signs_;
  Instant due_;
};

}  // namespace bdmpi
