// Positive reals with 20 bits of exponent and 44 of fraction, held in 64 bits that sort as they do. The
// number of shortest paths across a mesh of a million vertices is already too much for a double.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace bdgraph::wide {

inline constexpr int kFractionBits = 44;
inline constexpr uint64_t kUnit = uint64_t{1} << kFractionBits;
inline constexpr int64_t kBias = int64_t{1} << 19;
inline constexpr uint64_t kOne = kBias << kFractionBits;
// Up to this, a sum of 2^32 of them and the inverse of that are in range too.
inline constexpr int64_t kMostExponent = kBias - 128;

constexpr int64_t exponent(uint64_t real) { return static_cast<int64_t>(real >> kFractionBits) - kBias; }

// One of them may be 0.
constexpr uint64_t add(uint64_t a, uint64_t b) {
  const uint64_t high = std::max(a, b);
  const uint64_t low = std::min(a, b);
  const int64_t shift = std::min<int64_t>(exponent(high) - exponent(low), 63);
  const uint64_t sum = (high % kUnit + kUnit) + ((low % kUnit + kUnit) >> shift);
  const uint64_t carry = sum / (2 * kUnit);
  return (high / kUnit + carry) * kUnit + (sum >> carry) % kUnit;
}

// Each of these also multiplies by 2^scale. What is too small for a double becomes 0.
constexpr double to_double(uint64_t real, int64_t scale) {
  const int64_t biased = exponent(real) + scale + 1023;
  return biased <= 0 ? 0 : std::bit_cast<double>((biased * kUnit + real % kUnit) << 8);
}
constexpr uint64_t from_double(double real, int64_t scale) {
  return ((std::bit_cast<uint64_t>(real) + 128) >> 8) + (kBias - 1023 + scale) * kUnit;
}

}  // namespace bdgraph::wide
