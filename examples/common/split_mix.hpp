// SplitMix64: random numbers that are a hash of a counter, so that a stream costs nothing to start.
#pragma once

#include <cstdint>
#include <cstring>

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

  // A checksum is the sum of these, so that it can be added up in any order.
  static uint64_t checksum_term(uint64_t place, double value) {
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return mix(mix(place) ^ bits);
  }

 private:
  uint64_t counter_;
};
