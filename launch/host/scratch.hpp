// Checks the folder that ranks are paged to.
#pragma once

#include <optional>
#include <string>

namespace bdmpi {

// Throws UsageError when ranks cannot be paged there. Returns a warning when it is a poor place for that.
std::optional<std::string> check_scratch_folder(const std::string& folder);

// Whether next to nothing is free there. A file system may refuse writes while it still shows a little room.
bool is_full(const std::string& folder);

}  // namespace bdmpi
