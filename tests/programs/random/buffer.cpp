#include "tests/programs/random/buffer.hpp"

#include <cstdio>
#include <cstring>
#include <type_traits>

namespace {

constexpr int kGuardElements = 4;
constexpr int kLargestMessage = 3 << 20;
// From 8 KiB on, MPICH 4.0 fails with "message truncated" when its collectives move a type that has padding.
constexpr int kLargestPaddedMessage = 4 << 10;

template <class T>
struct Located {
  T value;
  int place;
};

// Floating-point values are small powers of two, and signed ones small too, so that sums and products neither
// round nor overflow.
template <class T>
T make_value(uint64_t random) {
  constexpr double kExact[] = {-2, -1, -0.5, 0.25, 0.5, 1, 2, 4};
  if constexpr (std::is_floating_point_v<T>) return static_cast<T>(kExact[random % 8]);
  if constexpr (std::is_signed_v<T>) return static_cast<T>(static_cast<int>(random % 7) - 3);
  return random % 8 == 0 ? 0 : static_cast<T>(random >> 3);
}

template <class T>
uint64_t bits_of(T value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
Type scalar(const char* name, MPI_Datatype handle, std::vector<MPI_Op> ops) {
  const auto store = [](std::byte* element, uint64_t random) {
    *reinterpret_cast<T*>(element) = make_value<T>(random);
  };
  const auto load = [](const std::byte* element) { return bits_of(*reinterpret_cast<const T*>(element)); };
  return {name, handle, sizeof(T), kLargestMessage, store, load, std::move(ops)};
}

template <class T>
Type located(const char* name, MPI_Datatype handle) {
  const auto store = [](std::byte* element, uint64_t random) {
    *reinterpret_cast<Located<T>*>(element) = {make_value<T>(random), static_cast<int>(random >> 40)};
  };
  const auto load = [](const std::byte* element) {
    const auto* pair = reinterpret_cast<const Located<T>*>(element);
    return SplitMix::mix(bits_of(pair->value)) + pair->place;
  };
  const int largest = sizeof(T) == sizeof(int) ? kLargestMessage : kLargestPaddedMessage;
  return {name, handle, sizeof(Located<T>), largest, store, load, {MPI_MINLOC, MPI_MAXLOC}};
}

// x -> factor * x + term, in words that lie `kStride` apart. Composing such maps does not commute. The words
// between the two belong to the program, so they count in the digest.
template <int kStride>
struct Affine {
  using Words = uint32_t[kStride + 1];

  template <bool kCompose>
  static void combine(void* in, void* inout, int* count, MPI_Datatype* /*type*/) {
    for (int i = 0; i < *count; ++i) {
      const Words& left = static_cast<Words*>(in)[i];
      Words& right = static_cast<Words*>(inout)[i];
      right[kStride] += (kCompose ? right[0] : 1) * left[kStride];
      right[0] *= left[0];
    }
  }

  static Type type(const char* name) {
    const auto store = [](std::byte* element, uint64_t random) {
      for (uint32_t& word : *reinterpret_cast<Words*>(element)) word = (random >>= 10) | 1;
    };
    const auto load = [](const std::byte* element) {
      uint64_t value = 0;
      for (const uint32_t word : *reinterpret_cast<const Words*>(element))
        value = SplitMix::mix(value) + word;
      return value;
    };
    Type result{name, MPI_DATATYPE_NULL,         sizeof(Words), kLargestMessage, store,
                load, {MPI_OP_NULL, MPI_OP_NULL}};
    MPI_Type_vector(2, 1, kStride, MPI_UINT32_T, &result.handle);
    MPI_Type_commit(&result.handle);
    MPI_Op_create(combine<true>, 0, &result.ops[0]);
    MPI_Op_create(combine<false>, 1, &result.ops[1]);
    result.ops.push_back(result.ops[0]);
    return result;
  }
};

std::vector<Type> make_types() {
  const std::vector<MPI_Op> real{MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
  // MPICH 4.0 compares unsigned values as if they were signed, so it is no oracle for their MIN and MAX.
  const std::vector<MPI_Op> natural{MPI_SUM,  MPI_PROD, MPI_LAND, MPI_LOR,
                                    MPI_LXOR, MPI_BAND, MPI_BOR,  MPI_BXOR};
  std::vector<MPI_Op> integer = natural;
  integer.insert(integer.end(), {MPI_MIN, MPI_MAX});
  return {scalar<uint8_t>("byte", MPI_BYTE, {MPI_BAND, MPI_BOR, MPI_BXOR}),
          scalar<uint8_t>("uint8", MPI_UINT8_T, natural),
          scalar<short>("short", MPI_SHORT, integer),
          scalar<int>("int", MPI_INT, integer),
          scalar<unsigned>("unsigned", MPI_UNSIGNED, natural),
          scalar<long long>("long-long", MPI_LONG_LONG, integer),
          scalar<uint64_t>("uint64", MPI_UINT64_T, natural),
          scalar<float>("float", MPI_FLOAT, real),
          scalar<double>("double", MPI_DOUBLE, real),
          located<int>("2int", MPI_2INT),
          located<short>("short-int", MPI_SHORT_INT),
          located<double>("double-int", MPI_DOUBLE_INT),
          Affine<1>::type("affine"),
          Affine<2>::type("affine-gap"),
          Affine<3>::type("affine-gaps")};
}

}  // namespace

const Type& draw_type(Draw& draw) {
  static const std::vector<Type> types = make_types();
  return types[draw.below(types.size())];
}

void require(bool condition, const std::string& what) {
  if (condition) return;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::fprintf(stderr, "rank %d: not true: %s\n", rank, what.c_str());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

Buffer::Buffer(const Type& type, int count, uint64_t seed)
    : type_(&type), count_(count), bytes_(static_cast<size_t>(count + kGuardElements) * type.extent) {
  SplitMix random(seed);
  for (size_t at = 0; at < bytes_.size(); at += type.extent) type.store(&bytes_[at], random());
}

uint64_t Buffer::digest() const {
  Digest digest;
  for (size_t at = 0; at < bytes_.size(); at += type_->extent) digest.add(type_->load(&bytes_[at]));
  return digest.value();
}
