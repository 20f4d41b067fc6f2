#include "libbdmpi/mpi/datatype.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "libbdmpi/mpi/handle_table.hpp"
#include "libbdmpi/mpi/later_names.hpp"
#include "libbdmpi/mpi/type_recipe.hpp"

namespace bdmpi::mpi {
namespace {

using enum Element;

// MPICH keeps the size of a basic type in the second byte of its handle. `external` is 0 if it is that size.
constexpr Datatype basic(MPI_Datatype handle, const char* name, Element element, uint64_t external = 0) {
  const int64_t size = static_cast<uint32_t>(handle) >> 8U & 0xffU;
  const bool is_pair = element >= kIntegerAndInt;
  const bool has_halves = is_pair || element == kComplex || element == kLongDoubleComplex;
  Datatype type{.handle = handle, .name = name, .element = element};
  type.size = type.extent = type.true_ub = size;
  type.external_size = external != 0 ? external : size;
  type.elements = size == 0 ? 0 : is_pair ? 2 : 1;
  type.alignment = std::clamp<int64_t>(has_halves ? size / 2 : size, 1, alignof(std::max_align_t));
  return type;
}

template <class Value>
constexpr Datatype with_int(MPI_Datatype handle, const char* name, Element element,
                            uint64_t external = sizeof(Value)) {
  struct Pair {
    Value value;
    int index;
  };
  Datatype type{.handle = handle, .name = name, .element = element};
  type.size = sizeof(Value) + sizeof(int);
  type.is_dense = type.size == sizeof(Pair);
  type.external_size = external + sizeof(int);
  type.elements = 2;
  type.alignment = alignof(Pair);
  type.extent = sizeof(Pair);
  type.true_ub = offsetof(Pair, index) + sizeof(int);
  return type;
}

constexpr std::array kDescribed{
    basic(MPI_WCHAR, "MPI_WCHAR", kOpaque, 2),
    basic(MPI_PACKED, "MPI_PACKED", kOpaque),
    basic(MPI_LB, "MPI_LB", kOpaque),
    basic(MPI_UB, "MPI_UB", kOpaque),
    basic(MPI_BYTE, "MPI_BYTE", kByte),
    basic(MPI_C_BOOL, "MPI_C_BOOL", kLogical),
    basic(MPI_CXX_BOOL, "MPI_CXX_BOOL", kLogical),
    basic(MPI_LOGICAL, "MPI_LOGICAL", kLogical),
    basic(kLogical1, "MPI_LOGICAL1", kLogical),
    basic(kLogical2, "MPI_LOGICAL2", kLogical),
    basic(kLogical4, "MPI_LOGICAL4", kLogical),
    basic(kLogical8, "MPI_LOGICAL8", kLogical),
    basic(kTwoComplex, "MPI_2COMPLEX", kOpaque),
    basic(kTwoDoubleComplex, "MPI_2DOUBLE_COMPLEX", kOpaque),
    basic(MPI_CHAR, "MPI_CHAR", kSigned),
    basic(MPI_SIGNED_CHAR, "MPI_SIGNED_CHAR", kSigned),
    basic(MPI_SHORT, "MPI_SHORT", kSigned),
    basic(MPI_INT, "MPI_INT", kSigned),
    basic(MPI_LONG, "MPI_LONG", kSigned, 4),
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
    basic(MPI_UNSIGNED_LONG, "MPI_UNSIGNED_LONG", kUnsigned, 4),
    basic(MPI_UNSIGNED_LONG_LONG, "MPI_UNSIGNED_LONG_LONG", kUnsigned),
    basic(MPI_UINT8_T, "MPI_UINT8_T", kUnsigned),
    basic(MPI_UINT16_T, "MPI_UINT16_T", kUnsigned),
    basic(MPI_UINT32_T, "MPI_UINT32_T", kUnsigned),
    basic(MPI_UINT64_T, "MPI_UINT64_T", kUnsigned),
    basic(MPI_FLOAT, "MPI_FLOAT", kReal),
    basic(MPI_DOUBLE, "MPI_DOUBLE", kReal),
    basic(MPI_REAL, "MPI_REAL", kReal),
    basic(MPI_DOUBLE_PRECISION, "MPI_DOUBLE_PRECISION", kReal),
    basic(kReal2, "MPI_REAL2", kReal),
    basic(MPI_REAL4, "MPI_REAL4", kReal),
    basic(MPI_REAL8, "MPI_REAL8", kReal),
    basic(MPI_REAL16, "MPI_REAL16", kReal),
    basic(MPIX_C_FLOAT16, "MPIX_C_FLOAT16", kReal),
    basic(MPI_LONG_DOUBLE, "MPI_LONG_DOUBLE", kLongDouble),
    basic(MPI_C_FLOAT_COMPLEX, "MPI_C_COMPLEX", kComplex),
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
    with_int<long>(MPI_LONG_INT, "MPI_LONG_INT", kIntegerAndInt, 4),
    with_int<float>(MPI_FLOAT_INT, "MPI_FLOAT_INT", kRealAndInt),
    with_int<double>(MPI_DOUBLE_INT, "MPI_DOUBLE_INT", kRealAndInt),
    with_int<long double>(MPI_LONG_DOUBLE_INT, "MPI_LONG_DOUBLE_INT", kLongDoubleAndInt),
};

// The low byte of a handle is unique among the basic types, and among the pairs, whose top bit is set.
constexpr size_t slot_of(MPI_Datatype handle) {
  return (static_cast<uint32_t>(handle) & 0x7fU) | (handle < 0 ? 0x80U : 0U);
}

struct Predefined {
  constexpr Predefined() {
    for (size_t i = 0; i < types.size(); ++i) {
      index_by_slot[slot_of(types[i].handle)] = static_cast<uint8_t>(i);
      if (types[i].size != 0) types[i].basic = &types[i];
    }
  }
  constexpr const Datatype& in_slot_of(MPI_Datatype handle) const {
    return types[index_by_slot[slot_of(handle)]];
  }

  std::array<Datatype, kDescribed.size()> types = kDescribed;
  std::array<uint8_t, 256> index_by_slot{};
};
constexpr Predefined kPredefined;
static_assert(std::all_of(kDescribed.begin(), kDescribed.end(), [](const Datatype& type) {
  return kPredefined.in_slot_of(type.handle).handle == type.handle;
}));

struct OwnedByReferences {
  void operator()(const Datatype* /*type*/) const {}
};

// Its handles begin at 0xcc000000, clear of the pairs'. Never destroyed: exit handlers may call MPI.
auto& derived_types() {
  static auto* const table = new HandleTable<std::unique_ptr<const Datatype, OwnedByReferences>, 0x4c000000>;
  return *table;
}

Layout predefined_layout(const Datatype& type) {
  if (type.contiguous()) return {0, type.size};
  Layout::List pair;
  pair.add({0, type.size - sizeof(int)});
  pair.add({type.true_ub - static_cast<int64_t>(sizeof(int)), sizeof(int)});
  return std::move(pair).finish();
}

}  // namespace

const Layout& layout_of(const Datatype& type) {
  if (type.is_derived) return derived(type).layout;
  static const Layout* const layouts = [] {
    auto* all = new Layout[kDescribed.size()];
    std::transform(kDescribed.begin(), kDescribed.end(), all, predefined_layout);
    return all;
  }();
  return layouts[&type - kPredefined.types.data()];
}

Datatype::Span Datatype::span(uint64_t count) const {
  if (count == 0 || size == 0) return {0, 0};
  const int64_t last = static_cast<int64_t>(count - 1) * extent;
  return {true_lb + std::min<int64_t>(last, 0), true_ub + std::max<int64_t>(last, 0)};
}

uint64_t Datatype::mean_run() const { return size / layout_of(*this).runs(); }

void Datatype::pack(const std::byte* base, uint64_t offset, std::byte* packed, uint64_t bytes) const {
  if (!contiguous()) return layout_of(*this).pack(base, extent, offset, packed, bytes);
  std::memcpy(packed, base + offset, bytes);
}

void Datatype::unpack(std::byte* base, uint64_t offset, const std::byte* packed, uint64_t bytes) const {
  if (!contiguous()) return layout_of(*this).unpack(base, extent, offset, packed, bytes);
  std::memcpy(base + offset, packed, bytes);
}

void Datatype::for_each_run(uint64_t offset, uint64_t bytes, FunctionRef<void(int64_t, uint64_t)> use) const {
  layout_of(*this).for_each_run(extent, offset, bytes, use);
}

void TypeRef::retain(const Datatype* type) { ++derived(*type).references; }

void TypeRef::release(const Datatype* type) {
  if (--derived(*type).references != 0) return;
  if (type->handle != MPI_DATATYPE_NULL) derived_types().remove(type->handle);
  delete &derived(*type);
}

MPI_Datatype hand_out(const Datatype& type) {
  if (type.is_predefined()) return type.handle;
  DerivedType& held = derived(type);
  if (held.handle == MPI_DATATYPE_NULL) held.handle = derived_types().add({&held, {}});
  if (held.handles++ == 0) held.for_program = &held;
  return held.handle;
}

void take_back(const Datatype& type) {
  if (--derived(type).handles == 0) const TypeRef last = std::move(derived(type).for_program);
}

const Datatype* find_datatype(MPI_Datatype handle) {
  const Datatype& type = kPredefined.in_slot_of(handle);
  return type.handle == handle ? &type : derived_types().find(handle);
}

}  // namespace bdmpi::mpi
