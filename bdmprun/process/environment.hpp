// What a process manager adds to the environment, and the environment without it.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace bdmpi {

// The number that a process manager gave this process, if one started it.
std::optional<int> managed_rank();

// This process's "NAME=value" entries, less a process manager's.
std::vector<std::string> users_environment();

void set_variable(std::vector<std::string>& environment, const std::string& name, const std::string& value);

}  // namespace bdmpi
