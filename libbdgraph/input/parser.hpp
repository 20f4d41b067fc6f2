// What the readers of all text formats share: ids, weights and counts, each checked.
#pragma once

#include "libbdgraph/input/edges.hpp"
#include "libbdgraph/input/lines.hpp"

namespace bdgraph {

struct Number {
  uint64_t bits;
  bool negative;
};

// A whole number of 64 bits, also as "12.0" or "1.2e+01". One with leading zeros is a name.
std::optional<Number> parse_id_number(std::string_view text);
// With a point or a comma, and perhaps not finite.
std::optional<double> parse_real(std::string_view text);
// Whether "1,234" might be one thousand and more.
bool may_be_grouped(std::string_view text);

class Parser {
 public:
  Parser(Lines* first_file, const InputOptions& input_options, EdgeSink& edge_sink)
      : lines(first_file), options(input_options), sink(edge_sink) {
    if (options.names) set_names(true);
  }

  // The first call decides, or else the first id.
  void set_names(bool names);
  // `mark` is '.' or ','. It holds unless a weight has shown the other.
  void assume_decimal_mark(char mark) { likely_mark_ = mark; }

  Id id(std::string_view text);
  double weight(std::string_view text);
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

  [[noreturn]] void fail(const std::string& cause) const { lines->fail(cause); }

  Lines* lines;
  const InputOptions& options;
  EdgeSink& sink;
  Traits traits{""};
  char delimiter = ' ';  // Of the table of edges.

 private:
  Id name(std::string_view text) const;

  bool kind_known_ = false;
  bool has_huge_id_ = false;
  char likely_mark_ = 0;
  char seen_mark_ = 0;
};

// Each reads the whole file, sets `traits.directed` as the file has it, and returns the format's name.
std::string read_table(Parser& parser);
std::string read_matrix_market(Parser& parser);
std::string read_metis(Parser& parser);
std::string read_dimacs(Parser& parser);
std::string read_adjacency(Parser& parser);
void read_vertex_list(Parser& parser);

bool is_matrix_market(const Lines& lines);
bool is_metis(const Lines& lines);
bool is_dimacs(const Lines& lines);

}  // namespace bdgraph
