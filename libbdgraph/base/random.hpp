// Random numbers that are the same everywhere: SplitMix64.
#pragma once

#include "libbdgraph/base/bytes.hpp"

namespace bdgraph {

class Random {
 public:
  explicit Random(uint64_t seed) : counter_(mix(seed)) {}
  // One of many streams from a seed, so that it does not matter which rank draws from it, or when.
  Random(uint64_t seed, uint64_t stream) : Random(mix(seed) + stream) {}

  uint64_t operator()() { return mix(counter_ += 0x9e3779b97f4a7c15); }
  uint64_t below(uint64_t bound) { return static_cast<__uint128_t>((*this)()) * bound >> 64; }
  // From 0 up to 1.
  double fraction() { return static_cast<double>(static_cast<int64_t>((*this)() >> 11)) * 0x1p-53; }

  template <class List>
  void shuffle(List& list) {
    for (size_t size = list.size(); size > 1; --size) std::swap(list[size - 1], list[below(size)]);
  }

 private:
  uint64_t counter_;
};

}  // namespace bdgraph
