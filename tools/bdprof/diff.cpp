// What changed between two runs: in all, by phase and by call path.
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "libbdgraph/base/text.hpp"
#include "tools/bdprof/call_paths.hpp"
#include "tools/bdprof/commands.hpp"
#include "tools/bdprof/words.hpp"

namespace bdprof {
namespace {

using bdgraph::counted;
using Both = std::array<double, 2>;

constexpr const char* kRow = "  {:<22}{:>12}{:>12}{:>13}{:>9}\n";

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

  Both elapsed{}, running{}, blocked{}, slot_wait{}, disk_wait{}, paged_in{}, sent{};
};

struct PathFigures {
  Both elapsed{}, messages{};
};

std::string count_text(double count) { return bdgraph::grouped(std::llround(count)); }

void write_row(const char* name, Both values, std::string (*text)(double), Output& out) {
  if (values == Both{}) return;
  const double change = values[1] - values[0];
  const std::string ratio =
      change == 0 || values[0] == 0 || values[1] == 0 ? "" : bdgraph::rounded(values[1] / values[0]) + " x";
  out << fmt::format(kRow, name, text(values[0]), text(values[1]),
                     change == 0 ? "same" : (change > 0 ? "+" : "-") + text(std::abs(change)), ratio);
}

void write_figures(const Figures& figures, Output& out) {
  write_row("time of a rank", figures.elapsed, time_text, out);
  write_row("  running", figures.running, time_text, out);
  write_row("  blocked", figures.blocked, time_text, out);
  write_row("  waiting for a slot", figures.slot_wait, time_text, out);
  write_row("  waiting for disk", figures.disk_wait, time_text, out);
  write_row("paged in or read", figures.paged_in, bytes_text, out);
  write_row("sent", figures.sent, bytes_text, out);
}

// The greatest changes in time come first.
template <class Entry, class Function>
void write_changes(const char* kind, const std::map<std::string, Entry>& entries, size_t most, Output& out,
                   Function write) {
  std::vector<std::pair<std::string, Entry>> sorted(entries.begin(), entries.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& each) {
    return std::abs(each.second.elapsed[1] - each.second.elapsed[0]);
  });
  for (const auto& [name, entry] : std::span(sorted).first(std::min(most, sorted.size()))) {
    out << fmt::format("\n{} {}\n", kind, printable(name));
    write(entry);
  }
  if (sorted.size() > most)
    out << "\nand " << counted(sorted.size() - most, std::string("more ") + kind) << "; see --top\n";
}

}  // namespace

void write_diff(const Trace& before, const Trace& after, size_t most, Output& out) {
  Figures whole;
  std::map<std::string, Figures> phases;
  std::map<std::string, PathFigures> paths;
  for (size_t run = 0; run < 2; ++run) {
    const Trace& trace = run == 0 ? before : after;
    out << fmt::format("{}: {}\n   {} on {}, {}{}\n", "AB"[run], printable(trace.command),
                       counted(trace.ranks(), "rank"), counted(trace.hosts.size(), "host"),
                       counted(trace.steps, "superstep"),
                       trace.is_of_whole_job() ? "" : "; the job failed, or a part of its trace is missing");
    int ranks = 0;
    for (int node = 0; node < trace.shape.nodes; ++node)
      ranks += trace.hosts[node].is_partial ? 0 : trace.shape.slaves(node);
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
    for (const CallPath& path : read_call_paths(trace)) {
      PathFigures& figures = paths[path.text()];
      figures.elapsed[run] = static_cast<double>(path.time) / trace.ranks();
      for (const PathPair& pair : path.pairs)
        figures.messages[run] += static_cast<double>(pair.at(Point::kSend).count);
    }
  }
  out << "\n" << fmt::format(kRow, "", "A", "B", "change", "B / A") << "the job\n";
  write_row("time", {static_cast<double>(before.duration), static_cast<double>(after.duration)}, time_text,
            out);
  write_figures(whole, out);
  if (phases.size() > 1)
    write_changes("phase", phases, most, out, [&](const Figures& figures) { write_figures(figures, out); });
  write_changes("path", paths, most, out, [&](const PathFigures& figures) {
    write_row("time of a rank", figures.elapsed, time_text, out);
    write_row("messages", figures.messages, count_text, out);
  });
}

}  // namespace bdprof
