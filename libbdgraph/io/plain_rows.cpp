#include "libbdgraph/io/plain_rows.hpp"

#include "support/text.hpp"

namespace bdgraph {
namespace {

constexpr uint64_t kEach = 0x0101010101010101;

// Takes a plain whole number of at most 15 digits off `at`, after which 16 bytes must be readable. It treats
// eight digits as one word, so that no branch depends on how many there are.
[[gnu::always_inline]] inline bool take_number(const char*& at, uint64_t& number) {
  const auto digits_at = [](const char* text) { return load<uint64_t>(text) ^ '0' * kEach; };
  const auto count_in = [](uint64_t word) {
    return std::countr_zero(((word + 0x76 * kEach) | word) & 0x80 * kEach) / 8;
  };
  const auto value_of = [](uint64_t word, int count) {
    word <<= 64 - 8 * count;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    return (word * 10'000 + (word >> 32)) & 0xffffffff;
  };
  int count = count_in(digits_at(at));
  if (count == 0 || (*at == '0' && count > 1)) return false;
  number = value_of(digits_at(at), count);
  if (const int more = count == 8 ? count_in(digits_at(at + 8)) : 0; more != 0) {
    if (more == 8) return false;
    constexpr std::array<uint64_t, 8> kPowers{1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000};
    number = number * kPowers[more] + value_of(digits_at(at + 8), more);
    count += more;
  }
  at += count;
  return true;
}

// Up to the first delimiter, blank, control character, ! or ". In a word of eight bytes, the lowest that is
// below a bound is the first to borrow when the bound is taken from each.
std::string_view name_at(const char* start, char delimiter) {
  const auto below = [](uint64_t word, uint64_t bound) {
    return (word - bound * kEach) & ~word & 0x80 * kEach;
  };
  for (const char* at = start;; at += sizeof(uint64_t)) {
    const auto word = load<uint64_t>(at);
    if (const uint64_t ends = below(word, '"' + 1) | below(word ^ static_cast<uint8_t>(delimiter) * kEach, 1))
      return {start, at + std::countr_zero(ends) / 8};
  }
}

}  // namespace

bool PlainRows::may_occur() const {
  const Columns& columns = layout_.columns;
  return columns.ends == std::array<size_t, 2>{0, 1} && columns.used().size() == 2 &&
         !columns.has_prefixes() && !layout_.has_attributes && !layout_.dialect.has_tuples &&
         layout_.dialect.terminator == '\n';
}

size_t PlainRows::take_numbers(std::string_view& text, std::span<uint64_t> ends) const {
  const char delimiter = delimiter_;
  const char other = other_delimiter_;
  const size_t unused = layout_.columns.count - 2;
  const char* start = text.data();
  size_t count = 0;
  for (uint64_t from = 0, to = 0; count < ends.size();) {
    const char* at = start;
    if (!take_number(at, from) || (*at != delimiter && *at != other) || !take_number(++at, to)) break;
    size_t skipped = 0;
    for (; skipped < unused && (*at == delimiter || *at == other) && (is_digit(at[1]) || at[1] == '-');
         ++skipped) {
      for (at += 2; is_digit(*at) || *at == '.';) ++at;
    }
    at += *at == '\r' ? 1 : 0;
    if (*at != '\n' || skipped != unused) break;
    start = at + 1;
    ends[count++] = from;
    ends[count++] = to;
  }
  text.remove_prefix(start - text.data());
  return count;
}

bool PlainRows::take_names(std::string_view& text, std::array<std::string_view, 2>& ends) const {
  // A comment, or a byte-order mark.
  if (text.empty() || text[0] == '#' || text[0] == '%' || text[0] == '\xef' || layout_.columns.count != 2)
    return false;
  ends[0] = name_at(text.begin(), delimiter_);
  if (*ends[0].end() != delimiter_ && *ends[0].end() != other_delimiter_) return false;
  ends[1] = name_at(ends[0].end() + 1, delimiter_);
  const std::string_view record(text.begin(), ends[1].end());
  const char* end = record.end() + (*record.end() == '\r' ? 1 : 0);
  const auto is_odd = [](std::string_view name) {
    return name.empty() || name.size() > kMaxNameBytes || (name.size() <= 4 && looks_missing(name));
  };
  if (*end != '\n' || is_odd(ends[0]) || is_odd(ends[1]) || record == layout_.header) return false;
  text = {end + 1, text.end()};
  return true;
}

}  // namespace bdgraph
