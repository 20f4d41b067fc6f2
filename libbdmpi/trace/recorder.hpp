// What a traced rank counts for each superstep: its traffic, its time, its turns and its paging.
#pragma once

#include <string_view>
#include <unordered_map>

#include "common/store/store.hpp"
#include "common/trace/records.hpp"
#include "libbdmpi/trace/outlet.hpp"
#include "libbdmpi/trace/paths.hpp"

namespace bdmpi::trace {

// It is made under a slot. Every call needs the client's lock; none touches the program's memory, but for
// the text that it is given. Its memory grows with the peers of one superstep, and not with time.
class Recorder {
 public:
  Recorder(Segment& segment, const Store& store, int local);

  void count(const Flow& flow);
  void set_vertices(uint64_t vertices) { work_.vertices = vertices; }

  void end_turn(bool stays_ready);
  void begin_turn();

  // Once the program has made a mark, collectives end no more supersteps.
  void after_collective();
  void mark(std::string_view label);

  // Hands over all that has been counted, since the job may be about to end.
  void flush();
  void finalize();

  // A point-to-point message. `pending` is how many others wait for this rank.
  Stamp begin_send(uint64_t site, int target, uint64_t bytes);
  void end_send(const Stamp& stamp, int target, uint64_t pending);
  void received(const Stamp& stamp, uint64_t pending);

  Paths& paths() { return paths_; }

 private:
  struct FlowKey {
    size_t operator()(const Flow& flow) const noexcept {
      return (flow.first * 0x9e3779b97f4a7c15U + flow.span) * 8 + static_cast<size_t>(flow.kind);
    }
    bool operator()(const Flow& a, const Flow& b) const {
      return a.first == b.first && a.span == b.span && a.kind == b.kind && a.inbound == b.inbound;
    }
  };

  uint64_t since_start(Instant instant) const;
  void account_until(uint64_t now);
  Work totals() const;
  Sample sample(uint64_t now, uint64_t pending);
  void write_stretch(Stretch::Ending ending, std::string_view label = {});
  void write_turns();
  void write_if_due(uint64_t now);

  Segment& segment_;
  const Store& store_;
  Account& account_;
  const MemoryAccount& memory_account_;
  Outlet outlet_;
  Paths paths_;

  Work work_;
  std::unordered_map<Flow, size_t, FlowKey, FlowKey> places_;  // Into stretch_.flows.
  Stretch stretch_;
  TurnRun turns_;
  Work reported_;  // Of `totals`.
  uint64_t queued_outside_mpi_ = 0;
  uint64_t disk_wait_with_slot_ = 0;
  uint64_t disk_wait_without_slot_ = 0;

  uint64_t accounted_;
  uint64_t written_;
  uint64_t paths_written_;
  uint64_t memory_ = 0;
  uint64_t memory_measured_ = 0;
  bool in_turn_ = true;
  bool has_marks_ = false;
};

}  // namespace bdmpi::trace
