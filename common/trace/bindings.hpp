// The libraries that only pass a program's calls on to MPI.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace bdmpi::trace {

inline bool is_binding(std::string_view path) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"/libmpichfort.", "/libmpifort.", "/libmpichcxx.", "/libmpicxx.", "/libmpi_", "/libmpi.", "/libmpich.",
       "/libbdmpi", "/libboost_mpi", "/mpi4py/"});
  return std::ranges::any_of(kNames, [&](auto name) { return path.find(name) != std::string_view::npos; });
}

}  // namespace bdmpi::trace
