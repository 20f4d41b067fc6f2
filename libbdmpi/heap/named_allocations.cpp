// BDMPI_sbmalloc's allocations are malloc's, with an index that finds one from any address within it.
#include <cstdlib>
#include <map>
#include <mutex>

#include "libbdmpi/heap/hints.hpp"

namespace bdmpi::heap {
namespace {

std::mutex mutex;

// Never destroyed: the program's own destructors may still free.
std::map<std::byte*, size_t>& sizes() {
  static auto* const index = new std::map<std::byte*, size_t>;
  return *index;
}

}  // namespace

void* named_allocate(size_t bytes) { return named_reallocate(nullptr, bytes); }

void* named_reallocate(void* address, size_t bytes) {
  const std::lock_guard lock(mutex);
  auto entry = sizes().extract(static_cast<std::byte*>(address));
  void* moved = std::realloc(address, std::max<size_t>(bytes, 1));
  if (moved != nullptr) {
    sizes()[static_cast<std::byte*>(moved)] = bytes;
  } else {
    sizes().insert(std::move(entry));
  }
  return moved;
}

void named_free(void* address) {
  const std::lock_guard lock(mutex);
  sizes().erase(static_cast<std::byte*>(address));
  std::free(address);
}

std::span<std::byte> allocation_at(void* address) {
  auto* byte = static_cast<std::byte*>(address);
  const std::lock_guard lock(mutex);
  if (auto after = sizes().upper_bound(byte); after != sizes().begin()) {
    const auto& [start, size] = *--after;
    if (byte < start + size) return {start, size};
  }
  return {};
}

}  // namespace bdmpi::heap
