#include "libbdmpi/foreign/constants.hpp"

#include <algorithm>

#include "libbdmpi/api/language_hooks.hpp"
#include "libbdmpi/mpi/later_names.hpp"

namespace bdmpi::foreign {
namespace {

constexpr int kNone = Constant::kNone;

// It is no constant of any set, and no rank or tag.
constexpr int kMeaningless = -32767;

constinit thread_local int latest_error = 0;

int native_of(const Constant& row) { return row.native; }
int foreign_of(const Constant& row) { return row.foreign[kDialect.column]; }

using Column = int (*)(const Constant&);

int name(std::span<const Constant> rows, int value, Column from, Column to, int otherwise) {
  const auto found = std::ranges::find(rows, value, from);
  if (found != rows.end() && value != kNone) return to(*found) != kNone ? to(*found) : otherwise;
  return std::ranges::find(rows, value, to) != rows.end() ? otherwise : value;
}

// A bit that means nothing becomes one that means nothing.
int bits(std::span<const Constant> rows, int value, Column from, Column to) {
  int result = 0;
  for (const Constant& row : rows) {
    if ((value & from(row)) != 0) result |= to(row);
    value &= ~from(row);
  }
  return value == 0 ? result : result | 1 << 30;
}

// The program's own codes lie above the last predefined one.
int shifted(int code, int from, int to) { return static_cast<int>(static_cast<int64_t>(code) - from + to); }

}  // namespace

int Constants::look_up_in(int value) const {
  if (form_ == Form::kBits) return bits(rows_, value, foreign_of, native_of);
  if (form_ != Form::kErrors) return name(rows_, value, foreign_of, native_of, kMeaningless);
  if (value >= kDialect.last_error_code) return shifted(value, kDialect.last_error_code, MPI_ERR_LASTCODE);
  if (value <= 0) return value;
  const auto found = std::ranges::find(rows_, value, foreign_of);
  return found != rows_.end() ? found->native : MPI_ERR_UNKNOWN;
}

int Constants::look_up_out(int value) const {
  if (form_ == Form::kBits) return bits(rows_, value, native_of, foreign_of);
  if (form_ != Form::kErrors) return name(rows_, value, native_of, foreign_of, kMeaningless);
  if (value >= MPI_ERR_LASTCODE) return shifted(value, MPI_ERR_LASTCODE, kDialect.last_error_code);
  if (value <= 0) return value;
  const int unknown = name(rows_, MPI_ERR_UNKNOWN, native_of, foreign_of, 0);
  return name(rows_, api::MPII_Class_of_code(value), native_of, foreign_of, unknown);
}

int failure_of(int native) {
  latest_error = native;
  return kErrors.out(native);
}

int error_in_detail(int code) { return kErrors.out(latest_error) == code ? latest_error : kErrors.in(code); }

#define BDMPI_CONSTANTS(set, form, ...)           \
  constexpr Constant set##Rows[] = {__VA_ARGS__}; \
  constinit const Constants set(Constants::Form::form, set##Rows)

BDMPI_CONSTANTS(kRanks, kNegativeNames, {MPI_ANY_SOURCE, {-1, -1}}, {MPI_PROC_NULL, {-2, -3}},
                {MPI_ROOT, {-4, -4}});
BDMPI_CONSTANTS(kTags, kNegativeNames, {MPI_ANY_TAG, {-1, -2}});
BDMPI_CONSTANTS(kKeys, kNames, {MPI_KEYVAL_INVALID, {-1, 0}}, {MPI_TAG_UB, {0, 501}}, {MPI_HOST, {1, 503}},
                {MPI_IO, {2, 502}}, {MPI_WTIME_IS_GLOBAL, {3, 504}}, {MPI_APPNUM, {4, 505}},
                {MPI_LASTUSEDCODE, {5, 506}}, {MPI_UNIVERSE_SIZE, {6, 507}}, {MPI_WIN_BASE, {7, 601}},
                {MPI_WIN_SIZE, {8, 603}}, {MPI_WIN_DISP_UNIT, {9, 602}}, {MPI_WIN_CREATE_FLAVOR, {10, 604}},
                {MPI_WIN_MODEL, {11, 605}});
BDMPI_CONSTANTS(kThreadLevels, kNames, {MPI_THREAD_SINGLE, {0, 0}}, {MPI_THREAD_FUNNELED, {1, 1024}},
                {MPI_THREAD_SERIALIZED, {2, 2048}}, {MPI_THREAD_MULTIPLE, {3, 4096}});
BDMPI_CONSTANTS(kComparisons, kNames, {MPI_IDENT, {0, 201}}, {MPI_CONGRUENT, {1, 202}},
                {MPI_SIMILAR, {2, 203}}, {MPI_UNEQUAL, {3, 204}});
BDMPI_CONSTANTS(kTopologies, kNames, {MPI_CART, {1, 211}}, {MPI_GRAPH, {2, 212}}, {MPI_DIST_GRAPH, {3, 213}});
// Open MPI's own, from a hardware thread to a host, all give the node: no rank is bound to less.
BDMPI_CONSTANTS(kSplitTypes, kNames, {MPI_COMM_TYPE_SHARED, {0, 221}}, {MPI_COMM_TYPE_HW_UNGUIDED, {12, 222}},
                {MPI_COMM_TYPE_HW_GUIDED, {13, 223}}, {mpi::kResourceGuided, {kNone, 224}},
                {MPI_COMM_TYPE_SHARED, {1, kNone}}, {MPI_COMM_TYPE_SHARED, {2, kNone}},
                {MPI_COMM_TYPE_SHARED, {3, kNone}}, {MPI_COMM_TYPE_SHARED, {4, kNone}},
                {MPI_COMM_TYPE_SHARED, {5, kNone}}, {MPI_COMM_TYPE_SHARED, {6, kNone}},
                {MPI_COMM_TYPE_SHARED, {7, kNone}}, {MPI_COMM_TYPE_SHARED, {8, kNone}},
                {MPI_COMM_TYPE_SHARED, {9, kNone}});
BDMPI_CONSTANTS(kCombiners, kNames, {MPI_COMBINER_NAMED, {0, 101}}, {MPI_COMBINER_DUP, {1, 102}},
                {MPI_COMBINER_CONTIGUOUS, {2, 103}}, {MPI_COMBINER_VECTOR, {3, 104}},
                {MPI_COMBINER_HVECTOR, {5, 105}}, {MPI_COMBINER_INDEXED, {6, 106}},
                {MPI_COMBINER_HINDEXED, {8, 107}}, {MPI_COMBINER_INDEXED_BLOCK, {9, 108}},
                {MPI_COMBINER_HINDEXED_BLOCK, {18, 109}}, {MPI_COMBINER_STRUCT, {11, 110}},
                {MPI_COMBINER_SUBARRAY, {12, 111}}, {MPI_COMBINER_DARRAY, {13, 112}},
                {MPI_COMBINER_F90_REAL, {14, 113}}, {MPI_COMBINER_F90_COMPLEX, {15, 114}},
                {MPI_COMBINER_F90_INTEGER, {16, 115}}, {MPI_COMBINER_RESIZED, {17, 116}});
BDMPI_CONSTANTS(kOrders, kNames, {MPI_ORDER_C, {0, 12}}, {MPI_ORDER_FORTRAN, {1, 15}});
BDMPI_CONSTANTS(kDistributions, kNames, {MPI_DISTRIBUTE_BLOCK, {0, 17}}, {MPI_DISTRIBUTE_CYCLIC, {1, 18}},
                {MPI_DISTRIBUTE_NONE, {2, 16}});
BDMPI_CONSTANTS(kDistributionArguments, kNames, {MPI_DISTRIBUTE_DFLT_DARG, {-1, 19}});
BDMPI_CONSTANTS(kTypeClasses, kNames, {MPI_TYPECLASS_INTEGER, {1, 192}}, {MPI_TYPECLASS_REAL, {2, 193}},
                {MPI_TYPECLASS_COMPLEX, {3, 194}});
BDMPI_CONSTANTS(kLockTypes, kNames, {MPI_LOCK_EXCLUSIVE, {1, 301}}, {MPI_LOCK_SHARED, {2, 302}});
BDMPI_CONSTANTS(kAssertions, kBits, {MPI_MODE_NOCHECK, {1, 1024}}, {MPI_MODE_NOPRECEDE, {2, 2048}},
                {MPI_MODE_NOPUT, {4, 4096}}, {MPI_MODE_NOSTORE, {8, 8192}},
                {MPI_MODE_NOSUCCEED, {16, 16384}});
BDMPI_CONSTANTS(kFlavors, kNames, {MPI_WIN_FLAVOR_CREATE, {1, 311}}, {MPI_WIN_FLAVOR_ALLOCATE, {2, 312}},
                {MPI_WIN_FLAVOR_DYNAMIC, {3, 313}}, {MPI_WIN_FLAVOR_SHARED, {4, 314}});
BDMPI_CONSTANTS(kModels, kNames, {MPI_WIN_UNIFIED, {0, 321}}, {MPI_WIN_SEPARATE, {1, 322}});
BDMPI_CONSTANTS(kFileModes, kBits, {MPI_MODE_CREATE, {1, 2}}, {MPI_MODE_RDONLY, {2, 16}},
                {MPI_MODE_WRONLY, {4, 256}}, {MPI_MODE_RDWR, {8, 32}}, {MPI_MODE_DELETE_ON_CLOSE, {16, 4}},
                {MPI_MODE_UNIQUE_OPEN, {32, 128}}, {MPI_MODE_EXCL, {64, 8}}, {MPI_MODE_APPEND, {128, 1}},
                {MPI_MODE_SEQUENTIAL, {256, 64}});
BDMPI_CONSTANTS(kWhence, kNames, {MPI_SEEK_SET, {600, 403}}, {MPI_SEEK_CUR, {602, 401}},
                {MPI_SEEK_END, {604, 402}});
// Of MPI_T's constants, only those that its variables have.
BDMPI_CONSTANTS(kVerbosities, kNames, {MPI_T_VERBOSITY_USER_BASIC, {0, 9}});
BDMPI_CONSTANTS(kBindings, kNames, {MPI_T_BIND_NO_OBJECT, {0, 1}});
BDMPI_CONSTANTS(kScopes, kNames, {MPI_T_SCOPE_CONSTANT, {0, 1}});
BDMPI_CONSTANTS(kVariableClasses, kNames, {MPI_T_PVAR_CLASS_LEVEL, {1, 2}},
                {MPI_T_PVAR_CLASS_COUNTER, {6, 7}});
BDMPI_CONSTANTS(kErrors, kErrors, {MPI_SUCCESS, {0, 0}}, {MPI_ERR_BUFFER, {1, 1}}, {MPI_ERR_COUNT, {2, 2}},
                {MPI_ERR_TYPE, {3, 3}}, {MPI_ERR_TAG, {4, 4}}, {MPI_ERR_COMM, {5, 5}}, {MPI_ERR_RANK, {6, 6}},
                {MPI_ERR_REQUEST, {7, 7}}, {MPI_ERR_ROOT, {8, 8}}, {MPI_ERR_GROUP, {9, 9}},
                {MPI_ERR_OP, {10, 10}}, {MPI_ERR_TOPOLOGY, {11, 11}}, {MPI_ERR_DIMS, {12, 12}},
                {MPI_ERR_ARG, {13, 13}}, {MPI_ERR_UNKNOWN, {14, 14}}, {MPI_ERR_TRUNCATE, {15, 15}},
                {MPI_ERR_OTHER, {16, 16}}, {MPI_ERR_INTERN, {17, 17}}, {MPI_ERR_PENDING, {19, 18}},
                {MPI_ERR_IN_STATUS, {18, 19}}, {MPI_ERR_ACCESS, {20, 20}}, {MPI_ERR_AMODE, {21, 21}},
                {MPI_ERR_ASSERT, {22, 22}}, {MPI_ERR_BAD_FILE, {23, 23}}, {MPI_ERR_BASE, {24, 24}},
                {MPI_ERR_CONVERSION, {25, 25}}, {MPI_ERR_DISP, {26, 26}}, {MPI_ERR_DUP_DATAREP, {27, 27}},
                {MPI_ERR_FILE_EXISTS, {28, 28}}, {MPI_ERR_FILE_IN_USE, {29, 29}}, {MPI_ERR_FILE, {30, 30}},
                {MPI_ERR_INFO_KEY, {31, 31}}, {MPI_ERR_INFO_NOKEY, {32, 32}}, {MPI_ERR_INFO_VALUE, {33, 33}},
                {MPI_ERR_INFO, {34, 34}}, {MPI_ERR_IO, {35, 35}}, {MPI_ERR_KEYVAL, {36, 36}},
                {MPI_ERR_LOCKTYPE, {37, 37}}, {MPI_ERR_NAME, {38, 38}}, {MPI_ERR_NO_MEM, {39, 39}},
                {MPI_ERR_NOT_SAME, {40, 40}}, {MPI_ERR_NO_SPACE, {41, 41}}, {MPI_ERR_NO_SUCH_FILE, {42, 42}},
                {MPI_ERR_PORT, {43, 43}}, {MPI_ERR_QUOTA, {44, 44}}, {MPI_ERR_READ_ONLY, {45, 45}},
                {MPI_ERR_RMA_ATTACH, {69, 46}}, {MPI_ERR_RMA_CONFLICT, {46, 47}},
                {MPI_ERR_RMA_RANGE, {68, 48}}, {MPI_ERR_RMA_SHARED, {71, 49}}, {MPI_ERR_RMA_SYNC, {47, 50}},
                {MPI_ERR_SERVICE, {48, 51}}, {MPI_ERR_SIZE, {49, 52}}, {MPI_ERR_SPAWN, {50, 53}},
                {MPI_ERR_UNSUPPORTED_DATAREP, {51, 54}}, {MPI_ERR_UNSUPPORTED_OPERATION, {52, 55}},
                {MPI_ERR_WIN, {53, 56}}, {MPI_ERR_RMA_FLAVOR, {70, 57}}, {MPI_ERR_PROC_ABORTED, {74, 58}},
                {MPI_ERR_VALUE_TOO_LARGE, {79, 59}}, {MPI_ERR_SESSION, {78, 60}},
                {mpi::kErrErrhandler, {kNone, 61}}, {mpi::kErrAbi, {kNone, 62}},
                {MPI_T_ERR_CANNOT_INIT, {56, 1001}}, {MPI_T_ERR_NOT_INITIALIZED, {55, 1003}},
                {MPI_T_ERR_NOT_SUPPORTED, {kNone, 1004}}, {MPI_T_ERR_MEMORY, {54, 1005}},
                {MPI_T_ERR_INVALID, {72, 1006}}, {MPI_T_ERR_INVALID_INDEX, {57, 1007}},
                {MPI_T_ERR_INVALID_ITEM, {58, 1008}}, {MPI_T_ERR_INVALID_SESSION, {62, 1009}},
                {MPI_T_ERR_INVALID_HANDLE, {59, 1010}}, {MPI_T_ERR_INVALID_NAME, {73, 1011}},
                {MPI_T_ERR_OUT_OF_HANDLES, {60, 1012}}, {MPI_T_ERR_OUT_OF_SESSIONS, {61, 1013}},
                {MPI_T_ERR_CVAR_SET_NOT_NOW, {63, 1014}}, {MPI_T_ERR_CVAR_SET_NEVER, {64, 1015}},
                {MPI_T_ERR_PVAR_NO_WRITE, {66, 1016}}, {MPI_T_ERR_PVAR_NO_STARTSTOP, {65, 1017}},
                {MPI_T_ERR_PVAR_NO_ATOMIC, {67, 1018}});

}  // namespace bdmpi::foreign
