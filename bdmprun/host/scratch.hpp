// Checks the folder that ranks are paged to.
#pragma once

#include <optional>
#include <string>

namespace bdmpi {

// Throws UsageError when ranks cannot be paged there. Returns a warning when it is a poor place for that.
std::optional<std::string> check_scratch_folder(const std::string& folder);

// What to add to the news that SIGBUS killed a rank. That is how a store to a mapped file fails.
std::string bus_error_advice(int scratch_file, const std::string& folder);

}  // namespace bdmpi
