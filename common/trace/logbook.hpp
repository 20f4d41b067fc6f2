// A traced rank's time and traffic since it last wrote a record. They lie in the segment, so that the master
// can write the last records of a rank that was killed.
#pragma once

#include <array>
#include <span>

#include "common/segment.hpp"
#include "common/trace/records.hpp"
#include "common/trace/site_traffic.hpp"

namespace bdmpi::trace {

// What a rank was doing, as far as the call in progress is concerned.
enum class Doing : uint8_t {
  kWorking,
  kWaiting,
  kPolling,  // A rank that polls gives up its slot without being blocked.
};

// A view of a rank's part of the segment. The master uses it before the rank starts and after it has ended,
// and the rank in between.
class Logbook {
 public:
  Logbook(Segment& segment, int local);

  uint64_t now() const { return since_start(Clock::now()); }

  // The rank's process starts, under a slot.
  void begin_life();

  void end_turn(bool stays_ready);
  void begin_turn();
  bool is_in_turn() const { return page_.in_turn; }

  // Brings the rank's states up to an instant, which may be before the last one.
  void account_until(uint64_t instant);
  uint64_t accounted() const { return page_.accounted; }

  // When the rank's wait ended, if it has yet to get a slot; otherwise now.
  uint64_t end_of_wait() const;

  Work& work() { return page_.work; }
  TurnRun& turns() { return page_.turns; }
  std::span<Flow> flows() { return {page_.flows.data(), page_.flow_count}; }
  bool has_room_for_flow() const { return page_.flow_count < page_.flows.size(); }
  void add_flow(const Flow& flow) { page_.flows[page_.flow_count] = flow, ++page_.flow_count; }

  std::span<SiteTraffic> largest_sites() { return page_.largest_sites; }

  // Both move what has been counted into the step record, and set its end.
  void take_flows(StepRecord& step_record);
  void take_work(StepRecord& step_record);

  // The call that has not been written yet, and the running time that it has not been charged for.
  Call& call() { return page_.call; }
  uint64_t uncharged_running() const { return page_.uncharged.running; }
  uint64_t uncharged_time() const { return page_.uncharged.time(); }
  // Of running time, no more than `most_work` counts as work.
  void charge(Doing doing, uint64_t most_work = UINT64_MAX);
  Doing& doing() { return page_.doing; }

  // For the master, once the rank has ended.
  Remainder close();

 private:
  struct Page {
    uint64_t accounted;
    bool in_turn;
    Doing doing;
    Work work;
    Work uncharged;
    TurnRun turns;
    Call call;

    // How much of the account's counts has been passed on.
    uint64_t queued_outside_mpi;
    uint64_t disk_wait_with_slot;
    uint64_t disk_wait_without_slot;
    uint64_t disk_wait_charged;
    uint64_t paged_in;
    uint64_t evicted;

    std::array<SiteTraffic, 32> largest_sites;

    uint64_t flow_count;
    std::array<Flow, 2048> flows;
  };
  static_assert(sizeof(Page) <= kLogbookBytes);

  uint64_t since_start(Instant instant) const { return nanoseconds(instant - began_); }
  void add(uint64_t Work::*state, uint64_t time);

  int local_;
  Instant began_;
  Account& account_;
  const MemoryAccount& memory_;
  Page& page_;
};

}  // namespace bdmpi::trace
