// Reads the files that a launcher is given: of hosts, or of programs.
#pragma once

#include <string>
#include <vector>

namespace bdmpi {

struct OptionLine {
  std::string origin;  // The file and the line, for a message.
  std::vector<std::string> words;
};

// The lines that have words before any "#". Words are split at blanks; as in Hydra and Open MPI, there is no
// quoting. Throws UsageError.
std::vector<OptionLine> read_option_file(const std::string& path);

}  // namespace bdmpi
