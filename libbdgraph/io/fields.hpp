// The records of a table in text, and their fields. Quotes are as in CSV, so a record may have several lines.
#pragma once

#include <deque>

#include "libbdgraph/io/lines.hpp"

namespace bdgraph {

struct Dialect {
  char delimiter = ' ';  // A space stands for any run of blanks.
  char terminator = '\n';
  bool has_comments = true;  // Lines that begin with # or %.
  bool has_tuples = false;   // A field such as "(0, 1)" is one.

  bool is_comment(std::string_view record) const { return has_comments && starts_with_any(record, "#%"); }

  // Takes the first record off `text`, without the end of its line, and adds its lines to `line`. False if
  // there is none, or if more text must follow to tell where it ends.
  bool take_record(std::string_view& text, bool is_all, std::string_view& record, uint64_t& line) const;

  // How much of the text is whole records.
  size_t whole_records(std::string_view text, bool is_all) const;
};

// Reads as much as it needs. `lines.line` is then the record's last.
bool next_record(Lines& lines, const Dialect& dialect, std::string_view& record);

// Where its quotes do not pair off, they are only text.
bool has_outside_quotes(std::string_view record, char wanted);

// Splits records, and trims the fields.
class Fields {
 public:
  explicit Fields(const Dialect& dialect) : dialect_(dialect) {}

  // The fields last until the next call.
  const std::vector<std::string_view>& split(std::string_view record);
  const std::vector<std::string_view>& all() const { return fields_; }
  bool are_all_empty() const;

  // Whether that field begins with a quote that is not closed where it ends. The quote is then just text.
  bool has_stray_quote(size_t field) const;
  bool has_stray_quote() const { return !stray_.empty(); }

 private:
  std::string_view unquote(std::string_view within);

  Dialect dialect_;
  std::vector<std::string_view> fields_;
  std::vector<size_t> stray_;
  std::deque<std::string> unquoted_;
};

}  // namespace bdgraph
