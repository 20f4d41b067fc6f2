#include "libbdmpi/trace/recorder.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "libbdmpi/heap/hints.hpp"

#include "common/page_cache.hpp"

namespace bdmpi::trace {
namespace {

using namespace std::chrono_literals;

// A long superstep is written in parts, so that a kill loses little.
constexpr uint64_t kWriteEvery = nanoseconds(250ms);
constexpr uint64_t kWritePathsEvery = nanoseconds(1s);
constexpr uint64_t kMeasureMemoryEvery = nanoseconds(10ms);

// Turns that begin within this of the first are one record.
constexpr uint64_t kTurnResolution = nanoseconds(1ms);

constexpr size_t kLongestLabel = 256;

uint64_t time_of(const timeval& time) {
  return nanoseconds(std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec));
}

// Moves the waits that have newly been seen out of `time`, as far as that goes.
uint64_t take_wait(uint64_t& time, uint64_t seen, uint64_t& taken) {
  const uint64_t more = std::min(time, seen - taken);
  time -= more;
  taken += more;
  return more;
}

}  // namespace

Recorder::Recorder(Segment& segment, const Store& store, int local)
    : segment_(segment),
      store_(store),
      account_(segment.rank(local).trace),
      memory_account_(segment.rank(local).memory),
      outlet_(segment, local),
      paths_(outlet_, segment.config().first_rank() + local),
      reported_(totals()),
      disk_wait_with_slot_(account_.disk_wait_with_slot),
      disk_wait_without_slot_(account_.disk_wait_without_slot),
      accounted_(since_start(Clock::now())),
      written_(accounted_),
      paths_written_(accounted_) {
  turns_ = {.start = accounted_, .count = 1};
}

uint64_t Recorder::since_start(Instant instant) const {
  return nanoseconds(instant - segment_.config().trace_began.value_or(instant));
}

void Recorder::count(const Flow& flow) {
  const auto [place, is_new] = places_.try_emplace(flow, stretch_.flows.size());
  if (is_new) return stretch_.flows.push_back(flow);
  stretch_.flows[place->second].messages += flow.messages;
  stretch_.flows[place->second].bytes += flow.bytes;
}

void Recorder::account_until(uint64_t now) {
  const uint64_t from = std::exchange(accounted_, now);
  if (in_turn_) {
    uint64_t running = now - from;
    work_.slot_wait += take_wait(running, account_.queued_outside_mpi, queued_outside_mpi_);
    work_.running += running;
    turns_.busy += running;
    turns_.length = now - turns_.start;
    return;
  }
  const Instant ready_at = account_.ready_at.load();
  const uint64_t ready = ready_at == Instant{} ? now : std::clamp(since_start(ready_at), from, now);
  work_.blocked += ready - from;
  work_.slot_wait += now - ready;
}

void Recorder::end_turn(bool stays_ready) {
  const Instant instant = Clock::now();
  const uint64_t now = since_start(instant);
  account_until(now);
  account_.ready_at = stays_ready ? instant : Instant{};
  in_turn_ = false;
  write_if_due(now);
}

void Recorder::begin_turn() {
  const uint64_t now = since_start(Clock::now());
  account_until(now);
  in_turn_ = true;
  if (turns_.busy == 0 || now - turns_.start > kTurnResolution) write_turns();
  ++turns_.count;
}

void Recorder::write_turns() {
  if (turns_.busy != 0) outlet_.write(turns_);
  turns_ = {.start = accounted_};
}

void Recorder::write_if_due(uint64_t now) {
  if (now - written_ < kWriteEvery) return;
  write_stretch(Stretch::Ending::kUnfinished);
  write_turns();
}

Work Recorder::totals() const {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);

  return {.cpu = time_of(usage.ru_utime) + time_of(usage.ru_stime),
          .paged_in = account_.read_ahead_bytes + bytes_read_from_disk(usage),
          .evicted = account_.dropped_bytes + memory_account_.converted_bytes,
          .spilled = store_.spilled_bytes()};
}

Sample Recorder::sample(uint64_t now, uint64_t pending) {
  if (memory_measured_ == 0 || now - memory_measured_ > kMeasureMemoryEvery) {
    const heap::Usage usage = heap::usage();
    memory_ = usage.anonymous_mapped + usage.file_mapped;
    memory_measured_ = now;
  }
  work_.memory = std::max(work_.memory, memory_);
  work_.pending = std::max(work_.pending, pending);
  return {now, pending, static_cast<uint64_t>(std::max(segment_.slots().ready(), 0)), memory_};
}

void Recorder::write_stretch(Stretch::Ending ending, std::string_view label) {
  written_ = since_start(Clock::now());
  account_until(written_);
  sample(written_, 0);
  work_.disk_wait = take_wait(work_.running, account_.disk_wait_with_slot, disk_wait_with_slot_) +
                    take_wait(work_.slot_wait, account_.disk_wait_without_slot, disk_wait_without_slot_);
  const Work now = totals();
  for (uint64_t Work::*field : {&Work::cpu, &Work::paged_in, &Work::evicted, &Work::spilled})
    work_.*field = excess(now.*field, reported_.*field);
  reported_ = now;

  stretch_.ending = ending;
  stretch_.end = written_;
  stretch_.label = label.substr(0, kLongestLabel);
  stretch_.work = std::exchange(work_, {.vertices = work_.vertices});
  outlet_.write(stretch_);
  for (const Flow& flow : stretch_.flows) places_.erase(flow);
  stretch_.flows.clear();

  if (written_ - paths_written_ < kWritePathsEvery) return;
  paths_written_ = written_;
  paths_.write_tallies();
}

void Recorder::after_collective() {
  paths_.forget_received();
  if (!has_marks_) write_stretch(Stretch::Ending::kCollective);
}

void Recorder::mark(std::string_view label) {
  paths_.forget_received();
  has_marks_ = true;
  write_stretch(Stretch::Ending::kMark, label);
}

void Recorder::flush() {
  write_stretch(Stretch::Ending::kUnfinished);
  write_turns();
  paths_.write_tallies();
}

void Recorder::finalize() {
  write_stretch(Stretch::Ending::kFinalize);
  write_turns();
  paths_.write_tallies();
}

Stamp Recorder::begin_send(uint64_t site, int target, uint64_t bytes) {
  count({Traffic::kPointToPoint, false, static_cast<uint64_t>(target), 1, 1, bytes});
  return paths_.stamp(site, target, since_start(Clock::now()));
}

void Recorder::end_send(const Stamp& stamp, int target, uint64_t pending) {
  const uint64_t now = since_start(Clock::now());
  paths_.sent(stamp, target, sample(now, pending));
  write_if_due(now);
}

void Recorder::received(const Stamp& stamp, uint64_t pending) {
  const uint64_t now = since_start(Clock::now());
  paths_.received(stamp, sample(now, pending));
  write_if_due(now);
}

}  // namespace bdmpi::trace
