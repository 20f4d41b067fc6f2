// After a marker, each argument is percent-encoded and ended by a comma, and the text is cut into words.
#include "launch/options/packed.hpp"

#include <algorithm>
#include <charconv>
#include <string_view>

namespace bdmpi {
namespace {

constexpr std::string_view kMarker = "--from-bdmpiexec-" BDMPI_RELEASE;
constexpr size_t kWordBytes = 60'000;  // Linux allows one argument 128 KiB.

}  // namespace

std::vector<std::string> pack_arguments(std::span<const std::string> arguments) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string text;
  for (const std::string& argument : arguments) {
    for (const char c : argument) {
      const auto byte = static_cast<unsigned char>(c);
      if (byte > ' ' && byte <= '~' && c != '%' && c != ',') {
        text += c;
      } else {
        text += {'%', kHex[byte / 16], kHex[byte % 16]};
      }
    }
    text += ',';
  }
  std::vector<std::string> words{std::string(kMarker)};
  for (size_t at = 0; at < text.size(); at += kWordBytes) words.push_back('+' + text.substr(at, kWordBytes));
  return words;
}

std::optional<std::vector<std::string>> unpack_arguments(std::span<const std::string> words) {
  if (words.empty() || words.front() != kMarker) return {};
  std::string text;
  for (const std::string& word : words.subspan(1)) text.append(word, std::min<size_t>(1, word.size()));

  std::vector<std::string> arguments;
  std::string argument;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ',') {
      arguments.push_back(argument);
      argument.clear();
    } else if (text[at] == '%' && at + 2 < text.size()) {
      unsigned char byte = 0;
      std::from_chars(&text[at + 1], &text[at + 3], byte, 16);
      argument += static_cast<char>(byte);
      at += 2;
    } else {
      argument += text[at];
    }
  }
  return arguments;
}

}  // namespace bdmpi
