// A text file, a line at a time, and the fields of a line.
#pragma once

#include <deque>
#include <string_view>
#include <vector>

#include "libbdgraph/input/byte_source.hpp"

namespace bdgraph {

inline constexpr size_t kMaxLineBytes = 64 * kMiB;

// Lines end with LF, CRLF or, in a file with no LF, CR. The last may just end. A byte-order mark is dropped.
class Lines {
 public:
  Lines(const std::string& path, Progress& progress);

  // The lines of the first MiB, from which a format is told. They last until next() is called.
  const std::vector<std::string_view>& sample() const { return sample_; }
  bool sample_is_all() const { return sample_is_all_; }

  // The line lasts until the next call.
  bool next(std::string_view& line);
  uint64_t number() const { return number_; }

  // "file:line", for messages.
  std::string place(uint64_t line) const { return name_ + ":" + std::to_string(line); }
  [[noreturn]] void fail(const std::string& cause) const { fail_at(number_, cause); }
  // Line 0 stands for the whole file.
  [[noreturn]] void fail_at(uint64_t line, const std::string& cause) const;

 private:
  bool take(std::string_view& line);
  void refill();

  std::string name_;
  std::unique_ptr<ByteSource> source_;
  std::string buffer_;
  std::string_view rest_;
  bool drained_ = false;
  char terminator_ = '\n';
  uint64_t number_ = 0;
  std::vector<std::string_view> sample_;
  bool sample_is_all_ = false;
};

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
std::string_view trimmed(std::string_view text);
// Takes the first word off `text`. Empty when there is none.
std::string_view next_word(std::string_view& text);
std::vector<std::string_view> words_of(std::string_view text);
// Whether the first character that is not blank is one of `marks`.
bool starts_with_any(std::string_view line, std::string_view marks);

// Splits lines as CSV does, and trims the fields. The delimiter ' ' stands for any run of blanks.
class Fields {
 public:
  explicit Fields(char delimiter) : delimiter_(delimiter) {}

  // False if a quote is not closed, or has text after it. The fields last until the next call.
  bool split(std::string_view line);
  const std::vector<std::string_view>& all() const { return fields_; }

 private:
  bool take_quoted(std::string_view& rest);

  char delimiter_;
  std::vector<std::string_view> fields_;
  std::deque<std::string> unquoted_;
};

}  // namespace bdgraph
