// A node's slaves as processes: starts them, answers their claims, notices how they end, and ends them.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "bdmprun/job/agreement.hpp"
#include "bdmprun/job/lookout.hpp"
#include "bdmprun/job/pmi_trap.hpp"
#include "common/handshake.hpp"
#include "launch/io/descriptors.hpp"
#include "launch/io/line_relay.hpp"
#include "launch/process/cpus.hpp"
#include "launch/process/descendants.hpp"

namespace bdmpi {

// What every slave starts with.
struct SlaveSetup {
  struct Program {
    std::vector<std::string> command;
    std::vector<std::string> environment;
    std::string folder;
  };

  std::map<int, Program> programs;  // By the rank after their last.
  sys::Fd input;                    // Rank 0's stdin; when empty, the master's own.
  std::vector<CpuMask> cpus;        // Slaves are bound to these in turn, if there are any.
  bool close_other_descriptors = false;
  uint64_t descriptor_limit = 0;
};

// Failures of slaves go to the agreement; failures of the master throw std::exception.
class Slaves {
 public:
  struct Observer {
    std::function<void(int local, pid_t pid)> claimed;
    std::function<void(int local)> ended;
  };

  struct Life {
    pid_t process = 0;       // Whose end ends the slave. Zero before its start and after its end.
    pid_t rank_process = 0;  // The one that claimed the rank.
    std::optional<Instant> born_at;
    std::optional<Instant> claimed_at;
    std::optional<Instant> ended_at;
    int ended_by = 0;  // One of the signals for ranks, if it died of one.
  };

  Slaves(EventLoop& loop, Segment& segment, LineRelay& relay, Agreement& agreement, SlaveSetup setup,
         Observer observer);
  ~Slaves();  // Ends whatever is left.

  pid_t start(int local, uint64_t allowance);

  // Call when a child may have ended.
  void reap();

  // Call when the master's bell has rung, which may be for an abort.
  void bell_rang();

  // Call after every wake-up. Returns how soon it must be called again.
  std::optional<Duration> step();

  // The same, but call it after slaves may have been started.
  std::optional<Duration> look_out() { return lookout_.step(Clock::now()); }

  // Until then, ranks may leave because of this signal, in any way that is not a crash or an abort. The
  // others are left to finish, since they may not have had a turn to save their work.
  void expect(int signal, Instant until) { expected_[signal] = until; }

  // The signal for which a rank has left without finalizing.
  std::optional<int> left_early_for() const { return left_early_for_; }

  const Life& life(int local) const { return slaves_.at(local); }
  bool any_claimed() const { return any_claimed_; }
  bool all_ended() const { return ended_ == slaves_.size(); }
  bool any_descendants() const { return descendants_.any(); }

  // Kills and reaps the slaves and all that they started.
  void end_all();

 private:
  struct Slave : Life {
    bool is_adopted = false;  // The wrapper has ended before the rank's process.
    sys::Fd lifeline;
    EventLoop::Watch lifeline_watch;
  };
  // An end that a signal would excuse. A batch system may reach the master a moment after the slave.
  struct Doubt {
    Instant due;
    int local;
    int wait_status;
    bool is_of_wrapper;
  };
  struct Suspect {
    Instant due;
    int local;
  };

  void on_claim(int local, pid_t pid, sys::Fd lifeline);
  void on_end(pid_t pid, int wait_status);
  void on_lifeline_closed(int local);
  bool adopt(int local, int wait_status);
  void finish(int local, int wait_status);
  void on_vanished(int local);
  void fail_with_disk_advice(int local, Failure failure);
  void judge(int local, int wait_status);
  void judge_after_signal(int local, int wait_status, int signal);
  std::optional<int> expected_signal() const;
  bool report_abort(int local);
  Stage stage(int local) const;
  int rank(int local) const { return segment_.config().first_rank() + local; }
  bool out_of_memory() const;

  EventLoop& loop_;
  Segment& segment_;
  LineRelay& relay_;
  Agreement& agreement_;
  SlaveSetup setup_;
  Observer observer_;
  Descendants descendants_;
  ClaimServer claims_;
  EventLoop::Watch claims_watch_;
  PmiTrap trap_;
  Lookout lookout_;
  sys::Fd no_input_;
  std::array<LowDescriptor, 2> outputs_;  // Of the slave that is being started.
  std::optional<unsigned> highest_descriptor_ = highest_open_descriptor();
  uint64_t oom_kills_at_start_;
  std::vector<Slave> slaves_;
  std::unordered_map<pid_t, int> locals_;
  size_t ended_ = 0;
  std::deque<Suspect> suspects_;  // Ranks that have gone while their wrappers live.
  std::deque<Doubt> doubts_;
  std::optional<Instant> abort_search_;
  bool any_claimed_ = false;
  bool warned_of_wrappers_ = false;
  std::map<int, Instant> expected_;  // By signal.
  std::optional<int> left_early_for_;
};

}  // namespace bdmpi
