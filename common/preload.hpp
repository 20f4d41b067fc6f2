// What the master and libbdmpi both know about standing in for another MPI library.
#pragma once

#include <array>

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

// What scripts and programs read to learn their place under Hydra or Open MPI. A slave is given them all.
struct PlaceVariable {
  enum Meaning { kRank, kRanks, kLocalRank, kLocalRanks };

  const char* name;
  Meaning meaning;
};
inline constexpr auto kPlaceVariables = std::to_array<PlaceVariable>({
    {"PMI_RANK", PlaceVariable::kRank},
    {"PMI_SIZE", PlaceVariable::kRanks},
    {"MPI_LOCALRANKID", PlaceVariable::kLocalRank},
    {"MPI_LOCALNRANKS", PlaceVariable::kLocalRanks},
    {"OMPI_COMM_WORLD_RANK", PlaceVariable::kRank},
    {"OMPI_COMM_WORLD_SIZE", PlaceVariable::kRanks},
    {"OMPI_UNIVERSE_SIZE", PlaceVariable::kRanks},
    {"OMPI_COMM_WORLD_LOCAL_RANK", PlaceVariable::kLocalRank},
    {"OMPI_COMM_WORLD_NODE_RANK", PlaceVariable::kLocalRank},
    {"OMPI_COMM_WORLD_LOCAL_SIZE", PlaceVariable::kLocalRanks},
});

// All that the master sets for a slave and that libbdmpi needs, besides LD_PRELOAD.
inline constexpr std::array kSlaveVariables{
    kPreloadVariable, kRankVariable,     kProgramVariable, "BDMPI_SIZE",     "BDMPI_BUDGET",
    "BDMPI_SCRATCH",  "BDMPI_ALLOWANCE", "BDMPI_CLAIM",    kPmiVariables[0], kPmiVariables[1],
    kPmiVariables[2], kPmiVariables[3],  kPmiVariables[4], kPmiVariables[5], kPmiVariables[6]};

// The library that refuses the calls of later MPICHs, below BDMPI's folder of libraries.
inline constexpr const char* kLaterCalls = "bdmpi/libbdmpi_later.so";

}  // namespace bdmpi
