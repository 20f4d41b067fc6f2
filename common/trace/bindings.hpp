// The libraries that only pass a program's calls on to MPI, and the interpreter that runs its scripts.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "support/file_name.hpp"

namespace bdmpi::trace {

inline bool is_binding(std::string_view path) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"/libmpichfort.", "/libmpifort.", "/libmpichcxx.", "/libmpicxx.", "/libmpi_", "/libmpi.", "/libmpich.",
       "/libbdmpi", "/libboost_mpi", "/mpi4py/"});
  return std::ranges::any_of(kNames, [&](auto name) { return path.find(name) != std::string_view::npos; });
}

inline bool is_python(std::string_view path) {
  const std::string_view name = file_name(path);
  return name == "python" || name.starts_with("python3") || name.starts_with("libpython3");
}

}  // namespace bdmpi::trace
