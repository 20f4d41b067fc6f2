// Numbers and users' text, to and from strings.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/namespace.hpp"

namespace support {

// The whole of `text` as a number, whatever the locale.
template <class T>
std::optional<T> parse(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// A real number takes the fewest digits that read back the same.
template <class T>
void append_number(T value, std::string& out) {
  char digits[32];
  out.append(digits, std::to_chars(digits, digits + sizeof digits, value).ptr - digits);
}

// "1,234,567", and "1 vertex" or "1,234 vertices". The plural is `one` with an s, unless it is given.
std::string grouped(uint64_t number);
std::string counted(uint64_t number, const std::string& one, const std::string& many = "");

// Three significant digits.
std::string rounded(double number);

// For messages: in quotes, cut short, and with no control characters.
std::string in_quotes(std::string_view text);

// The parts of `text` between any of the separators. None is empty.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::string lower_case(std::string_view text);

// Whether `word` is one of the blank-separated `words`.
bool is_among(std::string_view word, std::string_view words);

}  // namespace support
