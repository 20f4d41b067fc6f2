#include "libbdgraph/io/parser.hpp"

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace bdgraph {
namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63;

// The text on the first negative weight follows.
struct Findings {
  uint64_t rows;
  uint64_t gaps;
  uint64_t first_negative_line;
  bool has_negative_id;
  bool has_huge_id;
  char mark;
};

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

bool is_plain_number(std::string_view text) {
  return parse<int64_t>(text) && (text == "0" || text[text.starts_with('-') ? 1 : 0] != '0');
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

bool looks_missing(std::string_view text) {
  return !text.empty() && text.size() <= 4 && !is_digit(text[0]) &&
         is_among(text, "NA NULL \\N null NaN nan None N/A <NA>");
}

bool Parser::is_gap(std::string_view text) const {
  if (options.missing) {
    const auto is_listed = [&](std::string_view gap) {
      return std::ranges::count(*options.missing, gap) != 0;
    };
    // pandas writes -1 as -1.0 in a column of real numbers.
    return !options.missing->empty() &&
           (text.empty() || is_listed(text) ||
            (text.ends_with(".0") && is_listed(text.substr(0, text.size() - 2))));
  }
  if (!looks_missing(text)) return false;
  fail("the id " + in_quotes(text) + " may stand for a missing value; pass --missing '" + std::string(text) +
       "' to drop such edges, or --no-missing" + (traits.ids == IdKind::kName ? "" : " --names") +
       " if it is a name");
}

void Parser::set_directed(bool directed) {
  if (std::exchange(direction_known_, true) && directed != traits.directed && !options.directed) {
    place->fail_at(0, std::string("it is ") + (directed ? "directed" : "undirected") +
                          ", unlike the files before it; pass --directed or --undirected");
  }
  traits.directed = directed;
}

void Parser::set_weighted(bool is_weighted) {
  if (std::exchange(is_weighted_, is_weighted) == !is_weighted) {
    place->fail_at(0, std::string("it has ") + (is_weighted ? "" : "no ") +
                          "weights, unlike the files before it; pass --unweighted to read them together");
  }
}

void Parser::doubt_weights(const std::string& which, const std::string& flag) {
  traits.doubt = which + " might be weights; pass " + flag + " if so, and --unweighted if not";
  if (options.weights == Weights::kCertain) place->fail_at(0, traits.doubt);
}

void Parser::say(const std::string& how) {
  if (traits.reading.find("; " + how) == std::string::npos) traits.reading += "; " + how;
}

std::vector<std::byte> Parser::findings() const {
  const Findings own{rows,         gaps,      first_negative_line_, traits.ids == IdKind::kSigned,
                     has_huge_id_, seen_mark_};
  std::vector<std::byte> bytes(sizeof own + traits.first_negative.size());
  std::ranges::copy(contents_of(traits.first_negative), std::ranges::copy(bytes_of(own), bytes.begin()).out);
  return bytes;
}

void Parser::absorb(Bytes findings) {
  const auto other = load<Findings>(findings.data());
  rows += other.rows;
  gaps += other.gaps;
  if (other.has_negative_id) note_high_id(true);
  if (other.has_huge_id) note_high_id(false);
  if (seen_mark_ != 0 && other.mark != 0 && seen_mark_ != other.mark)
    place->fail_at(0, "some weights have a decimal point, and others a comma");
  seen_mark_ = std::max(seen_mark_, other.mark);
  if (other.first_negative_line < first_negative_line_) {
    first_negative_line_ = other.first_negative_line;
    traits.first_negative.assign(reinterpret_cast<const char*>(findings.data()) + sizeof other,
                                 findings.size() - sizeof other);
  }
}

void Parser::set_names(bool names) {
  if (!std::exchange(kind_known_, true) && names) traits.ids = IdKind::kName;
}

Id Parser::name(std::string_view text) const {
  if (text.empty()) fail("an id is missing; pass --missing '' to drop such edges");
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
  return id(*number);
}

Id Parser::id(Number number) {
  if (number.bits >= kSignBit) note_high_id(number.negative);
  return {number.bits};
}

void Parser::note_high_id(bool is_negative) {
  if (is_negative) traits.ids = IdKind::kSigned;
  has_huge_id_ |= !is_negative;
  if (has_huge_id_ && traits.ids == IdKind::kSigned)
    fail("negative ids and ids from 2^63 on do not fit 64 bits together; pass --names to read them as text");
}

Id Parser::declared_id(std::string_view text) {
  const bool is_number = is_plain_number(text);
  set_names(!is_number);
  if (traits.ids == IdKind::kName) return name(text);
  if (is_number) return id(text);
  throw NeedsNames(place->at(place->line) + ": the id " + in_quotes(text) +
                   " is not a whole number, as those before it are; pass --names");
}

double Parser::weight(double value) {
  std::string text;
  if (!std::isfinite(value) || (value < 0 && traits.first_negative.empty())) append_number(value, text);
  return text.empty() ? value + 0.0 : weight(text);
}

double Parser::weight(std::string_view text) {
  if (!reads_weights()) return 1;
  if (list != nullptr && !std::isfinite(parse_real(text).value_or(NAN)))
    fail("the weight " + in_quotes(text) + " is not a finite number");
  if (text.empty()) fail("the weight is missing; pass --missing '' to drop such edges, or --unweighted");
  const std::optional value = parse_real(text);
  const auto fail_because = [&](const std::string& cause) {
    fail("the weight " + in_quotes(text) + " " + cause);
  };
  if (!value || !std::isfinite(*value))
    fail_because("is not a finite number; see --missing and --unweighted");
  if (const auto* mark = std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; });
      mark != text.end()) {
    if (seen_mark_ != 0 && seen_mark_ != *mark) fail_because("has another decimal mark than those before it");
    if (seen_mark_ == 0 && likely_mark_ != ',' && may_be_grouped(text)) {
      fail_because("could have a decimal comma or a thousands separator; write it without the comma");
    }
    seen_mark_ = *mark;
  }
  if (*value < 0 && traits.first_negative.empty()) {
    first_negative_line_ = place->line;
    traits.first_negative = place->at(place->line) + ": the weight " + in_quotes(text);
  }
  return *value + 0.0;  // Minus zero becomes zero.
}

bool Parser::is_zero(std::string_view entry) const {
  const std::optional value = parse_real(entry);
  if (!value) fail("the entry " + in_quotes(entry) + " is not a number");
  return *value == 0;
}

uint64_t Parser::count(std::string_view text, const char* what) const {
  const std::optional value = parse<uint64_t>(text);
  if (!value)
    fail(what + (text.empty() ? " is missing" : ", " + in_quotes(text) + ", is not a whole number"));
  return *value;
}

void Parser::declare_vertices(uint64_t vertices) {
  if (vertices > kMaxVertices) fail("a graph can have at most " + grouped(kMaxVertices) + " vertices");
  set_names(false);
  if (traits.ids == IdKind::kName)
    fail("the vertices of this format are numbers, so they cannot be read as names");
  if (!options.vertex_file.empty()) fail("this format lists its own vertices, so --vertices does not apply");
  for (uint64_t number = 1; number <= vertices; ++number) sink->vertex({number});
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
  if (list != nullptr)
    fail("this could be a comment or a vertex; put a space after the " + std::string(1, line[0]) +
         ", or the id in quotes");
  fail("this could be a comment or an edge; put a space after the " + std::string(1, line[0]) +
       ", or pass --no-comments");
}

void Parser::check_total(uint64_t found, uint64_t promised, const char* what) const {
  if (found == promised) return;
  fail("the file has " + grouped(found) + " " + what + ", but its header promises " + grouped(promised) +
       (found < promised ? "; it may be cut short" : ""));
}

}  // namespace bdgraph
