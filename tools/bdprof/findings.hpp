// What looks wrong in a profile. docs/profiling.md gives the thresholds.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/bdprof/profile.hpp"

namespace bdprof {

struct Finding {
  std::string kind;
  std::string title;
  std::string detail;
  std::string advice;
  std::vector<int> ranks{};
  std::vector<int> hosts{};
  std::optional<std::pair<size_t, size_t>> bins{};
  std::optional<size_t> path{};
  std::optional<size_t> wait{};  // Into the sites of the waits.
};
using Findings = std::vector<Finding>;

// The gravest first.
Findings find_faults(const Profile& profile);

// The rules. Each adds what it finds; the last two leave alone the ranks that earlier findings explain.
void find_ending(const Profile& profile, Findings& findings);
void find_failed_hosts(const Profile& profile, Findings& findings);
void find_thrashing(const Profile& profile, Findings& findings);
void find_slow_hosts(const Profile& profile, Findings& findings);
void find_lasting_traffic(const Profile& profile, Findings& findings);
void find_busy_links(const Profile& profile, Findings& findings);
void find_busy_servers(const Profile& profile, Findings& findings);
void find_busy_ranks(const Profile& profile, Findings& findings);
void find_late_rank(const Profile& profile, Findings& findings);

// 0 if there are none.
double median(std::vector<double> values);

// The median of all but one of `sorted`, which holds `own`.
double median_of_others(const std::vector<double>& sorted, double own);

// "3.1 times", or "many times" when `usual` is next to nothing.
std::string times_text(double value, double usual);

}  // namespace bdprof
