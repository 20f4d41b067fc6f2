// Seeded choices. Ranks that start a Draw from the same numbers make the same choices, which is how they
// agree on a plan without talking.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

#include "examples/common/split_mix.hpp"

class Draw {
 public:
  Draw(std::initializer_list<uint64_t> keys) : random_(0) {
    for (const uint64_t key : keys) random_ = SplitMix(SplitMix::mix(random_() + key));
  }

  uint64_t bits() { return random_(); }
  int below(int64_t limit) { return static_cast<int>(bits() % limit); }
  bool one_in(int n) { return below(n) == 0; }

  template <class List>
  auto one_of(const List& list) {
    return list[below(std::size(list))];
  }

  // A size of at most `limit`: empty, tiny, on either side of the largest small message, or large.
  int bytes(int limit) {
    constexpr int kSmallMessageLimit = 16 << 10;
    const int sizes[] = {0,
                         below(64),
                         below(64),
                         below(4096),
                         kSmallMessageLimit - 2 + below(5),
                         kSmallMessageLimit - 32 + below(64),
                         below(256 << 10),
                         below(limit + 1)};
    return one_of(sizes) % (limit + 1);
  }

 private:
  SplitMix random_;
};
