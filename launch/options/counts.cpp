#include "launch/options/counts.hpp"

#include <algorithm>
#include <climits>

#include "support/text.hpp"

namespace bdmpi {

std::optional<std::vector<int>> parse_counts(std::string_view text) {
  std::vector<int> counts;
  for (const std::string_view part : split(text, ",")) {
    const size_t open = part.ends_with(')') ? part.find("(x") : std::string_view::npos;
    const uint64_t count = parse<uint64_t>(part.substr(0, open)).value_or(0);
    const uint64_t times = open == std::string_view::npos
                               ? 1
                               : parse<uint64_t>(part.substr(open + 2, part.size() - open - 3)).value_or(0);
    if (count == 0 || count > INT_MAX || times == 0 || times > kMaxNodes - counts.size()) return {};
    counts.insert(counts.end(), times, static_cast<int>(count));
  }
  return counts.empty() ? std::nullopt : std::optional(counts);
}

std::string format_counts(std::span<const int> counts) {
  std::string text;
  for (auto first = counts.begin(), end = first; first != counts.end(); first = end) {
    end = std::find_if(first, counts.end(), [&](int each) { return each != *first; });
    text.append(text.empty() ? "" : ",").append(std::to_string(*first));
    if (end - first > 1) text += "(x" + std::to_string(end - first) + ')';
  }
  return text;
}

}  // namespace bdmpi
