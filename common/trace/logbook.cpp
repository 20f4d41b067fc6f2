#include "common/trace/logbook.hpp"

#include <algorithm>
#include <utility>

namespace bdmpi::trace {
namespace {

// Moves the waits that have newly been seen out of `time`, as far as that goes.
uint64_t take_wait(uint64_t& time, uint64_t seen, uint64_t& taken) {
  const uint64_t more = std::min(time, seen - taken);
  time -= more;
  taken += more;
  return more;
}

uint64_t growth(uint64_t total, uint64_t& seen) { return excess(total, std::exchange(seen, total)); }

}  // namespace

Logbook::Logbook(Segment& segment, int local)
    : local_(local),
      began_(segment.config().trace_began.value_or(Instant{})),
      account_(segment.rank(local).trace),
      memory_(segment.rank(local).memory),
      page_(*reinterpret_cast<Page*>(segment.trace_ring(local) + kRingBytes)) {}

void Logbook::begin_life() {
  page_.work.slot_wait = page_.accounted = now();
  page_.in_turn = true;
  page_.turns = {.start = page_.accounted, .count = 1};
}

void Logbook::add(uint64_t Work::*state, uint64_t time) {
  page_.work.*state += time;
  page_.uncharged.*state += time;
}

void Logbook::account_until(uint64_t instant) {
  const uint64_t from = page_.accounted;
  if (instant <= from) return;
  page_.accounted = instant;
  if (page_.in_turn) {
    uint64_t running = instant - from;
    add(&Work::slot_wait, take_wait(running, account_.queued_outside_mpi, page_.queued_outside_mpi));
    add(&Work::running, running);
    page_.turns.busy += running;
    page_.turns.length = instant - page_.turns.start;
    return;
  }
  const Instant ready_at = account_.ready_at.load();
  const uint64_t ready = ready_at == Instant{} ? instant : std::clamp(since_start(ready_at), from, instant);
  add(&Work::blocked, ready - from);
  add(&Work::slot_wait, instant - ready);
}

uint64_t Logbook::end_of_wait() const {
  const Instant ready_at = account_.ready_at.load();
  return page_.in_turn || ready_at == Instant{} ? now() : since_start(ready_at);
}

void Logbook::end_turn(bool stays_ready) {
  const Instant instant = Clock::now();
  account_until(since_start(instant));
  account_.ready_at = stays_ready ? instant : Instant{};
  page_.in_turn = false;
}

void Logbook::begin_turn() {
  account_until(now());
  page_.in_turn = true;
}

void Logbook::take_flows(StepRecord& step_record) {
  step_record.flows.assign(flows().begin(), flows().end());
  page_.flow_count = 0;
}

// The master counts a wait for the disk a little after the event, so it may be owed by the next step record.
void Logbook::take_work(StepRecord& step_record) {
  Work& work = page_.work;
  work.disk_wait = take_wait(work.running, account_.disk_wait_with_slot, page_.disk_wait_with_slot) +
                   take_wait(work.slot_wait, account_.disk_wait_without_slot, page_.disk_wait_without_slot);
  work.paged_in += growth(account_.read_ahead_bytes, page_.paged_in);
  work.evicted = growth(account_.dropped_bytes + memory_.converted_bytes, page_.evicted);
  step_record.end = page_.accounted;
  step_record.work = std::exchange(work, {.vertices = work.vertices});
}

void Logbook::charge(Doing doing, uint64_t most_work) {
  const Work time = std::exchange(page_.uncharged, {});
  const uint64_t disk = std::min(time.running, growth(account_.disk_wait_with_slot, page_.disk_wait_charged));
  Call& call = page_.call;
  if (doing == Doing::kWorking) {
    call.work += std::min(time.running - disk, most_work);
    return;
  }
  call.blocked += time.running - disk + time.blocked;
  call.queued += disk;
  (doing == Doing::kPolling ? call.blocked : call.queued) += time.slot_wait;
}

Remainder Logbook::close() {
  const Instant ended_at = account_.ended_at.load();
  const Instant queued_at = account_.queued_at.load();
  const Instant end = ended_at == Instant{} ? Clock::now() : ended_at;
  if (queued_at != Instant{}) account_.queued_outside_mpi += nanoseconds(end - queued_at);
  if (page_.accounted == 0) page_.work.slot_wait = page_.accounted = since_start(end);  // It never started.
  account_until(since_start(end));

  Remainder rest{.local = static_cast<uint64_t>(local_), .turns = page_.turns};
  // The rank may have overwritten anything here.
  page_.flow_count = std::min<uint64_t>(page_.flow_count, page_.flows.size());
  take_flows(rest.step_record);
  take_work(rest.step_record);
  for (const SiteTraffic& site : page_.largest_sites) {
    if (site.read + site.written != 0)
      rest.memory.push_back({site.site, {}, "", site.size, site.read, site.written});
  }

  Call& call = page_.call;
  if (page_.doing == Doing::kWorking)
    call = {.from = call.site == 0 ? call.from : call.site, .work = call.work};
  charge(page_.doing);
  if (page_.doing != Doing::kWorking) call.link = Link::kUnfinished;
  rest.call = call;
  // What was sampled beyond the rank's own time was no wait of its.
  account_.disk_wait_with_slot = page_.disk_wait_with_slot;
  account_.disk_wait_without_slot = page_.disk_wait_without_slot;
  return rest;
}

}  // namespace bdmpi::trace
