#include "tools/bdprof/profile.hpp"

#include <algorithm>
#include <utility>

#include "support/text.hpp"

namespace bdprof {
namespace {

using bdmpi::trace::NodeSample;
using bdmpi::trace::TurnRun;

// About what a page can open in a few seconds.
constexpr uint64_t kMostBins = 2000;
constexpr uint64_t kMostWork = 300'000;
constexpr uint64_t kMostFlows = 2'500'000;
constexpr uint64_t kMostTurns = 500'000;
constexpr uint64_t kMostSamples = 100'000;

uint64_t divided_up(uint64_t number, uint64_t divisor) { return (number + divisor - 1) / divisor; }

}  // namespace

Profile::Profile(const Trace& source)
    : trace(source), paths(read_call_paths(source)), places(source), waits(source, places) {
  const auto ranks = static_cast<uint64_t>(trace.ranks());
  uint64_t steps_a_bin = divided_up(trace.steps, std::clamp<uint64_t>(kMostWork / ranks, 1, kMostBins));
  while (!read_bins(steps_a_bin)) steps_a_bin = std::min(4 * steps_a_bin, trace.steps);
  if (steps_a_bin > 1) notes.push_back("Supersteps are merged in runs of " + grouped(steps_a_bin) + ".");

  std::vector<Flow>& flows = bins.front().flows;
  if (flows.size() > kMostFlows) {
    notes.push_back("Only the " + grouped(kMostFlows) + " heaviest of " + grouped(flows.size()) +
                    " flows are kept; bdprof pairs gives all.");
    std::ranges::sort(flows, std::greater(), [](const Flow& flow) { return flow.bytes * flow.span; });
    flows.resize(kMostFlows);
  }

  totals.resize(ranks);
  uint64_t time = 0;
  for (Bin& bin : bins) {
    bin.start = time;
    time = bin.end = std::max(bin.end, time);
    for (size_t rank = 0; rank < ranks; ++rank) add_work(totals[rank], bin.work[rank]);
  }
  read_timeline();
}

// False if there are too many flows, and fewer bins would help.
bool Profile::read_bins(uint64_t steps_a_bin) {
  bins.assign(divided_up(trace.steps, steps_a_bin), {});
  for (uint64_t first = 0; Bin & bin : bins) {
    bin.first_step = first;
    first += steps_a_bin;
    bin.last_step = std::min(first, trace.steps) - 1;
    bin.work.resize(static_cast<size_t>(trace.ranks()));
  }
  std::vector<size_t> merged(bins.size());  // How many flows each bin had when they were last merged.
  uint64_t flows = 0;
  const auto merge = [&](size_t index) {
    merge_flows(bins[index].flows);
    flows += bins[index].flows.size() - std::exchange(merged[index], bins[index].flows.size());
  };
  const auto fits = [&] { return flows <= kMostFlows || bins.size() == 1; };
  trace.read({.step = [&](const Step& step) {
    if (!fits()) return;
    const size_t index = step.number / steps_a_bin;
    Bin& bin = bins.at(index);
    bin.end = std::max(bin.end, step.end);
    if (bin.label.empty()) bin.label = step.label;
    add_work(bin.work[step.rank], step.work);
    bin.flows.insert(bin.flows.end(), step.flows.begin(), step.flows.end());
    if (bin.flows.size() > 2 * merged[index] + 256) merge(index);
  }});
  for (size_t index = 0; index < bins.size() && fits(); ++index) merge(index);
  return fits();
}

void Profile::read_timeline() {
  turns.resize(totals.size());
  samples.resize(trace.hosts.size());
  const uint64_t turn_gap =
      trace.turn_runs <= kMostTurns ? 0 : trace.duration / divided_up(kMostTurns, turns.size());
  const uint64_t sample_gap =
      trace.duration / std::min(kMostBins, divided_up(kMostSamples, samples.size())) + 1;
  trace.read({.turns =
                  [&](int rank, const TurnRun& run) {
                    std::vector<TurnRun>& runs = turns[rank];
                    if (runs.empty() || run.start - runs.back().start >= turn_gap) return runs.push_back(run);
                    TurnRun& last = runs.back();
                    last = {last.start, run.start + run.length - last.start, last.busy + run.busy,
                            last.count + run.count};
                  },
              .sample =
                  [&](int host, const NodeSample& sample) {
                    for (const auto& link : sample.sent)
                      links[{host, static_cast<int>(link.node)}] += link.bytes;
                    std::vector<NodeSample>& kept = samples[host];
                    if (kept.empty() || sample.time / sample_gap > kept.back().time / sample_gap)
                      kept.emplace_back();
                    NodeSample& last = kept.back();
                    last = {sample.time,
                            last.read + sample.read,
                            last.written + sample.written,
                            std::max(last.memory, sample.memory),
                            sample.run_queue,
                            {},
                            last.spilled + sample.spilled};
                  }});
}

}  // namespace bdprof
