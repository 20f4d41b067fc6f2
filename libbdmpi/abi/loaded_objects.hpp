// The program and the libraries that the dynamic loader has mapped. Nothing here allocates.
#pragma once

#include <link.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "support/file_name.hpp"

namespace bdmpi::abi {

struct Range {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  bool holds(uintptr_t address) const { return address >= begin && address < end; }
};

template <class T>
T* at(uintptr_t address) {
  return reinterpret_cast<T*>(address);
}

// In the order in which they were loaded.
template <class Visit>
void for_each_object(Visit visit) {
  const auto call = [](dl_phdr_info* object, size_t, void* data) {
    (*static_cast<Visit*>(data))(*object);
    return 0;
  };
  dl_iterate_phdr(call, &visit);
}

inline Range segment_of(const dl_phdr_info& object, uint32_t type, uint32_t flags = 0) {
  for (const Elf64_Phdr& each : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    const uintptr_t begin = object.dlpi_addr + each.p_vaddr;
    if (each.p_type == type && (each.p_flags & flags) == flags) return {begin, begin + each.p_memsz};
  }
  return {};
}

class DynamicSection {
 public:
  explicit DynamicSection(const dl_phdr_info& object)
      : base_(object.dlpi_addr), entries_(at<const Elf64_Dyn>(segment_of(object, PT_DYNAMIC).begin)) {}

  template <class Visit>
  void for_each(int64_t tag, Visit visit) const {
    for (const Elf64_Dyn* entry = entries_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) visit(entry->d_un.d_val);
    }
  }

  // Zero if there is no such entry.
  uintptr_t value(int64_t tag) const {
    uintptr_t found = 0;
    for_each(tag, [&](uintptr_t each) { found = each; });
    return found;
  }

  // The loader makes these addresses absolute only where the table is writable.
  uintptr_t address(int64_t tag) const { return value(tag) < base_ ? value(tag) + base_ : value(tag); }

  // All symbols, and a front part of them that has every undefined one.
  std::pair<std::span<const Elf64_Sym>, size_t> symbols() const {
    const auto* first = at<const Elf64_Sym>(address(DT_SYMTAB));
    if (value(DT_GNU_HASH) == 0) {
      const size_t count = value(DT_HASH) == 0 ? 0 : at<const uint32_t>(address(DT_HASH))[1];
      return {{first, count}, count};
    }
    const auto* table = at<const uint32_t>(address(DT_GNU_HASH));
    const uint32_t unhashed = table[1];
    const std::span buckets(table + 4 + size_t{2} * table[2], table[0]);
    const uint32_t* chains = buckets.data() + buckets.size();
    uint32_t last = buckets.empty() ? 0 : std::ranges::max(buckets);
    if (last < unhashed) return {{first, unhashed}, unhashed};
    while ((chains[last - unhashed] & 1) == 0) ++last;
    return {{first, last + 1}, unhashed};
  }

  std::string_view text(uintptr_t offset) const { return at<const char>(address(DT_STRTAB) + offset); }

 private:
  uintptr_t base_;
  const Elf64_Dyn* entries_;
};

}  // namespace bdmpi::abi
