#include "libbdmpi/mpi/calls/platform.hpp"

#include <bit>
#include <cstring>

#include "libbdmpi/abi/interface.hpp"
#include "libbdmpi/mpi/calls/info.hpp"

namespace bdmpi::calls::core {
namespace {

bool is_standard_abi() { return abi::interface_in_use() == Interface::kStandard; }

}  // namespace

void abi_get_version(Call& /*call*/, int* major, int* minor) {
  *major = is_standard_abi() ? 1 : -1;
  *minor = is_standard_abi() ? 0 : -1;
}

void abi_get_info(Call& /*call*/, MPI_Info* made) {
  Info sizes;
  sizes.set("mpi_aint_size", std::to_string(sizeof(MPI_Aint)));
  sizes.set("mpi_count_size", std::to_string(sizeof(MPI_Count)));
  sizes.set("mpi_offset_size", std::to_string(sizeof(MPI_Offset)));
  *made = hand_out(std::move(sizes));
}

void abi_get_fortran_info(Call& /*call*/, MPI_Info* made) {
  using Named = std::pair<const char*, MPI_Datatype>;
  Info facts;
  for (const auto& [name, type] : {Named{"logical", MPI_LOGICAL},
                                   {"integer", MPI_INTEGER},
                                   {"real", MPI_REAL},
                                   {"double_precision", MPI_DOUBLE_PRECISION}}) {
    facts.set(mpi::text("mpi_", name, "_size"), std::to_string(mpi::find_datatype(type)->size));
  }
  for (const auto& [name, type] : {Named{"logical1", mpi::kLogical1},
                                   {"logical2", mpi::kLogical2},
                                   {"logical4", mpi::kLogical4},
                                   {"logical8", mpi::kLogical8},
                                   {"logical16", mpi::kLogical16},
                                   {"integer1", MPI_INTEGER1},
                                   {"integer2", MPI_INTEGER2},
                                   {"integer4", MPI_INTEGER4},
                                   {"integer8", MPI_INTEGER8},
                                   {"integer16", mpi::kInteger16},
                                   {"real2", mpi::kReal2},
                                   {"real4", MPI_REAL4},
                                   {"real8", MPI_REAL8},
                                   {"real16", MPI_REAL16},
                                   {"complex4", mpi::kComplex4},
                                   {"complex8", MPI_COMPLEX8},
                                   {"complex16", MPI_COMPLEX16},
                                   {"complex32", MPI_COMPLEX32},
                                   {"double_complex", MPI_DOUBLE_COMPLEX}}) {
    facts.set(mpi::text("mpi_", name, "_supported"), mpi::find_datatype(type) != nullptr ? "true" : "false");
  }
  *made = hand_out(std::move(facts));
}

void abi_get_fortran_booleans(Call& /*call*/, int bytes, void* yes, void* no, int* is_set) {
  static_assert(std::endian::native == std::endian::little);
  if (bytes < 1 || bytes > 16 || !std::has_single_bit(static_cast<unsigned>(bytes))) {
    mpi::fail(MPI_ERR_ARG, "logical_size is ", bytes, ", which is not the size of a LOGICAL");
  }
  std::memset(no, 0, bytes);
  *static_cast<char*>(std::memset(yes, 0, bytes)) = 1;
  *is_set = 1;
}

void abi_set_fortran(Call& /*call*/) { mpi::fail(mpi::kErrAbi, "Fortran's types are those of GNU Fortran"); }

void get_hw_resource_info(Call& /*call*/, MPI_Info* made) { *made = hand_out(Info{}); }

void gpu_query_support(Call& /*call*/, int* is_supported) { *is_supported = 0; }
int query_gpu_support() { return 0; }

}  // namespace bdmpi::calls::core
