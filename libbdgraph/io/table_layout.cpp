#include "libbdgraph/io/table_layout.hpp"

#include <algorithm>
#include <map>

#include "support/text.hpp"

namespace bdgraph {
namespace {

// So many rows of one kind show that a first row of another is a header.
constexpr size_t kRowsToBeSure = 8;

template <class Test>
size_t count_rows(SampleRows rows, Test test) {
  return std::ranges::count_if(rows, test);
}

TableSample split_sample(const Parser& parser, char delimiter) {
  const Lines& lines = *parser.lines;
  const uint64_t skipped = parser.options.skip.value_or(0);
  TableSample sample{{delimiter, lines.terminator(), !parser.options.no_comments,
                      lines.first_content("#%").starts_with('(')},
                     {}};
  Fields fields(sample.dialect);
  std::string_view text = lines.rest();
  text = text.substr(0, lines.is_drained() || text.find(lines.terminator()) == kNowhere
                            ? kNowhere
                            : text.rfind(lines.terminator()));
  std::string_view record;
  for (uint64_t before = 0, line = 0;
       sample.rows.size() < kSampleRows + skipped && sample.dialect.take_record(text, true, record, line);
       before = line) {
    if (sample.dialect.is_comment(record)) continue;
    Row row{before + 1, std::string(record)};
    sample.has_attributes |= !cut_attributes(record).empty();
    fields.split(record);
    row.fields.assign(fields.all().begin(), fields.all().end());
    // The sample's last row may end within its quotes.
    if (!fields.are_all_empty() && !(fields.has_stray_quote() && text.empty() && !lines.is_drained()))
      sample.rows.push_back(std::move(row));
  }
  return sample;
}

// The commonest number of fields, or of those the one that comes last, since titles come first.
size_t usual_width(SampleRows rows) {
  std::map<size_t, size_t> counts;
  size_t width = 0;
  for (const Row& row : rows) {
    if (++counts[row.fields.size()] >= counts[width]) width = row.fields.size();
  }
  return width;
}

// As "ATL ORD 1,5" does, when it is split at blanks.
bool ends_with_only_comma(const Row& row) {
  return row.fields.size() >= 3 && parse_real(row.fields.back()) &&
         row.text.find(',') >= row.text.rfind(row.fields.back());
}

// The one that sets off a header's ends, or gives most lines two numbers, as "1 2 0,5" has with blanks. Else
// the first that most lines have.
char find_delimiter(const Parser& parser) {
  if (const std::string_view first = parser.lines->first_content("#%");
      first.starts_with('(') && first.find(") (") != kNowhere)
    return ' ';
  char by_numbers = 0;
  char by_fields = 0;
  size_t best = 0;
  for (const char delimiter : {'\t', ';', ',', '|', ' '}) {
    const TableSample sample = split_sample(parser, delimiter);
    const SampleRows rows{
        std::ranges::upper_bound(sample.rows, parser.options.skip.value_or(0), {}, &Row::line),
        sample.rows.end()};
    if (delimiter != ' ' && !rows.empty() && find_named_ends(rows[0].fields)) return delimiter;
    const size_t pairs =
        count_rows(rows, [](const Row& row) { return parse_id_number(row[0]) && parse_id_number(row[1]); });
    if (pairs > std::max(best, rows.size() / 4)) {
      by_numbers = delimiter;
      best = pairs;
    }
    const auto is_divided = [&](const Row& row) { return has_outside_quotes(row.text, delimiter); };
    if (by_fields == 0 && usual_width(rows) >= 2 && count_rows(rows, is_divided) > 0) by_fields = delimiter;
    if (delimiter == ' ' && by_fields == ',' && 2 * count_rows(rows, ends_with_only_comma) > rows.size())
      by_fields = ' ';
  }
  return by_numbers != 0 ? by_numbers : by_fields != 0 ? by_fields : ' ';
}

bool reappears(const Row& row, SampleRows later) {
  const auto has = [&](const Row& other) {
    return other.text != row.text &&
           (other[0] == row[0] || other[1] == row[0] || other[0] == row[1] || other[1] == row[1]);
  };
  return count_rows(later, has) > 0;
}

// pandas numbers the columns that have no names. Without its index, only ids that are names give that away.
bool is_pandas_header(const Row& row, SampleRows body) {
  const size_t first = row[0].empty() ? 1 : 0;
  for (size_t column = first; column < row.fields.size(); ++column) {
    if (row[column] != std::to_string(column - first)) return false;
  }
  return row.fields.size() >= first + 2 &&
         (first == 1 || (!is_numeric(body, 0) && !is_numeric(body, 1) && !reappears(row, body)));
}

// Among names: whether a first row as wide as the others is a header.
bool is_header_of_names(SampleRows rows, const Parser& parser) {
  const Row& row = rows.front();
  const SampleRows body = rows.subspan(1);
  if (count_rows(body, [&](const Row& other) { return other.text == row.text; }) > 0 &&
      stands_out(rows, {0, 1}))
    return true;
  const auto stem = [](std::string_view name) { return name.substr(0, name.find_first_of("0123456789")); };
  const bool is_numbered_like_others =
      stem(row[0]) != row[0] && count_rows(body, [&](const Row& other) {
                                  return other.text != row.text && stem(other[0]) == stem(row[0]);
                                }) > 0;
  if (is_numbered_like_others) return false;
  if (is_common_name(row[0]) && is_common_name(row[1])) return true;
  if (is_among(lower_case(row[0]).append(",").append(lower_case(row[1])), "u,v i,j v1,v2 _c0,_c1 _1,_2"))
    return true;
  if (body.size() < 2 || !stands_out(rows, {0, 1})) return false;
  if (body.size() >= kRowsToBeSure) return true;
  parser.place->fail_at(row.line, in_quotes(row.text) + " may be a header; pass --skip " +
                                      std::to_string(row.line) + " if so, and --skip " +
                                      std::to_string(row.line - 1) + " if it is an edge");
}

// Whether the first of the rows is a title or a header. A damaged edge must not pass for one.
bool is_preamble(SampleRows rows, const Parser& parser) {
  const Row& row = rows.front();
  const SampleRows body = rows.subspan(1);
  const auto is_named = [&](const std::string& name) {
    return !parse<uint64_t>(name) && std::ranges::find(row.fields, name) != row.fields.end();
  };
  if (find_named_ends(row.fields) || std::ranges::any_of(parser.options.columns, is_named)) return true;
  if (body.empty()) return false;
  if (is_pandas_header(row, body)) return true;
  if (parse_real(row[0]) || (parse_real(row[1]) && is_numeric(body, 1)) || looks_missing(row[0]))
    return false;
  if (is_numeric(body, 0) && is_numeric(body, 1)) return true;
  if (reappears(row, body)) return false;
  const size_t width = usual_width(rows);
  // An edge whose first name has a blank ends with a vertex.
  if (row.fields.size() > width &&
      reappears({row.line, row.text, {row.fields.back(), row.fields.back()}}, body))
    return false;
  if (row.fields.size() != width || row[0].empty()) return true;
  if (row[1].empty()) return !parser.options.missing;
  for (size_t column = 0; column < width; ++column) {
    if (is_numeric(body, column) && !parse_real(row[column]) && !row[column].empty() &&
        !looks_missing(row[column]))
      return true;
  }
  return is_header_of_names(rows, parser);
}

// SNAP and NumPy put the names in the last comment before the edges.
std::vector<std::string> names_in_comment(const Lines& lines, const Row& first, const Dialect& dialect) {
  if (first.line < 2 || first.line > lines.sample().size() ||
      !dialect.is_comment(lines.sample()[first.line - 2]))
    return {};
  for (const char delimiter : {dialect.delimiter, ' '}) {
    Fields fields({delimiter});
    fields.split(trimmed(lines.sample()[first.line - 2]).substr(1));
    std::vector<std::string> names(fields.all().begin(), fields.all().end());
    if (names.size() == first.fields.size() && find_named_ends(names)) return names;
  }
  return {};
}

// As many as the first edge has fields, or none if the row was only a title.
std::vector<std::string> names_in(const Row& header, SampleRows body, const Parser& parser) {
  std::vector<std::string> names = header.fields;
  const size_t width = body[0].fields.size();
  const auto filled = [](const Row& row) { return row.fields.size() - (row.fields.back().empty() ? 1 : 0); };
  if (names.size() != width && filled(header) != filled(body[0])) {
    // R leaves the names of the rows out of the header, and quotes them unless it is told not to.
    const bool has_row_names = names.size() + 1 == width && width > 2 &&
                               ((header.text.starts_with('"') && body[0].text.starts_with('"')) ||
                                (body.size() > 1 && body[0][0] == "1" && body[1][0] == "2" &&
                                 (names[0] == "V1" || find_named_ends(names))));
    if (has_row_names) {
      names.emplace(names.begin());
    } else if (parser.options.columns.empty() &&
               (find_named_ends(names) || (names.size() + 1 == width && is_common_name(names[0])))) {
      parser.place->fail_at(body[0].line, "the line has " + counted(width, "column") +
                                              ", but the header has " + std::to_string(names.size()) +
                                              "; pass --columns with their numbers");
    } else {
      return {};
    }
  }
  names.resize(std::max<size_t>(width, 2));
  return names;
}

// NetworkX does not quote a name that has blanks.
void check_networkx_rows(const TableSample& sample, const Parser& parser) {
  for (const Row& row : sample.rows) {
    std::string_view text = row.text;
    if (sample.dialect.delimiter == ' ' && row.fields.size() > 2 && !cut_attributes(text).empty()) {
      parser.place->fail_at(row.line,
                            "there are more than two words before the {; if names have blanks, write the "
                            "file with another delimiter, and if not, pass --columns 1,2");
    }
  }
}

// As Markdown and psql draw below a header.
bool is_rule(const Row& row) {
  return row.text.find("--") != kNowhere && row.text.find_first_not_of("-|+: \t") == kNowhere;
}

void tell_parser(const TableLayout& layout, SampleRows body, Parser& parser) {
  const auto is_name = [&](std::string_view text) {
    const bool is_gap = parser.options.missing ? parser.is_gap(text) : looks_missing(text);
    return !parse_id_number(text) && !is_gap;
  };
  const auto has_name = [&](const Row& row) {
    return is_name(row[layout.columns.ends[0]]) || is_name(row[layout.columns.ends[1]]);
  };
  parser.set_names(layout.columns.has_prefixes() ||
                   2 * count_rows(body, has_name) + (has_name(body[0]) ? 1 : 0) > body.size());
  const auto has_decimal_comma = [&](const Row& row) {
    const std::string_view weight = row[layout.columns.weight.value_or(SIZE_MAX)];
    return weight.find(',') != kNowhere && !may_be_grouped(weight);
  };
  if (layout.dialect.delimiter == ';' || count_rows(body, has_decimal_comma) > 0)
    parser.assume_decimal_mark(',');
}

}  // namespace

TableSample sample_table(const Parser& parser, std::optional<char> delimiter) {
  return split_sample(parser, delimiter ? *delimiter : find_delimiter(parser));
}

bool stands_out(SampleRows rows, std::initializer_list<size_t> columns) {
  const auto signs = [](std::string_view text) {
    const auto has = [&](const char* characters) {
      return text.find_first_of(characters) != kNowhere ? 1U : 0U;
    };
    return has("0123456789") | has("@/.") << 1 | (1 - has("abcdefghijklmnopqrstuvwxyz")) << 2;
  };
  unsigned in_all_but_first = 7;
  for (const Row& row : rows) {
    for (const size_t column : columns)
      in_all_but_first &= row.text == rows[0].text ? ~signs(row[column]) : signs(row[column]);
  }
  return in_all_but_first != 0 &&
         count_rows(rows, [&](const Row& row) { return row.text != rows[0].text; }) > 0;
}

std::string_view cut_attributes(std::string_view& line) {
  const std::string_view whole = trimmed(line);
  const size_t open = whole.ends_with('}') ? whole.find('{') : kNowhere;
  if (open == 0 || open == kNowhere || (whole[open + 1] != '}' && whole[open + 1] != '\'')) return {};
  line = whole.substr(0, open - 1);
  return whole.substr(open);
}

TableLayout find_layout(Parser& parser, const TableCustoms& customs,
                        const std::optional<TableLayout>& earlier) {
  const InputOptions& options = parser.options;
  const TableSample sample = sample_table(parser, options.delimiter);
  if (options.columns.empty()) check_networkx_rows(sample, parser);
  const bool follows_on = earlier && earlier->columns.count != 0 && !options.skip && !sample.rows.empty() &&
                          sample.dialect.delimiter == earlier->dialect.delimiter &&
                          sample.rows[0].fields.size() == earlier->columns.count &&
                          !find_named_ends(sample.rows[0].fields) &&
                          (parser.has_names() || parse_id_number(sample.rows[0][earlier->columns.ends[0]]));
  if (follows_on) {
    TableLayout same = *earlier;
    same.dialect.terminator = sample.dialect.terminator;
    same.first_line = 1;
    return same;
  }

  SampleRows body = sample.rows;
  // A line that names the ends is the header. Whatever follows it is an edge, unless --skip says not.
  const Row* header = nullptr;
  uint64_t last_title = 0;
  for (bool is_sure = false; !body.empty(); body = body.subspan(1)) {
    if (options.skip ? body[0].line > *options.skip : is_sure || !is_preamble(body, parser)) break;
    const bool has_units = header != nullptr && body[0][0].empty() && body[0][1].empty();
    if (!is_sure && !has_units) header = body.data();
    last_title = body[0].line;
    is_sure = is_sure || find_named_ends(header->fields) ||
              (body.size() > 1 && is_common_name(body[0][0]) && is_common_name(body[0][1]) &&
               body[0].fields.size() == body[1].fields.size());
  }
  if (header != nullptr && !options.skip && !body.empty() && is_rule(body[0])) {
    last_title = body[0].line;
    body = body.subspan(1);
  }
  TableLayout layout{sample.dialect,
                     1 + options.skip.value_or(last_title),
                     header != nullptr ? header->text : "",
                     {},
                     sample.has_attributes};
  if (header != nullptr && !options.skip) {
    const std::string last = std::to_string(last_title);
    parser.say(last_title == sample.rows[0].line ? "line " + last + " is a header"
                                                 : "lines up to " + last + " are titles");
  }
  std::vector<Row> edges;
  std::ranges::copy_if(body, std::back_inserter(edges),
                       [&](const Row& row) { return row.text != layout.header; });
  if (edges.empty()) return layout;

  const std::vector<std::string> names = header != nullptr
                                             ? names_in(*header, edges, parser)
                                             : names_in_comment(*parser.lines, edges[0], layout.dialect);
  TableCustoms own = customs;
  if (layout.has_attributes) own.third = TableCustoms::Third::kNoWeight;
  layout.columns = choose_columns(names, edges, own, parser);
  tell_parser(layout, edges, parser);
  if (parser.has_names() && header == nullptr && names.empty() && !options.skip && !layout.has_attributes &&
      !reappears(edges[0], SampleRows(edges).subspan(1))) {
    const std::string line = std::to_string(edges[0].line);
    parser.traits.notes.push_back(
        "line " + line + " is read as an edge from " + in_quotes(edges[0][layout.columns.ends[0]]) + " to " +
        in_quotes(edges[0][layout.columns.ends[1]]) + "; if it is a header, pass --skip " + line);
  }
  return layout;
}

}  // namespace bdgraph
