// The hosts that -hosts or -f names.
#pragma once

#include <string>
#include <vector>

#include "bdmprun/options/options.hpp"

namespace bdmpi {

// One line of a Hydra host file for each entry. Any ":count" is dropped, because an entry gets one master;
// settings such as "user=" are kept. If only ranks were counted, each host has one entry, and no host is left
// without a rank. Throws UsageError.
std::vector<std::string> host_entries(const Options& options);

// A host file for Hydra that places `nodes` masters on the entries in turn.
std::string host_file_text(const std::vector<std::string>& entries, int nodes);

}  // namespace bdmpi
