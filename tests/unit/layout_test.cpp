// Seeded random layouts against a model that lists every byte's offset.
#include "libbdmpi/mpi/layout.hpp"

#include <gtest/gtest.h>

#include <random>

namespace bdmpi::mpi {
namespace {

using Offsets = std::vector<int64_t>;

struct Modelled {
  Layout layout;
  Offsets offsets;
};

Offsets repeated(const Offsets& once, int64_t count, int64_t stride) {
  Offsets all;
  for (int64_t i = 0; i < count; ++i) {
    for (const int64_t offset : once) all.push_back(offset + i * stride);
  }
  return all;
}

class Layouts : public testing::Test {
 protected:
  int64_t draw(int64_t low, int64_t high) {
    return std::uniform_int_distribution<int64_t>(low, high)(random_);
  }

  // Small ranges make runs touch, and repeats continue each other, often.
  Modelled make(int depth) {
    if (depth == 0) {
      const int64_t at = draw(-2, 2) * 4;
      const int64_t bytes = draw(0, 1) == 0 ? draw(0, 4) * 4 : draw(1, 5);
      return {{at, static_cast<uint64_t>(bytes)}, repeated({at}, bytes, 1)};
    }
    Modelled part = make(depth - 1);
    if (draw(0, 1) == 0) {
      const int64_t count = draw(0, 4);
      const int64_t stride = draw(0, 2) == 0 ? std::ssize(part.offsets) : draw(-4, 8) * 4;
      return {part.layout.repeated(count, stride), repeated(part.offsets, count, stride)};
    }
    Layout::List list;
    Offsets offsets;
    for (int64_t left = draw(0, 4); left > 0; --left) {
      if (draw(0, 1) == 0) part = make(depth - 1);
      const int64_t by = draw(0, 1) == 0 ? left * -8 : draw(-4, 4) * 4;
      list.add(part.layout.shifted(by));
      for (const int64_t offset : part.offsets) offsets.push_back(offset + by);
    }
    return {std::move(list).finish(), offsets};
  }

 private:
  std::mt19937 random_{1};
};

TEST_F(Layouts, CoverAnyRangeAsTheModelDoes) {
  constexpr int64_t kMiddle = 4096;
  std::vector<std::byte> memory(2 * kMiddle);
  for (std::byte& each : memory) each = static_cast<std::byte>(draw(1, 255));
  for (int round = 0; round < 4000; ++round) {
    const auto [layout, once] = make(round % 5);
    if (once.empty()) continue;
    const int64_t stride = draw(-20, 60);
    const Offsets all = repeated(once, 3, stride);
    const int64_t skip = draw(0, std::ssize(all));
    const Offsets expected(all.begin() + skip, all.begin() + draw(skip, std::ssize(all)));

    Offsets visited;
    layout.for_each_run(stride, skip, expected.size(), [&](int64_t offset, uint64_t bytes) {
      EXPECT_TRUE(bytes != 0 && (visited.empty() || offset != visited.back() + 1)) << "round " << round;
      for (; bytes != 0; --bytes) visited.push_back(offset++);
    });
    ASSERT_EQ(visited, expected) << "round " << round;

    std::vector<std::byte> wanted;
    std::vector<std::byte> wanted_back(memory.size());
    for (const int64_t offset : expected)
      wanted.push_back(wanted_back[kMiddle + offset] = memory[kMiddle + offset]);
    std::vector<std::byte> packed(expected.size());
    std::vector<std::byte> back(memory.size());
    layout.pack(&memory[kMiddle], stride, skip, packed.data(), packed.size());
    layout.unpack(&back[kMiddle], stride, skip, packed.data(), packed.size());
    ASSERT_TRUE(packed == wanted && back == wanted_back) << "round " << round;
  }
}

}  // namespace
}  // namespace bdmpi::mpi
