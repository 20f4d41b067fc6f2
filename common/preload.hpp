// What the master and libbdmpi both know about standing in for another MPI library.
#pragma once

#include <array>
#include <string_view>

namespace bdmpi {

// The end of LD_PRELOAD that the master added.
inline constexpr const char* kPreloadVariable = "BDMPI_PRELOAD";

inline constexpr const char* kRankVariable = "BDMPI_RANK";
inline constexpr const char* kProgramVariable = "BDMPI_APPNUM";

// These lead any MPI but libbdmpi to the master's trap.
inline constexpr std::array kPmiVariables{"PMI_PORT",
                                          "PMI_ID",
                                          "PMI_FD",
                                          "PMIX_NAMESPACE",
                                          "PMIX_RANK",
                                          "PMIX_SERVER_URI2",
                                          "OMPI_MCA_orte_local_daemon_uri"};

// All that the master sets for a slave, besides LD_PRELOAD.
inline constexpr std::array kSlaveVariables{
    kPreloadVariable, kRankVariable,     kProgramVariable, "BDMPI_SIZE",     "BDMPI_BUDGET",
    "BDMPI_SCRATCH",  "BDMPI_ALLOWANCE", "BDMPI_CLAIM",    kPmiVariables[0], kPmiVariables[1],
    kPmiVariables[2], kPmiVariables[3],  kPmiVariables[4], kPmiVariables[5], kPmiVariables[6]};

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
