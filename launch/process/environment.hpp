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

// A job may be started from a slave of another. Its master's trap must not be taken for a process manager.
void forget_outer_job();

// Empty if it is not set.
std::string value_of_variable(const std::vector<std::string>& environment, const std::string& name);

void unset_variable(std::vector<std::string>& environment, const std::string& name);
void set_variable(std::vector<std::string>& environment, const std::string& name, const std::string& value);

}  // namespace bdmpi
