// Matrix Market: a banner, a line of sizes, and then one entry a line. Entry (i, j) is an edge from i to j.
#include "libbdgraph/base/text.hpp"
#include "libbdgraph/input/parser.hpp"

namespace bdgraph {

bool is_matrix_market(const Lines& lines) {
  for (std::string_view line : lines.sample()) {
    if (trimmed(line).empty()) continue;
    return is_among(lower_case(next_word(line)), "%%matrixmarket %matrixmarket");
  }
  return false;
}

std::string read_matrix_market(Parser& parser) {
  std::string_view line;
  if (!is_matrix_market(*parser.lines)) parser.lines->fail_at(1, "the %%MatrixMarket banner is missing");
  parser.next_content(line, "");
  const std::string banner = lower_case(line);
  const std::vector words = words_of(banner);
  if (words.size() != 5 || words[1] != "matrix" || words[2] != "coordinate" ||
      !is_among(words[3], "real double integer pattern") ||
      !is_among(words[4], "general symmetric skew-symmetric hermitian")) {
    parser.fail("a graph is a 'matrix coordinate' of real, integer or pattern entries, general or symmetric");
  }
  const bool weighted = words[3] != "pattern";
  const bool skew = words[4] == "skew-symmetric";
  const bool half_given = words[4] != "general";
  parser.traits.directed = !half_given || skew;
  const bool mirror = half_given && parser.options.directed.value_or(skew);

  if (!parser.next_content(line, "%")) parser.fail("the file ends before its line of sizes");
  const uint64_t vertices = parser.count(next_word(line), "the number of rows");
  const uint64_t columns = parser.count(next_word(line), "the number of columns");
  const uint64_t promised = parser.count(next_word(line), "the number of entries");
  if (columns != vertices) parser.fail("the matrix is not square, so it is not that of a graph");
  parser.declare_vertices(vertices);

  uint64_t entries = 0;
  for (; parser.next_content(line, "%"); ++entries) {
    const Id row = parser.index(next_word(line), vertices);
    const Id column = parser.index(next_word(line), vertices);
    const std::string_view value = weighted ? next_word(line) : "1";
    const double weight = parser.weight(value);
    if (!trimmed(line).empty()) parser.fail("there is more after the entry: " + in_quotes(trimmed(line)));
    parser.sink.edge(row, column, weight);
    if (!mirror || row == column) continue;
    const std::string opposite =
        value.starts_with('-') ? std::string(value.substr(1)) : std::string(1, '-').append(value);
    parser.sink.edge(column, row, skew ? parser.weight(opposite) : weight);
  }
  parser.check_total(entries, promised, "entries");
  return "Matrix Market";
}

}  // namespace bdgraph
