#include "libbdmpi/trace/recorder.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "common/page_cache.hpp"
#include "libbdmpi/heap/hints.hpp"
#include "libbdmpi/heap/owners.hpp"

namespace bdmpi::trace {
namespace {

using namespace std::chrono_literals;

// A long superstep is written in parts, for those who read the trace while the job runs.
constexpr uint64_t kWriteEvery = nanoseconds(250ms);
constexpr uint64_t kWriteTalliesEvery = nanoseconds(1s);
constexpr uint64_t kMeasureMemoryEvery = nanoseconds(10ms);

// Turns that begin within this of the first are one record.
constexpr uint64_t kTurnResolution = nanoseconds(1ms);

constexpr size_t kLongestLabel = 256;

}  // namespace

Recorder::Recorder(Segment& segment, const MessageStore& store, int local)
    : segment_(segment),
      store_(store),
      book_(segment, local),
      outlet_(segment, local),
      sites_(outlet_),
      paths_(outlet_, sites_, segment.config().first_rank() + local),
      calls_(book_, outlet_, sites_, segment.node()),
      written_(book_.now()),
      tallies_written_(written_) {}

void Recorder::count(const Flow& flow) {
  if (const auto place = places_.find(flow); place != places_.end()) {
    book_.flows()[place->second].messages += flow.messages;
    book_.flows()[place->second].bytes += flow.bytes;
    return;
  }
  if (!book_.has_room_for_flow()) write_step_record(StepRecord::Ending::kUnfinished, book_.now());
  places_.emplace(flow, book_.flows().size());
  book_.add_flow(flow);
}

void Recorder::end_turn(bool stays_ready) {
  book_.end_turn(stays_ready);
  write_if_due(book_.accounted());
}

void Recorder::begin_turn() {
  book_.begin_turn();
  if (book_.turns().busy == 0 || book_.accounted() - book_.turns().start > kTurnResolution) write_turns();
  ++book_.turns().count;
}

void Recorder::write_turns() {
  const TurnRun turns = std::exchange(book_.turns(), {.start = book_.accounted()});
  if (turns.busy != 0) outlet_.write(turns);
}

void Recorder::write_tallies() {
  tallies_written_ = written_;
  paths_.write_tallies();
  heap::owners::report([&](const heap::owners::Use& use) {
    MemoryUse record{0, {}, use.kind != nullptr ? use.kind : "", use.size, use.read, use.written};
    if (use.owner != 0) {
      const auto [entry, is_new] = sites_of_owners_.try_emplace(use.owner);
      if (is_new) entry->second = sites_.add(*use.stack);
      record.site = entry->second;
    } else if (use.address != 0) {
      record.place = sites_.frame_at(use.address);
    }
    outlet_.write(record);
  });
  heap::owners::mirror_largest(book_.largest_sites(), [&](uint32_t owner) {
    const auto entry = sites_of_owners_.find(owner);
    return entry == sites_of_owners_.end() ? 0 : entry->second;
  });
}

void Recorder::write_if_due(uint64_t now) {
  if (heap::owners::have_grown.load(std::memory_order_relaxed)) write_tallies();
  if (now < written_ + kWriteEvery) return;
  write_step_record(StepRecord::Ending::kUnfinished, now);
  write_turns();
}

// What only the rank can count.
Work Recorder::own_totals() const {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {.cpu = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime),
          .paged_in = bytes_read_from_disk(usage),
          .spilled = store_.spilled_bytes()};
}

Sample Recorder::sample(uint64_t now, uint64_t pending) {
  if (memory_measured_ == 0 || now > memory_measured_ + kMeasureMemoryEvery) {
    const heap::Usage usage = heap::usage();
    memory_ = usage.anonymous_mapped + usage.file_mapped;
    memory_measured_ = now;
  }
  Work& work = book_.work();
  work.memory = std::max(work.memory, memory_);
  work.pending = std::max(work.pending, pending);
  return {now, pending, static_cast<uint64_t>(std::max(segment_.slots().ready(), 0)), memory_};
}

void Recorder::write_step_record(StepRecord::Ending ending, uint64_t end, std::string_view label) {
  book_.account_until(end);
  written_ = book_.accounted();
  sample(written_, 0);
  const Work now = own_totals();
  for (uint64_t Work::*field : {&Work::cpu, &Work::paged_in, &Work::spilled})
    book_.work().*field = excess(now.*field, reported_.*field);
  reported_ = now;
  book_.take_work(step_record_);
  hand_over(ending, label);
  if (written_ - tallies_written_ >= kWriteTalliesEvery || heap::owners::have_grown) write_tallies();
}

void Recorder::hand_over(StepRecord::Ending ending, std::string_view label) {
  step_record_.ending = ending;
  step_record_.label = label.substr(0, kLongestLabel);
  book_.take_flows(step_record_);
  outlet_.write(step_record_);
  for (const Flow& flow : step_record_.flows) places_.erase(flow);
}

void Recorder::after_collective() {
  paths_.forget_received();
  write_step_record(StepRecord::Ending::kCollective, book_.end_of_wait());
}

void Recorder::mark(std::string_view label, bool follows_collective) {
  paths_.forget_received();
  if (!follows_collective) return write_step_record(StepRecord::Ending::kMark, book_.now(), label);
  step_record_.work = {.vertices = book_.work().vertices};
  hand_over(StepRecord::Ending::kMark, label);
}

void Recorder::flush() {
  write_step_record(StepRecord::Ending::kUnfinished, book_.now());
  write_turns();
  write_tallies();
}

void Recorder::finalize() {
  write_step_record(StepRecord::Ending::kFinalize, book_.now());
  write_turns();
  write_tallies();
}

Stamp Recorder::begin_send(int target, uint64_t bytes) {
  count({Traffic::kPointToPoint, false, static_cast<uint64_t>(target), 1, 1, bytes});
  const uint64_t calls = calls_.sent();
  Stamp stamp = paths_.stamp(target, book_.accounted());
  stamp.calls = calls;
  return stamp;
}

void Recorder::end_send(const Stamp& stamp, int target, uint64_t pending) {
  const uint64_t now = book_.now();
  paths_.sent(stamp, target, sample(now, pending));
  write_if_due(now);
}

void Recorder::received(const Stamp& stamp, uint64_t pending) {
  calls_.received(static_cast<int>(stamp.sender), stamp.calls);
  const uint64_t now = book_.accounted();
  paths_.received(stamp, sample(now, pending));
  write_if_due(now);
}

}  // namespace bdmpi::trace
