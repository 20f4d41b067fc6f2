// An adjacency matrix as a table, with or without the names of its rows and columns. A zero is no edge.
#include <algorithm>

#include "libbdgraph/io/formats.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

// pandas leaves the corner empty, and R leaves it out. Nothing unless the rows have the same names.
Names names_of_columns(SampleRows rows) {
  if (rows.size() < 2 || rows[1].fields.size() < 3 || rows.size() > rows[1].fields.size()) return {};
  const size_t count = rows[1].fields.size() - 1;
  if (rows[0].fields.size() != count && rows[0].fields.size() != count + 1) return {};
  if (rows[0].fields.size() != count && parse_real(rows[0][0])) return {};
  const Names names = Names(rows[0].fields).last(count);
  for (size_t row = 1; row < rows.size(); ++row) {
    if (rows[row][0] != names[row - 1]) return {};
  }
  return names;
}

// A header over rows that have no names of their own.
Names names_above(SampleRows rows) {
  if (rows.size() < 2) return {};
  const Names names = rows[0].fields;
  const bool has_row_to_spare =
      rows.size() > names.size() ||
      (names.size() >= kSampleRows && names[2] == "2" && names.back() == std::to_string(names.size() - 1));
  return has_row_to_spare ||
                 !std::ranges::all_of(
                     names, [](const std::string& name) { return name.empty() || parse_real(name); })
             ? names
             : Names();
}

}  // namespace

// ",0,1" over two rows is also how pandas writes a list of two edges, which is the likelier.
bool is_matrix(const Parser& parser) {
  const std::vector<Row> rows = sample_table(parser, parser.options.delimiter).rows;
  const Names names = names_of_columns(rows);
  if (names.empty() || !parser.options.columns.empty() ||
      (names.size() <= 3 && names[0] == "0" &&
       !std::ranges::all_of(SampleRows(rows).subspan(1),
                            [&](const Row& row) { return parse_real(row[&row - rows.data()]) == 0; })))
    return false;
  return is_numeric(SampleRows(rows).subspan(1), 1) &&
         (rows.size() == names.size() + 1 || names.size() >= kSampleRows || !parser.lines->sample_is_all());
}

std::string read_matrix(Parser& parser) {
  const TableSample sample = sample_table(parser, parser.options.delimiter);
  const bool rows_have_names = !names_of_columns(sample.rows).empty();
  const Names names = rows_have_names ? names_of_columns(sample.rows) : names_above(sample.rows);
  const uint64_t vertices = !names.empty()        ? names.size()
                            : sample.rows.empty() ? 0
                                                  : sample.rows[0].fields.size();
  parser.set_directed(true);
  parser.set_names(!std::ranges::all_of(names, is_plain_number));
  if (names.empty()) parser.say("vertices are numbered from 0");
  const auto vertex = [&](uint64_t number) { return names.empty() ? Id{number} : parser.id(names[number]); };
  if (names.empty() && parser.has_names())
    parser.place->fail_at(0, "its vertices are numbers, so they cannot be read as names");

  Fields fields(sample.dialect);
  uint64_t row = 0;
  for (std::string_view record; next_record(*parser.lines, sample.dialect, record);) {
    if (sample.dialect.is_comment(record) || (!names.empty() && parser.lines->line <= sample.rows[0].line))
      continue;
    const std::span<const std::string_view> all = fields.split(record);
    if (fields.are_all_empty()) continue;
    if (row == vertices || all.size() != vertices + (rows_have_names ? 1 : 0))
      parser.fail("the matrix is not square");
    if (rows_have_names && all[0] != names[row])
      parser.fail("this row should be that of " + in_quotes(names[row]));
    parser.sink->vertex(vertex(row));
    for (uint64_t column = 0; column < vertices; ++column) {
      const std::string_view entry = all.last(vertices)[column];
      if (!entry.empty() && !parser.is_zero(entry))
        parser.sink->edge(vertex(row), vertex(column), parser.weight(entry));
    }
    ++row;
  }
  if (row != vertices) parser.fail("the matrix is not square; it may be cut short");
  return "adjacency matrix";
}

}  // namespace bdgraph
