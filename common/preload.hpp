// What the master and libbdmpi both know about standing in for another MPI library.
#pragma once

#include <string_view>

namespace bdmpi {

// The end of LD_PRELOAD that the master added.
inline constexpr const char* kPreloadVariable = "BDMPI_PRELOAD";

// The library that refuses the calls of later MPICHs, below BDMPI's folder of libraries.
inline constexpr const char* kLaterCalls = "bdmpi/libbdmpi_later.so";

inline constexpr const char* kOpenMpiAdvice =
    "is linked to Open MPI, whose binary interface is not MPICH's; rebuild it with bdmpicc, bdmpicxx or "
    "bdmpifort";

// Open MPI 2 is libmpi.so.20 and later releases are libmpi.so.40. Its other libraries have an underscore.
constexpr bool is_open_mpi(std::string_view file_name) {
  return file_name.starts_with("libmpi.so.20") || file_name.starts_with("libmpi.so.40") ||
         file_name.starts_with("libmpi_mpifh.so") || file_name.starts_with("libmpi_usempi");
}

}  // namespace bdmpi
