// Makes room, by the rule of common/holdings.hpp. No I/O.
#pragma once

#include <utility>

#include "bdmprun/schedule/ledger.hpp"

namespace bdmpi {

class Evictor {
 public:
  Evictor(Ledger& ledger, Machine& machine) : ledger_(ledger), machine_(machine) {}

  // Sets about making `bytes` free, from memory whose score is above `worth`, and from none of `spared`'s.
  // Returns whether waiting will bring more room.
  bool make_room(uint64_t bytes, Duration worth, const Ledger::Rank* spared = nullptr);

  // For room that is worth anything.
  static constexpr Duration kVital{};

  // While the job fits, the spill file's cache gets just what is free.
  void limit_spill_cache(bool rank_waits_for_room);

  // The second tells whether a ready rank has lost its admission since it was last called.
  void revoke(Ledger::Rank& rank);
  bool take_queue_change() { return std::exchange(queue_has_changed_, false); }

 private:
  void take_back_promises(uint64_t bytes, Duration worth);

  Ledger& ledger_;
  Machine& machine_;
  bool trimming_spill_ = false;
  bool queue_has_changed_ = false;
};

}  // namespace bdmpi
