// The dialect of MPI 5's standard ABI.
#include "libbdmpi/foreign/handles.hpp"
#include "libbdmpi/foreign/predefined.hpp"

namespace bdmpi::foreign {
namespace {

#define BDMPI_ROW(kind, native, object, fortran, standard) \
  (standard) != 0 ? Handle{standard} : encoded(native),
constexpr std::array kHandles{BDMPI_PREDEFINED(BDMPI_ROW)};

}  // namespace

constinit const Dialect kDialect{.column = 1,
                                 .handles = kHandles,
                                 .status_bytes = 32,
                                 .last_error_code = 0x3fff,
                                 .unweighted = 10,
                                 .all_measures = 1,
                                 .current_displacement = -1};
constinit const Limits kLimits{.object_name = 128, .error_string = 512, .info_key = 256};

}  // namespace bdmpi::foreign
