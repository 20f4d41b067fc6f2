#include "libbdmpi/mpi/op.hpp"

#include <array>
#include <complex>
#include <cstring>
#include <functional>
#include <type_traits>

namespace bdmpi::mpi {
namespace {

using Kernel = Reduction::Kernel;

#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
#else
using Quad = long double;
#endif

template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <class T, class Function>
[[gnu::always_inline]] inline void loop(const std::byte* __restrict left, std::byte* __restrict right,
                                        uint64_t count) {
  for (uint64_t at = 0; at < count * sizeof(T); at += sizeof(T)) {
    const auto result = static_cast<T>(Function{}(load<T>(left + at), load<T>(right + at)));
    std::memcpy(right + at, &result, sizeof(T));
  }
}

template <class T, class Function>
void baseline(const std::byte* left, std::byte* right, uint64_t count) {
  loop<T, Function>(left, right, count);
}

#ifdef __x86_64__
// Without FMA, so that every node rounds alike.
template <class T, class Function>
[[gnu::target("avx2")]] void with_avx2(const std::byte* left, std::byte* right, uint64_t count) {
  loop<T, Function>(left, right, count);
}
#endif

template <class T, class Function>
Kernel elementwise() {
#ifdef __x86_64__
  if constexpr (std::is_arithmetic_v<T> && sizeof(T) <= 8) {
    if (__builtin_cpu_supports("avx2")) return with_avx2<T, Function>;
  }
#endif
  return baseline<T, Function>;
}

template <uint64_t kBytes>
void replace_each(const std::byte* left, std::byte* right, uint64_t count) {
  std::memcpy(right, left, count * kBytes);
}

void keep(const std::byte* /*left*/, std::byte* /*right*/, uint64_t /*count*/) {}

template <uint64_t... kSizes>
Kernel replacement_of_size(uint64_t size) {
  Kernel kernel = nullptr;
  ((kernel = size == kSizes ? replace_each<kSizes> : kernel), ...);
  return kernel;
}

// Of equal values, the lower index wins.
template <class Value, class Index, class Better>
void with_location(const std::byte* left, std::byte* right, uint64_t count) {
  constexpr size_t kBytes = sizeof(Value) + sizeof(Index);
  for (uint64_t i = 0; i < count; ++i, left += kBytes, right += kBytes) {
    const auto ours = load<Value>(left);
    const auto theirs = load<Value>(right);
    if (Better{}(ours, theirs) ||
        (ours == theirs && load<Index>(left + sizeof(Value)) < load<Index>(right + sizeof(Value)))) {
      std::memcpy(right, left, kBytes);
    }
  }
}

template <class Better>
struct Best {
  template <class T>
  T operator()(T left, T right) const {
    return Better{}(right, left) ? right : left;
  }
};

struct LogicalXor {
  template <class T>
  bool operator()(T left, T right) const {
    return (left != 0) != (right != 0);
  }
};

// `Wide` is the type to compute in.
template <class T, class Wide = T>
Kernel arithmetic(MPI_Op op) {
  if (op == MPI_SUM) return elementwise<T, std::plus<Wide>>();
  return op == MPI_PROD ? elementwise<T, std::multiplies<Wide>>() : nullptr;
}

template <class T>
Kernel extreme(MPI_Op op) {
  if (op == MPI_MAX) return elementwise<T, Best<std::greater<>>>();
  return op == MPI_MIN ? elementwise<T, Best<std::less<>>>() : nullptr;
}

template <class T>
Kernel logical(MPI_Op op) {
  if (op == MPI_LAND) return elementwise<T, std::logical_and<>>();
  if (op == MPI_LOR) return elementwise<T, std::logical_or<>>();
  return op == MPI_LXOR ? elementwise<T, LogicalXor>() : nullptr;
}

template <class T>
Kernel bitwise(MPI_Op op) {
  if (op == MPI_BAND) return elementwise<T, std::bit_and<>>();
  if (op == MPI_BOR) return elementwise<T, std::bit_or<>>();
  return op == MPI_BXOR ? elementwise<T, std::bit_xor<>>() : nullptr;
}

template <class Value, class Index = int>
Kernel location(MPI_Op op) {
  if (op == MPI_MAXLOC) return with_location<Value, Index, std::greater<>>;
  return op == MPI_MINLOC ? with_location<Value, Index, std::less<>> : nullptr;
}

// Only comparisons need the sign; unsigned arithmetic gives the same bits and cannot overflow.
template <class Unsigned>
Kernel integer(MPI_Op op, bool is_signed) {
  if (op == MPI_MAX || op == MPI_MIN) {
    return is_signed ? extreme<std::make_signed_t<Unsigned>>(op) : extreme<Unsigned>(op);
  }
  if (const Kernel kernel = arithmetic<Unsigned, std::common_type_t<Unsigned, unsigned>>(op)) return kernel;
  if (const Kernel kernel = logical<Unsigned>(op)) return kernel;
  return bitwise<Unsigned>(op);
}

template <class T>
Kernel real(MPI_Op op) {
  if (const Kernel kernel = logical<T>(op)) return kernel;  // Beyond the standard, as in MPICH.
  const Kernel kernel = arithmetic<T>(op);
  return kernel != nullptr ? kernel : extreme<T>(op);
}

Kernel integer_of_size(MPI_Op op, uint64_t size, bool is_signed) {
  if (size == 1) return integer<uint8_t>(op, is_signed);
  if (size == 2) return integer<uint16_t>(op, is_signed);
  return size == 4 ? integer<uint32_t>(op, is_signed) : integer<uint64_t>(op, is_signed);
}

Kernel real_of_size(MPI_Op op, uint64_t size) {
#if defined(__aarch64__)
  if (size == 2) return real<__fp16>(op);  // There, C++ has _Float16 only from GCC 13 on.
#elif defined(__FLT16_MAX__)
  if (size == 2) return real<_Float16>(op);
#endif
  if (size == 4) return real<float>(op);
  if (size == 8) return real<double>(op);
  return size == 16 ? real<Quad>(op) : nullptr;
}

Kernel complex_of_size(MPI_Op op, uint64_t size) {
  if (size == 8) return arithmetic<std::complex<float>>(op);
  return size == 16 ? arithmetic<std::complex<double>>(op) : arithmetic<std::complex<Quad>>(op);
}

Kernel integer_location_of_size(MPI_Op op, uint64_t value_size) {
  if (value_size == 2) return location<int16_t>(op);
  return value_size == 4 ? location<int32_t>(op) : location<int64_t>(op);
}

}  // namespace

const char* op_name(MPI_Op op) {
  if (op == kUserOp) return "a commutative function";
  if (op == kOrderedUserOp) return "a non-commutative function";
  static constexpr std::array kNames{"MPI_MAX",    "MPI_MIN",    "MPI_SUM",     "MPI_PROD", "MPI_LAND",
                                     "MPI_BAND",   "MPI_LOR",    "MPI_BOR",     "MPI_LXOR", "MPI_BXOR",
                                     "MPI_MINLOC", "MPI_MAXLOC", "MPI_REPLACE", "MPI_NO_OP"};
  static_assert(MPI_NO_OP - MPI_MAX + 1 == kNames.size());
  return op >= MPI_MAX && op <= MPI_NO_OP ? kNames[static_cast<size_t>(op - MPI_MAX)] : nullptr;
}

Kernel find_accumulate_kernel(MPI_Op op, const Datatype& type) {
  if (op == MPI_REPLACE) return replacement_of_size<1, 2, 4, 6, 8, 12, 16, 20, 32>(type.size);
  return op == MPI_NO_OP ? keep : find_kernel(op, type);
}

Kernel find_kernel(MPI_Op op, const Datatype& type) {
  switch (type.element) {
    case Element::kOpaque:
      return nullptr;
    case Element::kByte:
      return bitwise<uint8_t>(op);
    case Element::kLogical:
      if (type.size <= 2) return type.size == 1 ? logical<uint8_t>(op) : logical<uint16_t>(op);
      return type.size == 4 ? logical<uint32_t>(op) : logical<uint64_t>(op);
    case Element::kSigned:
    case Element::kUnsigned:
      return integer_of_size(op, type.size, type.element == Element::kSigned);
    case Element::kReal:
      return real_of_size(op, type.size);
    case Element::kLongDouble:
      return real<long double>(op);
    case Element::kComplex:
      return complex_of_size(op, type.size);
    case Element::kLongDoubleComplex:
      return arithmetic<std::complex<long double>>(op);
    case Element::kIntegerAndInt:
      return integer_location_of_size(op, type.size - sizeof(int));
    case Element::kRealAndInt:
      return type.size == 8 ? location<float>(op) : location<double>(op);
    case Element::kLongDoubleAndInt:
      return location<long double>(op);
    case Element::kTwoReals:
      return type.size == 8 ? location<float, float>(op) : location<double, double>(op);
  }
  return nullptr;
}

}  // namespace bdmpi::mpi
