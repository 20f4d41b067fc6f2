// Figures for the terminal.
#include "support/text.hpp"
#include "tools/bdgraph/commands.hpp"

namespace bdgraph {

std::string table(const std::vector<std::vector<std::string>>& rows, size_t text_columns) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string blanks(widths[i] - row[i].size(), ' ');
      text += (i < text_columns ? row[i] + blanks : blanks + row[i]) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string duration(double seconds) {
  if (seconds == 0) return "0";
  for (const auto& [unit, name] : {std::pair(1e-9, " ns"), {1e-6, " us"}, {1e-3, " ms"}, {1, " s"}}) {
    if (seconds < 999.5 * unit) return rounded(seconds / unit) + name;
  }
  return grouped(static_cast<uint64_t>(seconds)) + " s";
}

}  // namespace bdgraph
