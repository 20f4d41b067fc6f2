#include "libbdgraph/input/lines.hpp"

#include <algorithm>

#include "libbdgraph/base/error.hpp"

namespace bdgraph {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

void drop_while(std::string_view& text, bool (*wanted)(char)) {
  while (!text.empty() && wanted(text.front())) text.remove_prefix(1);
}

}  // namespace

Lines::Lines(const std::string& path, Progress& progress) : name_(path == "-" ? "stdin" : path) {
  try {
    source_ = open_bytes(path, true, progress);
  } catch (const BadBytes& error) {
    fail_at(0, error.what());
  }
  refill();
  if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
  if (rest_.find('\n') == kNowhere && rest_.find('\r') != kNowhere) terminator_ = '\r';
  if (const size_t at = rest_.find('\0'); at != kNowhere) {
    fail_at(1 + std::count(rest_.begin(), rest_.begin() + at, terminator_),
            "this is not text; for raw pairs of numbers, pass --format binary or binary64");
  }
  const std::string_view all = rest_;
  for (std::string_view line; take(line);) sample_.push_back(line);
  sample_is_all_ = drained_;
  rest_ = all;
}

bool Lines::take(std::string_view& line) {
  const size_t end = rest_.find(terminator_);
  if (end == kNowhere && (!drained_ || rest_.empty())) return false;
  line = rest_.substr(0, end);
  rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
  while (line.ends_with('\r')) line.remove_suffix(1);
  return true;
}

bool Lines::next(std::string_view& line) {
  while (!take(line)) {
    if (drained_) return false;
    if (rest_.size() > kMaxLineBytes) {
      line = rest_;
      break;
    }
    refill();
  }
  ++number_;
  if (line.size() > kMaxLineBytes) fail("the line is longer than the limit of 64 MiB");
  return true;
}

void Lines::refill() {
  const size_t kept = rest_.size();
  if (kept > 0) std::memmove(buffer_.data(), rest_.data(), kept);
  buffer_.resize(std::max(buffer_.size(), kept + kMiB));
  try {
    const size_t bytes = source_->read(std::as_writable_bytes(std::span(buffer_)).subspan(kept, kMiB));
    rest_ = {buffer_.data(), kept + bytes};
    drained_ = bytes < kMiB;
  } catch (const BadBytes& error) {
    fail_at(0, error.what() + (number_ > 0 ? ", after line " + std::to_string(number_) : ""));
  }
}

void Lines::fail_at(uint64_t line, const std::string& cause) const {
  throw Error((line == 0 ? name_ : place(line)) + ": " + cause);
}

std::string_view trimmed(std::string_view text) {
  drop_while(text, is_blank);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view next_word(std::string_view& text) {
  drop_while(text, is_blank);
  const std::string_view before = text;
  drop_while(text, [](char c) { return !is_blank(c); });
  return before.substr(0, before.size() - text.size());
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::string_view word; !(word = next_word(text)).empty();) words.push_back(word);
  return words;
}

bool starts_with_any(std::string_view line, std::string_view marks) {
  drop_while(line, is_blank);
  return !line.empty() && line.front() > ' ' && std::ranges::find(marks, line.front()) != marks.end();
}

bool Fields::split(std::string_view line) {
  fields_.clear();
  if (!unquoted_.empty()) unquoted_.clear();
  const bool by_blanks = delimiter_ == ' ';
  const auto skip_blanks = [&] {
    while (!line.empty() && is_blank(line.front()) && (by_blanks || line.front() != delimiter_)) {
      line.remove_prefix(1);
    }
  };
  for (;;) {
    skip_blanks();
    if (by_blanks && line.empty()) return true;
    if (line.starts_with('"')) {
      if (!take_quoted(line)) return false;
      if (!by_blanks) skip_blanks();
      if (!line.empty() && !(by_blanks ? is_blank(line.front()) : line.front() == delimiter_)) return false;
    } else if (by_blanks) {
      fields_.push_back(next_word(line));
    } else {
      const size_t size = std::ranges::find(line, delimiter_) - line.begin();
      fields_.push_back(trimmed(line.substr(0, size)));
      line.remove_prefix(size);
    }
    if (line.empty()) return true;
    line.remove_prefix(1);
  }
}

bool Fields::take_quoted(std::string_view& rest) {
  std::string& text = unquoted_.emplace_back();
  do {
    const size_t end = rest.find('"', 1);
    if (end == kNowhere) return false;
    text += rest.substr(1, end);
    rest.remove_prefix(end + 1);
  } while (rest.starts_with('"'));
  text.pop_back();
  fields_.push_back(trimmed(text));
  return true;
}

}  // namespace bdgraph
