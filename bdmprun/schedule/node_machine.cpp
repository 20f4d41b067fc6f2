#include "bdmprun/schedule/node_machine.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <algorithm>

#include "bdmprun/schedule/nudge.hpp"
#include "common/proc.hpp"
#include "common/store/spill_cache.hpp"
#include "common/trace/logbook.hpp"

namespace bdmpi {
namespace {

using namespace std::chrono_literals;

// Each reader has one extent in flight.
constexpr size_t kReaders = 8;
constexpr size_t kWriters = 3;

constexpr Duration kOwnMemoryEvery = 100ms;

// A rank that uses no CPU, or is deep in a system call, does not see an order.
constexpr Duration kPatienceWithRunner = 100ms;

uint64_t bytes_read_by_thread() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return bytes_read_from_disk(usage);
}

}  // namespace

NodeMachine::NodeMachine(Segment& segment, const Scheduler::Settings& settings,
                         Scheduler::StartSlave start_slave)
    : segment_(segment),
      start_slave_(std::move(start_slave)),
      slaves_(static_cast<size_t>(segment.config().slaves())),
      readers_(kReaders, [&segment] { segment.wake_master(); }),
      writers_(kWriters, [&segment] { segment.wake_master(); }) {
  if (settings.masters_sharing_host)
    budget_watch_.emplace(gauge_, *settings.masters_sharing_host, segment.node(),
                          [this] { return measure_unreclaimable(); });
}

void NodeMachine::claimed(int rank, pid_t process) { slave(rank).process = process; }

pid_t NodeMachine::slave_of(int rank) const {
  const Slave& owner = slaves_[static_cast<size_t>(rank)];
  return owner.process != 0 && proc::state_of(owner.child, owner.child) == '\0' ? owner.process : owner.child;
}

void NodeMachine::ended(int rank) {
  Slave& gone = slave(rank);
  gone.child = gone.process = 0;
  segment_.rank(rank).trace.ended_at = Clock::now();
  if (gone.scratch) writers_.submit([last_owner = std::move(gone.scratch)] {}, [] {});
  segment_.slots().finish(rank);
}

// The rank made the file, and it has no name.
const std::shared_ptr<const ScratchCache>& NodeMachine::scratch(int rank) {
  Slave& owner = slave(rank);
  const uint32_t serial = account(rank).scratch_serial;
  if (owner.process == 0 || serial == owner.scratch_serial) return owner.scratch;
  const std::string path = fmt::format("/proc/{}/fd/{}", owner.process, account(rank).scratch_fd.load());
  sys::Fd file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!file && errno != ENOENT && proc::memory_of(owner.process).resident != 0) {
    spdlog::warn("rank {} is paged by the kernel alone: cannot open its scratch file: {}",
                 segment_.config().first_rank() + rank, std::strerror(errno));
  }
  owner.scratch = file ? std::make_shared<const ScratchCache>(std::move(file)) : nullptr;
  owner.scratch_serial = serial;
  owner.cache_count.forget();
  return owner.scratch;
}

RankStatus NodeMachine::status(int rank) {
  const uint8_t flags = segment_.slots().flags(rank);
  const auto has = [flags](Slots::Flag flag) { return (flags & flag) != 0; };
  RankStatus status{.admitted = has(Slots::kAdmitted),
                    .polling = has(Slots::kPolling),
                    .slot_reassigned = has(Slots::kSlotReassigned),
                    .unborn = has(Slots::kUnborn)};
  status.state = has(Slots::kDone)      ? RankStatus::kDone
                 : has(Slots::kRunning) ? RankStatus::kRunning
                 : has(Slots::kReady)   ? RankStatus::kReady
                                        : RankStatus::kBlocked;
  if (status.unborn) return status;

  const RankRecord& record = segment_.rank(rank);
  status.turns = record.turns;
  status.grown_without_slot = record.memory.grown_without_slot;
  status.claimed = record.stage != Stage::kUnclaimed;
  if (status.state == RankStatus::kDone) return status;
  slave(rank).growth_seen = record.memory.growth_asked;
  if (slave(rank).growth_seen != record.memory.growth_answered)
    status.wanted = std::max<uint64_t>(record.memory.growth_wanted, 1);
  if (status.wanted != 0 && budget_watch_) budget_watch_->before_growth();
  status.outside_heap = record.memory.outside_heap;
  status.at_start = record.memory.at_start;
  if (!status.claimed) return status;
  status.has_file = record.memory.scratch_serial != 0;
  status.mapped = record.memory.anonymous_mapped;
  status.borrows = record.memory.borrows;
  status.working_set = record.memory.working_set;
  return status;
}

std::vector<int> NodeMachine::running() {
  std::vector<int> ranks;
  const Slots& slots = segment_.slots();
  for (int rank = 0; rank < std::ssize(slaves_); ++rank) {
    if (slots.running(rank)) ranks.push_back(rank);
  }
  return ranks;
}

uint64_t NodeMachine::measure_cache(Slave& owner, uint64_t mapped) {
  const CacheCount::Signs signs{mapped, proc::Text("/proc/%d/io", owner.process).number("\nread_bytes:")};
  if (const auto estimate = owner.cache_count.estimate(Clock::now(), signs)) return *estimate;
  const Duration began = sys::cpu_time(CLOCK_THREAD_CPUTIME_ID);
  const uint64_t bytes = owner.scratch->cached();
  owner.cache_count.note_count(bytes, signs, Clock::now(), sys::cpu_time(CLOCK_THREAD_CPUTIME_ID) - began);
  return bytes;
}

RankMemory NodeMachine::measure(int rank) {
  const pid_t process = slave(rank).process != 0 ? slave(rank).process : slave(rank).child;
  const proc::Memory held = proc::memory_of(process);
  RankMemory memory{.anonymous = held.anonymous};
  if (const auto& file = scratch(rank)) {
    memory.cached = measure_cache(slave(rank), held.resident - held.anonymous);
    if ((segment_.slots().flags(rank) & Slots::kAdmitted) == 0) {
      memory.missing = file->missing(account(rank).plan);
      memory.to_fetch = account(rank).to_fetch;
    }
  }
  return memory;
}

NodeMemory NodeMachine::measure_node() {
  if (const Instant now = Clock::now(); own_memory_ == 0 || now - own_memory_measured_ > kOwnMemoryEvery) {
    own_memory_ =
        proc::memory_of(getpid()).anonymous +
        slaves_.size() * (sizeof(RankRecord) + (segment_.traced() ? trace::kRingBytes + kPageBytes : 0));
    own_memory_measured_ = now;
  }
  const StoreState& store = segment_.node().store;
  return {own_memory_ + store.shared_bytes + segment_.node().shared_region_bytes, store.spill_cached_bytes};
}

// A rank that has not stirred since the last time need not be measured again.
uint64_t NodeMachine::measure_unreclaimable() {
  uint64_t bytes = measure_node().fixed;
  for (int rank = 0; rank < std::ssize(slaves_); ++rank) {
    Slave& each = slave(rank);
    if (each.child == 0) continue;
    const RankRecord& record = segment_.rank(rank);
    const bool stirs = segment_.slots().running(rank) || each.ordered_at;
    const uint64_t activity = stirs ? 0 : 1 + record.turns + record.bell + record.memory.ticks;
    if (std::exchange(each.activity, activity) != activity || stirs)
      each.anonymous = proc::memory_of(each.process != 0 ? each.process : each.child).anonymous;
    bytes += each.anonymous;
  }
  return bytes;
}

std::optional<uint64_t> NodeMachine::claim_budget(uint64_t bytes, bool paging) {
  return budget_watch_ ? std::optional(budget_watch_->claim(bytes, paging)) : std::nullopt;
}

void NodeMachine::start(int rank, uint64_t allowance) {
  segment_.slots().mark_born(rank);
  if (segment_.traced()) trace::Logbook(segment_, rank).begin_life();
  slave(rank).child = start_slave_(rank, allowance);
}

void NodeMachine::admit(int rank) {
  if (spdlog::should_log(spdlog::level::trace)) {
    const RankMemory memory = measure(rank);
    std::string plan;
    for (const TurnPlan::Run& run : account(rank).plan.used())
      plan += fmt::format(" {}+{}", format_bytes(run.offset()), format_bytes(run.bytes()));
    spdlog::trace("admitting local rank {} with {} of {} anonymous, {} cached and {} missing; its plan:{}",
                  rank, format_bytes(memory.anonymous), format_bytes(account(rank).anonymous_allowed),
                  format_bytes(memory.cached), format_bytes(memory.missing), plan);
  }
  account(rank).yield_wanted = false;
  segment_.slots().admit(rank);
}

void NodeMachine::allow(int rank, uint64_t allowance, uint64_t limit) {
  account(rank).anonymous_limit = limit;
  account(rank).anonymous_allowed = allowance;
}

// What running ranks may touch before they next ask.
uint64_t NodeMachine::promised_memory(int asker) {
  constexpr uint64_t kTouchedUnseen = 32 * kMiB;  // In small pages, when a busy machine delays a tick.
  constexpr uint64_t kMostForNextTick = 3 * kExtentBytes;  // What room is made for even in a small budget.
  uint64_t bytes =
      std::min(excess(account(asker).growth_wanted, account(asker).anonymous_mapped), kMostForNextTick);
  for (const int rank : running()) {
    if (slave(rank).process == 0) continue;
    const MemoryAccount& other = account(rank);
    const uint64_t untouched = excess(other.anonymous_mapped, proc::memory_of(slave(rank).process).anonymous);
    if (other.anonymous_mapped > other.anonymous_allowed) {
      bytes += std::min(untouched, kTouchedUnseen);
    } else if (rank != asker) {
      bytes += untouched;
    }
  }
  return bytes;
}

void NodeMachine::name_most_unpageable(MemoryAccount& asker) {
  asker.most_unpageable.bytes = 0;
  for (int rank = 0; rank < std::ssize(slaves_); ++rank) {
    const MemoryAccount& other = account(rank);
    if (&other == &asker || slave(rank).child == 0 || other.unpageable.bytes <= asker.most_unpageable.bytes)
      continue;
    asker.most_unpageable = other.unpageable;
    asker.most_unpageable_rank = segment_.config().first_rank() + rank;
  }
}

void NodeMachine::answer_growth(int rank, bool granted) {
  const bool is_full = !granted && gauge_.is_exhausted(promised_memory(rank));
  if (!granted)
    spdlog::trace("refusing local rank {} {}{}", rank, format_bytes(account(rank).growth_wanted),
                  is_full ? ": the host is full" : "");
  if (is_full) name_most_unpageable(account(rank));
  account(rank).growth_answer = granted   ? GrowthAnswer::kGranted
                                : is_full ? GrowthAnswer::kHostIsFull
                                          : GrowthAnswer::kRefused;
  account(rank).growth_answered = slave(rank).growth_seen;
  ring_growth_bell(rank);
}

void NodeMachine::ring_growth_bell(int rank) {
  ++account(rank).growth_bell;
  sys::futex_wake_all(account(rank).growth_bell);
}

void NodeMachine::settle_growth(int rank, uint32_t grown_without_slot) {
  account(rank).growth_settled = grown_without_slot;
  sys::futex_wake_all(account(rank).growth_settled);
}

uint64_t NodeMachine::load(int rank, uint64_t bytes) {
  Slave& owner = slave(rank);
  if (!scratch(rank)) return 0;
  uint64_t started = 0;
  for (const ScratchCache::Gap gap :
       owner.scratch->gaps(account(rank).plan, owner.loads > 0 ? owner.loaded_up_to : 0, bytes)) {
    ++owner.loads;
    owner.loaded_up_to = gap.range.end();
    started += gap.missing;
    readers_.submit(
        [file = std::weak_ptr(owner.scratch), gap, &traced = segment_.rank(rank).trace] {
          const uint64_t before = bytes_read_by_thread();
          if (const auto cache = file.lock()) cache->read_in(gap.range);
          traced.read_ahead_bytes += bytes_read_by_thread() - before;
        },
        [this, rank, gap] {
          --slave(rank).loads;
          slave(rank).cache_count.forget();
          residency_->loaded(rank, gap.missing);
        });
  }
  read_ahead_ += started;
  spdlog::trace("reading {} ahead for local rank {}", format_bytes(started), rank);
  return started;
}

void NodeMachine::give_order(int rank, const Order& order) {
  if (order.fetch != 0) {
    spdlog::trace("local rank {} fetches {}", rank, format_bytes(order.fetch));
  } else {
    spdlog::trace("evicting {} of local rank {}{}", format_bytes(order.release), rank,
                  segment_.slots().running(rank) ? ", which runs" : "");
  }
  slave(rank).ordered_at = Clock::now();
  slave(rank).is_nudged = false;
  awaited_.push_back(rank);
  read_ahead_ += order.fetch;  // Not in the trace's count, which adds the rank's own reads.
  MemoryAccount& memory = account(rank);
  memory.order_release = order.release;
  memory.order_wait = order.wait;
  memory.order_mapped_limit = order.mapped_limit;
  memory.order_fetch = order.fetch;
  ++memory.order_given;
  segment_.wake_rank(rank);
  ring_growth_bell(rank);
  nudge_for_order(rank);
}

void NodeMachine::nudge_for_order(int rank) {
  Slave& victim = slave(rank);
  const MemoryAccount& memory = account(rank);
  if (!victim.is_nudged && victim.process != 0 && memory.tick_value != 0 &&
      memory.order_taken != memory.order_given && segment_.slots().running(rank))
    victim.is_nudged = nudge(victim.process, memory.tick_value);
}

// False while the rank has yet to do its part.
bool NodeMachine::finish_order(int rank) {
  Slave& victim = slave(rank);
  const MemoryAccount& memory = account(rank);
  const bool is_done = memory.order_done == memory.order_given;
  const bool is_unheard = memory.order_taken != memory.order_given && segment_.slots().running(rank) &&
                          Clock::now() - victim.ordered_at.value_or(Instant{}) > kPatienceWithRunner;
  if (!is_done && !is_unheard && victim.process != 0) {
    nudge_for_order(rank);
    return false;
  }
  victim.ordered_at.reset();
  const uint64_t released = memory.released;
  if (!is_done || memory.victims.size == 0 || !scratch(rank)) {
    residency_->order_done(rank, is_done ? std::optional(released) : std::nullopt);
    return true;
  }
  const auto dropped = std::make_shared<uint64_t>();
  writers_.submit(
      [dropped, file = victim.scratch, victims = memory.victims] { *dropped = file->drop(victims); },
      [this, rank, released, dropped] {
        segment_.rank(rank).trace.dropped_bytes += *dropped;
        slave(rank).cache_count.forget();
        residency_->order_done(rank, released + *dropped);
      });
  return true;
}

bool NodeMachine::limit_spill_cache(uint64_t bytes) {
  StoreState& store = segment_.node().store;
  if (trimming_spill_) return true;
  // Senders may run a little past the limit that they are given.
  const uint64_t limit = bytes - std::min(bytes / 4, DropBehind::kSlackBytes);
  if (store.spill_cache_limit != limit) store.spill_cache_limit = limit;
  const uint64_t before = store.spill_cached_bytes;
  if (before <= bytes + kExtentBytes || Clock::now() < spill_rests_until_) return false;
  spdlog::trace("trimming the spill cache from {} to {}", format_bytes(before), format_bytes(bytes));
  trimming_spill_ = true;
  writers_.submit([this] { trim_spill_cache(segment_); },
                  [this, &store, before] {
                    trimming_spill_ = false;
                    // What is left is in use, and nobody should wait for it to go.
                    if (store.spill_cached_bytes >= before) spill_rests_until_ = Clock::now() + 100ms;
                  });
  return true;
}

void NodeMachine::collect(Residency& residency) {
  residency_ = &residency;
  readers_.collect();
  writers_.collect();
  std::erase_if(awaited_, [this](int rank) { return finish_order(rank); });
}

DiskTraffic NodeMachine::finish_io() {
  writers_.drain();
  return disk_traffic();
}

// The kernel counts a page as written when it is dirtied, so those that were freed first, or are still
// waiting, are taken off. A process's counts include those of the children that it has reaped.
DiskTraffic NodeMachine::disk_traffic() {
  DiskTraffic total;
  uint64_t unwritten = dirty_bytes(segment_.files().spill.get());
  const auto add = [&](pid_t process) {
    const proc::Text io("/proc/%d/io", process);
    total.read += io.number("\nread_bytes:");
    total.written += io.number("\nwrite_bytes:");
    unwritten += io.number("cancelled_write_bytes:");
  };
  add(getpid());
  for (int rank = 0; rank < static_cast<int>(slaves_.size()); ++rank) {
    if (slave(rank).child != 0) add(slave(rank).child);
    if (slave(rank).process != 0 && slave(rank).process != slave(rank).child) add(slave(rank).process);
    if (const auto& file = scratch(rank)) unwritten += file->dirty();
  }
  total.written = excess(total.written, unwritten);
  return total;
}

}  // namespace bdmpi
