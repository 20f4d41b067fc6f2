#include "libbdgraph/io/fields.hpp"

#include <algorithm>

#include "libbdgraph/base/bytes.hpp"

namespace bdgraph {
namespace {

// A quote that is not closed so soon after its own line is taken to be stray.
constexpr size_t kLongestQuote = kMiB;

bool is_padding(char c, char delimiter) { return is_blank(c) && c != delimiter; }

bool ends_field(std::string_view after, char delimiter) {
  if (delimiter != ' ') {
    while (!after.empty() && is_padding(after.front(), delimiter)) after.remove_prefix(1);
  }
  return after.empty() || after[0] == delimiter || after[0] == '\n' || after[0] == '\r' ||
         (delimiter == ' ' && after[0] == '\t');
}

bool begins_field(std::string_view before, char delimiter) {
  if (delimiter == ' ') return before.empty() || is_blank(before.back());
  while (!before.empty() && is_padding(before.back(), delimiter)) before.remove_suffix(1);
  return before.empty() || before.back() == delimiter;
}

// For text that begins with a quote: the first that is not doubled, nor escaped as Spark does it.
size_t next_lone_quote(std::string_view text, char delimiter) {
  size_t at = 0;
  while ((at = text.find('"', at + 1)) != kNowhere) {
    if (text.substr(at + 1).starts_with('"')) {
      ++at;
    } else if (text[at - 1] != '\\' || ends_field(text.substr(at + 1), delimiter)) {
      break;
    }
  }
  return at;
}

size_t end_of_tuple(std::string_view text) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
    if (depth == 0) return at;
  }
  return kNowhere;
}

}  // namespace

bool Dialect::take_record(std::string_view& text, bool is_all, std::string_view& record,
                          uint64_t& line) const {
  size_t end = text.find(terminator);
  uint64_t lines = 1;
  for (size_t at = 0; (at = text.substr(0, end).find('"', at)) != kNowhere && !is_comment(text); ++at) {
    if (!begins_field(text.substr(0, at), delimiter)) continue;
    const size_t reach = end == kNowhere ? kNowhere : end + kLongestQuote;
    const size_t length = next_lone_quote(text.substr(at), delimiter);
    const size_t close = length == kNowhere ? kNowhere : at + length;
    if (!is_all && text.size() < reach && (close == kNowhere || text.find(terminator, close) == kNowhere))
      return false;
    if (close >= reach || !ends_field(text.substr(close + 1), delimiter)) continue;
    for (at = close; end < close; ++lines) end = text.find(terminator, end + 1);
  }
  if (end == kNowhere && (!is_all || text.empty())) return false;
  record = text.substr(0, end);
  text.remove_prefix(std::min(record.size() + 1, text.size()));
  while (record.ends_with('\r')) record.remove_suffix(1);
  line += lines;
  return true;
}

size_t Dialect::whole_records(std::string_view text, bool is_all) const {
  if (is_all) return text.size();
  std::string_view rest = text.substr(text.rfind(terminator, text.find('"')) + 1);
  uint64_t line = 0;
  for (std::string_view record; take_record(rest, false, record, line);) {
  }
  return text.size() - rest.size();
}

bool next_record(Lines& lines, const Dialect& dialect, std::string_view& record) {
  for (;; lines.refill()) {
    if (std::string_view rest = lines.rest();
        dialect.take_record(rest, lines.is_drained(), record, lines.line)) {
      lines.drop(lines.rest().size() - rest.size());
      return true;
    }
    if (lines.is_drained()) return false;
  }
}

const std::vector<std::string_view>& Fields::split(std::string_view record) {
  fields_.clear();
  stray_.clear();
  if (!unquoted_.empty()) unquoted_.clear();
  const char delimiter = dialect_.delimiter;
  const bool by_blanks = delimiter == ' ';
  const auto skip_blanks = [&] {
    while (!record.empty() && is_blank(record.front()) && (by_blanks || record.front() != delimiter))
      record.remove_prefix(1);
  };
  for (;; record.remove_prefix(1)) {
    skip_blanks();
    if (by_blanks && record.empty()) return fields_;
    const bool is_quoted = record.starts_with('"');
    const size_t close = is_quoted                                        ? next_lone_quote(record, delimiter)
                         : dialect_.has_tuples && record.starts_with('(') ? end_of_tuple(record)
                                                                          : kNowhere;
    if (close != kNowhere && ends_field(record.substr(close + 1), delimiter)) {
      fields_.push_back(is_quoted ? unquote(record.substr(1, close - 1)) : record.substr(0, close + 1));
      record.remove_prefix(close + 1);
      if (!by_blanks) skip_blanks();
    } else {
      if (is_quoted) stray_.push_back(fields_.size());
      const auto* end =
          by_blanks ? std::ranges::find_if(record, is_blank) : std::ranges::find(record, delimiter);
      fields_.push_back(trimmed({record.begin(), end}));
      record = {end, record.end()};
    }
    if (record.empty()) return fields_;
  }
}

std::string_view Fields::unquote(std::string_view within) {
  if (within.find('"') == kNowhere) return trimmed(within);
  std::string& text = unquoted_.emplace_back();
  for (size_t at = 0; at < within.size(); ++at) {
    const std::string_view rest = within.substr(at);
    at += rest.starts_with("\"\"") || (rest.starts_with("\\\"") && !rest.starts_with("\\\"\"")) ? 1 : 0;
    text += within[at];
  }
  return trimmed(text);
}

bool Fields::are_all_empty() const { return std::ranges::all_of(fields_, &std::string_view::empty); }

bool Fields::has_stray_quote(size_t field) const { return std::ranges::count(stray_, field) != 0; }

bool has_outside_quotes(std::string_view record, char wanted) {
  const bool has_pairs = std::ranges::count(record, '"') % 2 == 0;
  bool is_quoted = false;
  return std::ranges::any_of(record, [&](char c) {
    is_quoted ^= has_pairs && c == '"';
    return c == wanted && !is_quoted;
  });
}

}  // namespace bdgraph
