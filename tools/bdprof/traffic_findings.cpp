// Findings about messages: they never die down, or they crowd onto one link.
#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"
#include "tools/bdprof/findings.hpp"
#include "tools/bdprof/words.hpp"

namespace bdprof {
namespace {

constexpr size_t kFewestBins = 8;
constexpr size_t kFewestRises = 3;
constexpr double kLowStart = 0.25;
constexpr double kPlateau = 0.85;

constexpr double kBusierLink = 3;
constexpr double kLeastLinkBytes = 1 << 20;

// For each bin, a superstep's vertex messages or its point-to-point and one-sided bytes.
std::vector<double> traffic_series(const Profile& profile, bool of_vertices) {
  std::vector<double> series;
  for (const Bin& bin : profile.bins) {
    double sum = 0;
    for (const Flow& flow : bin.flows) {
      if (flow.kind == Traffic::kCollective || (flow.kind == Traffic::kVertex) != of_vertices) continue;
      sum += static_cast<double>(of_vertices ? flow.messages : flow.bytes) * flow.span;
    }
    series.push_back(sum / static_cast<double>(bin.last_step - bin.first_step + 1));
  }
  return series;
}

}  // namespace

// Work that spreads from a source should ebb before the job ends. Traffic that is level from the start, as
// PageRank's, is no fault.
void find_lasting_traffic(const Profile& profile, Findings& findings) {
  std::vector<double> series = traffic_series(profile, true);
  const bool of_vertices = std::ranges::max(series) > 0;
  if (!of_vertices) series = traffic_series(profile, false);
  const double peak = std::ranges::max(series);

  // Supersteps without traffic, such as those between two collectives, say nothing.
  std::vector<size_t> active;
  for (size_t bin = 0; bin < series.size(); ++bin) {
    if (series[bin] > 0) active.push_back(bin);
  }
  if (active.size() < kFewestBins || series[active.front()] > kLowStart * peak) return;
  size_t rises = 0;
  size_t level = 1;
  for (; level < active.size() && series[active[level]] < kPlateau * peak; ++level)
    rises += series[active[level]] > series[active[level - 1]] ? 1 : 0;
  const auto is_low = [&](size_t bin) { return series[bin] < kPlateau * peak; };
  if (rises < std::max(kFewestRises, level / 2) ||
      active.size() - level < std::max<size_t>(3, active.size() / 10) ||
      std::any_of(active.begin() + static_cast<ptrdiff_t>(level), active.end(), is_low)) {
    return;
  }

  const auto amount = [&](double value) {
    return of_vertices ? counted(static_cast<uint64_t>(value), "vertex message") : bytes_text(value);
  };
  findings.push_back(
      {.kind = "traffic",
       .title = "Traffic does not die down",
       .detail = fmt::format("It grows from {} a superstep to {}, and stays near that from superstep {} to "
                             "the last with any, {}.",
                             amount(series[active.front()]), amount(peak),
                             profile.bins[active[level]].first_step, profile.bins[active.back()].last_step),
       .advice = "If the computation converges, send only what has changed.",
       .bins = std::pair(active[level], active.back())});
}

void find_busy_links(const Profile& profile, Findings& findings) {
  const Trace& trace = profile.trace;
  std::map<std::pair<int, int>, double> both_ways;
  std::vector<double> of_host(trace.hosts.size());
  for (const auto& [ends, bytes] : profile.links) {
    both_ways[std::minmax(ends.first, ends.second)] += static_cast<double>(bytes);
    for (const int host : {ends.first, ends.second}) of_host[host] += static_cast<double>(bytes);
  }
  if (trace.hosts.size() < 3 || both_ways.empty() || std::ranges::any_of(trace.hosts, &Host::is_partial))
    return;

  std::vector<std::pair<double, std::pair<int, int>>> links;
  links.reserve(both_ways.size());
  for (const auto& [ends, bytes] : both_ways) links.emplace_back(bytes, ends);
  std::ranges::sort(links, std::greater());
  const auto [bytes, ends] = links.front();
  const double next = links.size() > 1 ? links[1].first : 0;
  if (bytes < kLeastLinkBytes) return;
  if (bytes > kBusierLink * next) {
    return findings.push_back(
        {"link",
         fmt::format("The link between {} and {} is overloaded", trace.hosts[ends.first].name,
                     trace.hosts[ends.second].name),
         fmt::format("It carried {}, {} as much as any other.", bytes_text(bytes), times_text(bytes, next)),
         "Put the ranks that exchange most on one host; bdprof pairs shows them.",
         {},
         {ends.first, ends.second}});
  }
  const auto hub = static_cast<int>(std::ranges::max_element(of_host) - of_host.begin());
  if (of_host[hub] <= kBusierLink * median(of_host)) return;
  findings.push_back({"link",
                      "The links of host " + trace.hosts[hub].name + " are overloaded",
                      fmt::format("It sent and received {}, {} as much as the median host.",
                                  bytes_text(of_host[hub]), times_text(of_host[hub], median(of_host))),
                      "Use a collective or a ring in place of messages through one rank.",
                      {},
                      {hub}});
}

}  // namespace bdprof
