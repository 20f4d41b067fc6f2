// Findings about how a job ended, and about a host: it failed, it thrashes, or it is slower than the others.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "tools/bdprof/findings.hpp"
#include "tools/bdprof/words.hpp"

namespace bdprof {
namespace {

constexpr double kSlower = 1.8;
constexpr double kMoreWork = 1.4;
constexpr double kLeastShareOfTime = 0.15;
constexpr double kLeastLoss = 100e6;
constexpr double kSeveralTimeSlices = 20e6;
constexpr double kShareInARun = 0.2;
constexpr double kRereads = 3;
constexpr double kStepsToAPass = 20;
constexpr double kManyPasses = 10;

std::span<const Work> ranks_of(const Trace& trace, const std::vector<Work>& work, int host) {
  return std::span(work).subspan(trace.shape.first_rank(host), trace.shape.slaves(host));
}

double sum_of(std::span<const Work> ranks, uint64_t Work::*field) {
  double sum = 0;
  for (const Work& work : ranks) sum += static_cast<double>(work.*field);
  return sum;
}

// A host is slow only if most of its ranks are, so it is judged by the one just below the middle.
double usual_of(std::span<const Work> ranks, uint64_t Work::*field) {
  std::vector<uint64_t> values;
  for (const Work& work : ranks) values.push_back(work.*field);
  std::ranges::sort(values);
  return static_cast<double>(values[(values.size() - 1) / 2]);
}

// A figure of each host whose file is whole, beside the median of the others'.
class Comparison {
 public:
  Comparison(const Trace& trace, auto figure) : values_(trace.hosts.size()) {
    for (int host = 0; host < trace.shape.nodes; ++host) {
      if (!trace.hosts[host].is_partial) sorted_.push_back(values_[host] = figure(host));
    }
    std::ranges::sort(sorted_);
  }
  double own(int host) const { return values_[host]; }
  double others(int host) const { return median_of_others(sorted_, values_[host]); }
  bool exceeds(int host, double factor) const { return own(host) > factor * others(host); }

 private:
  std::vector<double> values_;
  std::vector<double> sorted_;
};

Comparison compare(const Trace& trace, const std::vector<Work>& work, uint64_t Work::*field) {
  return {trace, [&](int host) { return usual_of(ranks_of(trace, work, host), field); }};
}

// One long hiccup does not make a slow host. Short supersteps are judged in runs, since a time slice that the
// kernel gives to another process can outweigh one of them.
bool is_steadily_slower(const Profile& profile, const Comparison& total, int host) {
  const double least = total.own(host) / 10 / static_cast<double>(profile.bins.size());
  const double long_enough = std::min(kSeveralTimeSlices, kShareInARun * total.others(host));
  size_t busy = 0;
  size_t slower = 0;
  std::vector<Work> run(profile.totals.size());
  for (const Bin& bin : profile.bins) {
    for (size_t rank = 0; rank < run.size(); ++rank) add_work(run[rank], bin.work[rank]);
    const Comparison running = compare(profile.trace, run, &Work::running);
    if (running.others(host) < long_enough && &bin != &profile.bins.back()) continue;
    std::ranges::fill(run, Work{});
    if (std::max(running.own(host), running.others(host)) < least) continue;
    ++busy;
    slower += running.exceeds(host, kMoreWork) ? 1 : 0;
  }
  return 10 * slower >= 7 * busy;
}

std::vector<double> bytes_sent_by_host(const Profile& profile) {
  std::vector<double> bytes(profile.trace.hosts.size());
  for (const Bin& bin : profile.bins) {
    for (const Flow& flow : bin.flows)
      bytes[profile.trace.host_of(static_cast<int>(flow.source))] +=
          static_cast<double>(flow.bytes) * flow.span;
  }
  return bytes;
}

std::string hosts_text(const Trace& trace, const std::vector<int>& hosts) {
  const std::string& first = trace.hosts[hosts.front()].name;
  return hosts.size() == 1 ? "host " + first : fmt::format("{} hosts ({}, ...)", hosts.size(), first);
}

// Of the ranks that ran to the end, those that had gone longest without a call are named.
std::string where_ranks_stood(const Waits& waits) {
  constexpr size_t kMostLines = 4;
  std::map<uint32_t, std::vector<int>> running;
  for (const Delay& last : waits.running_at_end) {
    if (last.time >= waits.running_at_end.front().time / 2 &&
        (running.size() < kMostLines || running.contains(last.after)))
      running[last.after].push_back(last.rank);
  }
  std::string text;
  for (auto& [place, ranks] : running) {
    std::ranges::sort(ranks);
    text += fmt::format("\nRunning at the end: {}, since {}.", ranks_text(ranks),
                        place == 0 ? "the start" : waits.places.text(place));
  }
  for (size_t lines = 0; const WaitSite& site : waits.sites) {
    if (!site.unfinished.empty() && lines++ < kMostLines)
      text +=
          fmt::format("\nWaiting at the end: {}, in {}.", ranks_text(site.unfinished), waits.site_text(site));
  }
  return text;
}

}  // namespace

void find_ending(const Profile& profile, Findings& findings) {
  using bdmpi::trace::Cause;
  if (!profile.trace.ending) return;
  const bdmpi::trace::NodeEnd& end = *profile.trace.ending;
  std::vector<int> ranks(end.cycle.begin(), end.cycle.end());
  std::ranges::sort(ranks);
  const std::string title = end.cause == Cause::kSignal      ? "A signal ended the job"
                            : end.cause == Cause::kTimeLimit ? "The job reached its time limit"
                            : ranks.empty()                  ? "The job deadlocked"
                                                             : "The job deadlocked on " + ranks_text(ranks);
  findings.push_back({"ending", title,
                      end.message.empty() ? fmt::format("Its status was {}.", end.status) : end.message,
                      "No host is at fault." + where_ranks_stood(profile.waits), ranks});
}

void find_failed_hosts(const Profile& profile, Findings& findings) {
  const Trace& trace = profile.trace;
  std::map<Host::State, std::vector<int>> by_state;
  for (int host = 0; host < trace.shape.nodes; ++host) by_state[trace.hosts[host].state].push_back(host);
  for (const auto& [state, hosts] : by_state) {
    const std::string named = hosts_text(trace, hosts);
    if (state == Host::State::kFailed) {
      findings.push_back({"failed-host",
                          "The job failed on " + named,
                          trace.hosts[hosts.front()].failure,
                          "The trace shows the job up to then." + where_ranks_stood(profile.waits),
                          {},
                          hosts});
    } else if (state == Host::State::kCutShort) {
      findings.push_back({"failed-host",
                          "The trace of " + named + " stops short",
                          "The master was killed or is still running, or the file is damaged.",
                          fmt::format("It has nothing after {}, in superstep {}. Its host's log may say why.",
                                      time_text(static_cast<double>(trace.hosts[hosts.front()].last_time)),
                                      trace.hosts[hosts.front()].last_step),
                          {},
                          hosts});
    } else if (state == Host::State::kMissing) {
      findings.push_back({"failed-host",
                          "There is no trace of " + named,
                          "What its ranks sent and did is missing.",
                          "If the folder is not shared, copy the file here from that host.",
                          {},
                          hosts});
    }
  }
}

void find_thrashing(const Profile& profile, Findings& findings) {
  const Trace& trace = profile.trace;
  Finding finding{"thrashing", "", "", ""};
  for (int host = 0; host < trace.shape.nodes; ++host) {
    const std::span<const Work> ranks = ranks_of(trace, profile.totals, host);
    const auto budget = static_cast<double>(trace.hosts[host].budget);
    const auto slots = static_cast<double>(trace.hosts[host].slots);
    const double data = sum_of(ranks, &Work::memory);
    const double read = sum_of(ranks, &Work::paged_in);
    const auto largest = static_cast<double>(std::ranges::max(ranks, {}, &Work::memory).memory);
    if (data <= budget || budget == 0 || sum_of(ranks, &Work::evicted) == 0) continue;
    // A job that stays with a part of its data for many supersteps pages well, and more ranks only slow it.
    const double passes = std::clamp(static_cast<double>(trace.steps) / kStepsToAPass, 1.0, kManyPasses);
    const bool too_large = largest * (slots + 1) > budget && read > passes * data;
    const bool too_often = read > kRereads * data * static_cast<double>(trace.steps);
    if (!too_large && !too_often) continue;
    finding.hosts.push_back(host);
    if (finding.hosts.size() > 1) continue;

    finding.detail = fmt::format(
        "Its ranks hold {} with a budget of {}, and the largest holds {}. They read {}, {} their data, and "
        "waited {} for the disk. ",
        bytes_text(data), bytes_text(budget), bytes_text(largest), bytes_text(read), times_text(read, data),
        time_text(sum_of(ranks, &Work::disk_wait)));
    finding.detail += too_large ? "The next rank cannot be read in beside those that run."
                                : "Each is paged in many times a superstep.";
    const auto better = static_cast<size_t>(std::ceil(std::min(data / budget * (slots + 3), 1e9)));
    finding.advice =
        (too_large ? better > ranks.size() : better < ranks.size())
            ? fmt::format(
                  "Try -ns {} -nr {}, if the program divides its data among its ranks and sweeps it "
                  "in each step. More ranks slow most solvers; give those more -mem.",
                  better, trace.hosts[host].slots)
            : "Raise -mem, lower -nr, or let ranks do more between the calls that block.";
  }
  if (finding.hosts.empty()) return;
  finding.title = "Thrashing on " + hosts_text(trace, finding.hosts);
  findings.push_back(finding);
}

void find_slow_hosts(const Profile& profile, Findings& findings) {
  const Trace& trace = profile.trace;
  const Comparison running = compare(trace, profile.totals, &Work::running);
  const Comparison vertices = compare(trace, profile.totals, &Work::vertices);
  const std::vector<double> sent = bytes_sent_by_host(profile);
  const Comparison bytes(trace, [&](int host) { return sent[host] / trace.shape.slaves(host); });
  for (int host = 0; host < trace.shape.nodes; ++host) {
    if (!running.exceeds(host, kSlower)) continue;
    const double loss = (running.own(host) - running.others(host)) * trace.shape.slaves(host) /
                        static_cast<double>(trace.hosts[host].slots);
    if (loss < std::max(kLeastLoss, kLeastShareOfTime * static_cast<double>(trace.duration))) continue;
    if (!is_steadily_slower(profile, running, host)) continue;

    const std::string& name = trace.hosts[host].name;
    std::string detail =
        fmt::format("A rank there runs for {}, {} as long as one elsewhere", time_text(running.own(host)),
                    times_text(running.own(host), running.others(host)));
    if (vertices.exceeds(host, kMoreWork) || bytes.exceeds(host, kMoreWork)) {
      const bool by_vertices = vertices.exceeds(host, kMoreWork);
      const Comparison& more = by_vertices ? vertices : bytes;
      detail +=
          fmt::format(", and {} {} as {}.", by_vertices ? "holds" : "sends",
                      times_text(more.own(host), more.others(host)), by_vertices ? "many vertices" : "much");
      findings.push_back({by_vertices ? "skew" : "overloaded",
                          "Host " + name + " is overloaded",
                          detail,
                          "Give its ranks less of the work.",
                          {},
                          {host}});
      continue;
    }
    const std::span<const Work> ranks = ranks_of(trace, profile.totals, host);
    const double share = sum_of(ranks, &Work::cpu) / sum_of(ranks, &Work::running);
    detail += fmt::format(
        ", with no more vertices or traffic. While running, its ranks got {:.0f}% of a core.", 100 * share);
    findings.push_back(
        {"slow-host",
         "Host " + name + " is slow",
         detail,
         share < 0.7
             ? "Look for other work on that host, a CPU quota, or ranks that sleep."
             : "Check its processor's speed, and whether its ranks have work that the trace does not count.",
         {},
         {host}});
  }
}

}  // namespace bdprof
