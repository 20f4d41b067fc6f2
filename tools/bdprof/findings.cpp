#include "tools/bdprof/findings.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace bdprof {

Findings find_faults(const Profile& profile) {
  Findings findings;
  for (const auto rule :
       {find_ending, find_failed_hosts, find_thrashing, find_slow_hosts, find_lasting_traffic,
        find_busy_links, find_busy_servers, find_busy_ranks, find_late_rank}) {
    rule(profile, findings);
  }
  return findings;
}

double median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double median_of_others(const std::vector<double>& sorted, double own) {
  if (sorted.size() < 2) return own;
  const auto other = [&](size_t index) { return sorted[sorted[index] < own ? index : index + 1]; };
  return (other((sorted.size() - 2) / 2) + other((sorted.size() - 1) / 2)) / 2;
}

std::string times_text(double value, double usual) {
  return value >= 1000 * usual ? "many times" : rounded(value / usual) + " times";
}

}  // namespace bdprof
