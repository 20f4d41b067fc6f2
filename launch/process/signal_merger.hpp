// Counts a signal once, however many ways it comes by. A state machine with no I/O.
#pragma once

#include <map>
#include <set>

#include "support/units.hpp"

namespace bdmpi {

// A signal to a process group reaches a supervisor directly, and again from each other one that passes it on.
class SignalMerger {
 public:
  // A copy may take this long to come by another way.
  static constexpr Duration kLongestWay = std::chrono::seconds(2);
  // Two that come the same way within this time are one: timeout(1) signals its child and then its group.
  static constexpr Duration kStutter = std::chrono::milliseconds(50);

  // `way` is any number that stands for how it came.
  bool is_new(int signal, int way, Instant now) {
    Sending& last = last_[signal];
    const Duration age = now - last.first_seen;
    if (!last.ways.empty() && age < kLongestWay && (last.ways.insert(way).second || age < kStutter))
      return false;
    last = {now, {way}};
    return true;
  }

 private:
  struct Sending {
    Instant first_seen;
    std::set<int> ways;
  };

  std::map<int, Sending> last_;
};

}  // namespace bdmpi
