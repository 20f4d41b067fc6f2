// Findings about single ranks: a server with a queue, ranks with more than their share of the work, and a
// late one.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/text.hpp"
#include "tools/bdprof/findings.hpp"
#include "tools/bdprof/words.hpp"

namespace bdprof {
namespace {

constexpr uint64_t kFewestRequests = 50;
constexpr double kLeastQueue = 2;
constexpr double kMoreRequests = 2.5;
constexpr double kSaturated = 0.8;
constexpr double kLeastServing = 0.02;

constexpr double kBusier = 2;
constexpr double kMoreVertices = 1.5;
constexpr double kLeastExcess = 50e6;
constexpr double kLeastShareOfTime = 0.05;

constexpr double kLater = 3;

struct Server {
  Tally received;
  Tally replied;
  std::map<size_t, uint64_t> time_by_path;
};

// The ranks that replied to requests.
std::map<int, Server> servers_of(const Profile& profile) {
  std::map<int, Server> servers;
  for (size_t path = 0; path < profile.paths.size(); ++path) {
    for (const PathPair& pair : profile.paths[path].pairs) {
      if (pair.at(Point::kReply).count == 0 ||
          profile.trace.hosts[profile.trace.host_of(pair.target)].is_partial)
        continue;
      Server& server = servers[pair.target];
      server.received.add(pair.at(Point::kReceive));
      server.replied.add(pair.at(Point::kReply));
      server.time_by_path[path] += pair.time();
    }
  }
  return servers;
}

// Of the other servers of a path.
std::vector<double> requests_at_peers(const std::map<int, Server>& servers, int rank, size_t path) {
  std::vector<double> counts;
  for (const auto& [other, server] : servers) {
    if (other != rank && server.time_by_path.contains(path))
      counts.push_back(static_cast<double>(server.replied.count));
  }
  return counts;
}

// Those that can be compared: their files are there, they serve nobody, and no finding names their host.
std::vector<int> ordinary_ranks(const Profile& profile, const Findings& findings) {
  std::set<int> explained;
  for (const Finding& finding : findings) {
    if (finding.kind != "link") explained.insert(finding.hosts.begin(), finding.hosts.end());
  }
  const std::map<int, Server> servers = servers_of(profile);
  const bool all_serve = servers.size() == profile.totals.size();
  std::vector<int> ranks;
  for (int rank = 0; rank < profile.trace.ranks(); ++rank) {
    if ((all_serve || !servers.contains(rank)) && !explained.contains(profile.trace.host_of(rank)))
      ranks.push_back(rank);
  }
  return ranks;
}

// What a rank must stand out by. The kernel's work for paging falls unevenly on the ranks, and is about as
// long as their waits for the disk.
double least_excess(const Profile& profile, int rank) {
  const int host = profile.trace.host_of(rank);
  double paging = 0;
  for (int local = 0; local < profile.trace.shape.slaves(host); ++local)
    paging += static_cast<double>(profile.totals[profile.trace.shape.first_rank(host) + local].disk_wait);
  return std::max({kLeastExcess, kLeastShareOfTime * static_cast<double>(profile.trace.duration),
                   paging / static_cast<double>(std::max<uint64_t>(profile.trace.hosts[host].slots, 1))});
}

}  // namespace

void find_busy_servers(const Profile& profile, Findings& findings) {
  const std::map<int, Server> servers = servers_of(profile);
  for (const auto& [rank, server] : servers) {
    const double queue = mean(server.received.pending, server.received);
    if (server.replied.count < kFewestRequests) continue;
    const size_t path = std::ranges::max_element(server.time_by_path, {}, [](const auto& entry) {
                          return entry.second;
                        })->first;
    const std::vector<double> peers = requests_at_peers(servers, rank, path);
    const auto requests = static_cast<double>(server.replied.count);
    const double busy =
        static_cast<double>(server.replied.time) / static_cast<double>(profile.trace.duration);
    const bool has_queue = queue >= kLeastQueue;
    if (peers.empty() ? !has_queue || busy < kSaturated
                      : requests < kMoreRequests * median(peers) || (!has_queue && busy < kLeastServing))
      continue;
    findings.push_back(
        {.kind = "server",
         .title = fmt::format("Rank {} is an overloaded server", rank),
         .detail = fmt::format(
             "It served {}, {}. On average {} more were waiting, and one waited {} to be served in {}. Most "
             "time was lost on the path {}.",
             counted(server.replied.count, "request"),
             peers.empty() ? fmt::format("for {:.0f}% of the job's time", 100 * busy)
                           : times_text(requests, median(peers)) + " as many as the median server",
             rounded(queue), time_text(mean(server.received.time, server.received)),
             time_text(mean(server.replied.time, server.replied)), profile.paths[path].text()),
         .advice = peers.empty() ? "Add servers, or make each request cheaper."
                                 : "Spread the requests evenly over the servers.",
         .ranks = {rank},
         .path = path});
  }
}

// It goes by processor time, which other work on the host does not change.
void find_busy_ranks(const Profile& profile, Findings& findings) {
  const std::vector<int> ranks = ordinary_ranks(profile, findings);
  const auto figure = [&](int rank, uint64_t Work::*field) {
    return static_cast<double>(profile.totals[rank].*field);
  };
  const auto sorted = [&](uint64_t Work::*field) {
    std::vector<double> values(ranks.size());
    std::ranges::transform(ranks, values.begin(), [&](int rank) { return figure(rank, field); });
    std::ranges::sort(values);
    return values;
  };
  const std::vector<double> times = sorted(&Work::cpu);
  std::vector<int> busy;
  for (const int rank : ranks) {
    const double own = figure(rank, &Work::cpu);
    const double usual = median_of_others(times, own);
    if (own > kBusier * usual && own - usual > least_excess(profile, rank)) busy.push_back(rank);
  }
  if (busy.empty()) return;

  const int worst = std::ranges::max(busy, {}, [&](int rank) { return figure(rank, &Work::cpu); });
  const double time = figure(worst, &Work::cpu);
  const double vertices = figure(worst, &Work::vertices);
  const double usual_vertices = median_of_others(sorted(&Work::vertices), vertices);
  const std::string subject = ranks_text(busy) + (busy.size() == 1 ? " is" : " are") + " overloaded";
  const std::string detail = fmt::format("Rank {} computes for {}, {} as long as the median rank", worst,
                                         time_text(time), times_text(time, median_of_others(times, time)));
  if (vertices > kMoreVertices * usual_vertices) {
    findings.push_back(
        {"skew", "The partition is skewed: " + subject,
         fmt::format("{}, and holds {} as many vertices.", detail, times_text(vertices, usual_vertices)),
         "Divide the graph so that each rank has as many vertices and edges.", busy});
  } else {
    findings.push_back(
        {"overloaded", 'R' + subject.substr(1), detail + '.',
         "The others wait for it. Give it less of the work, or split its part among more ranks.", busy});
  }
}

// Ranks that take turns at being late in the same code show only noise.
void find_late_rank(const Profile& profile, Findings& findings) {
  const Waits& waits = profile.waits;
  if (waits.total.delays.empty()) return;
  const Delay& worst = waits.total.delays.front();
  const auto is_same_code = [&](const Delay& delay) {
    return delay.after == worst.after && delay.before == worst.before;
  };
  const std::vector<int> ranks = ordinary_ranks(profile, findings);
  std::vector<double> times(profile.totals.size());
  for (const Delay& delay : waits.total.delays) times[delay.rank] += is_same_code(delay) ? delay.time : 0;
  std::ranges::sort(times);
  const double each = worst.time / std::max(profile.trace.ranks() - 1, 1);
  if (each < least_excess(profile, worst.rank) || worst.time < kLater * median_of_others(times, worst.time) ||
      !std::ranges::binary_search(ranks, worst.rank))
    return;

  const auto site = std::ranges::max_element(waits.sites, {}, [&](const WaitSite& each_site) {
    const auto delay = std::ranges::find_if(
        each_site.delays, [&](const Delay& one) { return one.rank == worst.rank && is_same_code(one); });
    return delay == each_site.delays.end() ? 0 : delay->time;
  });
  const auto wait = static_cast<size_t>(site - waits.sites.begin());
  const auto known = std::ranges::find_if(findings, [&](const Finding& finding) {
    return (finding.kind == "skew" || finding.kind == "overloaded") &&
           std::ranges::binary_search(finding.ranks, worst.rank);
  });
  const std::string detail = fmt::format(
      "takes longer than they do {}. That costs each of them {} on average, {:.0f}% of the job's time.",
      waits.stretch_text(worst), time_text(each), 100 * each / static_cast<double>(profile.trace.duration));
  if (known != findings.end()) {
    known->detail +=
        fmt::format(" The others wait at {}. Rank {} {}", waits.site_text(*site), worst.rank, detail);
    known->wait = wait;
    return;
  }
  findings.push_back(
      {.kind = "late",
       .title = fmt::format("Rank {} makes the others wait at {}", worst.rank, waits.site_text(*site)),
       .detail = "It " + detail,
       .advice = "Speed that code up, or share its work out. bdprof waits lists the other causes.",
       .ranks = {worst.rank},
       .wait = wait});
}

}  // namespace bdprof
