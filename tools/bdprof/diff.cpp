#include "tools/bdprof/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"
#include "support/units.hpp"
#include "tools/bdprof/call_paths.hpp"
#include "tools/bdprof/commands.hpp"
#include "tools/bdprof/memory.hpp"
#include "tools/bdprof/waits.hpp"
#include "tools/bdprof/words.hpp"

namespace bdprof {
namespace {

using Both = std::array<double, 2>;

using Unit = Difference::Unit;
using Rows = std::vector<Difference::Row>;

// The supersteps whose labels differ only in their numbers, as "iteration 1" and "iteration 2" do.
std::string phase_of(const std::string& label) {
  std::string phase;
  for (size_t at = 0; at < label.size(); ++at) {
    const auto is_digit = [&](size_t place) { return label[place] >= '0' && label[place] <= '9'; };
    if (!is_digit(at) || at == 0 || !is_digit(at - 1)) phase += is_digit(at) ? '#' : label[at];
  }
  return phase.empty() ? "(no label)" : phase;
}

// Times are the mean of a rank, which does not grow with the number of ranks.
struct Figures {
  void add(const Step& step, size_t run, double ranks) {
    const Work& work = step.work;
    const auto add_time = [&](Both& sums, uint64_t time) { sums[run] += static_cast<double>(time) / ranks; };
    add_time(elapsed, work.time());
    add_time(running, work.running);
    add_time(blocked, work.blocked);
    add_time(slot_wait, work.slot_wait);
    add_time(disk_wait, work.disk_wait);
    paged_in[run] += static_cast<double>(work.paged_in);
    for (const Flow& flow : step.flows) {
      if (flow.kind != Traffic::kVertex) sent[run] += static_cast<double>(flow.bytes) * flow.span;
    }
  }

  Rows rows() const {
    return {{"time of a rank", Unit::kTime, elapsed},
            {"  running", Unit::kTime, running},
            {"  blocked", Unit::kTime, blocked},
            {"  waiting for a slot", Unit::kTime, slot_wait},
            {"  waiting for disk", Unit::kTime, disk_wait},
            {"paged in or read", Unit::kBytes, paged_in},
            {"sent", Unit::kBytes, sent}};
  }

  Both elapsed{}, running{}, blocked{}, slot_wait{}, disk_wait{}, paged_in{}, sent{};
};

struct SiteFigures {
  Rows rows() const {
    return {{"time of a rank", Unit::kTime, elapsed},
            {"  working before it", Unit::kTime, work},
            {"  lost to late peers", Unit::kTime, lost},
            {"  other waiting in it", Unit::kTime, other}};
  }

  Both elapsed{}, work{}, lost{}, other{};
};

struct PathFigures {
  Rows rows() const {
    return {{"time of a rank", Unit::kTime, elapsed}, {"messages", Unit::kCount, messages}};
  }

  Both elapsed{}, messages{};
};

struct MemoryFigures {
  Rows rows() const { return {{"read and written", Unit::kBytes, moved}, {"size", Unit::kBytes, size}}; }

  Both moved{}, size{};
};

struct Comparison {
  void add_steps(const Trace& trace, size_t run, double ranks) {
    // Only some ranks may label their supersteps.
    std::vector<Figures*> of_step(trace.steps);
    trace.read({.step = [&](const Step& step) {
      if (of_step.at(step.number) == nullptr && !step.label.empty())
        of_step[step.number] = &phases[phase_of(step.label)];
    }});
    trace.read({.step = [&](const Step& step) {
      if (trace.hosts[trace.host_of(step.rank)].is_partial) return;
      whole.add(step, run, ranks);
      (of_step[step.number] != nullptr ? *of_step[step.number] : phases[phase_of("")]).add(step, run, ranks);
    }});
  }

  void add_sites(const Trace& trace, size_t run, double ranks) {
    const Places places(trace);
    const Waits waits(trace, places);
    for (const WaitSite& site : waits.sites) {
      SiteFigures& figures = sites[waits.site_text(site)];
      figures.elapsed[run] = (site.work + site.waited()) / ranks;
      figures.work[run] = site.work / ranks;
      figures.lost[run] = site.lost / ranks;
      figures.other[run] = (site.waited() - site.lost) / ranks;
    }
    for (const MemorySite& site : MemoryUses(trace, places).sites) {
      if (site.read + site.written != 0) memory[site.name].moved[run] = site.read + site.written;
      if (site.size >= bdmpi::kMiB) memory[site.name].size[run] = site.size;
    }
    for (const CallPath& path : read_call_paths(trace)) {
      PathFigures& figures = paths[path.text()];
      figures.elapsed[run] = static_cast<double>(path.time) / ranks;
      for (const PathPair& pair : path.pairs)
        figures.messages[run] += static_cast<double>(pair.at(Point::kSend).count);
    }
  }

  Figures whole;
  std::map<std::string, Figures> phases;
  std::map<std::string, SiteFigures> sites;
  std::map<std::string, PathFigures> paths;
  std::map<std::string, MemoryFigures> memory;
};

Difference::Section section_of(std::string title, Rows rows) {
  std::erase_if(rows, [](const Difference::Row& row) { return row.values == Both{}; });
  return {std::move(title), std::move(rows)};
}

// The greatest changes in the first row come first.
void add_sections(const std::string& kind, const auto& entries, size_t most,
                  std::vector<Difference::Section>& sections) {
  std::vector<std::pair<std::string, Rows>> sorted;
  sorted.reserve(entries.size());
  for (const auto& [name, entry] : entries) sorted.emplace_back(name, entry.rows());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& each) {
    return std::abs(each.second.front().values[1] - each.second.front().values[0]);
  });
  for (const auto& [name, rows] : std::span(sorted).first(std::min(most, sorted.size())))
    sections.push_back(section_of(fmt::format("{} {}", kind, name), rows));
  if (sorted.size() > most) sections.push_back({"and " + counted(sorted.size() - most, "more " + kind), {}});
}

std::string text_of(Unit unit, double value) {
  return unit == Unit::kTime    ? time_text(value)
         : unit == Unit::kBytes ? bytes_text(value)
                                : grouped(std::llround(value));
}

}  // namespace

Difference::Difference(const Trace& before, const Trace& after, size_t most) {
  Comparison all;
  for (size_t run = 0; run < 2; ++run) {
    const Trace& trace = run == 0 ? before : after;
    runs.at(run) =
        fmt::format("{}\n   {} on {}, {}{}", printable(trace.command), counted(trace.ranks(), "rank"),
                    counted(trace.hosts.size(), "host"), counted(trace.steps, "superstep"),
                    trace.is_of_whole_job() ? "" : "; the job failed, or a part of its trace is missing");
    int ranks = 0;
    for (int node = 0; node < trace.shape.nodes; ++node)
      ranks += trace.hosts[node].is_partial ? 0 : trace.shape.slaves(node);
    all.add_steps(trace, run, std::max(ranks, 1));
    all.add_sites(trace, run, std::max(ranks, 1));
  }
  Rows rows = all.whole.rows();
  rows.insert(
      rows.begin(),
      {"time", Unit::kTime, {static_cast<double>(before.duration), static_cast<double>(after.duration)}});
  sections.push_back(section_of("the job", rows));
  if (all.phases.size() > 1) add_sections("phase", all.phases, most, sections);
  add_sections("site", all.sites, most, sections);
  add_sections("path", all.paths, most, sections);
  add_sections("allocation", all.memory, most, sections);
}

void write_diff(const Trace& before, const Trace& after, size_t most, Output& out) {
  constexpr const char* kRow = "  {:<22}{:>12}{:>12}{:>13} {:>10}\n";
  const Difference difference(before, after, most);
  out << "A: " << difference.runs[0] << "\nB: " << difference.runs[1] << "\n\n"
      << fmt::format(kRow, "", "A", "B", "change", "B / A");
  for (const Difference::Section& section : difference.sections) {
    out << (&section == difference.sections.data() ? "" : "\n") << printable(section.title) << "\n";
    for (const auto& [name, unit, values] : section.rows) {
      const double change = values[1] - values[0];
      const std::string ratio =
          change == 0 || values[0] == 0 || values[1] == 0 ? "" : rounded(values[1] / values[0]) + " x";
      out << fmt::format(kRow, name, text_of(unit, values[0]), text_of(unit, values[1]),
                         change == 0 ? "same" : (change > 0 ? "+" : "-") + text_of(unit, std::abs(change)),
                         ratio);
    }
  }
}

}  // namespace bdprof
