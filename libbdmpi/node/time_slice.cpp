// All of this runs at ticks, and so in a signal handler. It touches nothing of the rank's but its slot.
#include "libbdmpi/node/time_slice.hpp"

#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "common/proc.hpp"
#include "libbdmpi/heap/pager.hpp"
#include "libbdmpi/heap/remote_access.hpp"
#include "libbdmpi/heap/ticks.hpp"

namespace bdmpi {
namespace {

using namespace std::chrono_literals;

// Losing the slot may cost a rank all its memory, so a slice grows with that memory: by about twenty times
// what a fast disk takes to write and read it. It doubles while it keeps running out, as it does for real
// work.
constexpr Duration kShortestSlice = 1s;
constexpr Duration kSlicePerMiB = 30ms;
constexpr int kMostDoublings = 3;

// A rank that looks as if it waits needs only enough time to show that it is not sweeping its memory.
constexpr Duration kShortestSpin = 40ms;
constexpr Duration kSpinPerMiB = 1ms;

using Registers = std::array<uint64_t, 16>;

// One thread's, since its rank's turn began or last had no rival.
struct Stint {
  uint64_t number;
  Duration began;           // On the thread's CPU clock.
  Duration spinning_since;  // Likewise.
  uint64_t work_seen;
  std::array<Registers, 4> recent;  // A loop may be caught at several places.
  size_t samples;
};
constinit thread_local Stint stint __attribute__((tls_model("initial-exec"))){};

SlicedRank rank;
uint64_t turn = 0;
uint64_t stint_number = 1;
int doublings = 0;
bool slice_ran_out = false;  // That is how the last turn ended.
long faults = 0;
unsigned misses = 0;     // Ticks of any thread that looked like work, less those that did not.
uint64_t work_seen = 0;  // Rises whenever they get many.

// The vector registers count as one. Nothing for a system call that has just moved data.
std::optional<Registers> registers_of([[maybe_unused]] const ucontext_t& context) {
#if defined(__x86_64__)
  const greg_t* saved = context.uc_mcontext.gregs;
  if (saved[REG_RCX] == saved[REG_RIP] && saved[REG_RAX] >= static_cast<greg_t>(kPageBytes / 8)) return {};
  Registers registers{};
  std::copy(saved, saved + REG_RSP, registers.begin());
  for (const auto& vector : context.uc_mcontext.fpregs->_xmm) {
    for (const uint32_t word : vector.element)
      registers.back() = registers.back() * 0x9e3779b97f4a7c15 + word;
  }
  return registers;
#else
  return {};
#endif
}

// A thread that waits touches no new page, and its registers stay the same but for a counter.
bool looks_like_waiting(const ucontext_t& context) {
  const std::optional<Registers> now = registers_of(context);
  if (const long count = heap::count_faults(); std::exchange(faults, count) != count || !now) return false;
  const bool repeats = std::ranges::any_of(stint.recent, [&](const Registers& earlier) {
    return earlier.back() == now->back() && std::inner_product(earlier.begin(), earlier.end(), now->begin(),
                                                               0, std::plus(), std::not_equal_to()) <= 1;
  });
  stint.recent[stint.samples++ % stint.recent.size()] = *now;
  return repeats;
}

// Another thread of the rank may take the turn, and block in MPI. That one then serves the master's orders.
void wait_in_queue(RankRecord& record, bool stay_admitted) {
  Slots& slots = rank.segment->slots();
  const Instant began = Clock::now();
  record.trace.queued_at = began;
  slots.release(rank.local, Slots::kReady | Slots::kPolling, stay_admitted);
  for (;;) {
    const uint32_t bell = record.bell.load();
    if ((slots.flags(rank.local) & Slots::kReady) == 0) break;
    if (heap::serve_order(*rank.segment, rank.local, heap::Context::kSignalHandler)) continue;
    ++record.sleepers;
    sys::futex_wait(record.bell, bell);
    --record.sleepers;
  }
  turn = ++record.turns;
  ++stint_number;
  record.trace.queued_at = Instant{};
  record.trace.queued_outside_mpi += trace::nanoseconds(Clock::now() - began);
  heap::resume_at_tick();
}

void on_tick(const ucontext_t& context) {
  RankRecord& record = rank.segment->rank(rank.local);
  const Slots& slots = rank.segment->slots();
  ++record.memory.ticks;
  if (const uint64_t turns = record.turns; std::exchange(turn, turns) != turns) {
    if (!std::exchange(slice_ran_out, false)) doublings = 0;
    ++stint_number;
  }
  const bool holds_slot =
      (slots.flags(rank.local) & (Slots::kRunning | Slots::kSlotReassigned)) == Slots::kRunning;
  if (holds_slot && !*rank.in_library && record.memory.yield_wanted.exchange(false))
    return wait_in_queue(record, false);
  if (slots.ready() <= 0 || !holds_slot) {
    ++stint_number;
    return;
  }

  const Duration now = sys::cpu_time(CLOCK_THREAD_CPUTIME_ID);
  if (std::exchange(stint.number, stint_number) != stint_number) stint.began = stint.spinning_since = now;
  misses = looks_like_waiting(context) ? misses - std::min(misses, 1U) : misses + 2;
  if (misses > 4) misses = 2, ++work_seen;
  if (std::exchange(stint.work_seen, work_seen) != work_seen) stint.spinning_since = now;
  if (*rank.in_library || (now - stint.spinning_since < kShortestSpin && now - stint.began < kShortestSlice))
    return;

  const auto mib = static_cast<int64_t>(proc::memory_of(getpid()).resident / kMiB);
  if (now - stint.began >= (kShortestSlice + mib * kSlicePerMiB) * (1 << doublings)) {
    doublings = std::min(doublings + 1, kMostDoublings);
    slice_ran_out = true;
  } else if (now - stint.spinning_since < kShortestSpin + mib * kSpinPerMiB) {
    return;
  }
  wait_in_queue(record, slots.shut_out() <= 0);
}

}  // namespace

void start_time_slices(const SlicedRank& sliced) {
  rank = sliced;
  heap::listen_to_ticks(on_tick);
}

}  // namespace bdmpi
