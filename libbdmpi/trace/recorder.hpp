// What a traced rank counts for each superstep: its traffic, its time, its turns and its paging.
#pragma once

#include <string_view>
#include <unordered_map>

#include "common/store/store.hpp"
#include "common/trace/logbook.hpp"
#include "libbdmpi/trace/call_log.hpp"
#include "libbdmpi/trace/outlet.hpp"
#include "libbdmpi/trace/paths.hpp"

namespace bdmpi::trace {

// It is made under a slot. Every call needs the client's lock; none touches the program's memory, but for
// the text that it is given. Its memory grows with the peers of one superstep, and not with time.
class Recorder {
 public:
  Recorder(Segment& segment, const MessageStore& store, int local);

  void count(const Flow& flow);
  void set_vertices(uint64_t vertices) { book_.work().vertices = vertices; }

  void end_turn(bool stays_ready);
  void begin_turn();

  // A collective over all ranks needs nothing more. The rank's wait for a slot, and what is read for its next
  // turn, belong to the next superstep. That goes for a mark that follows at once, too.
  void after_collective();
  void mark(std::string_view label, bool follows_collective);

  // Hands over all that has been counted, since the job may be about to end.
  void flush();
  void finalize();

  // A point-to-point message. `pending` is how many others wait for this rank.
  Stamp begin_send(int target, uint64_t bytes);
  void end_send(const Stamp& stamp, int target, uint64_t pending);
  void received(const Stamp& stamp, uint64_t pending);

  Paths& paths() { return paths_; }
  CallLog& calls() { return calls_; }

 private:
  struct FlowKey {
    size_t operator()(const Flow& flow) const noexcept {
      return (flow.first * 0x9e3779b97f4a7c15U + flow.span) * 8 + static_cast<size_t>(flow.kind);
    }
    bool operator()(const Flow& a, const Flow& b) const {
      return a.first == b.first && a.span == b.span && a.kind == b.kind && a.inbound == b.inbound;
    }
  };

  Work own_totals() const;
  Sample sample(uint64_t now, uint64_t pending);
  void write_step_record(StepRecord::Ending ending, uint64_t end, std::string_view label = {});
  void hand_over(StepRecord::Ending ending, std::string_view label);
  void write_turns();
  void write_tallies();
  void write_if_due(uint64_t now);

  Segment& segment_;
  const MessageStore& store_;
  Logbook book_;
  Outlet outlet_;
  Sites sites_;
  Paths paths_;
  CallLog calls_;

  std::unordered_map<Flow, size_t, FlowKey, FlowKey> places_;  // Into the logbook's flows.
  std::unordered_map<uint32_t, uint64_t> sites_of_owners_;
  StepRecord step_record_;
  Work reported_;  // Of `own_totals`.

  uint64_t written_;
  uint64_t tallies_written_;
  uint64_t memory_ = 0;
  uint64_t memory_measured_ = 0;
};

}  // namespace bdmpi::trace
