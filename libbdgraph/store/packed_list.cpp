#include "libbdgraph/store/packed_list.hpp"

#if defined(__x86_64__)
#include <tmmintrin.h>
#endif

#include <algorithm>

#include "support/error.hpp"

namespace bdgraph {
namespace {

// A chunk is the number before it, a control byte for each group of four, and the groups.
constexpr uint32_t kGroups = kChunk / 4;
constexpr size_t kControlsAt = sizeof(uint32_t);
constexpr size_t kGroupsAt = kControlsAt + kGroups;

// From kChunk - N on, it is a mask for N bytes.
constexpr auto kFirstBytes = [] {
  std::array<uint8_t, 2 * kChunk> mask{};
  std::fill_n(mask.begin(), kChunk, 0xff);
  return mask;
}();

constexpr unsigned width_in(unsigned control, unsigned lane) { return (control >> 2 * lane & 3) + 1; }

#if defined(__x86_64__)
struct Shuffles {
  alignas(16) uint8_t order[256][16];
  uint8_t bytes[256];
};

constexpr Shuffles kShuffles = [] {
  Shuffles shuffles{};
  for (unsigned control = 0; control < 256; ++control) {
    for (unsigned byte = 0; byte < 16; ++byte) {
      shuffles.order[control][byte] =
          byte % 4 < width_in(control, byte / 4) ? shuffles.bytes[control]++ : 0x80;
    }
  }
  return shuffles;
}();

[[gnu::target("ssse3")]] void unpack_by_shuffles(const std::byte* in, uint32_t count, uint32_t* out) {
  __m128i carry = _mm_set1_epi32(load<int>(in));
  for (uint32_t left = units_for(count, 4); left > 0;) {
    const auto* controls = reinterpret_cast<const uint8_t*>(in + kControlsAt);
    const uint32_t groups = std::min(left, kGroups);
    in += kGroupsAt;
#pragma GCC unroll 4
    for (uint32_t group = 0; group < groups; ++group, out += 4) {
      const uint8_t control = controls[group];
      __m128i sums = _mm_shuffle_epi8(load<__m128i>(in), load<__m128i>(kShuffles.order[control]));
      in += kShuffles.bytes[control];
      sums = _mm_add_epi32(sums, _mm_slli_si128(sums, 4));
      sums = _mm_add_epi32(sums, _mm_slli_si128(sums, 8));
      _mm_storeu_si128(reinterpret_cast<__m128i*>(out), _mm_add_epi32(sums, carry));
      carry = _mm_add_epi32(carry, _mm_shuffle_epi32(sums, 0xff));
    }
    left -= groups;
  }
}
#endif

}  // namespace

uint32_t PackedList::count(uint32_t first, uint32_t end) const {
  return first < end ? std::min<uint64_t>(uint64_t{end} * kChunk, size_) - first * kChunk : 0;
}

void PackedList::unpack(uint32_t first, uint32_t end, uint32_t* out) const {
#if defined(__x86_64__)
  if (first < end && __builtin_cpu_supports("ssse3"))
    return unpack_by_shuffles(at(first), count(first, end), out);
#endif
  unpack_plainly(first, end, out);
}

void PackedList::unpack_plainly(uint32_t first, uint32_t end, uint32_t* out) const {
  for (uint32_t chunk = first; chunk < end; ++chunk) {
    const std::byte* controls = at(chunk) + kControlsAt;
    const std::byte* in = at(chunk) + kGroupsAt;
    uint32_t number = before(chunk);
    for (uint32_t i = 0, size = count(chunk, chunk + 1); i < size; ++i) {
      const unsigned width = width_in(std::to_integer<unsigned>(controls[i / 4]), i % 4);
      *out++ = number += load_narrow(in, width);
      in += width;
    }
  }
}

std::vector<uint32_t> PackedList::all() const {
  const uint32_t chunks = units_for(size_, kChunk);
  std::vector<uint32_t> numbers(size_t{chunks} * kChunk);
  unpack(0, chunks, numbers.data());
  numbers.resize(size_);
  return numbers;
}

std::pair<uint32_t, uint32_t> PackedList::step_at(uint32_t place) const {
  const uint32_t chunk = place / kChunk;
  const std::byte* in = at(chunk);
  // The rows of a sparse graph are short, so each difference of their ends is one byte. Summing those below a
  // place becomes a few vector instructions.
  if (chunk < size_ / kChunk &&
      (load<uint64_t>(in + kControlsAt) | load<uint64_t>(in + kControlsAt + 8)) == 0) {
    const auto* steps = reinterpret_cast<const uint8_t*>(in + kGroupsAt);
    const uint8_t* mask = &kFirstBytes[kChunk - place % kChunk];
    uint16_t sum = 0;
    for (size_t i = 0; i < kChunk; ++i) sum += steps[i] & mask[i];
    const uint32_t number = load<uint32_t>(in) + sum;
    return {number, number + steps[place % kChunk]};
  }
  uint32_t numbers[kChunk + 1];
  numbers[0] = load<uint32_t>(in);
  unpack(chunk, chunk + 1, numbers + 1);
  return {numbers[place % kChunk], numbers[place % kChunk + 1]};
}

void Packer::pack_chunk(uint32_t count) {
  if (size_ > kMostEdgesOfVertex) throw Error("a vertex has more edges than the limit of 500 million");
  std::byte packed[kGroupsAt + sizeof pending_]{};
  std::memcpy(packed, &last_, sizeof last_);
  std::fill(pending_.begin() + count, pending_.end(), pending_[count - 1]);
  std::byte* out = packed + kGroupsAt;
  uint32_t last = last_;
  for (uint32_t group = 0; 4 * group < count; ++group) {
    unsigned control = 0;
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < 4; ++lane) {
      const uint32_t number = pending_[4 * group + lane];
      const uint32_t difference = number - std::exchange(last, number);
      const unsigned width = width_of(difference | 1);
      std::memcpy(out, &difference, sizeof difference);
      out += width;
      control |= (width - 1) << 2 * lane;
    }
    packed[kControlsAt + group] = static_cast<std::byte>(control);
  }
  last_ = last;
  starts_.push_back(taken_ + chunks_.size());
  chunks_.insert(chunks_.end(), packed, out);
}

std::vector<std::byte> Packer::finish() {
  if (size_ % kChunk != 0) pack_chunk(size_ % kChunk);
  const Bytes starts = contents_of(starts_);
  std::vector<std::byte> list = std::move(chunks_);
  list.insert(list.begin(), starts.begin(), starts.end());
  *this = {};
  return list;
}

}  // namespace bdgraph
