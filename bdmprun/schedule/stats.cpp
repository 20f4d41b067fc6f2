#include "bdmprun/schedule/stats.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

namespace bdmpi {
namespace {

constexpr size_t kFirstRows = 10;
constexpr size_t kLastRows = 20;

double mib(uint64_t bytes) { return static_cast<double>(bytes) / kMiB; }
double seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace

void SuperstepLog::advance(uint64_t next, Instant now, DiskTraffic total) {
  const DiskTraffic traffic{excess(total.read, before_.read), excess(total.written, before_.written)};
  if (traffic.read + traffic.written >= kMiB) rows_.push_back({current_, next - 1, now - began_, traffic});
  if (rows_.size() > kFirstRows + kLastRows) {
    rows_.erase(rows_.begin() + kFirstRows);
    ++left_out_;
  }
  before_ = {before_.read + traffic.read, before_.written + traffic.written};
  current_ = next;
  began_ = now;
}

std::string SuperstepLog::table() const {
  if (rows_.empty()) return {};
  std::string text = "  superstep   seconds   MiB read   MiB written\n";
  for (size_t index = 0; index < rows_.size(); ++index) {
    if (index == kFirstRows && left_out_ > 0) text += fmt::format("  ({} more)\n", left_out_);
    const Row& row = rows_[index];
    const std::string name =
        row.first == row.last ? std::to_string(row.first) : fmt::format("{}-{}", row.first, row.last);
    text += fmt::format("  {:>9} {:9.2f} {:10.1f} {:13.1f}\n", name, seconds(row.length),
                        mib(row.traffic.read), mib(row.traffic.written));
  }
  return text;
}

std::string format_report(const NodeStats& stats, const SuperstepLog& supersteps) {
  std::string text =
      fmt::format("bdmprun: node {}: {} slave{}, {} turns in {:.2f} s\n", stats.node, stats.slaves,
                  stats.slaves == 1 ? "" : "s", stats.turns, seconds(stats.elapsed));
  const auto time = [&](const char* name, Duration value) {
    text += fmt::format("  {:<18}{:12.2f} s\n", name, seconds(value));
  };
  const auto size = [&](const char* name, uint64_t value) {
    text += fmt::format("  {:<18}{:12.1f} MiB\n", name, mib(value));
  };
  time("computing", stats.computing);
  time("waiting for disk", stats.waiting_for_disk);
  size("budget", stats.budget);
  size("peak memory", stats.peak_memory);
  size("paged out", stats.paged_out);
  size("read ahead", stats.read_ahead);
  size("spilled", stats.spilled);
  size("read from disk", stats.disk.read);
  size("written to disk", stats.disk.written);
  return text + supersteps.table();
}

}  // namespace bdmpi
