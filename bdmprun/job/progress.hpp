// Says once a second how the job is doing: to master 0, to `bdprof top`, and in the progress line.
#pragma once

#include <functional>

#include "bdmprun/schedule/scheduler.hpp"
#include "launch/io/output.hpp"
#include "launch/options/options.hpp"

namespace bdmpi {

class Progress {
 public:
  using Send = std::function<void(int node, std::string_view note)>;

  static bool owns(std::string_view note) { return note.starts_with(kMark); }

  Progress(const Options& options, const NodeConfig& config, Scheduler& scheduler, Output output, Send send);

  // Returns how soon it must be called again.
  Duration step(Instant now);
  void receive(int node, std::string_view note);

  // Takes the line away for good.
  void stop();

 private:
  static constexpr char kMark = 'p';

  void publish() const;
  void show();

  Scheduler& scheduler_;
  Output output_;
  Send send_;
  std::optional<bool> shows_line_;  // Unless given, only on a terminal and once the job pages.
  sys::Fd file_;
  JobStatus status_;
  Instant started_ = Clock::now();
  Instant measured_ = started_;
  Instant next_ = started_;
};

}  // namespace bdmpi
