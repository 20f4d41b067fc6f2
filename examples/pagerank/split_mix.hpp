// SplitMix64: random numbers that are a hash of a counter, so that a stream costs nothing to start.
#pragma once

#include <cstdint>

class SplitMix {
 public:
  using result_type = uint64_t;

  explicit SplitMix(uint64_t start) : counter_(start) {}

  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() { return UINT64_MAX; }
  uint64_t operator()() { return mix(counter_ += 0x9e3779b97f4a7c15); }

  static uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

 private:
  uint64_t counter_;
};
