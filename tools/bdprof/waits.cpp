#include "tools/bdprof/waits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <map>
#include <span>
#include <unordered_map>

#include "support/text.hpp"
#include "tools/bdprof/commands.hpp"
#include "tools/bdprof/replay.hpp"
#include "tools/bdprof/words.hpp"

namespace bdprof {
namespace {

using bdmpi::trace::Call;
using bdmpi::trace::Link;

constexpr size_t kDelaysOfASite = 3;
constexpr double kLeastShareShown = 0.02;

template <class Key, class Value>
using HashMap = std::unordered_map<Key, Value, boost::hash<Key>>;

// Numbers the stretches and collectives.
struct CallTable {
  LoggedCall add(uint32_t after, uint32_t place, const Call& call) {
    const auto [stretch, is_new] = stretches.try_emplace({after, place}, site_of.size());
    if (is_new) {
      start_of.push_back(after);
      site_of.push_back(place);
    }
    uint64_t number = call.number;
    if (call.joins || call.link == Link::kCollective)
      number = collectives.try_emplace({call.peer, call.number}, collectives.size()).first->second;
    LoggedCall logged{
        call.work, static_cast<float>(call.blocked), stretch->second, static_cast<uint32_t>(call.peer), 0, 0,
        0};
    if (number > LoggedCall::kMostNumber) return logged;
    logged.number = number & LoggedCall::kMostNumber;
    logged.joins = call.joins ? 1 : 0;
    logged.link = static_cast<uint32_t>(call.link) & 7U;
    return logged;
  }

  HashMap<std::pair<uint32_t, uint32_t>, uint32_t> stretches;
  HashMap<std::pair<uint64_t, uint64_t>, uint64_t> collectives;
  std::vector<uint32_t> start_of;
  std::vector<uint32_t> site_of;
};

void sort_delays(std::vector<Delay>& delays) {
  std::ranges::sort(delays, {}, [](const Delay& delay) {
    return std::tuple(-delay.time, delay.rank, delay.after, delay.before);
  });
}

void write_delays(const Waits& waits, const WaitSite& site, size_t most, Output& out) {
  for (const Delay& delay : std::span(site.delays).first(std::min(most, site.delays.size()))) {
    if (delay.time < kLeastShareShown * site.lost && &delay != site.delays.data()) break;
    out << fmt::format("  {:>10}{:>5.0f}%  rank {}, {}\n", time_text(delay.time),
                       100 * delay.time / site.lost, delay.rank, printable(waits.stretch_text(delay)));
  }
}

}  // namespace

Waits::Waits(const Trace& trace, const Places& names) : places(names), sites(names.size()) {
  std::vector<std::vector<LoggedCall>> calls(static_cast<size_t>(trace.ranks()));
  CallTable table;
  trace.read({.call = [&](int rank, const Call& call) {
    const uint32_t place = places.of(rank, call.site);
    const uint32_t after = places.of(rank, call.from);
    if (calls[rank].size() < LoggedCall::kMostNumber) calls[rank].push_back(table.add(after, place, call));
    are_recorded = true;
    sites[place].work += static_cast<double>(call.work);
    sites[place].other += static_cast<double>(call.blocked);
    sites[place].queued += static_cast<double>(call.queued);
    if (call.link == Link::kUnfinished) {
      sites[place].unfinished.push_back(rank);
      sites[place].stuck += static_cast<double>(call.blocked);
    }
    if (call.site == 0 && call.link == Link::kNone)
      running_at_end.push_back({rank, after, 0, static_cast<double>(call.work)});
  }});

  HashMap<std::tuple<uint32_t, int, uint32_t>, double> blamed;
  replay(std::move(calls), table.site_of, [&](const Blame& blame) {
    blamed[{table.site_of[blame.waiting], blame.rank, blame.stretch}] += blame.time;
  });
  std::map<std::pair<int, uint32_t>, double> overall;
  for (const auto& [key, time] : blamed) {
    const auto [place, rank, stretch] = key;
    sites[place].delays.push_back({rank, table.start_of[stretch], table.site_of[stretch], time});
    sites[place].lost += time;
    overall[{rank, stretch}] += time;
  }
  for (const auto& [key, time] : overall)
    total.delays.push_back({key.first, table.start_of[key.second], table.site_of[key.second], time});
  sort_delays(total.delays);
  sort_delays(running_at_end);
  for (WaitSite& site : sites) std::ranges::sort(site.unfinished);

  for (uint32_t place = 0; WaitSite & site : sites) {
    site.place = place++;
    site.other = std::max(site.other - site.lost, 0.0);
    site.stuck = std::min(site.stuck, site.other);
    site.other -= site.stuck;
    total.stuck += site.stuck;
    sort_delays(site.delays);
    total.lost += site.lost;
    total.other += site.other;
    total.queued += site.queued;
  }
  std::erase_if(sites, [](const WaitSite& site) { return site.work + site.waited() == 0; });
  std::ranges::stable_sort(sites, std::greater(), [](const WaitSite& site) {
    return std::pair(site.lost + site.stuck, site.waited());
  });
}

std::span<const WaitSite> Waits::sites_with_waits() const {
  return {sites.begin(), std::ranges::find(sites, 0.0, &WaitSite::waited)};
}

std::string Waits::stretch_text(const Delay& delay) const {
  if (delay.after == delay.before && delay.after != 0) return "between calls of " + places.text(delay.after);
  return "between " + (delay.after == 0 ? "its start" : places.text(delay.after)) + " and " +
         (delay.before == 0 ? "its end" : places.text(delay.before));
}

std::string Waits::site_text(const WaitSite& site) const {
  return site.place == 0 ? "the end of the program" : places.text(site.place);
}

void write_waits(const Trace& trace, size_t most, Output& out) {
  const Places places(trace);
  const Waits waits(trace, places);
  if (!waits.are_recorded) {
    out << "This trace holds no calls. Those of format version 1 do not; run the job again.\n";
    return;
  }
  out << "time in MPI's waits, of all ranks\n";
  for (const auto& [name, time] :
       {std::pair("lost to late peers", waits.total.lost),
        std::pair("for peers' turns, their disk or the network", waits.total.other),
        std::pair("for the rank's own slot or disk", waits.total.queued)}) {
    out << fmt::format("  {:<44}{:>10}\n", name, time_text(time));
  }
  if (waits.total.stuck > 0)
    out << fmt::format("  {:<44}{:>10}\n", "in other waits that never ended", time_text(waits.total.stuck));
  if (!waits.total.delays.empty()) out << "\ncauses of the lost time\n";
  write_delays(waits, waits.total, most, out);
  const std::span<const WaitSite> sites = waits.sites_with_waits();
  for (const WaitSite& site : sites.first(std::min(most, sites.size()))) {
    out << fmt::format("\n{}\n  {} lost; {} for turns or the network; {} for a slot or disk\n",
                       printable(waits.site_text(site)), time_text(site.lost), time_text(site.other),
                       time_text(site.queued));
    if (!site.unfinished.empty())
      out << fmt::format("  still waiting at the end: {}; {} more\n", ranks_text(site.unfinished),
                         time_text(site.stuck));
    write_delays(waits, site, kDelaysOfASite, out);
  }
  if (sites.size() > most) out << "\nand " << counted(sites.size() - most, "more site") << "; see --top\n";
}

}  // namespace bdprof
