// Tells whether a node's ranks could go on by themselves. It asks them only once the node has fallen quiet,
// so a working job pays nothing. It touches nothing but the segment.
#pragma once

#include <vector>

#include "bdmprun/stall/wait_table.hpp"
#include "common/segment.hpp"

namespace bdmpi {

// The counts only grow, so equal sums over nodes mean that no node's has changed.
struct Headcount {
  // That of the liveliest rank.
  enum State : uint8_t {
    kExited,
    kStuck,     // It has taken all its messages and found that its wait goes on.
    kThreaded,  // The same, but it has other threads.
    kPolling,
    kUnconfirmed,  // Blocked, and yet to answer.
    kBusy,
  };

  State state = kExited;
  uint64_t arrivals = 0;  // Of messages and notifications at ranks, and of data frames at the master.
  uint64_t turns = 0;
  uint64_t sent = 0;  // Messages to and from other nodes.
  uint64_t received = 0;
};

class NodeWatch {
 public:
  explicit NodeWatch(Segment& segment) : segment_(segment) {}

  // Leaves the link's counts at zero.
  Headcount count(Instant now);

  // Asks every rank, so that `views` knows more a moment later.
  void ask_all();
  std::vector<RankView> views() const;

  // Tells every rank that its waits will never end.
  void give_up();

 private:
  RankView::State state_of(int local) const;
  void ask(int local);

  Segment& segment_;
  uint64_t last_arrivals_ = 0;
  uint64_t last_polls_ = 0;
  Instant last_count_;
};

}  // namespace bdmpi
