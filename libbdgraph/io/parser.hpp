// What the readers of all formats share: ids, weights and counts, each checked.
#pragma once

#include "libbdgraph/io/edges.hpp"
#include "libbdgraph/io/lines.hpp"

namespace bdgraph {

struct Number {
  uint64_t bits;
  bool negative;
};

// A whole number of 64 bits, also as "12.0" or "1.2e+01". One with leading zeros is a name.
std::optional<Number> parse_id_number(std::string_view text);
// Whether it is such a number, signed, and just as it would be written.
bool is_plain_number(std::string_view text);
// With a point or a comma, and perhaps not finite.
std::optional<double> parse_real(std::string_view text);
// Whether "1,234" might be one thousand and more.
bool may_be_grouped(std::string_view text);
// Whether R, pandas or a database writes this for a missing value.
bool looks_missing(std::string_view text);

// One serves all the files of a graph. Another thread takes a copy, with a place and a sink of its own.
class Parser {
 public:
  Parser(const InputOptions& input_options, EdgeSink& edge_sink, const Workspace& import_workspace)
      : options(input_options), workspace(import_workspace), sink(&edge_sink) {
    if (options.names) set_names(true);
  }

  void begin(Lines& file) { place = lines = &file; }
  // What a copy has seen and counted, as bytes, since it may be on another node.
  std::vector<std::byte> findings() const;
  void absorb(Bytes findings);

  // The first call decides, or else the first id.
  void set_names(bool names);
  bool has_names() const { return traits.ids == IdKind::kName; }
  // As the file has it. All files must agree, unless an option decides.
  void set_directed(bool directed);
  // Of a table. All must agree.
  void set_weighted(bool is_weighted);
  // `mark` is '.' or ','. It holds unless a weight has shown the other.
  void assume_decimal_mark(char mark) { likely_mark_ = mark; }
  // Adds to the account of how the graph was read.
  void say(const std::string& how);
  // For numbers that are not read because nothing says what they are. `flag` would make them weights.
  void doubt_weights(const std::string& which, const std::string& flag);
  bool reads_weights() const { return options.weights != Weights::kIgnored; }

  // Whether the user says that this stands for no id. Fails if it might, and the user has not said.
  bool is_gap(std::string_view text) const;
  Id id(std::string_view text);
  Id id(Number number);
  // For a format whose ids are any text.
  Id declared_id(std::string_view text);
  // 1, whatever the text, unless weights are read.
  double weight(std::string_view text);
  double weight(double value);
  bool is_zero(std::string_view entry) const;
  uint64_t count(std::string_view text, const char* what) const;
  // For formats whose vertices are 1 to `vertices`.
  void declare_vertices(uint64_t vertices);
  Id index(std::string_view text, uint64_t vertices) const;
  // The next line that is neither blank nor begins with one of `comment_marks`.
  bool next_content(std::string_view& line, std::string_view comment_marks) const;
  // Fails if the line, which begins with a comment's mark, could as well begin with a name.
  void check_plain_comment(std::string_view line) const;
  // At the end of the file.
  void check_total(uint64_t found, uint64_t promised, const char* what) const;

  [[noreturn]] void fail(const std::string& cause) const { place->fail(cause); }

  const InputOptions& options;
  const Workspace& workspace;
  EdgeSink* sink;
  Lines* lines = nullptr;
  const Place* place = nullptr;
  Traits traits{""};
  char delimiter = ' ';            // Of the table of edges.
  const ListSink* list = nullptr;  // If set, the vertices of a list go there, as they are written.
  uint64_t rows = 0;               // Of all tables, and those of them that were dropped for a gap.
  uint64_t gaps = 0;

 private:
  Id name(std::string_view text) const;
  void note_high_id(bool is_negative);

  bool kind_known_ = false;
  bool direction_known_ = false;
  std::optional<bool> is_weighted_;
  bool has_huge_id_ = false;
  char likely_mark_ = 0;
  char seen_mark_ = 0;
  uint64_t first_negative_line_ = UINT64_MAX;
};

}  // namespace bdgraph
