#include "bdmprun/schedule/scheduler.hpp"

#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <stdexcept>
#include <thread>

#include "bdmprun/schedule/node_machine.hpp"
#include "bdmprun/schedule/sleep_watch.hpp"
#include "common/proc.hpp"

namespace bdmpi {

namespace {

constexpr Duration kSampleEvery = std::chrono::milliseconds(10);
constexpr Duration kPatienceWithNeighbours = std::chrono::seconds(10);

// For a rank that cannot give up its slot by itself. It doubles with each slot that is reassigned.
constexpr Duration kLongestBusyTurn = std::chrono::seconds(4);

// A full step takes about 0.2 us a slave.
Duration full_step_every(int slaves) { return std::chrono::microseconds(slaves < 256 ? 0 : 8 * slaves); }

}  // namespace

class Scheduler::Impl {
 public:
  Impl(Segment& segment, const Settings& settings, StartSlave start_slave)
      : segment_(segment),
        settings_{segment.config().slaves(),
                  segment.config().slots,
                  settings.budget,
                  segment.config().message_memory,
                  settings.stats || segment.traced(),
                  full_step_every(segment.config().slaves())},
        logs_supersteps_(settings.stats),
        machine_(segment, settings, std::move(start_slave)),
        residency_(settings_, machine_),
        watches_(static_cast<size_t>(settings_.ranks)) {
    const uint64_t least = Ledger::least_budget(settings_, machine_.measure_node().fixed);
    if (settings.budget < least) {
      throw std::runtime_error(
          fmt::format("a budget of {} is too small for {} slaves; pass -mem {}M or more, or fewer slaves",
                      format_bytes(settings.budget), settings_.ranks, least / kMiB + 2));
    }
    // Other jobs make way within a few of their turns.
    const Instant deadline = Clock::now() + kPatienceWithNeighbours;
    while (machine_.claim_budget(least, false).value_or(least) < least && Clock::now() < deadline)
      std::this_thread::sleep_for(kSampleEvery);
  }

  std::optional<Duration> step() {
    const Instant now = Clock::now();
    if (settings_.measure_always) count_disk_waits(now);
    last_step_ = now;

    machine_.collect(residency_);
    const bool others_wait = reassign_slots(now);
    if (logs_supersteps_) log_superstep(now);
    const std::optional<Duration> again = residency_.step(now);
    if (settings_.measure_always) recent_peak_ = std::max(recent_peak_, held_ = residency_.held());
    stats_.peak_memory = std::max(stats_.peak_memory, recent_peak_);
    stats_.budget = std::max(stats_.budget, residency_.budget());
    Duration soonest =
        std::min(again.value_or(Duration::max()), machine_.until_next_claim().value_or(Duration::max()));
    if (settings_.measure_always && again) soonest = std::min(soonest, kSampleEvery);
    if (others_wait) soonest = std::min(soonest, SleepWatch::kInterval);
    return soonest == Duration::max() ? std::nullopt : std::optional(soonest);
  }

  NodeMachine& machine() { return machine_; }

  Load load() {
    const DiskTraffic before = std::exchange(traced_disk_, disk_traffic());
    return {{traced_disk_.read - before.read, traced_disk_.written - before.written},
            std::exchange(recent_peak_, held_)};
  }

  NodeStatus status() {
    NodeStatus status{.node = static_cast<uint64_t>(segment_.config().node),
                      .memory = residency_.paging() ? residency_.held() : machine_.measure_unreclaimable(),
                      .budget = residency_.budget(),
                      .pages = residency_.paging()};
    status.superstep = latest_place().superstep();
    for (int rank = 0; rank < settings_.ranks; ++rank) {
      const uint8_t flags = segment_.slots().flags(rank);
      ++((flags & Slots::kDone) != 0      ? status.done
         : (flags & Slots::kRunning) != 0 ? status.running
         : (flags & Slots::kReady) != 0   ? status.ready
                                          : status.blocked);
    }
    const DiskTraffic disk = disk_traffic();
    status.read = disk.read;
    status.written = disk.written;
    return status;
  }

  void finish() {
    if (!final_disk_) final_disk_ = machine_.finish_io();
  }

  std::string report() {
    NodeStats stats = stats_;
    stats.node = segment_.config().node;
    stats.slaves = settings_.ranks;
    stats.elapsed = Clock::now() - started_;
    for (int rank = 0; rank < settings_.ranks; ++rank) {
      const RankRecord& record = segment_.rank(rank);
      stats.turns +=
          std::max<uint64_t>(record.turns, (segment_.slots().flags(rank) & Slots::kUnborn) == 0 ? 1 : 0);
      stats.paged_out += record.memory.converted_bytes + record.trace.dropped_bytes;
      stats.waiting_for_disk +=
          std::chrono::nanoseconds(record.trace.disk_wait_with_slot + record.trace.disk_wait_without_slot);
    }
    rusage slaves{};
    getrusage(RUSAGE_CHILDREN, &slaves);
    stats.computing = std::chrono::seconds(slaves.ru_utime.tv_sec + slaves.ru_stime.tv_sec) +
                      std::chrono::microseconds(slaves.ru_utime.tv_usec + slaves.ru_stime.tv_usec);
    stats.read_ahead = machine_.bytes_read_ahead();
    stats.spilled = segment_.node().store.spilled_bytes;
    stats.disk = disk_traffic();
    supersteps_.advance(std::max(supersteps_.current(), latest_place().superstep()) + 1, Clock::now(),
                        stats.disk);
    return format_report(stats, supersteps_);
  }

 private:
  // Of the rank that is furthest on.
  struct Place {
    uint64_t collectives = 0;
    uint64_t marks = 0;
    bool mark_follows_collective = false;

    uint64_t superstep() const { return marks != 0 ? marks : collectives; }
  };
  Place latest_place() const {
    Place place;
    for (int rank = 0; rank < settings_.ranks; ++rank) {
      const RankRecord& record = segment_.rank(rank);
      place.collectives = std::max<uint64_t>(place.collectives, record.supersteps);
      if (const uint64_t marks = record.marks; marks > place.marks)
        place = {place.collectives, marks, record.mark_follows_collective};
    }
    return place;
  }

  // The kernel's count can fall back, but a trace cannot take back what it has recorded.
  DiskTraffic disk_traffic() {
    const DiskTraffic now = final_disk_ ? *final_disk_ : machine_.disk_traffic();
    return {std::max(now.read, traced_disk_.read), std::max(now.written, traced_disk_.written)};
  }

  // Returns whether ranks are waiting for a slot.
  bool reassign_slots(Instant now) {
    Slots& slots = segment_.slots();
    if (slots.ready() <= 0) return false;
    if (now - last_watch_ < SleepWatch::kInterval) return true;
    last_watch_ = now;
    int reassigned = 0;
    for (int rank = 0; rank < settings_.ranks; ++rank)
      reassigned += (slots.flags(rank) & Slots::kSlotReassigned) != 0 ? 1 : 0;
    for (int rank = 0; rank < settings_.ranks; ++rank) {
      if ((slots.flags(rank) & (Slots::kRunning | Slots::kSlotReassigned | Slots::kUnborn)) !=
          Slots::kRunning)
        continue;
      const RankRecord& record = segment_.rank(rank);
      const MemoryAccount& memory = record.memory;
      // A rank that took the slot of one that waits for memory would only take the last of it.
      if (memory.growth_asked != memory.growth_answered || memory.waits_for_host) continue;
      const uint64_t progress = record.turns + record.bell + memory.growth_asked + memory.converted_bytes;
      SleepWatch& watch = watches_[static_cast<size_t>(rank)];
      const bool asleep = watch.asleep(machine_.slave_of(rank), progress);
      if (record.spare_slot || asleep ||
          watch.busy_for(progress + memory.ticks) > kLongestBusyTurn * (1 << std::min(reassigned, 8))) {
        spdlog::debug("reassigning the slot of local rank {}, which is {}", rank, asleep ? "asleep" : "busy");
        slots.reassign(rank);
      }
    }
    return true;
  }

  // Slots that stand idle for want of room or data are timed; ranks that wait in the kernel are sampled.
  void count_disk_waits(Instant now) {
    if (const std::optional<Residency::Stall> stall = residency_.stall()) {
      trace::Account& account = segment_.rank(stall->rank).trace;
      (stall->running ? account.disk_wait_with_slot : account.disk_wait_without_slot) +=
          trace::nanoseconds(now - last_step_);
    }
    if (now - last_sample_ < kSampleEvery) return;
    const Duration interval = std::min(now - std::exchange(last_sample_, now), 2 * kSampleEvery);
    for (int rank = 0; rank < settings_.ranks; ++rank) {
      const pid_t process = machine_.process_of(rank);
      if (segment_.slots().running(rank) && proc::state_of(process, process) == 'D')
        segment_.rank(rank).trace.disk_wait_with_slot += trace::nanoseconds(interval);
    }
  }

  // As in a trace, collectives end supersteps until the program makes a mark, and then only marks have.
  void log_superstep(Instant now) {
    const Place place = latest_place();
    const Place before = std::exchange(place_, place);
    if (place.collectives == before.collectives && place.marks == before.marks) return;
    const bool uses_disk = residency_.paging() || segment_.node().store.spilled_bytes != 0;
    const std::pair moment(now, uses_disk ? machine_.disk_traffic() : DiskTraffic{});
    if (place.collectives != before.collectives) at_collective_ = moment;
    if (place.marks == 0) return supersteps_.advance(place.collectives, now, moment.second);
    if (place.marks == before.marks) return;
    if (before.marks == 0) supersteps_ = SuperstepLog(started_);
    const auto& [time, traffic] = place.mark_follows_collective ? at_collective_ : moment;
    supersteps_.advance(place.marks, time, traffic);
  }

  Segment& segment_;
  Residency::Settings settings_;
  bool logs_supersteps_;
  NodeMachine machine_;
  Residency residency_;
  std::vector<SleepWatch> watches_;
  Instant started_ = Clock::now();
  Instant last_step_;
  Instant last_watch_;
  Instant last_sample_;
  DiskTraffic traced_disk_;
  NodeStats stats_;
  uint64_t held_ = 0;
  uint64_t recent_peak_ = 0;
  std::optional<DiskTraffic> final_disk_;
  Place place_;
  std::pair<Instant, DiskTraffic> at_collective_;
  SuperstepLog supersteps_{started_};
};

Scheduler::Scheduler(Segment& segment, const Settings& settings, StartSlave start_slave)
    : impl_(std::make_unique<Impl>(segment, settings, std::move(start_slave))) {}

Scheduler::~Scheduler() = default;

std::optional<Duration> Scheduler::step() { return impl_->step(); }
void Scheduler::claimed(int local, pid_t pid) { impl_->machine().claimed(local, pid); }
void Scheduler::ended(int local) { impl_->machine().ended(local); }
Scheduler::Load Scheduler::load() { return impl_->load(); }
NodeStatus Scheduler::status() { return impl_->status(); }
void Scheduler::finish() { impl_->finish(); }
std::string Scheduler::report() { return impl_->report(); }

}  // namespace bdmpi
