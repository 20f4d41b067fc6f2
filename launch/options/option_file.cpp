#include "launch/options/option_file.hpp"

#include <fstream>
#include <system_error>

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace bdmpi {

std::vector<OptionLine> read_option_file(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  constexpr size_t kMostBytes = 16 * kMiB;
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (char byte = 0; text.size() <= kMostBytes && file.get(byte);) text += byte;
  if (text.size() > kMostBytes) throw UsageError(path + " is larger than " + format_bytes(kMostBytes));
  if (!file.eof() || file.bad())
    throw UsageError("cannot read " + path + ": " + std::generic_category().message(errno));
  if (text.find('\0') != std::string::npos)
    throw UsageError(path + " is not plain text; if it is UTF-16, save it as UTF-8");
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());

  std::vector<OptionLine> lines;
  for (size_t start = 0, number = 1; start < text.size(); ++number) {
    const size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string_view line = std::string_view(text).substr(start, end - start);
    const std::vector<std::string_view> words = split(line.substr(0, line.find('#')), " \t");
    if (!words.empty()) lines.push_back({path + ':' + std::to_string(number), {words.begin(), words.end()}});
    start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  return lines;
}

}  // namespace bdmpi
