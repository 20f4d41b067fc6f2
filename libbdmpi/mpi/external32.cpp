#include "libbdmpi/mpi/external32.hpp"

#include <bit>
#include <vector>

#include "libbdmpi/mpi/type_recipe.hpp"
#include "support/units.hpp"

namespace bdmpi::mpi {
namespace {

static_assert(std::endian::native == std::endian::little);

#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
#else
using Quad = long double;
#endif

// Numbers of one kind that follow each other. None is longer in external32 than in memory.
struct Scalars {
  uint64_t count;
  uint64_t size;
  uint64_t external_size;
  Element element;
};

// Whole scalars, in order, up to a bounded size.
struct Batch {
  std::vector<Scalars> scalars;
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t external_size = 0;
};
constexpr uint64_t kBatchBytes = 64 * kKiB;

template <class Use>
void split(const Datatype& basic, uint64_t count, Use use) {
  using enum Element;
  const uint64_t size = basic.size;
  switch (basic.element) {
    case kComplex:
    case kTwoReals:
      return use(Scalars{2 * count, size / 2, size / 2, kReal});
    case kLongDoubleComplex:
      return use(Scalars{2 * count, size / 2, size / 2, kLongDouble});
    case kIntegerAndInt:
    case kRealAndInt:
    case kLongDoubleAndInt:
      for (; count != 0; --count) {
        const Element value = basic.element == kLongDoubleAndInt ? kLongDouble : kSigned;
        use(Scalars{1, size - sizeof(int), basic.external_size - sizeof(int), value});
        use(Scalars{1, sizeof(int), sizeof(int), kSigned});
      }
      return;
    default:
      return use(Scalars{count, size, basic.external_size, basic.element});
  }
}

void for_each_batch(const Buffer& buffer, FunctionRef<void(const Batch&)> use) {
  if (buffer.bytes() == 0) return;
  Batch batch;
  for_each_basic(*buffer.type, buffer.count, [&](const Datatype& basic, uint64_t count) {
    split(basic, count, [&](Scalars all) {
      while (all.count != 0) {
        if (batch.size + all.size > kBatchBytes) {
          use(batch);
          batch = {{}, batch.offset + batch.size};
        }
        Scalars& some = batch.scalars.emplace_back(all);
        some.count = std::min(all.count, (kBatchBytes - batch.size) / all.size);
        batch.size += some.count * some.size;
        batch.external_size += some.count * some.external_size;
        all.count -= some.count;
      }
    });
  });
  use(batch);
}

template <class From, class To>
void convert(const std::byte* from, std::byte* to) {
  From value;
  std::memcpy(&value, from, sizeof value);
  const auto converted = static_cast<To>(value);
  std::memcpy(to, &converted, sizeof converted);
}

// The common sizes are constants, which makes the copy one instruction.
void reverse(const std::byte* from, std::byte* to, uint64_t bytes) {
  if (bytes == 8) {
    uint64_t value = 0;
    std::memcpy(&value, from, 8);
    value = __builtin_bswap64(value);
    std::memcpy(to, &value, 8);
  } else if (bytes == 4) {
    uint32_t value = 0;
    std::memcpy(&value, from, 4);
    value = __builtin_bswap32(value);
    std::memcpy(to, &value, 4);
  } else {
    std::reverse_copy(from, from + bytes, to);
  }
}

// An integer that is too long loses its high bytes, as the standard says.
void encode(const Scalars& kind, const std::byte* from, std::byte* to) {
  if (kind.element != Element::kLongDouble) return reverse(from, to, kind.external_size);
  convert<long double, Quad>(from, to);
  std::reverse(to, to + sizeof(Quad));
}

void decode(const Scalars& kind, const std::byte* from, std::byte* to) {
  reverse(from, to, kind.external_size);
  if (kind.element == Element::kLongDouble) return convert<Quad, long double>(to, to);
  if (kind.size == kind.external_size) return;
  const bool is_negative = kind.element == Element::kSigned && from[0] >= std::byte{0x80};
  std::memset(to + kind.external_size, is_negative ? 0xff : 0, kind.size - kind.external_size);
}

}  // namespace

void to_external32(const Buffer& from, FunctionRef<void(const std::byte*, uint64_t)> sink) {
  std::vector<std::byte> native(std::min(from.bytes(), kBatchBytes));
  std::vector<std::byte> external(native.size());
  for_each_batch(from, [&](const Batch& batch) {
    from.type->pack(from.base, batch.offset, native.data(), batch.size);
    const std::byte* in = native.data();
    std::byte* out = external.data();
    for (const Scalars kind : batch.scalars) {
      for (uint64_t i = 0; i < kind.count; ++i, in += kind.size, out += kind.external_size)
        encode(kind, in, out);
    }
    sink(external.data(), batch.external_size);
  });
}

uint64_t from_external32(const Buffer& into, FunctionRef<uint64_t(std::byte*, uint64_t)> source) {
  std::vector<std::byte> native(std::min(into.bytes(), kBatchBytes));
  std::vector<std::byte> external(native.size());
  uint64_t filled = 0;
  for_each_batch(into, [&](const Batch& batch) {
    if (filled != batch.offset) return;
    const std::byte* in = external.data();
    const std::byte* end = in + source(external.data(), batch.external_size);
    std::byte* out = native.data();
    for (const Scalars kind : batch.scalars) {
      const uint64_t whole = std::min<uint64_t>(kind.count, (end - in) / kind.external_size);
      for (uint64_t i = 0; i < whole; ++i, in += kind.external_size, out += kind.size) decode(kind, in, out);
      if (whole != kind.count) break;
    }
    into.type->unpack(into.base, filled, native.data(), out - native.data());
    filled += out - native.data();
  });
  return filled;
}

}  // namespace bdmpi::mpi
