#include "launch/io/line_joiner.hpp"

namespace bdmpi {

std::string LineJoiner::join(uint64_t master, std::string_view text) {
  if (prefix_ == LinePrefix::kNone || text.empty()) return std::string(text);
  std::string& prefix = unfinished_[master];
  std::string result;
  if (open_ != master) {
    if (!prefix.empty() && text.front() == '\n') {  // That line was ended when it was interrupted.
      prefix.clear();
      return join(master, text.substr(1));
    }
    result.append(open_ ? "\n" : "").append(prefix);
  }
  result += text;

  const size_t last_newline = text.rfind('\n');
  if (last_newline != std::string_view::npos || prefix.empty()) {
    const std::string_view line = text.substr(last_newline + 1);
    prefix = line.substr(0, line.find(prefix_ == LinePrefix::kRank ? ' ' : ':') + 1);
  }
  open_ = text.back() == '\n' ? std::nullopt : std::optional(master);
  return result;
}

}  // namespace bdmpi
