#include "bdmprun/text/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "bdmprun/text/values.hpp"
#include "common/sys.hpp"

namespace bdmpi {

std::string read_file(const std::string& path) {
  const sys::Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  std::array<char, kPageBytes> block;
  for (ssize_t got = 0; file && (got = read(file.get(), block.data(), block.size())) != 0;) {
    if (got < 0 && errno != EINTR) return {};
    if (got > 0) text.append(block.data(), static_cast<size_t>(got));
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; (start = text.find_first_not_of(separators)) != std::string_view::npos;) {
    text.remove_prefix(start);
    parts.push_back(text.substr(0, text.find_first_of(separators)));
    text.remove_prefix(parts.back().size());
  }
  return parts;
}

std::optional<uint64_t> number_in(const std::string& path, size_t index) {
  const std::string text = read_file(path);
  const auto words = split(text, " \n");
  return index < words.size() ? parse_number(words[index]) : std::nullopt;
}

std::optional<uint64_t> value_of(std::string_view text, std::string_view key) {
  for (const std::string_view line : split(text, "\n")) {
    const auto words = split(line, ": \t");
    if (words.size() < 2 || words[0] != key) continue;
    const std::optional<uint64_t> value = parse_number(words[1]);
    return value && words.back() == "kB" ? *value * kKiB : value;
  }
  return {};
}

}  // namespace bdmpi
