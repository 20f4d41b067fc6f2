#include "tools/bdprof/replay.hpp"

#include <algorithm>
#include <optional>
#include <queue>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace bdprof {
namespace {

using bdmpi::trace::Link;

// The chains are followed back for a step a microsecond of the wait, within these bounds.
constexpr double kFewestSteps = 16;
constexpr double kMostSteps = 4096;
constexpr double kLeastShare = 0.05;

// A rank's arrival at a call. Calls count from 1, and 0 is the start of the job.
struct Arrival {
  uint32_t rank = 0;
  uint32_t call = 0;

  bool operator==(const Arrival&) const = default;
};

template <class T>
using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

Link link_of(const LoggedCall& call) { return static_cast<Link>(call.link); }

// Once a call has been reached, its `work` holds the rank's clock. Once it has been left, `peer` and `number`
// hold the arrival from which the clock goes on.
class Replay {
 public:
  Replay(std::vector<std::vector<LoggedCall>> calls, const std::vector<uint32_t>& site_of,
         const std::function<void(const Blame&)>& blame)
      : calls_(std::move(calls)),
        site_of_(site_of),
        blame_(blame),
        ranks_(calls_.size()),
        sums_(site_of.size()) {
    survey();
    for (uint32_t rank = 0; rank < ranks_.size(); ++rank) runnable_.push_back(rank);
    do {
      while (!runnable_.empty()) {
        const uint32_t rank = runnable_.back();
        runnable_.pop_back();
        run(rank);
      }
    } while (release_one());
  }

 private:
  struct Rank {
    uint32_t reached = 0;
    uint32_t left = 0;
    bool is_stalled = false;
    bool goes_on_regardless = false;
    MinHeap<std::pair<uint32_t, uint32_t>> waiters;  // For a call of this rank's, and who.

    // What it has been blocked for and no peer has been blamed for yet, as in a probe before a receive.
    double unexplained = 0;
    uint32_t unexplained_in = 0;
    bool was_linked = true;
  };
  struct Collective {
    uint32_t missing = 0;
    Arrival latest;
    std::vector<uint32_t> waiters;
  };
  struct Sums {
    double excess = 0;
    double own = 0;
    double own_visits = 0;
    double weights = 0;
  };
  struct Visit {
    uint32_t rank;
    uint32_t stretch;
    double time;
  };

  static uint64_t key_of(uint32_t rank, uint32_t call) { return uint64_t{rank} << 32U | call; }
  LoggedCall& at(Arrival arrival) { return calls_[arrival.rank][arrival.call - 1]; }
  uint64_t clock(Arrival arrival) { return arrival.call == 0 ? 0 : at(arrival).work; }
  Arrival before(Arrival arrival) {
    if (arrival.call <= 1) return {};
    const LoggedCall& previous = at({arrival.rank, arrival.call - 1});
    return {previous.peer, previous.number};
  }

  void survey() {
    for (uint32_t rank = 0; rank < calls_.size(); ++rank) {
      for (const LoggedCall& call : calls_[rank]) {
        if (link_of(call) == Link::kReceipt) receives_.emplace(key_of(rank, call.number), Arrival{});
        if (call.joins == 0 && link_of(call) != Link::kCollective) continue;
        if (call.number >= collectives_.size()) collectives_.resize(call.number + 1);
        collectives_[call.number].missing += call.joins;
      }
    }
    for (uint32_t rank = 0; rank < calls_.size() && !receives_.empty(); ++rank) {
      for (uint32_t number = 1; const LoggedCall& call : calls_[rank]) {
        const auto entry = link_of(call) == Link::kMessage ? receives_.find(key_of(call.peer, call.number))
                                                           : receives_.end();
        if (entry != receives_.end()) entry->second = {rank, number};
        ++number;
      }
    }
  }

  void wake(uint32_t rank) {
    if (std::exchange(ranks_[rank].is_stalled, false)) runnable_.push_back(rank);
  }

  void reach(Arrival here) {
    Rank& rank = ranks_[here.rank];
    LoggedCall& call = at(here);
    call.work += clock(before(here));
    rank.reached = here.call;
    for (; !rank.waiters.empty() && rank.waiters.top().first <= here.call; rank.waiters.pop())
      wake(rank.waiters.top().second);
    if (call.joins == 0) return;
    Collective& collective = collectives_[call.number];
    if (call.work > clock(collective.latest)) collective.latest = here;
    if (--collective.missing != 0) return;
    for (const uint32_t waiter : std::exchange(collective.waiters, {})) wake(waiter);
  }

  // Those that were still waiting when the job ended were waiting for the rank that had run furthest.
  Arrival furthest_at_end() {
    if (furthest_) return *furthest_;
    furthest_.emplace();
    for (uint32_t rank = 0; rank < ranks_.size(); ++rank) {
      const Arrival last{rank, ranks_[rank].reached};
      if (last.call != 0 && link_of(at(last)) == Link::kNone && clock(last) > clock(*furthest_))
        furthest_ = last;
    }
    return *furthest_;
  }

  // Nothing if the rank has to wait until that is known.
  std::optional<Arrival> needed_by(Arrival here) {
    const LoggedCall& call = at(here);
    const bool goes_on = std::exchange(ranks_[here.rank].goes_on_regardless, false);
    if (link_of(call) == Link::kNone) return Arrival{};
    if (link_of(call) == Link::kUnfinished) return goes_on ? std::optional(furthest_at_end()) : std::nullopt;
    if (link_of(call) == Link::kCollective) {
      Collective& collective = collectives_[call.number];
      if (collective.missing == 0 || goes_on) return collective.latest;
      collective.waiters.push_back(here.rank);
      return std::nullopt;
    }
    const Arrival other = link_of(call) == Link::kMessage ? Arrival{call.peer, call.number}
                                                          : receives_.at(key_of(here.rank, call.number));
    if (other.rank >= ranks_.size() || other.call > calls_[other.rank].size()) return Arrival{};
    if (other.call <= ranks_[other.rank].reached) return other;
    if (goes_on) return Arrival{};
    ranks_[other.rank].waiters.emplace(other.call, here.rank);
    return std::nullopt;
  }

  void leave(Arrival here, Arrival needed) {
    Rank& rank = ranks_[here.rank];
    LoggedCall& call = at(here);
    const bool is_same_call = site_of_[call.stretch] == site_of_[rank.unexplained_in];
    // A peer that ran on alone was waited for once, in the first of these calls.
    if (rank.was_linked && (call.blocked > kLeastShare * rank.unexplained || !is_same_call))
      rank.unexplained = 0;
    if (call.blocked > rank.unexplained) rank.unexplained_in = call.stretch;
    rank.unexplained += call.blocked;
    rank.was_linked = link_of(call) != Link::kNone || call.blocked == 0;

    const double gap = static_cast<double>(clock(needed)) - static_cast<double>(call.work);
    // A receive may have been posted long before the call that completed it.
    const bool jumps = gap > 0 && (link_of(call) != Link::kReceipt || gap < 2 * rank.unexplained);
    if (jumps && rank.unexplained > 0) {
      const double lost = std::min(gap, rank.unexplained);
      rank.unexplained -= lost;
      share_blame(needed, here, rank.unexplained_in, lost);
    }
    const Arrival from = jumps ? needed : here;
    call.peer = from.rank;
    call.number = from.call & LoggedCall::kMostNumber;
    rank.left = here.call;
  }

  void run(uint32_t number) {
    Rank& rank = ranks_[number];
    while (rank.left < calls_[number].size()) {
      const Arrival here{number, rank.left + 1};
      if (rank.reached < here.call) reach(here);
      const std::optional<Arrival> needed = needed_by(here);
      if (!needed) return stall(here);
      leave(here, *needed);
    }
  }

  // Links are an approximation for some calls, and may form a cycle. The least certain goes first.
  using Stall = std::tuple<int, uint64_t, uint32_t, uint32_t>;
  Stall stall_at(Arrival here) {
    const Link link = link_of(at(here));
    return {link == Link::kReceipt      ? 0
            : link == Link::kUnfinished ? 2
                                        : 1,
            clock(here), here.rank, here.call};
  }

  void stall(Arrival here) {
    ranks_[here.rank].is_stalled = true;
    if (stalls_.empty()) return;
    stalls_.push(stall_at(here));
    if (stalls_.size() > 4 * ranks_.size()) stalls_ = {};
  }

  bool release_one() {
    for (const bool lists_anew : {false, true}) {
      for (uint32_t rank = 0; lists_anew && rank < ranks_.size(); ++rank) {
        if (ranks_[rank].is_stalled) stalls_.push(stall_at({rank, ranks_[rank].reached}));
      }
      while (!stalls_.empty()) {
        const auto [certainty, time, rank, call] = stalls_.top();
        stalls_.pop();
        if (!ranks_[rank].is_stalled || ranks_[rank].reached != call) continue;
        ranks_[rank].goes_on_regardless = true;
        wake(rank);
        return true;
      }
    }
    return false;
  }

  void compare_chains(Arrival late, Arrival own, double lost) {
    visits_.clear();
    own_stretches_.clear();
    for (auto steps = static_cast<int>(std::clamp(lost / 1000, kFewestSteps, kMostSteps));
         steps > 0 && late != own; --steps) {
      const bool is_late = own.call == 0 || (late.call != 0 && clock(late) >= clock(own));
      Arrival& arrival = is_late ? late : own;
      if (arrival.call == 0) break;
      const uint32_t stretch = at(arrival).stretch;
      const auto time = static_cast<double>(clock(arrival) - clock(before(arrival)));
      Sums& sums = sums_[stretch];
      sums.excess += is_late ? time : -time;
      if (is_late) {
        visits_.push_back({arrival.rank, stretch, time});
      } else {
        sums.own += time;
        ++sums.own_visits;
        own_stretches_.push_back(stretch);
      }
      arrival = before(arrival);
    }
  }

  // A stretch's excess goes to the visits that were longer than the waiting rank's. The small term shares it
  // out if none was.
  void share_blame(Arrival late, Arrival own, uint32_t waiting, double lost) {
    compare_chains(late, own, lost);
    for (Visit& visit : visits_) {
      Sums& sums = sums_[visit.stretch];
      visit.time = std::max(visit.time - sums.own / std::max(sums.own_visits, 1.0), 0.0) + visit.time / 1000;
      sums.weights += visit.time;
    }
    double largest = 0;
    for (Visit& visit : visits_) {
      const Sums& sums = sums_[visit.stretch];
      visit.time = sums.excess > 0 ? sums.excess * visit.time / sums.weights : 0;
      largest = std::max(largest, visit.time);
    }
    for (const Visit& visit : visits_) sums_[visit.stretch] = {};
    for (const uint32_t stretch : own_stretches_) sums_[stretch] = {};

    std::erase_if(visits_, [&](const Visit& visit) { return visit.time <= kLeastShare * largest; });
    double total = 0;
    for (const Visit& visit : visits_) total += visit.time;
    for (const Visit& visit : visits_)
      blame_({waiting, static_cast<int>(visit.rank), visit.stretch, lost * visit.time / total});
  }

  std::vector<std::vector<LoggedCall>> calls_;
  const std::vector<uint32_t>& site_of_;
  const std::function<void(const Blame&)>& blame_;
  std::vector<Rank> ranks_;
  std::vector<Collective> collectives_;
  std::unordered_map<uint64_t, Arrival> receives_;  // Of synchronous sends.
  std::vector<uint32_t> runnable_;
  MinHeap<Stall> stalls_;  // Empty, or it holds every stalled rank.
  std::optional<Arrival> furthest_;

  std::vector<Sums> sums_;  // Of each stretch; zeros between comparisons.
  std::vector<Visit> visits_;
  std::vector<uint32_t> own_stretches_;
};

}  // namespace

void replay(std::vector<std::vector<LoggedCall>> ranks, const std::vector<uint32_t>& site_of,
            const std::function<void(const Blame&)>& blame) {
  const Replay played(std::move(ranks), site_of, blame);
}

}  // namespace bdprof
