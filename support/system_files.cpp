#include "support/system_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "support/file.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace support {

std::string read_file(const std::string& path) {
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC), {});
  std::string text;
  std::array<char, 4 * kKiB> block;
  for (ssize_t got = 0; file && (got = read(file.fd(), block.data(), block.size())) != 0;) {
    if (got < 0 && errno != EINTR) return {};
    if (got > 0) text.append(block.data(), static_cast<size_t>(got));
  }
  return text;
}

std::optional<uint64_t> number_in(const std::string& path, size_t index) {
  const std::string text = read_file(path);
  const auto words = split(text, " \n");
  return index < words.size() ? parse<uint64_t>(words[index]) : std::nullopt;
}

std::optional<uint64_t> value_of(std::string_view text, std::string_view key) {
  for (const std::string_view line : split(text, "\n")) {
    const auto words = split(line, ": \t");
    if (words.size() < 2 || words[0] != key) continue;
    const std::optional<uint64_t> value = parse<uint64_t>(words[1]);
    return value && words.back() == "kB" ? *value * kKiB : value;
  }
  return {};
}

}  // namespace support
