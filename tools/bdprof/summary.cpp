// What bdprof prints for a terminal: the summary with its findings, and the call paths.
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "support/text.hpp"
#include "tools/bdprof/commands.hpp"
#include "tools/bdprof/findings.hpp"
#include "tools/bdprof/memory.hpp"
#include "tools/bdprof/words.hpp"

namespace bdprof {
namespace {

// Ranks that share a slot would count the same seconds many times. A reassigned slot holds two ranks.
void write_hosts(const Profile& profile, Output& out) {
  constexpr const char* kRow = "  {:<20}{:>12}{:>12}{:>12}{:>14}\n";
  constexpr int kMostShown = 16;
  const Trace& trace = profile.trace;
  out << "\ntime of each host's slots\n"
      << fmt::format(kRow, "", "running", "disk wait", "idle", "peak memory");
  for (int node = 0; node < std::min(trace.shape.nodes, kMostShown); ++node) {
    const Host& host = trace.hosts[node];
    if (host.state == Host::State::kMissing) {
      out << fmt::format("  {:<20}{:>12}\n", printable(host.name), "no trace");
      continue;
    }
    Work sum;
    for (const Work& work :
         std::span(profile.totals).subspan(trace.shape.first_rank(node), trace.shape.slaves(node)))
      add_work(sum, work);
    const uint64_t all = std::max({host.slots * host.last_time, sum.running + sum.disk_wait, uint64_t{1}});
    const auto share = [&](uint64_t time) {
      return fmt::format("{:.0f}%", 100 * seconds(time) / seconds(all));
    };
    uint64_t peak = 0;
    for (const auto& sample : profile.samples[node]) peak = std::max(peak, sample.memory);
    out << fmt::format(kRow, printable(host.name), share(sum.running), share(sum.disk_wait),
                       share(all - sum.running - sum.disk_wait), bytes_text(static_cast<double>(peak)));
  }
  if (trace.shape.nodes > kMostShown)
    out << "  and " << counted(trace.shape.nodes - kMostShown, "more host") << "\n";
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
  bdmpi::trace::NodeSample disk;
  for (const auto& samples : profile.samples) {
    for (const auto& sample : samples) {
      disk.read += sample.read;
      disk.written += sample.written;
      disk.spilled += sample.spilled;
    }
  }
  out << "\nmemory\n";
  for (const auto& [name, bytes] :
       {std::pair("paged out", sum.evicted), std::pair("spilled", std::max(sum.spilled, disk.spilled)),
        std::pair("read from disk", disk.read), std::pair("written to disk", disk.written)}) {
    out << fmt::format("  {:<20}{:>12}\n", name, bytes_text(static_cast<double>(bytes)));
  }
  if (sum.evicted == 0) return;
  const MemoryUses uses(profile.trace, profile.places);
  if (uses.sites.empty()) return;
  const MemorySite& worst = uses.sites.front();
  out << paragraph(fmt::format("The most traffic, {}, is for {}. bdprof memory lists the rest.",
                               bytes_text(worst.read + worst.written), worst.name),
                   2);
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
  write_hosts(profile, out);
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
