// Sizes and times, as the whole project counts them.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include "support/namespace.hpp"

namespace support {

inline constexpr uint64_t kKiB = 1024;
inline constexpr uint64_t kMiB = 1024 * kKiB;
inline constexpr uint64_t kGiB = 1024 * kMiB;
inline constexpr uint64_t kPageBytes =
    BDMPI_PAGE_BYTES;  // The kernel's, which a master checks when it starts.
inline constexpr size_t kCacheLine = 64;

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;
using Instant = Clock::time_point;

constexpr uint64_t round_down(uint64_t value, uint64_t unit) { return value / unit * unit; }
constexpr uint64_t round_up(uint64_t value, uint64_t unit) { return round_down(value + unit - 1, unit); }

// By how much `value` is above `limit`; zero when it is not.
constexpr uint64_t excess(uint64_t value, uint64_t limit) { return value > limit ? value - limit : 0; }

// "512 B", "1.5 MiB", "3.02 GiB": for messages.
std::string format_bytes(uint64_t bytes);

}  // namespace support
