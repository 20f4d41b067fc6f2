#include "libbdgraph/io/lines.hpp"

#include <algorithm>
#include <filesystem>

#include "support/error.hpp"

namespace bdgraph {
namespace {

void drop_while(std::string_view& text, bool (*wanted)(char)) {
  while (!text.empty() && wanted(text.front())) text.remove_prefix(1);
}

}  // namespace

Lines::Lines(Archive& source) : Place{source.name()}, source_(source) { start(); }

Lines::Lines(const std::string& path, Progress& progress)
    : own_source_(std::in_place, path, progress), source_(*own_source_) {
  source_.next();
  file = source_.name();
  start();
}

void Lines::start() {
  if (const Bytes first = source_.peek(); first.size() >= 2) {
    if (const auto mark = load<uint16_t>(first.data()); mark == 0xfeff || mark == 0xfffe) {
      iconv_t converter = iconv_open("UTF-8", "UTF-16");
      if (converter == reinterpret_cast<iconv_t>(-1)) fail_with_errno(file + ": cannot convert UTF-16");
      converter_.reset(converter);
    }
  }
  refill();
  if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
  if (rest_.find('\n') == kNowhere && rest_.find('\r') != kNowhere) terminator_ = '\r';
  if (const size_t at = rest_.find('\0'); at != kNowhere) {
    fail_at(1 + std::count(rest_.begin(), rest_.begin() + at, terminator_),
            "this is not text; for raw pairs of numbers, pass --format binary or binary64");
  }
  const std::string_view all = rest_;
  for (std::string_view text; take(text);) sample_.push_back(text);
  if (sample_.empty() && !all.empty()) sample_.push_back(all);
  sample_is_all_ = drained_;
  rest_ = all;
}

std::string_view Lines::first_content(std::string_view comment_marks) const {
  const auto found = std::ranges::find_if(sample_, [&](std::string_view text) {
    return !trimmed(text).empty() && !starts_with_any(text, comment_marks);
  });
  return found != sample_.end() ? trimmed(*found) : "";
}

bool Lines::take(std::string_view& text) {
  const size_t end = rest_.find(terminator_);
  if (end == kNowhere && (!drained_ || rest_.empty())) return false;
  text = rest_.substr(0, end);
  rest_.remove_prefix(std::min(text.size() + 1, rest_.size()));
  while (text.ends_with('\r')) text.remove_suffix(1);
  if (text.starts_with('\r')) text.remove_prefix(1);
  return true;
}

bool Lines::next(std::string_view& text) {
  while (!take(text)) {
    if (drained_) return false;
    refill();
  }
  ++line;
  return true;
}

// Two bytes of UTF-16 make at most three of UTF-8.
size_t Lines::read_converted(std::span<char> into) {
  const size_t kept = unconverted_.size();
  unconverted_.resize(into.size() / 2);
  size_t left = kept + source_.read(std::as_writable_bytes(std::span(unconverted_)).subspan(kept));
  drained_ = left < unconverted_.size();
  char* from = unconverted_.data();
  char* to = into.data();
  size_t room = into.size();
  if (iconv(converter_.get(), &from, &left, &to, &room) == SIZE_MAX && (errno != EINVAL || drained_))
    fail_at(0, "its UTF-16 text is damaged or cut short");
  unconverted_ = std::string(from, left);
  return into.size() - room;
}

void Lines::refill() {
  const size_t kept = rest_.size();
  if (kept >= kMaxLineBytes) fail_at(line + 1, "the line is longer than the limit of 64 MiB");
  if (kept > 0) std::memmove(buffer_.data(), rest_.data(), kept);
  buffer_.resize(std::max(buffer_.size(), kept + kMiB));
  const std::span room = std::span(buffer_).subspan(kept, kMiB);
  const size_t bytes = converter_ ? read_converted(room) : source_.read(std::as_writable_bytes(room));
  rest_ = {buffer_.data(), kept + bytes};
  if (!converter_) drained_ = bytes < room.size();
}

void Place::fail_at(uint64_t number, const std::string& cause) const {
  throw Error(at(number) + ": " + cause);
}

std::string in_utf8(uint32_t code) {
  const bool is_character = code != 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return is_character ? std::filesystem::path(std::u32string(1, code)).string() : "";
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

}  // namespace bdgraph
