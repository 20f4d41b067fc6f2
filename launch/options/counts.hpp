// A count for each node, written as Slurm does: "4(x2),1" is 4, 4 and 1.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bdmpi {

inline constexpr int kMaxNodes = 65536;

// Nothing if it is malformed, has a count of 0, or has more than kMaxNodes counts.
std::optional<std::vector<int>> parse_counts(std::string_view text);

std::string format_counts(std::span<const int> counts);

}  // namespace bdmpi
