// Lists that begin each line with a vertex: adjacency lists, Cytoscape's SIF, and files of vertices.
#include <algorithm>

#include "libbdgraph/io/formats.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

std::string_view comment_marks(const Parser& parser) { return parser.options.no_comments ? "" : "#%"; }

// The option's, or else the first that the file has. A name may have blanks if it may in the edges.
char delimiter_of(const Parser& parser) {
  if (parser.options.delimiter) return *parser.options.delimiter;
  for (std::string_view line : parser.lines->sample()) {
    if (starts_with_any(line, comment_marks(parser))) continue;
    // A later column may have either in its text.
    const std::string_view first = parser.has_names() ? line : next_word(line);
    if (const size_t at = first.find_first_of("\t;,"); at != std::string_view::npos) return first[at];
  }
  return parser.traits.ids == IdKind::kName ? parser.delimiter : ' ';
}

// Where the vertex ends in "1:2,3", "a: b, c" and "1 : 2 3". A name such as a URL may have a colon of its
// own.
std::optional<size_t> colon_after_vertex(std::string_view line) {
  const size_t colon = line.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view head = trimmed(line.substr(0, colon));
  const bool stands_apart = colon + 1 == line.size() || is_blank(line[colon + 1]);
  const bool is_one_word = head.find_first_of(" \t,;\"") == std::string_view::npos;
  return parse_id_number(head) || (stands_apart && is_one_word) ? std::optional(colon) : std::nullopt;
}

// Calls visit(fields) for each record from `first_line` on.
template <class Visit>
void for_each_record(Parser& parser, char delimiter, uint64_t first_line, bool may_have_colons, Visit visit) {
  const Dialect dialect{delimiter, parser.lines->terminator(), !parser.options.no_comments};
  Fields as_in_file(dialect);
  Fields by_blanks({' '});
  std::string plain;
  for (std::string_view record; next_record(*parser.lines, dialect, record);) {
    if (parser.lines->line < first_line) continue;
    if (dialect.is_comment(record)) {
      parser.check_plain_comment(trimmed(record));
      continue;
    }
    const std::optional colon = may_have_colons ? colon_after_vertex(record) : std::nullopt;
    if (colon) {
      plain.assign(record)[*colon] = ' ';
      std::ranges::replace_if(
          plain, [](char c) { return c == ',' || c == ';'; }, ' ');
    }
    Fields& fields = colon ? by_blanks : as_in_file;
    fields.split(colon ? plain : record);
    if (!fields.are_all_empty()) visit(std::as_const(fields));
  }
}

// The neighbours begin at that field.
void read_neighbours(Parser& parser, char delimiter, size_t first) {
  const bool may_have_colons = first == 1 && !parser.options.delimiter;
  for_each_record(parser, delimiter, parser.options.skip.value_or(0) + 1, may_have_colons,
                  [&](const Fields& fields) {
                    if (fields.has_stray_quote()) parser.fail("a quote is not closed where its field ends");
                    const std::span<const std::string_view> all = fields.all();
                    if (first > 1 && all.size() == first)
                      parser.fail("a line of SIF has a vertex alone, or also a relation and its targets");
                    if (parser.is_gap(all[0]))
                      return static_cast<void>(parser.gaps += all.size() - std::min(all.size(), first));
                    const Id from = parser.id(all[0]);
                    parser.sink->vertex(from);
                    for (const std::string_view field : all.subspan(std::min(all.size(), first))) {
                      if (field.empty()) continue;
                      parser.is_gap(field) ? static_cast<void>(++parser.gaps)
                                           : parser.sink->edge(from, parser.id(field), 1);
                    }
                  });
}

bool is_header_of_vertices(SampleRows rows, const Parser& parser) {
  const Row& first = rows[0];
  const SampleRows body = rows.subspan(1);
  if (parse_id_number(first[0])) return false;
  if (find_id_column(first.fields) || (is_index_name(first[0]) && first.fields.size() > 1) ||
      lower_case(first[0]) == "name")
    return true;
  for (size_t column = 0; column < first.fields.size(); ++column) {
    if (is_numeric(body, column) && !parse_real(first[column]) && !first[column].empty() &&
        !looks_missing(first[column]))
      return true;
  }
  if (body.empty()) return false;
  const bool has_digits = first[0].find_first_of("0123456789") != kNowhere;
  if (!has_digits && is_common_name(first[0])) return true;
  if (body.size() < 2 || !stands_out(rows, {0})) return false;
  parser.place->fail_at(
      first.line, in_quotes(first.text) +
                      " may be a header; call the column 'id' if so, and put a line 'id' above it if not");
}

// They are known only by a header below them that has several columns and names that of the ids.
SampleRows without_titles(SampleRows rows) {
  constexpr size_t kMostTitles = 5;
  for (size_t row = 0; row < std::min(rows.size(), kMostTitles + 1) && !parse_id_number(rows[row][0]);
       ++row) {
    if (rows[row].fields.size() > 1 && lower_case(rows[row][0]) == "id") return rows.subspan(row);
    if (find_id_column(rows[row].fields)) break;
  }
  return rows;
}

// A list of some vertices mostly has one column, in which a name may have blanks or commas. Blanks divide it
// only if it is like a result, with an id and its values on each line.
char delimiter_of_choice(const Parser& parser) {
  constexpr char kNoDelimiter = '\x1f';
  const auto is_vertex = parser.list->is_vertex;
  const std::vector<Row> lines = sample_table(parser, kNoDelimiter).rows;
  const SampleRows body = SampleRows(lines).subspan(lines.size() > 1 ? 1 : 0);
  if (std::ranges::any_of(body, [&](const Row& line) { return is_vertex(line[0]); })) return kNoDelimiter;
  for (const char delimiter : {'\t', ';', ','}) {
    if (std::ranges::any_of(lines, [&](const Row& line) { return has_outside_quotes(line.text, delimiter); }))
      return delimiter;
  }
  const auto has_values = [&](const Row& row) {
    return row.fields.size() > 1 &&
           std::ranges::all_of(std::span(row.fields).subspan(1), [&](const std::string& field) {
             return parse_real(field) || is_vertex(field);
           });
  };
  const std::vector<Row> rows = sample_table(parser, ' ').rows;
  return std::ranges::all_of(SampleRows(rows).subspan(rows.size() > 1 ? 1 : 0), has_values) ? ' '
                                                                                            : kNoDelimiter;
}

// pandas writes its index with no name, be it row numbers or the ids.
void check_index(SampleRows rows, const Parser& parser) {
  if (rows[0].fields.size() < 2 || !is_index_name(rows[0][0]) || find_id_column(rows[0].fields)) return;
  for (size_t row = 1; row < rows.size(); ++row) {
    if (rows[row][0] != std::to_string(row - 1) && rows[row][0] != std::to_string(row))
      parser.place->fail_at(rows[0].line, "the ids may be in the first column or in " +
                                              in_quotes(rows[0][1]) + "; call theirs 'id'");
  }
}

void note_weights(SampleRows rows, bool has_header, size_t ids, std::optional<size_t> weights,
                  Parser& parser) {
  const std::string& file = parser.place->file;
  if (weights && has_header) return parser.say("weights in 'weight'");
  if (weights) return parser.traits.notes.push_back("the second column of " + file + " is taken for weights");
  for (size_t column = 0; has_header && column < rows[0].fields.size(); ++column) {
    if (column != ids && !is_index_name(rows[0][column]) && is_numeric(rows.subspan(1), column))
      return parser.traits.notes.push_back("the vertices of " + file + " count alike; to weigh them by " +
                                           in_quotes(rows[0][column]) + ", call it 'weight'");
  }
}

}  // namespace

std::string read_adjacency(Parser& parser) {
  parser.set_directed(true);
  read_neighbours(parser, delimiter_of(parser), 1);
  return "adjacency list";
}

// Names may have spaces if the file has any tab.
std::string read_sif(Parser& parser) {
  parser.set_directed(true);
  read_neighbours(
      parser, parser.options.delimiter.value_or(parser.lines->rest().find('\t') != kNowhere ? '\t' : ' '), 2);
  return "SIF";
}

uint64_t read_vertex_list(Parser& parser) {
  const ListSink* list = parser.list;
  const char delimiter = list != nullptr ? delimiter_of_choice(parser) : delimiter_of(parser);
  const std::vector<Row> sample = sample_table(parser, delimiter).rows;
  const SampleRows rows = without_titles(sample);
  size_t column = 0;
  std::optional<size_t> weights;
  const bool has_header =
      !rows.empty() && (list == nullptr || !list->is_vertex(rows[0][0]) || find_id_column(rows[0].fields)) &&
      is_header_of_vertices(rows, parser);
  if (has_header) {
    column = choose_id_column(rows[0].fields, SampleRows(rows).subspan(1), parser);
    const bool has_row_names = rows.size() > 1 && rows[1].fields.size() == rows[0].fields.size() + 1 &&
                               rows[0].text.starts_with('"');
    parser.say("vertices in " + in_quotes(rows[0][column]) + " of " + parser.place->file);
    if (list != nullptr) check_index(rows, parser);
    column += has_row_names ? 1 : 0;
    if ((weights = find_column(rows[0].fields, "weight")) && has_row_names) ++*weights;
  } else if (list != nullptr && !rows.empty()) {
    parser.say("no header");
    if (rows.size() == 1 && rows[0].fields.size() > 2) parser.fail("a list has one vertex a line");
    if (rows[0].fields.size() == 2 && is_numeric(rows, 1)) weights = 1;
  }
  if (list != nullptr && list->reads_weights && !rows.empty())
    note_weights(rows, has_header, column, weights, parser);
  uint64_t count = 0;
  for_each_record(parser, delimiter, has_header ? rows[0].line + 1 : 1, false, [&](const Fields& fields) {
    if (has_header && std::ranges::equal(fields.all(), rows[0].fields)) return;
    if (fields.has_stray_quote(column)) parser.fail("a quote is not closed where its field ends");
    const auto field = [&](size_t place) { return place < fields.all().size() ? fields.all()[place] : ""; };
    if (list != nullptr) {
      list->add(field(column), weights ? parser.weight(field(*weights)) : 1);
    } else if (!parser.is_gap(field(column))) {
      parser.sink->listed_vertex(parser.id(field(column)));
    }
    ++count;
  });
  return count;
}

}  // namespace bdgraph
