// The one child of a bdmpiexec process, and all that comes beneath it.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "launch/io/event_loop.hpp"
#include "launch/process/descendants.hpp"
#include "launch/process/signal_merger.hpp"
#include "launch/process/signals.hpp"
#include "launch/process/spawn.hpp"

namespace bdmpi {

// Passes on signals, and kills what does not heed a request to end.
class Child {
 public:
  // One of our own is relayed each signal, and ends its job if this process dies. Hydra would die of some
  // signals and repeat others to the ranks, so it runs with them all blocked, and the caller takes them to
  // master 0. If this process dies, Hydra is killed.
  enum class Kind : uint8_t { kOurs, kHydra };

  Child(EventLoop& loop, Signals& signals, Kind kind, Duration grace, SpawnRequest request);

  // The signals for Hydra's masters since the last call.
  std::vector<Signals::Arrival> take_signals() { return std::exchange(for_masters_, {}); }

  // Hydra's masters have ranks that handle the request to end.
  void allow_grace();

  // Kills the child unless it ends soon.
  void give_up();

  // Ends the job at once, as if for `signal`.
  void stop(int signal) { pass_on({.signal = signal, .at_once = true}); }

  // Waits for the loop's next events.
  void wait();

  // Set once the child has been reaped.
  std::optional<int> wait_status() const { return wait_status_; }

  // The first signal that asked the job to end, and whether the time allowed for that is over.
  std::optional<int> stop_signal() const { return stop_signal_; }
  bool overdue() const { return deadline_ && Clock::now() >= *deadline_; }

  // Kills whatever is left on this host.
  void end_all();

 private:
  enum Way : uint8_t { kDirect, kRelayed, kToHydra };

  void hear(Signals::Arrival arrival, Way way);
  void pass_on(const Signals::Arrival& arrival);
  void end_within(Duration limit);
  void note_end(pid_t pid, int wait_status);

  EventLoop& loop_;
  Kind kind_;
  Duration grace_;
  Descendants descendants_;
  EventLoop::Watch signals_watch_;
  pid_t pid_ = 0;
  std::optional<int> wait_status_;
  SignalMerger merger_;
  std::set<int> heard_;
  std::vector<Signals::Arrival> for_masters_;
  Instant next_look_at_hydra_;
  std::optional<int> stop_signal_;
  std::optional<Instant> deadline_;
  bool may_have_grace_ = true;
  bool has_grace_ = false;
};

}  // namespace bdmpi
