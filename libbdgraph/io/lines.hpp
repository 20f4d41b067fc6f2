// A text file, a line at a time.
#pragma once

#include <iconv.h>

#include <optional>
#include <string_view>
#include <vector>

#include "libbdgraph/base/bytes.hpp"
#include "libbdgraph/io/archive.hpp"

namespace bdgraph {

inline constexpr size_t kMaxLineBytes = 64 * kMiB;
inline constexpr size_t kNowhere = std::string_view::npos;

// Where a reader is, for messages. Line 0 stands for the whole file.
struct Place {
  std::string at(uint64_t number) const { return number == 0 ? file : file + ":" + std::to_string(number); }
  [[noreturn]] void fail(const std::string& cause) const { fail_at(line, cause); }
  [[noreturn]] void fail_at(uint64_t number, const std::string& cause) const;

  std::string file;
  uint64_t line = 0;
};

// Lines end with LF, CRLF or, in a file with no LF, CR. The last may just end. Text with a byte-order mark is
// converted to UTF-8, and any other stays as it is.
class Lines : public Place {
 public:
  // The archive's current member.
  explicit Lines(Archive& source);
  // A file by itself.
  Lines(const std::string& path, Progress& progress);

  // The lines of the first MiB, from which a format is told. They last until more is read.
  const std::vector<std::string_view>& sample() const { return sample_; }
  bool sample_is_all() const { return sample_is_all_; }
  // Of those, the first that is not blank and begins with none of the marks, trimmed.
  std::string_view first_content(std::string_view comment_marks) const;
  bool was_converted() const { return converter_ != nullptr; }

  // The line lasts until the next call.
  bool next(std::string_view& text);

  // For readers that take the text in other pieces: what has been read and not yet taken, and whether that is
  // all. They count the lines themselves.
  std::string_view rest() const { return rest_; }
  bool is_drained() const { return drained_; }
  char terminator() const { return terminator_; }
  void drop(size_t bytes) { rest_.remove_prefix(bytes); }
  void refill();

 private:
  void start();
  bool take(std::string_view& text);
  size_t read_converted(std::span<char> into);

  std::optional<Archive> own_source_;
  Archive& source_;
  std::unique_ptr<void, int (*)(iconv_t)> converter_{nullptr, iconv_close};
  std::string unconverted_;
  std::string buffer_;
  std::string_view rest_;
  bool drained_ = false;
  char terminator_ = '\n';
  std::vector<std::string_view> sample_;
  bool sample_is_all_ = false;
};

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
// Empty if no character has that code.
std::string in_utf8(uint32_t code);

std::string_view trimmed(std::string_view text);
// Takes the first word off `text`. Empty when there is none.
std::string_view next_word(std::string_view& text);
std::vector<std::string_view> words_of(std::string_view text);
// Whether the first character that is not blank is one of `marks`.
bool starts_with_any(std::string_view line, std::string_view marks);

}  // namespace bdgraph
