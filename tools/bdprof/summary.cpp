// What bdprof prints for a terminal: the summary with its findings, and the call paths.
#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "libbdgraph/base/text.hpp"
#include "tools/bdprof/commands.hpp"
#include "tools/bdprof/findings.hpp"
#include "tools/bdprof/words.hpp"

namespace bdprof {
namespace {

using bdgraph::counted;

constexpr size_t kColumns = 100;

// Indents each line, and breaks long ones between words.
std::string paragraph(const std::string& text) {
  const std::string shown = printable(text, true);
  std::string lines;
  for (size_t at = 0; at < shown.size();) {
    size_t end = std::min(shown.find('\n', at), shown.size());
    const size_t blank = shown.rfind(' ', at + kColumns);
    if (end - at > kColumns && blank != std::string::npos && blank > at) end = blank;
    lines.append("   ").append(shown, at, end - at).append("\n");
    at = end + 1;
  }
  return lines;
}

void write_time(const Profile& profile, Output& out) {
  Work sum;
  for (const Work& work : profile.totals) add_work(sum, work);
  out << "\ntime of all ranks\n";
  for (const auto& [name, time] :
       {std::pair("running", sum.running), std::pair("blocked", sum.blocked),
        std::pair("waiting for a slot", sum.slot_wait), std::pair("waiting for disk", sum.disk_wait)}) {
    out << fmt::format("  {:<20}{:>12}{:>6.0f}%\n", name, time_text(static_cast<double>(time)),
                       100 * seconds(time) / seconds(std::max<uint64_t>(sum.time(), 1)));
  }
  out << "\nmemory\n";
  for (const auto& [name, bytes] : {std::pair("paged in or read", sum.paged_in),
                                    std::pair("evicted", sum.evicted), std::pair("spilled", sum.spilled)}) {
    out << fmt::format("  {:<20}{:>12}\n", name, bytes_text(static_cast<double>(bytes)));
  }
}

void write_traffic(const Profile& profile, Output& out) {
  std::array<std::pair<uint64_t, uint64_t>, bdmpi::trace::kTrafficKinds> sums{};
  for (const Bin& bin : profile.bins) {
    for (const Flow& flow : bin.flows) {
      auto& [messages, bytes] = sums[static_cast<size_t>(flow.kind)];
      messages += flow.messages * flow.span;
      bytes += flow.bytes * flow.span;
    }
  }
  out << "\ntraffic\n";
  for (uint8_t kind = 0; const auto& [messages, bytes] : sums) {
    const char* name = name_of(Traffic{kind++});
    if (messages != 0)
      out << fmt::format("  {:<20}{:>12} in {}\n", name, bytes_text(static_cast<double>(bytes)),
                         counted(messages, "message"));
  }
  double crossed = 0;
  for (const auto& [ends, bytes] : profile.links) crossed += static_cast<double>(bytes);
  out << fmt::format("  {:<20}{:>12}\n", "between masters", bytes_text(crossed));
}

std::string mean_time(const Tally& tally) {
  return tally.count == 0 ? "-" : time_text(mean(tally.time, tally));
}

}  // namespace

void write_summary(const Trace& trace, Output& out) {
  const Profile profile(trace);
  out << fmt::format("{}\n{} on {}, {} in {}\n", printable(trace.command),
                     counted(profile.totals.size(), "rank"), counted(trace.hosts.size(), "host"),
                     counted(trace.steps, "superstep"), time_text(static_cast<double>(trace.duration)));
  write_time(profile, out);
  write_traffic(profile, out);
  for (const std::string& note : profile.notes) out << "\n" << note << "\n";
  const Findings findings = find_faults(profile);
  out << (findings.empty() ? "\nNo findings.\n" : "\nfindings\n");
  for (size_t number = 1; const Finding& finding : findings) {
    out << fmt::format("{}. {}\n", number++, printable(finding.title)) << paragraph(finding.detail)
        << paragraph(finding.advice);
  }
}

void write_paths(const Trace& trace, size_t most_pairs, Output& out) {
  constexpr const char* kRow = "  {:>7}{:>8}{:>12}{:>10}{:>10}{:>10}{:>10}{:>9}{:>11}{:>11}\n";
  const std::vector<CallPath> paths = read_call_paths(trace);
  if (paths.empty()) out << "The job sent no point-to-point messages.\n";
  for (const CallPath& path : paths) {
    uint64_t messages = 0;
    for (const PathPair& pair : path.pairs) messages += pair.at(Point::kSend).count;
    out << fmt::format("{}{}: {}, {}\n", &path == paths.data() ? "" : "\n", printable(path.text()),
                       counted(messages, "message"), time_text(static_cast<double>(path.time)));
    out << fmt::format(kRow, "origin", "target", "count", "send", "receive", "reply", "answer", "pending",
                       "run queue", "memory");
    for (size_t index = 0; index < std::min(most_pairs, path.pairs.size()); ++index) {
      const PathPair& pair = path.pairs[index];
      const Tally& received = pair.at(Point::kReceive);
      out << fmt::format(
          kRow, pair.origin, pair.target, std::max(pair.at(Point::kSend).count, received.count),
          mean_time(pair.at(Point::kSend)), mean_time(received), mean_time(pair.at(Point::kReply)),
          mean_time(pair.at(Point::kAnswer)), fmt::format("{:.1f}", mean(received.pending, received)),
          fmt::format("{:.1f}", mean(received.run_queue, received)),
          bytes_text(static_cast<double>(received.memory)));
    }
    if (path.pairs.size() > most_pairs)
      out << "  and " << counted(path.pairs.size() - most_pairs, "more pair") << "\n";
  }
}

}  // namespace bdprof
