// The binary interfaces that BDMPI offers, and the libraries by which a program asks for each.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

namespace bdmpi {

enum class Interface { kMpich, kOpenMpi, kStandard };

constexpr const char* name_of(Interface interface) {
  if (interface == Interface::kMpich) return "MPICH";
  return interface == Interface::kOpenMpi ? "Open MPI" : "MPI 5's standard ABI";
}

// Debian's MPICH is libmpich.so.12; conda's, and MPICH's own default, is libmpi.so.12.
inline constexpr std::array kMpichStandIns{"libmpich.so.12", "libmpi.so.12"};
inline constexpr std::array kOpenMpiStandIns{"libmpi.so.40", "libmpi_mpifh.so.40"};
inline constexpr std::array kStandardStandIns{"libmpi_abi.so.1"};

// Their SONAMEs, which are their names in lib/bdmpi too. The loader takes a library that is already loaded
// for any request that matches its SONAME, whatever the run path says.
constexpr std::span<const char* const> stand_ins_of(Interface interface) {
  if (interface == Interface::kMpich) return kMpichStandIns;
  if (interface == Interface::kOpenMpi) return kOpenMpiStandIns;
  return kStandardStandIns;
}

// The interface of a library with that SONAME or file name, if it is one that BDMPI stands in for.
constexpr std::optional<Interface> interface_of(std::string_view name) {
  if (name.starts_with("libbdmpi.so")) return Interface::kMpich;
  for (const Interface interface : {Interface::kMpich, Interface::kOpenMpi, Interface::kStandard}) {
    for (const std::string_view soname : stand_ins_of(interface)) {
      if (name.starts_with(soname) && (name.size() == soname.size() || name[soname.size()] == '.')) {
        return interface;
      }
    }
  }
  return {};
}

constexpr bool is_old_open_mpi(std::string_view name) { return name.starts_with("libmpi.so.20"); }

inline constexpr const char* kOldOpenMpiAdvice =
    "is linked to Open MPI 2, and BDMPI runs programs of Open MPI 3 to 5; rebuild it with bdmpicc, bdmpicxx "
    "or "
    "bdmpifort";

}  // namespace bdmpi
