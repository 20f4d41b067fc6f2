#include "libbdgraph/input/parser.hpp"

#include <algorithm>
#include <cmath>

#include "libbdgraph/base/text.hpp"

namespace bdgraph {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr uint64_t kSignBit = uint64_t{1} << 63;

std::optional<uint64_t> parse_magnitude(std::string_view text) {
  if (text.size() > 1 && text[0] == '0' && text[1] != '.') return std::nullopt;
  if (const std::optional whole = parse<uint64_t>(text)) return whole;
  // R writes 100000 as 1e+05, while 1e5 and 2E4 may well be names.
  const std::optional real = text.find_first_of(".+") == kNowhere ? std::nullopt : parse<double>(text);
  // From 2^53 on, a program that wrote ids as real numbers may have merged some.
  if (!real || std::signbit(*real) || *real >= 0x1p53 || *real != std::floor(*real)) return std::nullopt;
  return static_cast<uint64_t>(*real);
}

}  // namespace

std::optional<Number> parse_id_number(std::string_view text) {
  const bool minus = text.starts_with('-');
  const std::optional magnitude = parse_magnitude(text.substr(minus ? 1 : 0));
  if (!magnitude || (minus && *magnitude > kSignBit)) return std::nullopt;
  return Number{minus ? -*magnitude : *magnitude, minus && *magnitude > 0};
}

std::optional<double> parse_real(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (const std::optional plain = parse<double>(text)) return plain;
  std::string copy(text);
  std::ranges::replace(copy, ',', '.');
  std::ranges::replace(copy, 'D', 'E');  // Fortran's exponent.
  return parse<double>(copy);
}

bool may_be_grouped(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  const size_t comma = text.find(',');
  return comma >= 1 && comma <= 3 && text.size() == comma + 4 && text[0] != '0';
}

void Parser::set_names(bool names) {
  if (!std::exchange(kind_known_, true) && names) traits.ids = IdKind::kName;
}

Id Parser::name(std::string_view text) const {
  if (text.empty()) fail("an id is missing");
  if (text.size() > kMaxNameBytes)
    fail("the id " + in_quotes(text) + " is longer than the limit of 4,096 bytes");
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' && c != '\t'; })) {
    fail("the id " + in_quotes(text) + " has a control character");
  }
  return {0, text};
}

Id Parser::id(std::string_view text) {
  if (!kind_known_) set_names(!parse_id_number(text));
  if (traits.ids == IdKind::kName || text.empty()) return name(text);
  const std::optional number = parse_id_number(text);
  if (!number) {
    fail("the id " + in_quotes(text) +
         " is not a plain whole number of 64 bits, as the others are; pass --names " +
         "to read all ids as text");
  }
  if (number->bits >= kSignBit) {
    if (number->negative) traits.ids = IdKind::kSigned;
    has_huge_id_ |= !number->negative;
    if (has_huge_id_ && traits.ids == IdKind::kSigned) {
      fail(
          "negative ids and ids from 2^63 on do not fit 64 bits together; pass --names to read them as text");
    }
  }
  return {number->bits};
}

double Parser::weight(std::string_view text) {
  if (text.empty()) fail("the weight is missing");
  const std::optional value = parse_real(text);
  const auto fail_because = [&](const std::string& cause) {
    fail("the weight " + in_quotes(text) + " " + cause);
  };
  if (!value || !std::isfinite(*value)) fail_because("is not a finite number");
  if (const auto* mark = std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; });
      mark != text.end()) {
    if (seen_mark_ != 0 && seen_mark_ != *mark) fail_because("has another decimal mark than those before it");
    if (seen_mark_ == 0 && likely_mark_ != ',' && may_be_grouped(text)) {
      fail_because("could have a decimal comma or a thousands separator; write it without the comma");
    }
    seen_mark_ = *mark;
  }
  if (*value < 0 && traits.first_negative.empty()) {
    traits.first_negative = lines->place(lines->number()) + ": the weight " + in_quotes(text);
  }
  return *value + 0.0;  // Minus zero becomes zero.
}

uint64_t Parser::count(std::string_view text, const char* what) const {
  const std::optional value = parse<uint64_t>(text);
  if (!value)
    fail(what + (text.empty() ? " is missing" : ", " + in_quotes(text) + ", is not a whole number"));
  return *value;
}

void Parser::declare_vertices(uint64_t vertices) {
  if (vertices > kMaxVertices) fail("a graph can have at most " + grouped(kMaxVertices) + " vertices");
  if (options.names) fail("the vertices of this format are numbers, so --names does not apply");
  if (!options.vertex_file.empty()) fail("this format lists its own vertices, so --vertices does not apply");
  for (uint64_t number = 1; number <= vertices; ++number) sink.vertex({number});
}

Id Parser::index(std::string_view text, uint64_t vertices) const {
  const uint64_t number = count(text, "a vertex");
  if (number < 1 || number > vertices) {
    fail("vertex " + std::to_string(number) + " is not from 1 to " + std::to_string(vertices));
  }
  return {number};
}

bool Parser::next_content(std::string_view& line, std::string_view comment_marks) const {
  while (lines->next(line)) {
    if (!trimmed(line).empty() && !starts_with_any(line, comment_marks)) return true;
  }
  return false;
}

void Parser::check_plain_comment(std::string_view line) const {
  if (traits.ids != IdKind::kName || line.size() < 2 || is_blank(line[1]) || line[1] == line[0]) return;
  fail("this could be a comment or an edge; put a space after the " + std::string(1, line[0]) +
       ", or pass --no-comments");
}

void Parser::check_total(uint64_t found, uint64_t promised, const char* what) const {
  if (found == promised) return;
  fail("the file has " + grouped(found) + " " + what + ", but its header promises " + grouped(promised) +
       (found < promised ? "; it may be cut short" : ""));
}

}  // namespace bdgraph
