#include "libbdmpi/heap/stints.hpp"

#include <sys/resource.h>

#include "common/page_cache.hpp"
#include "libbdmpi/heap/fetch.hpp"
#include "libbdmpi/heap/grain.hpp"
#include "libbdmpi/heap/passes.hpp"
#include "libbdmpi/heap/turn_history.hpp"
#include "libbdmpi/heap/turn_record.hpp"
#include "libbdmpi/heap/use_watch.hpp"

namespace bdmpi::heap::stints {
namespace {

using namespace std::chrono_literals;

// A stint shorter than this, or than ten looks at the page tables, can have read little from the disk.
constexpr Duration kBriefStint = 1ms;

constinit TurnHistory history;
constinit TurnPlan expected{};
uint64_t site_before_paging;  // Where the current stint began, if that was before there was paging.
Instant began;
Instant last_look;
uint64_t read_at_last_stint;  // That was looked at.
Duration spare_time;
Duration unpaid_before;  // Of earlier stints.
Duration began_on_rank_clock;

Duration shortest_long_stint() { return std::max(kBriefStint, 10 * std::min<Duration>(cost_of_look(), 5ms)); }

uint64_t bytes_read() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return bytes_read_from_disk(usage);
}

// Whether the stint is not worth a look for its own sake.
bool is_brief(Instant now) {
  if (began == Instant{} || now - began >= shortest_long_stint()) return false;
  return now - began < kBriefStint / 2 || bytes_read() - read_at_last_stint < 2 * kExtentBytes;
}

// The time of this turn that has not yet paid for a look. That includes waits for the disk.
Duration unpaid() { return unpaid_before + (Clock::now() - std::max(began, last_look)); }

void look(Space& space) {
  const Duration before = space.last_look();
  look_at_use(space);
  follow_passes(space.table(), space.last_look() - before, most_to_fetch_ahead(space) / kExtentBytes);
  record_look(space);
  coarsen_dense_extents(space);
  last_look = Clock::now();
  unpaid_before = {};
}

// Plans are followed while most of what they would have read is used, whether or not they were.
class PlanRecord {
 public:
  void note(bool was_used) {
    ++(was_used ? hits_ : misses_);
    if (hits_ + misses_ > kRemembered) hits_ /= 2, misses_ /= 2;
  }
  bool is_good() const { return hits_ + kBenefitOfDoubt >= kHitsPerMiss * misses_; }

 private:
  static constexpr unsigned kHitsPerMiss = 3;
  static constexpr unsigned kRemembered = 128;
  static constexpr unsigned kBenefitOfDoubt = 16;
  unsigned hits_ = 0;
  unsigned misses_ = 0;
};
constinit PlanRecord plan_record;

// Following the pieces of an array takes a look at each, which is in vain while plans are withheld.
bool is_look_wasted() {
  return expected.moving && !plan_record.is_good() && unpaid() < kPartsPerLook * cost_of_look();
}

// Of each extent, as many granules as would hold the pages that were touched.
TurnPlan take_touched(Space& space) {
  TurnPlan touched{};
  for (uint32_t index = 0; index < space.table().all().end_extent(); ++index) {
    Extent& extent = space.table()[index];
    if (extent.traits.backing == Backing::kNone) continue;
    const uint64_t bytes = extent.use.end_stint() * kPageBytes;
    extent.pass_length = 0, extent.is_ahead = false;  // What a pass does in the next stint is for its plan.
    if (bytes != 0 && std::exchange(extent.wished_for, false)) plan_record.note(true);
    const auto granules = static_cast<uint32_t>(
        bytes > kExtentBytes / 2 ? kExtentGranules : round_up(bytes, kGranuleBytes) / kGranuleBytes);
    add_to_plan(touched, {index * kExtentGranules, index * kExtentGranules + granules});
  }
  return touched;
}

void mark_planned(Space& space, bool has_looked) {
  for (Extent& extent : space.table().around(space.table().all())) {
    extent.may_be_cached =
        extent.may_be_cached || (extent.planned && extent.traits.backing == Backing::kFile);
    extent.planned = extent.locked && extent.traits.backing != Backing::kNone;
  }
  for (const TurnPlan::Run& run : expected.used()) {
    const Pages pages{run.offset() / kPageBytes,
                      std::min((run.offset() + run.bytes()) / kPageBytes, space.table().all().end)};
    if (pages.empty()) continue;
    for (Extent& extent : space.table().around(pages)) extent.planned = true;
  }
  // The plan for a piece of an array reaches a little into the next piece. That was read early, and not in
  // vain.
  for (Extent& extent : space.table().around(space.table().all())) {
    const bool is_unused =
        std::exchange(extent.wished_for, false) && has_looked && extent.traits.backing != Backing::kNone;
    if (is_unused && !(expected.moving && extent.planned)) plan_record.note(false);
  }
}

// Reading on is wasted at the end of each run of a plan. Without huge pages the kernel reads on from anywhere
// in the run, as far as the device says, and so would read again what the rank has fetched.
void advise_on_plan(Space& space, const TurnPlan& plan, bool reads_on) {
  for (const TurnPlan::Run& run : plan.used()) {
    const uint64_t last = (run.end - 1) / kExtentGranules;
    const bool has_huge_pages = space.scratch().has_huge_pages();
    for (uint64_t index = has_huge_pages ? last : run.first / kExtentGranules; index <= last; ++index)
      space.advise_on_reading_on(index, reads_on);
  }
}

// Half of a plan's runs are left for whole extents.
void plan_granules(TurnPlan& plan, uint32_t extent, uint32_t granules) {
  for (uint32_t granule = extent * kExtentGranules; granules != 0; ++granule, granules /= 2) {
    if (granules % 2 != 0 && plan.size < plan.runs.size() / 2) add_to_plan(plan, {granule, granule + 1});
  }
}

void publish_plan(Space& space) {
  MemoryAccount& account = space.master().account();
  advise_on_plan(space, account.plan, true);
  account.plan.size = 0;
  uint64_t to_fetch = 0;
  for (uint64_t index = 0; index < space.table().all().end_extent(); ++index) {
    Extent& extent = space.table()[index];
    if (!extent.planned || extent.traits.backing != Backing::kFile) continue;
    if (extent.use.resident_bytes() == 0 && !extent.locked) extent.wished_for = true;
    if (!plan_record.is_good() && !extent.locked) continue;
    if (is_worth_fetching(space, extent)) {
      to_fetch += kExtentBytes;
    } else if (extent.locked || extent.traits.grain == Grain::kExtent ||
               (extent.traits.grain == Grain::kCluster && !extent.use.is_sparse())) {
      account.plan.append_extent(index);
    } else if (extent.traits.grain == Grain::kPage && extent.use.resident_bytes() == 0) {
      plan_granules(account.plan, static_cast<uint32_t>(index), extent.used_granules);
    }
  }
  account.to_fetch = to_fetch;
  advise_on_plan(space, account.plan, false);
}

// A loan that was made and ended within a stint leaves `borrows` set, for the master to expect the next.
void forget_old_loans(Space& space) {
  constexpr unsigned kLongStintsRemembered = 4;
  if (++space.loans().stints_since_loan > kLongStintsRemembered)
    space.master().account().borrows = space.loans().mapped_extents() * kExtentBytes;
}

}  // namespace

void pass(uint64_t site) { site_before_paging = site; }
void resume() { began = Clock::now(); }
Standpoint standpoint(const Space& space, bool is_running) {
  return {is_running, began_on_rank_clock, space.last_look()};
}

bool look_if_due(Space& space, int parts, bool is_in_stint) {
  if ((is_in_stint ? unpaid() : unpaid_before) < parts * cost_of_look()) return false;
  look(space);
  return true;
}

void publish(Space& space, bool is_running) {
  if (!is_running) publish_plan(space);
  space.master().account().holdings = holdings_of(space.table(), standpoint(space, is_running));
  space.master().account().working_set = working_set_of(space.table());
}

Outlook end(Space& space, uint64_t site) {
  if (site_before_paging != 0) history.begin(std::exchange(site_before_paging, 0));
  const Instant now = Clock::now();
  const bool is_wasted = is_look_wasted();
  const bool brief = is_wasted || is_brief(now);
  unpaid_before = unpaid();
  // Long stints pay for some looks at the brief ones that follow them.
  spare_time = std::min(spare_time + (now - began) / 10, 8 * cost_of_look());
  const bool looks =
      !brief || (!is_wasted && history.wants_look() && (expected.moving || spare_time >= cost_of_look()));
  if (looks) spare_time = std::max(spare_time - cost_of_look(), Duration::zero());
  if (looks) look(space), read_at_last_stint = bytes_read();
  const TurnPlan touched = looks ? take_touched(space) : TurnPlan{};
  history.record(looks ? &touched : nullptr, brief);
  if (!brief) forget_old_loans(space);

  const TurnPlan before = std::exchange(expected, history.begin(site));
  MemoryAccount& account = space.master().account();
  if (looks || space.any_locked() || !std::ranges::equal(before.used(), expected.used())) {
    began_on_rank_clock = rank_clock();
    mark_planned(space, looks);
    publish(space, false);
  }
  began = now;
  return {.has_plan = account.plan.size != 0 || account.to_fetch != 0,
          .moves_on = bytes_beyond(account.plan, touched) + account.to_fetch >= kExtentBytes,
          .changed = !brief};
}

bool should_end(uint64_t site) {
  if (is_look_wasted()) return false;
  return (expected.moving || !is_brief(Clock::now())) && history.knows(site);
}

}  // namespace bdmpi::heap::stints
