#include "libbdgraph/input/table_layout.hpp"

#include <algorithm>
#include <map>

#include "libbdgraph/base/text.hpp"

namespace bdgraph {
namespace {

constexpr size_t kSampleRows = 500;
constexpr std::string_view kSourceNames =
    "source src from origin start startid head tail node1 vertex1 id1 fromnodeid sourceid srcid fromid "
    "fromnode "
    "sourcenode startnode sender";
constexpr std::string_view kTargetNames =
    "target dst dest to destination end endid head tail node2 vertex2 id2 tonodeid targetid dstid toid "
    "tonode "
    "targetnode endnode receiver";
constexpr std::string_view kWeightNames = "weight weights w cost distance dist length";
constexpr std::string_view kNotWeightNames =
    "time timestamp ts unixts date datetime createdat year id edgeid userid key label type";

struct Row {
  uint64_t line;
  std::string_view text;
  std::vector<std::string> fields = {};

  std::string_view operator[](size_t column) const {
    return column < fields.size() ? fields[column] : std::string_view();
  }
};
using Rows = std::span<const Row>;

template <class Test>
size_t count_rows(Rows rows, Test test) {
  return std::ranges::count_if(rows, test);
}

bool is_numeric(Rows rows, size_t column) {
  const size_t filled = count_rows(rows, [&](const Row& row) { return !row[column].empty(); });
  const size_t numbers =
      count_rows(rows, [&](const Row& row) { return parse_real(row[column]).has_value(); });
  return numbers > 0 && 2 * numbers >= filled;
}

// Rows whose fields are all empty are left out. One with a bad quote keeps its place, with no fields.
std::vector<Row> split_rows(Rows rows, char delimiter) {
  std::vector<Row> split;
  Fields fields(delimiter);
  for (const Row& row : rows) {
    if (!fields.split(row.text)) {
      split.push_back(row);
    } else if (!std::ranges::all_of(fields.all(), &std::string_view::empty)) {
      split.push_back({row.line, row.text, {fields.all().begin(), fields.all().end()}});
    }
  }
  return split;
}

// The commonest number of fields, or of those the one that comes last, since titles come first.
size_t usual_width(Rows rows) {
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

// The one that gives most lines two numbers, as "1 2 0,5" has with blanks. Else the first that most lines
// have.
char find_delimiter(Rows sample) {
  char by_numbers = 0;
  char by_fields = 0;
  size_t best = sample.size() / 4;
  for (const char delimiter : {'\t', ';', ',', '|', ' '}) {
    const std::vector<Row> rows = split_rows(sample, delimiter);
    const size_t pairs =
        count_rows(rows, [](const Row& row) { return parse_id_number(row[0]) && parse_id_number(row[1]); });
    if (pairs > best) {
      by_numbers = delimiter;
      best = pairs;
    }
    if (by_fields == 0 && usual_width(rows) >= 2) by_fields = delimiter;
    if (delimiter == ' ' && by_fields == ',' && 2 * count_rows(rows, ends_with_only_comma) > rows.size())
      by_fields = ' ';
  }
  return by_numbers != 0 ? by_numbers : by_fields != 0 ? by_fields : ' ';
}

// "Source Id", ":START_ID" and "node_1" lose all but their letters and digits.
std::string plain_name(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase_if(plain, [](char c) { return !(c >= 'a' && c <= 'z') && !(c >= '0' && c <= '9'); });
  return plain;
}

std::optional<size_t> find_column(const Row& header, std::string_view names, size_t other_than = SIZE_MAX) {
  for (size_t column = 0; column < header.fields.size(); ++column) {
    if (column != other_than && is_among(plain_name(header[column]), names)) return column;
  }
  return std::nullopt;
}

std::optional<std::pair<size_t, size_t>> find_ends(const Row& header) {
  const std::optional source = find_column(header, kSourceNames);
  const std::optional target = source ? find_column(header, kTargetNames, *source) : std::nullopt;
  if (!target) return std::nullopt;
  return std::pair(*source, *target);
}

bool reappears(const Row& row, Rows later) {
  const auto has = [&](const Row& other) {
    return other[0] == row[0] || other[1] == row[0] || other[0] == row[1] || other[1] == row[1];
  };
  return count_rows(later, has) > 0;
}

// Whether the first of the rows is a title or a header. A damaged edge must not pass for one.
bool is_preamble(Rows rows, const InputOptions& options) {
  const Row& row = rows.front();
  const Rows body = rows.subspan(1);
  const auto is_named = [&](const std::string& name) {
    return !parse<uint64_t>(name) && std::ranges::find(row.fields, name) != row.fields.end();
  };
  if (find_ends(row) || std::ranges::any_of(options.columns, is_named)) return true;
  if (body.empty() || row.fields.empty() || parse_real(row[0]) || (parse_real(row[1]) && is_numeric(body, 1)))
    return false;
  if (is_numeric(body, 0) && is_numeric(body, 1)) return true;
  if (reappears(row, body)) return false;
  const size_t width = usual_width(rows);
  if (row.fields.size() != width || row[0].empty() || row[1].empty()) return true;
  for (size_t column = 0; column < width; ++column) {
    if (is_numeric(body, column) && !parse_real(row[column])) return true;
  }
  return false;
}

void take_given_columns(TableLayout& layout, const Row* header, const Parser& parser) {
  std::vector<size_t> chosen;
  for (const std::string& name : parser.options.columns) {
    size_t column = parse<uint64_t>(name).value_or(0) - 1;
    if (header != nullptr && !parse<uint64_t>(name)) {
      column = std::ranges::find(header->fields, name) - header->fields.begin();
    }
    if (column >= layout.columns)
      parser.lines->fail_at(layout.first_line, "there is no column " + in_quotes(name));
    chosen.push_back(column);
  }
  layout.source = chosen[0];
  layout.target = chosen[1];
  if (chosen.size() > 2) layout.weight = chosen[2];
}

void guess_columns(TableLayout& layout, const Row* header, Rows body, Parser& parser) {
  if (header != nullptr) {
    // A first column with no name holds the numbers of the rows.
    const size_t first = (*header)[0].empty() && !(*header)[1].empty() && layout.columns > 2 ? 1 : 0;
    std::tie(layout.source, layout.target) = find_ends(*header).value_or(std::pair(first, first + 1));
    layout.weight = find_column(*header, kWeightNames);
    if (layout.weight == layout.source || layout.weight == layout.target) layout.weight.reset();
  }
  const size_t next = std::max(layout.source, layout.target) + 1;
  if (layout.weight || layout.has_attributes || next >= layout.columns) return;
  if (header != nullptr && is_among(plain_name((*header)[next]), kNotWeightNames)) return;
  if (is_numeric(body, next)) {
    layout.weight = next;
  } else if (layout.delimiter == ' ' && header == nullptr) {
    parser.lines->fail_at(layout.first_line, "the third column, " + in_quotes(body[0][next]) +
                                                 ", is not a weight; pass --columns 1,2 to ignore it");
  }
}

void note_columns(const TableLayout& layout, const Row* header, Parser& parser) {
  const auto name = [&](size_t column) {
    return header != nullptr ? in_quotes((*header)[column]) : "column " + std::to_string(column + 1);
  };
  if (layout.columns == 2 || (header == nullptr && layout.columns == 3 && layout.weight)) return;
  parser.traits.notes.push_back("edges go from " + name(layout.source) + " to " + name(layout.target) +
                                (layout.weight ? ", with the weight in " + name(*layout.weight) : "") +
                                "; --columns chooses others");
}

void tell_parser(const TableLayout& layout, Rows body, Parser& parser) {
  const auto has_name = [&](const Row& row) {
    return !parse_id_number(row[layout.source]) || !parse_id_number(row[layout.target]);
  };
  parser.set_names(2 * count_rows(body, has_name) + (has_name(body[0]) ? 1 : 0) > body.size());
  const auto has_decimal_comma = [&](const Row& row) {
    const std::string_view weight = row[layout.weight.value_or(SIZE_MAX)];
    return weight.find(',') != std::string_view::npos && !may_be_grouped(weight);
  };
  if (layout.delimiter == ';' || count_rows(body, has_decimal_comma) > 0) parser.assume_decimal_mark(',');
}

}  // namespace

std::string_view cut_attributes(std::string_view& line) {
  const std::string_view whole = trimmed(line);
  const size_t open = whole.ends_with('}') ? whole.find('{') : std::string_view::npos;
  if (open == 0 || open == std::string_view::npos || (whole[open + 1] != '}' && whole[open + 1] != '\''))
    return {};
  line = whole.substr(0, open - 1);
  return whole.substr(open);
}

TableLayout find_layout(Parser& parser) {
  const InputOptions& options = parser.options;
  TableLayout layout;
  std::vector<Row> sample;
  uint64_t number = 0;
  for (std::string_view line : parser.lines->sample()) {
    ++number;
    if (trimmed(line).empty() || (!options.no_comments && starts_with_any(line, "#%"))) continue;
    layout.has_attributes |= !cut_attributes(line).empty();
    sample.push_back({number, line});
    if (number > options.skip.value_or(0) + kSampleRows && sample.size() >= kSampleRows) break;
  }
  const auto is_skipped = [&](const Row& row) { return row.line <= options.skip.value_or(0); };
  layout.delimiter = options.delimiter
                         ? *options.delimiter
                         : find_delimiter({std::ranges::find_if_not(sample, is_skipped), sample.end()});
  const std::vector<Row> rows = split_rows(sample, layout.delimiter);

  Rows body = rows;
  // A line that names the ends is the header. Whatever follows it is an edge, unless --skip says not.
  const Row* header = nullptr;
  for (bool is_sure = false; !body.empty(); body = body.subspan(1)) {
    if (options.skip ? !is_skipped(body[0]) : is_sure || !is_preamble(body, options)) break;
    if (!is_sure) is_sure = find_ends(*(header = body.data())).has_value();
  }
  layout.first_line = 1 + options.skip.value_or(header != nullptr ? header->line : 0);
  if (header != nullptr && !options.skip) {
    const std::string last = std::to_string(header->line);
    parser.traits.notes.push_back(header == rows.data() ? "line " + last + " is skipped as a header"
                                                        : "lines up to " + last + " are skipped as titles");
  }
  if (body.empty()) return layout;

  const uint64_t past_preamble = std::exchange(layout.first_line, body[0].line);
  layout.columns = std::max<size_t>(body[0].fields.size(), 2);
  const auto filled = [](const Row& row) {
    return row.fields.size() - (row[row.fields.size() - 1].empty() ? 1 : 0);
  };
  if (header != nullptr && header->fields.size() != layout.columns && filled(*header) != filled(body[0])) {
    if (find_ends(*header) && options.columns.empty() && !body[0].fields.empty()) {
      parser.lines->fail_at(
          body[0].line, "the line has " + counted(body[0].fields.size(), "column") + ", but the header has " +
                            std::to_string(header->fields.size()) + "; pass --columns with their numbers");
    }
    header = nullptr;
  }
  if (options.columns.empty()) {
    guess_columns(layout, header, body, parser);
    note_columns(layout, header, parser);
  } else {
    take_given_columns(layout, header, parser);
  }
  tell_parser(layout, body, parser);
  if (parser.traits.ids == IdKind::kName && header == nullptr && !options.skip &&
      !reappears(body[0], body.subspan(1))) {
    parser.traits.notes.push_back("line " + std::to_string(body[0].line) + " is read as an edge from " +
                                  in_quotes(body[0][layout.source]) + " to " +
                                  in_quotes(body[0][layout.target]) + "; if it is a header, pass --skip " +
                                  std::to_string(body[0].line));
  }
  layout.first_line = past_preamble;
  return layout;
}

}  // namespace bdgraph
