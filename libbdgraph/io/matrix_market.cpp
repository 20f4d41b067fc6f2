// Matrix Market: a banner, a line of sizes, and then one entry a line. Entry (i, j) is an edge from i to j.
#include "libbdgraph/io/formats.hpp"
#include "support/text.hpp"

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
  if (words.size() != 5 || words[1] != "matrix" || !is_among(words[2], "coordinate array") ||
      !is_among(words[3], "real double integer unsigned-integer pattern complex") ||
      !is_among(words[4], "general symmetric skew-symmetric hermitian")) {
    parser.fail(
        "a graph is a 'matrix coordinate' or a 'matrix array' of numbers or a pattern, general or symmetric");
  }
  const bool is_array = words[2] == "array";
  const bool is_complex = words[3] == "complex";
  if (is_complex && (is_array || parser.reads_weights()))
    parser.fail(is_array ? "a complex array is not a graph"
                         : "complex numbers are no weights; pass --unweighted");
  const bool weighted = words[3] != "pattern";
  const bool skew = words[4] == "skew-symmetric";
  const bool half_given = words[4] != "general";
  parser.set_directed(!half_given || skew);
  const bool mirror = half_given && parser.options.directed.value_or(skew);

  if (!parser.next_content(line, "%")) parser.fail("the file ends before its line of sizes");
  const uint64_t vertices = parser.count(next_word(line), "the number of rows");
  const uint64_t columns = parser.count(next_word(line), "the number of columns");
  const uint64_t on_diagonal = skew ? 0 : vertices;
  const uint64_t in_array = half_given ? vertices * (vertices - 1) / 2 + on_diagonal : vertices * vertices;
  const uint64_t promised = is_array ? in_array : parser.count(next_word(line), "the number of entries");
  if (columns != vertices) parser.fail("the matrix is not square, so it is not that of a graph");
  parser.declare_vertices(vertices);

  uint64_t entries = 0;
  // An array goes down each column, from the diagonal if half is given.
  const auto top_of = [&](uint64_t column) { return half_given ? column + (skew ? 1 : 0) : 1; };
  Id row{top_of(1) - 1};
  Id column{1};
  for (; parser.next_content(line, "%"); ++entries) {
    if (!is_array) {
      row = parser.index(next_word(line), vertices);
      column = parser.index(next_word(line), vertices);
    } else if (entries == promised) {
      parser.check_total(entries + 1, promised, "entries or more");
    } else if (++row.number > vertices) {
      row.number = top_of(++column.number);
    }
    const std::string_view value = weighted ? next_word(line) : "1";
    if (value.empty()) parser.fail("the entry has no value");
    if (is_complex) next_word(line);
    if (!trimmed(line).empty()) parser.fail("there is more after the entry: " + in_quotes(trimmed(line)));
    if (is_array && parser.is_zero(value)) continue;
    const double weight = parser.weight(value);
    parser.sink->edge(row, column, weight);
    if (!mirror || row == column) continue;
    const std::string opposite =
        value.starts_with('-') ? std::string(value.substr(1)) : std::string(1, '-').append(value);
    parser.sink->edge(column, row, skew ? parser.weight(opposite) : weight);
  }
  parser.check_total(entries, promised, "entries");
  return "Matrix Market";
}

}  // namespace bdgraph
