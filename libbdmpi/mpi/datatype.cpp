#include "libbdmpi/mpi/datatype.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace bdmpi::mpi {
namespace {

using enum Element;

// MPICH keeps the size of a basic type in the second byte of its handle.
constexpr Datatype basic(MPI_Datatype handle, const char* name, Element element) {
  const uint64_t size = static_cast<uint32_t>(handle) >> 8U & 0xffU;
  return {handle, name, element, size, size, size, 0};
}

template <class Value>
constexpr Datatype with_int(MPI_Datatype handle, const char* name, Element element) {
  struct Pair {
    Value value;
    int index;
  };
  return {handle,
          name,
          element,
          sizeof(Value) + sizeof(int),
          sizeof(Pair),
          sizeof(Value),
          offsetof(Pair, index) - sizeof(Value)};
}

constexpr std::array kTypes{
    basic(MPI_WCHAR, "MPI_WCHAR", kOpaque),
    basic(MPI_PACKED, "MPI_PACKED", kOpaque),
    basic(MPI_LB, "MPI_LB", kOpaque),
    basic(MPI_UB, "MPI_UB", kOpaque),
    basic(MPI_BYTE, "MPI_BYTE", kByte),
    basic(MPI_C_BOOL, "MPI_C_BOOL", kLogical),
    basic(MPI_CXX_BOOL, "MPI_CXX_BOOL", kLogical),
    basic(MPI_LOGICAL, "MPI_LOGICAL", kLogical),
    basic(MPI_CHAR, "MPI_CHAR", kSigned),
    basic(MPI_SIGNED_CHAR, "MPI_SIGNED_CHAR", kSigned),
    basic(MPI_SHORT, "MPI_SHORT", kSigned),
    basic(MPI_INT, "MPI_INT", kSigned),
    basic(MPI_LONG, "MPI_LONG", kSigned),
    basic(MPI_LONG_LONG_INT, "MPI_LONG_LONG_INT", kSigned),
    basic(MPI_INT8_T, "MPI_INT8_T", kSigned),
    basic(MPI_INT16_T, "MPI_INT16_T", kSigned),
    basic(MPI_INT32_T, "MPI_INT32_T", kSigned),
    basic(MPI_INT64_T, "MPI_INT64_T", kSigned),
    basic(MPI_AINT, "MPI_AINT", kSigned),
    basic(MPI_OFFSET, "MPI_OFFSET", kSigned),
    basic(MPI_COUNT, "MPI_COUNT", kSigned),
    basic(MPI_CHARACTER, "MPI_CHARACTER", kSigned),
    basic(MPI_INTEGER, "MPI_INTEGER", kSigned),
    basic(MPI_INTEGER1, "MPI_INTEGER1", kSigned),
    basic(MPI_INTEGER2, "MPI_INTEGER2", kSigned),
    basic(MPI_INTEGER4, "MPI_INTEGER4", kSigned),
    basic(MPI_INTEGER8, "MPI_INTEGER8", kSigned),
    basic(MPI_UNSIGNED_CHAR, "MPI_UNSIGNED_CHAR", kUnsigned),
    basic(MPI_UNSIGNED_SHORT, "MPI_UNSIGNED_SHORT", kUnsigned),
    basic(MPI_UNSIGNED, "MPI_UNSIGNED", kUnsigned),
    basic(MPI_UNSIGNED_LONG, "MPI_UNSIGNED_LONG", kUnsigned),
    basic(MPI_UNSIGNED_LONG_LONG, "MPI_UNSIGNED_LONG_LONG", kUnsigned),
    basic(MPI_UINT8_T, "MPI_UINT8_T", kUnsigned),
    basic(MPI_UINT16_T, "MPI_UINT16_T", kUnsigned),
    basic(MPI_UINT32_T, "MPI_UINT32_T", kUnsigned),
    basic(MPI_UINT64_T, "MPI_UINT64_T", kUnsigned),
    basic(MPI_FLOAT, "MPI_FLOAT", kReal),
    basic(MPI_DOUBLE, "MPI_DOUBLE", kReal),
    basic(MPI_REAL, "MPI_REAL", kReal),
    basic(MPI_DOUBLE_PRECISION, "MPI_DOUBLE_PRECISION", kReal),
    basic(MPI_REAL4, "MPI_REAL4", kReal),
    basic(MPI_REAL8, "MPI_REAL8", kReal),
    basic(MPI_REAL16, "MPI_REAL16", kReal),
    basic(MPIX_C_FLOAT16, "MPIX_C_FLOAT16", kReal),
    basic(MPI_LONG_DOUBLE, "MPI_LONG_DOUBLE", kLongDouble),
    basic(MPI_C_FLOAT_COMPLEX, "MPI_C_FLOAT_COMPLEX", kComplex),
    basic(MPI_C_DOUBLE_COMPLEX, "MPI_C_DOUBLE_COMPLEX", kComplex),
    basic(MPI_CXX_FLOAT_COMPLEX, "MPI_CXX_FLOAT_COMPLEX", kComplex),
    basic(MPI_CXX_DOUBLE_COMPLEX, "MPI_CXX_DOUBLE_COMPLEX", kComplex),
    basic(MPI_COMPLEX, "MPI_COMPLEX", kComplex),
    basic(MPI_DOUBLE_COMPLEX, "MPI_DOUBLE_COMPLEX", kComplex),
    basic(MPI_COMPLEX8, "MPI_COMPLEX8", kComplex),
    basic(MPI_COMPLEX16, "MPI_COMPLEX16", kComplex),
    basic(MPI_COMPLEX32, "MPI_COMPLEX32", kComplex),
    basic(MPI_C_LONG_DOUBLE_COMPLEX, "MPI_C_LONG_DOUBLE_COMPLEX", kLongDoubleComplex),
    basic(MPI_CXX_LONG_DOUBLE_COMPLEX, "MPI_CXX_LONG_DOUBLE_COMPLEX", kLongDoubleComplex),
    basic(MPI_2INT, "MPI_2INT", kIntegerAndInt),
    basic(MPI_2INTEGER, "MPI_2INTEGER", kIntegerAndInt),
    basic(MPI_2REAL, "MPI_2REAL", kTwoReals),
    basic(MPI_2DOUBLE_PRECISION, "MPI_2DOUBLE_PRECISION", kTwoReals),
    with_int<short>(MPI_SHORT_INT, "MPI_SHORT_INT", kIntegerAndInt),
    with_int<long>(MPI_LONG_INT, "MPI_LONG_INT", kIntegerAndInt),
    with_int<float>(MPI_FLOAT_INT, "MPI_FLOAT_INT", kRealAndInt),
    with_int<double>(MPI_DOUBLE_INT, "MPI_DOUBLE_INT", kRealAndInt),
    with_int<long double>(MPI_LONG_DOUBLE_INT, "MPI_LONG_DOUBLE_INT", kLongDoubleAndInt),
};

// The low byte of a handle is unique among the basic types, and among the pairs, whose top bit is set.
constexpr size_t slot_of(MPI_Datatype handle) {
  return (static_cast<uint32_t>(handle) & 0x7fU) | (handle < 0 ? 0x80U : 0U);
}

constexpr auto kIndexBySlot = [] {
  std::array<uint8_t, 256> indexes{};
  for (size_t i = 0; i < kTypes.size(); ++i) indexes[slot_of(kTypes[i].handle)] = static_cast<uint8_t>(i);
  return indexes;
}();
static_assert(std::ranges::all_of(kTypes, [](const Datatype& type) {
  return kTypes[kIndexBySlot[slot_of(type.handle)]].handle == type.handle;
}));

// Calls copy(offset in memory, offset from the start of the packed range, bytes) for each unbroken piece.
template <class Copy>
void for_each_piece(const Datatype& type, uint64_t offset, uint64_t bytes, Copy copy) {
  uint64_t element_at = offset / type.size * type.extent;
  uint64_t within = offset % type.size;
  for (uint64_t done = 0; done < bytes;) {
    const bool before_gap = within < type.gap_at;
    const uint64_t piece = std::min(bytes - done, (before_gap ? type.gap_at : type.size) - within);
    copy(element_at + within + (before_gap ? 0 : type.gap), done, piece);
    done += piece;
    within += piece;
    if (within == type.size) {
      within = 0;
      element_at += type.extent;
    }
  }
}

}  // namespace

void Datatype::pack(const std::byte* base, uint64_t offset, std::byte* packed, uint64_t bytes) const {
  if (contiguous()) {
    std::memcpy(packed, base + offset, bytes);
    return;
  }
  for_each_piece(*this, offset, bytes, [&](uint64_t from, uint64_t to, uint64_t piece) {
    std::memcpy(packed + to, base + from, piece);
  });
}

void Datatype::unpack(std::byte* base, uint64_t offset, const std::byte* packed, uint64_t bytes) const {
  if (contiguous()) {
    std::memcpy(base + offset, packed, bytes);
    return;
  }
  for_each_piece(*this, offset, bytes, [&](uint64_t to, uint64_t from, uint64_t piece) {
    std::memcpy(base + to, packed + from, piece);
  });
}

const Datatype* find_datatype(MPI_Datatype handle) {
  const Datatype& type = kTypes[kIndexBySlot[slot_of(handle)]];
  return type.handle == handle ? &type : nullptr;
}

}  // namespace bdmpi::mpi
