// The one child of a bdmpiexec process, and all that comes beneath it.
#pragma once

#include <optional>

#include "bdmprun/io/event_loop.hpp"
#include "bdmprun/process/descendants.hpp"
#include "bdmprun/process/signals.hpp"
#include "bdmprun/process/spawn.hpp"

namespace bdmpi {

// Passes on requests to end, and kills what does not heed them.
class Child {
 public:
  // One of our own gets each request as it came, and SIGTERM if this process dies. Hydra is only ever asked
  // with SIGTERM, since it dies of SIGHUP and of a second SIGINT after the terminal's own; and only once its
  // masters are up, since an earlier request can hang it. If this process dies, Hydra is killed.
  enum class Kind : uint8_t { kOurs, kHydra };

  Child(EventLoop& loop, Signals& signals, Kind kind, SpawnRequest request);

  void masters_are_up();

  // Whether SIGUSR1 has come for Hydra's masters, and they can hear. One of our own is passed the signal.
  bool take_inquiry() { return listening_ && std::exchange(inquired_, false); }

  // Kills the child unless it ends soon.
  void give_up();

  // Asks the job to end, as if bdmpiexec had been sent `signal`.
  void stop(int signal);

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
  void pass_request_on();
  void note_end(pid_t pid, int wait_status);

  EventLoop& loop_;
  Kind kind_;
  bool listening_;
  Descendants descendants_;
  EventLoop::Watch signals_watch_;
  pid_t pid_ = 0;
  std::optional<int> wait_status_;
  std::optional<int> stop_signal_;
  std::optional<Instant> deadline_;
  bool inquired_ = false;
};

}  // namespace bdmpi
