// The hosts that -hosts or -f names.
#pragma once

#include <string>
#include <vector>

#include "bdmprun/options/options.hpp"

namespace bdmpi {

// One line of a Hydra host file for each entry. Any ":count" is dropped, because an entry gets one master;
// settings such as "user=" are kept. Throws UsageError.
std::vector<std::string> host_entries(const Options& options);

}  // namespace bdmpi
