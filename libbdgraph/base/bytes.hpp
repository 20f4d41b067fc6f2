// Raw memory: views of it, loads from it, and what numbers look like in it.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "support/buffer.hpp"
#include "support/units.hpp"

namespace bdgraph {

static_assert(std::endian::native == std::endian::little, "stored numbers are little-endian");

// The unit of direct I/O and of stored formats, whatever the size of the processor's pages.
inline constexpr uint64_t kPage = 4 * kKiB;

constexpr uint64_t units_for(uint64_t count, uint64_t unit) { return (count + unit - 1) / unit; }
constexpr uint64_t page_floor(uint64_t bytes) { return bytes / kPage * kPage; }
constexpr uint64_t page_ceiling(uint64_t bytes) { return units_for(bytes, kPage) * kPage; }

template <class T>
T load(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

// GCC drops a function or a loop that does nothing but __builtin_prefetch.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

template <class T>
Bytes bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

template <class Container>
Bytes contents_of(const Container& values) {
  return std::as_bytes(std::span(values));
}

// The bytes that a number needs, and the number that the first `width` of eight readable bytes hold.
constexpr unsigned width_of(uint64_t number) { return (std::bit_width(number) + 7) / 8; }
inline uint64_t load_narrow(const std::byte* address, unsigned width) {
  return load<uint64_t>(address) & ((uint64_t{1} << 4 * width << 4 * width) - 1);
}

// Turns a real number into a whole one that sorts as it does, and back.
constexpr uint64_t ordered_bits(double real) {
  const auto bits = std::bit_cast<uint64_t>(real);
  return bits >> 63 != 0 ? ~bits : bits | uint64_t{1} << 63;
}
constexpr double from_ordered_bits(uint64_t bits) {
  return std::bit_cast<double>(bits >> 63 != 0 ? bits & ~(uint64_t{1} << 63) : ~bits);
}

// The nearest whole number to one from 0 to 2^62, with no call of the library.
constexpr int64_t nearest(double real) { return (static_cast<int64_t>(2 * real) + 1) / 2; }

// SplitMix64's finaliser, a bijection.
constexpr uint64_t mix(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// XXH3, 64 bits, seed 0.
uint64_t checksum(Bytes bytes);

}  // namespace bdgraph
