// Hints: strings by key, in the order in which they were first set.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bdmpi::mpi {

struct Info {
  // Null if the key is not set.
  const std::string* find(std::string_view key) const {
    for (const auto& entry : entries) {
      if (entry.first == key) return &entry.second;
    }
    return nullptr;
  }

  void set(std::string_view key, std::string_view value) {
    if (const std::string* old = find(key)) {
      const_cast<std::string&>(*old) = value;
    } else {
      entries.emplace_back(key, value);
    }
  }

  std::vector<std::pair<std::string, std::string>> entries;
};

}  // namespace bdmpi::mpi
