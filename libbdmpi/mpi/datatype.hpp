// Datatypes: how elements lie in the program's memory. In the store they are always packed.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <utility>

#include "libbdmpi/mpi/function_ref.hpp"

namespace bdmpi::mpi {

// What a reduction takes an element for.
enum class Element : uint8_t {
  kOpaque,
  kByte,
  kLogical,
  kSigned,
  kUnsigned,
  kReal,
  kLongDouble,
  kComplex,
  kLongDoubleComplex,
  kIntegerAndInt,
  kRealAndInt,
  kLongDoubleAndInt,
  kTwoReals,
};

struct Datatype {
  // Offsets from a buffer's base: of its first byte, and past its last.
  struct Span {
    int64_t first;
    int64_t last;
  };

  MPI_Datatype handle = MPI_DATATYPE_NULL;
  const char* name = "a derived datatype";
  Element element = Element::kOpaque;
  bool is_derived = false;  // If so, this is a DerivedType.
  bool is_dense = true;
  bool committed = true;
  uint64_t size = 0;           // Packed.
  uint64_t external_size = 0;  // In external32.
  uint64_t elements = 0;       // As Get_elements counts them.
  int64_t alignment = 1;
  int64_t lower_bound = 0;
  int64_t extent = 0;
  int64_t true_lb = 0;
  int64_t true_ub = 0;
  const Datatype* basic = nullptr;  // The predefined type of all of its data. Null if it is mixed or empty.

  bool is_predefined() const { return !is_derived; }

  // Whether the packed form of any count is the memory from the base on.
  bool contiguous() const { return is_dense; }

  Span span(uint64_t count) const;
  uint64_t mean_run() const;  // The bytes in an unbroken run of one element.

  // Each covers the bytes [offset, offset + bytes) of the packed form of the elements that begin at `base`.
  void pack(const std::byte* base, uint64_t offset, std::byte* packed, uint64_t bytes) const;
  void unpack(std::byte* base, uint64_t offset, const std::byte* packed, uint64_t bytes) const;
  void for_each_run(uint64_t offset, uint64_t bytes, FunctionRef<void(int64_t at, uint64_t bytes)> use) const;
};

// Keeps a derived type alive, and its handle valid, after Type_free. It needs the library's lock.
class TypeRef {
 public:
  TypeRef() = default;
  TypeRef(const Datatype* type) : type_(type) {
    if (is_counted()) retain(type_);
  }
  TypeRef(const TypeRef& other) : TypeRef(other.type_) {}
  TypeRef(TypeRef&& other) noexcept : type_(std::exchange(other.type_, nullptr)) {}
  TypeRef& operator=(TypeRef other) noexcept {
    std::swap(type_, other.type_);
    return *this;
  }
  ~TypeRef() {
    if (is_counted()) release(type_);
  }

  operator const Datatype*() const { return type_; }
  const Datatype* operator->() const { return type_; }

 private:
  // NOLINTNEXTLINE(*NewDelete): the analyzer cannot follow the count.
  bool is_counted() const { return type_ != nullptr && type_->is_derived; }
  static void retain(const Datatype* type);
  static void release(const Datatype* type);

  const Datatype* type_ = nullptr;
};

// Null for a handle that names no datatype.
const Datatype* find_datatype(MPI_Datatype handle);

}  // namespace bdmpi::mpi
