#include "common/slots.hpp"

namespace bdmpi {
namespace {

constexpr bool is_ready(unsigned word) { return (word & Slots::kReady) != 0; }
constexpr bool is_shut_out(unsigned word) { return is_ready(word) && (word & Slots::kAdmitted) == 0; }
constexpr bool is_eligible(unsigned word) { return is_ready(word) && (word & Slots::kAdmitted) != 0; }
constexpr bool is_blocked(unsigned word) {
  return (word & (Slots::kReady | Slots::kRunning | Slots::kDone)) == 0;
}
constexpr bool holds_slot(unsigned word) {
  return (word & (Slots::kRunning | Slots::kSlotReassigned)) == Slots::kRunning;
}

void track(std::atomic<int>& count, bool before, bool after) {
  if (before != after) count += after ? 1 : -1;
}

}  // namespace

template <class Change>
uint8_t Slots::update(int local, Change change) {
  Word& word = words_[static_cast<size_t>(local)];
  uint8_t before = word.load();
  uint8_t after = 0;
  do {
    after = static_cast<uint8_t>(change(unsigned{before}));
  } while (after != before && !word.compare_exchange_weak(before, after));
  track(counts_.ready, is_ready(before), is_ready(after));
  track(counts_.shut_out, is_shut_out(before), is_shut_out(after));
  if (holds_slot(before) && !holds_slot(after)) ++counts_.free;
  return before;
}

void Slots::initialize(int slots) {
  for (Word& word : words_) word = kUnborn | kReady;
  counts_.free = slots;
  counts_.ready = counts_.shut_out = static_cast<int>(words_.size());
}

void Slots::make_ready(int local) {
  const uint8_t before = update(local, [](unsigned word) { return is_blocked(word) ? word | kReady : word; });
  if (!is_blocked(before)) return;
  if ((before & kAdmitted) != 0) {
    dispatch(local - 1);
  } else {
    waker_.wake_master();
  }
}

void Slots::release(int local, uint8_t becomes, bool stay_admitted) {
  update(local, [=](unsigned word) {
    return (word & kRunning) == 0 ? word : becomes | (stay_admitted ? word & kAdmitted : 0U);
  });
  dispatch(local);
  if (!stay_admitted || shut_out() > 0) waker_.wake_master();
}

void Slots::admit(int local) {
  update(local, [](unsigned word) { return (word & kDone) != 0 ? word : word | kAdmitted; });
  dispatch(local - 1);
}

bool Slots::revoke(int local) {
  const auto change = [](unsigned word) {
    return (word & kRunning) != 0 ? word : word & ~unsigned{kAdmitted};
  };
  return (update(local, change) & kRunning) == 0;
}

void Slots::mark_born(int local) {
  update(local, [](unsigned word) { return word & ~unsigned{kUnborn}; });
}

void Slots::reassign(int local) {
  update(local, [](unsigned word) { return (word & kRunning) != 0 ? word | kSlotReassigned : word; });
  dispatch(local);
}

void Slots::finish(int local) {
  update(local, [](unsigned) { return unsigned{kDone}; });
  dispatch(local);
}

bool Slots::take_free_slot() {
  int free = counts_.free.load();
  while (free > 0 && !counts_.free.compare_exchange_weak(free, free - 1)) {
  }
  return free > 0;
}

void Slots::dispatch(int after) {
  const int size = static_cast<int>(words_.size());
  int local = after;
  for (int unseen = size; unseen > 0 && counts_.free.load() > 0; --unseen) {
    local = local + 1 == size ? 0 : local + 1;
    if (!is_eligible(flags(local))) continue;
    if (!take_free_slot()) return;
    const uint8_t before = update(local, [](unsigned word) {
      return is_eligible(word) ? (word & ~unsigned{kReady | kPolling}) | kRunning : word;
    });
    if (!is_eligible(before)) {
      // While we held the slot another dispatcher may have found none and left: look at everyone again.
      ++counts_.free;
      unseen = size + 1;
    } else if ((before & kUnborn) != 0) {
      waker_.wake_master();
    } else {
      waker_.wake_rank(local);
    }
  }
}

}  // namespace bdmpi
