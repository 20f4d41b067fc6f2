// A node's master from its first slave to the job's verdict: the event loop that drives all its parts.
#pragma once

#include <optional>

#include "bdmprun/job/node_plan.hpp"
#include "bdmprun/job/progress.hpp"
#include "bdmprun/job/signalling.hpp"
#include "bdmprun/job/slaves.hpp"
#include "bdmprun/link/router.hpp"
#include "bdmprun/schedule/scheduler.hpp"
#include "bdmprun/stall/stall_watch.hpp"
#include "bdmprun/trace/collector.hpp"
#include "launch/process/signals.hpp"

namespace bdmpi {

class Master {
 public:
  // Starts no slave, and does not use the link yet. Throws std::exception when the node cannot be set up.
  // `input_news` is SpooledInput::for_master, or empty.
  Master(const Options& options, const NodePlan& plan, SlaveSetup setup, sys::Fd input_news, Link& link,
         Signals& signals, const Output& output);

  struct Outcome {
    int status;
    bool agreed;  // If not, the other masters are beyond reach, and the link must not be closed.
  };

  Outcome run();

 private:
  enum class Phase : uint8_t {
    kRunning,
    kLingering,  // The slaves have ended, but processes that they started may not have.
    kDraining,   // No process is left; their output is on its way out.
    kFinished,   // Waiting for the other nodes.
    kSummarized,
  };

  void on_signals();
  void on_input_news();
  void on_note(int node, std::string_view note);
  void fail(const Failure& failure);
  void fail_impatiently(const Failure& failure);
  std::optional<Duration> step_signals();
  std::optional<Duration> step_time_limit();
  std::optional<Duration> step_link();
  std::optional<Duration> step_node();
  std::optional<Duration> wind_down();
  void flush_link();
  std::span<const uint64_t> bytes_sent() const;
  void finish_trace();

  const Options& options_;
  Link& link_;
  Signals& signals_;
  Output output_;
  uint64_t chunk_bytes_;

  sys::Fd input_news_;
  RecordDecoder news_decoder_;

  EventLoop loop_;
  EventLoop::Watch news_watch_;
  Segment segment_;
  MessageStore store_;
  std::optional<Router> router_;  // Only when there are other nodes.
  Agreement agreement_;
  LineRelay relay_;
  Scheduler scheduler_;
  Witness witness_;  // Before the slaves, whose owner would take it for one of their processes.
  Slaves slaves_;
  Signalling signalling_;
  StallWatch stall_watch_;
  Progress progress_;
  std::optional<trace::Collector> collector_;

  Phase phase_ = Phase::kRunning;
  Instant started_ = Clock::now();
  Instant linger_until_;
  std::optional<Failure> own_failure_;
  bool abandoned_ = false;
  bool impatient_ = false;  // After a signal or a lost link, the other masters are not waited for long.
  std::optional<Instant> give_up_at_;
};

}  // namespace bdmpi
