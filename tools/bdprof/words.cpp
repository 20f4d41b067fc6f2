#include "tools/bdprof/words.hpp"

#include <algorithm>

#include "support/text.hpp"
#include "support/units.hpp"

namespace bdprof {

std::string time_text(double nanoseconds) {
  if (nanoseconds >= 1e9) return rounded(nanoseconds / 1e9) + " s";
  if (nanoseconds >= 1e6) return rounded(nanoseconds / 1e6) + " ms";
  return rounded(nanoseconds / 1e3) + " us";
}

std::string bytes_text(double bytes) {
  return bdmpi::format_bytes(static_cast<uint64_t>(std::min(bytes, 1e19)));
}

std::string ranks_text(const std::vector<int>& ranks) {
  constexpr int kMostRuns = 5;
  std::string text = ranks.size() == 1 ? "rank " : "ranks ";
  size_t next = 0;
  for (int runs = 0; runs < kMostRuns && next < ranks.size(); ++runs, ++next) {
    const size_t first = next;
    while (next + 1 < ranks.size() && ranks[next + 1] == ranks[next] + 1) ++next;
    text.append(runs == 0 ? "" : ", ").append(std::to_string(ranks[first]));
    if (next > first) text.append("-").append(std::to_string(ranks[next]));
  }
  return next == ranks.size() ? text : text + " and " + std::to_string(ranks.size() - next) + " more";
}

std::string printable(std::string_view text, bool keep_lines) {
  std::string shown(text);
  for (size_t at = 0; at < shown.size(); ++at) {
    const auto byte = static_cast<unsigned char>(shown[at]);
    if ((byte < ' ' || byte == 0x7f) && !(keep_lines && byte == '\n')) shown[at] = '?';
    // U+0080 to U+009F are control characters too.
    if (byte == 0xc2 && (static_cast<unsigned char>(shown[at + 1]) & 0xe0U) == 0x80)
      shown.replace(at, 2, "?");
  }
  return shown;
}

std::string csv_field(std::string_view text) {
  std::string field = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field.find_first_of(",\"\r\n") == std::string::npos ? field : '"' + field + '"';
}

std::string paragraph(const std::string& text, size_t indent) {
  constexpr size_t kColumns = 100;
  const std::string shown = printable(text, true);
  std::string lines;
  for (size_t at = 0; at < shown.size();) {
    size_t end = std::min(shown.find('\n', at), shown.size());
    const size_t blank = shown.rfind(' ', at + kColumns);
    if (end - at > kColumns && blank != std::string::npos && blank > at) end = blank;
    lines.append(indent, ' ').append(shown, at, end - at).append("\n");
    at = end + 1;
  }
  return lines;
}

}  // namespace bdprof
