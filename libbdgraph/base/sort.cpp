#include "libbdgraph/base/sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>

namespace bdgraph {
namespace {

template <class T>
void vector_sort(T* values, size_t count) {
  thread_local const hwy::Sorter sorter;
  // It takes some hundred nanoseconds to start.
  constexpr size_t kFew = 24;
  count <= kFew ? std::sort(values, values + count) : sorter(values, count, hwy::SortAscending());
}

}  // namespace

void sort(std::span<uint32_t> values) { vector_sort(values.data(), values.size()); }
void sort(std::span<uint64_t> values) { vector_sort(values.data(), values.size()); }
void sort(std::span<KeyedValue> values) {
  vector_sort(reinterpret_cast<hwy::uint128_t*>(values.data()), values.size());
}

void make_set(std::vector<uint32_t>& values) {
  sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace bdgraph
