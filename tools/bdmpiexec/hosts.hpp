// The hosts that a list or a file names, in the syntax of Hydra or of Open MPI.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/error.hpp"

namespace bdmpi {

struct HostEntry {
  std::string name;
  std::optional<int> slots;  // As in "a:4" or "a slots=4".
  std::string settings;      // Hydra's, such as " user=me", each after a space.
};

// Both throw UsageError, also if there is no host.
std::vector<HostEntry> parse_host_list(const std::string& list);
std::vector<HostEntry> read_host_file(const std::string& path);

// A host file for Hydra that places `nodes` masters on the entries in turn.
std::string host_file_text(const std::vector<HostEntry>& entries, int nodes);

}  // namespace bdmpi
