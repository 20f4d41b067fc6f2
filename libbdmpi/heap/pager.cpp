#include "libbdmpi/heap/pager.hpp"

#include <jemalloc/jemalloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/proc.hpp"
#include "libbdmpi/heap/conversion.hpp"
#include "libbdmpi/heap/turn_history.hpp"

namespace bdmpi::heap {
namespace {

using namespace std::chrono_literals;

// A phase shorter than this, or than ten looks at the page tables, can have read little from the disk.
constexpr Duration kBriefPhase = 1ms;

constinit TurnHistory history;
uint64_t site_without_file;  // Where the current phase began, if that was before there was a file.
Instant phase_began;
Duration cost_of_look;
long faults_at_last_look;

// Which extents were touched since the last look. Unmapping them is what makes the next look possible.
TurnPlan look(Space& space, Instant now) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const long faults = usage.ru_minflt + usage.ru_majflt;
  TurnPlan touched{};
  if (std::exchange(faults_at_last_look, faults) == faults) return touched;
  space.unmap_file_pages(space.table.all(), true);
  for (uint32_t index = 0; index < space.table.all().end_extent(); ++index) {
    Extent& extent = space.table[index];
    if (std::exchange(extent.touched, false) && extent.traits.backing == Backing::kFile)
      add_to_plan(touched, index);
  }
  cost_of_look = Clock::now() - now;
  return touched;
}

void publish(Space& space, const TurnPlan& expected) {
  TurnPlan& plan = space.master.account().plan;
  plan.size = 0;
  const auto add_if_in_file = [&](uint32_t index) {
    if (space.table[index].traits.backing == Backing::kFile) add_to_plan(plan, index);
  };
  uint32_t index = 0;
  const auto add_locked_below = [&](uint64_t end) {
    for (; space.any_locked && index < end; ++index) {
      if (space.table[index].locked) add_if_in_file(index);
    }
  };
  for (const TurnPlan::Run& run : expected.used()) {
    add_locked_below(run.first);
    for (index = run.first; index < run.first + run.count; ++index) add_if_in_file(index);
  }
  add_locked_below(space.table.all().end_extent());
}

}  // namespace

void attach(Segment& segment, int local) {
  Space& space = Space::get();
  const std::lock_guard lock(space.mutex);
  space.master.attach(segment, local);
  resume();
}

Outlook end_phase(uint64_t site) {
  Space& space = Space::get();
  if (!space.has_file()) {
    site_without_file = site;
    return {};
  }
  const std::lock_guard lock(space.mutex);
  if (site_without_file != 0) history.begin(std::exchange(site_without_file, 0));
  const Instant now = Clock::now();
  const Duration length = phase_began == Instant{} ? kBriefPhase : now - phase_began;
  const bool brief = length < std::max(kBriefPhase, 10 * std::min<Duration>(cost_of_look, 5ms));
  const TurnPlan touched = brief ? TurnPlan{} : look(space, now);
  history.record(brief ? nullptr : &touched);
  publish(space, history.begin(site));
  phase_began = now;
  return {.has_plan = space.master.account().plan.size != 0, .changed = !brief};
}

void resume() {
  if (Space::get().has_file()) phase_began = Clock::now();
}

void purge_freed() {
  mallctl("thread.tcache.flush", nullptr, nullptr, nullptr, 0);
  static_assert(MALLCTL_ARENAS_ALL == 4096);
  mallctl("arena.4096.purge", nullptr, nullptr, nullptr, 0);
}

void page_out(uint64_t release, uint64_t mapped_limit) {
  const uint64_t before = proc::memory_of(getpid()).anonymous;
  purge_freed();
  release = excess(release, excess(before, proc::memory_of(getpid()).anonymous));

  Space& space = Space::get();
  const std::lock_guard lock(space.mutex);
  space.unmap_file_pages(space.table.all(), false);
  if (release > 0 || space.master.account().anonymous_mapped > mapped_limit) {
    convert(space, space.table.all(), {release, mapped_limit});
  }
}

}  // namespace bdmpi::heap
