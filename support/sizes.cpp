#include "support/sizes.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <string>

#include "support/text.hpp"

namespace support {
namespace {

std::optional<uint64_t> unit_of(std::string_view suffix) {
  std::string upper;
  for (const char c : suffix) upper += static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  if (upper == "B") return 1;
  const size_t power = std::string_view("KMGT").find(upper.front());
  const std::string rest = upper.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "B" || rest == "IB")) return {};
  return uint64_t{1} << (10 * (power + 1));
}

}  // namespace

std::optional<uint64_t> parse_size(std::string_view text, uint64_t bare_unit) {
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string_view suffix = text.substr(number.size());
  const std::optional<uint64_t> unit = suffix.empty() ? bare_unit : unit_of(suffix);
  const size_t point = std::min(number.find('.'), number.size());
  const std::optional<uint64_t> whole = parse<uint64_t>(number.substr(0, point));
  if (!unit || !whole || *whole >= UINT64_MAX / *unit) return {};
  if (point == number.size()) return *whole * *unit;

  const std::string_view decimals = number.substr(point + 1);
  const std::optional<uint64_t> numerator = parse<uint64_t>(decimals);
  if (!numerator || suffix.empty()) return {};
  const double fraction = static_cast<double>(*numerator) / std::pow(10.0, decimals.size());
  return *whole * *unit + static_cast<uint64_t>(fraction * static_cast<double>(*unit));
}

}  // namespace support
