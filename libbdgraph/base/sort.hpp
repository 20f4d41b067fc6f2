// Vectorised sorts, ascending.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace bdgraph {

// Ordered by key, then by value.
struct alignas(16) KeyedValue {
  uint64_t value;
  uint64_t key;
};

void sort(std::span<uint32_t> values);
void sort(std::span<uint64_t> values);
void sort(std::span<KeyedValue> values);

// Sorts them, and drops repeats.
void make_set(std::vector<uint32_t>& values);

}  // namespace bdgraph
