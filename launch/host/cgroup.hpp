// Finds the control groups that bind this process.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bdmpi {

struct Cgroups {
  bool unified = false;              // Version 2.
  std::vector<std::string> folders;  // Our own group, then each ancestor that is visible.
};

// `root` stands for "/", so that tests can supply /proc and /sys.
Cgroups find_cgroups(std::string_view controller, const std::string& root = "");

}  // namespace bdmpi
