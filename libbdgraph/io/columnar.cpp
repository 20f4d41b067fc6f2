// Parquet and Arrow. Only the columns that are chosen are read. In messages, a row's number stands for the
// line.
#include <algorithm>

#include "libbdgraph/io/cells.hpp"
#include "libbdgraph/io/formats.hpp"
#include "libbdgraph/io/table_program.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

using cells::Kind;

class TableStream {
 public:
  // With no columns, it gives the first rows of all.
  TableStream(const std::string& path, const std::vector<size_t>& columns, Place& place)
      : place_(place), program_(place.file, arguments(path, columns)) {
    place.line = 0;
    cells::Entry entry;
    if (!read(entry)) program_.finish();
    row.resize(entry.bits);
    for (size_t column = 0; column < row.size() && read(entry); ++column) names.push_back(entry.text);
  }

  bool next() {
    if (!row.empty() && std::ranges::all_of(row, [&](cells::Entry& entry) { return read(entry); }))
      return ++place_.line, true;
    program_.finish();
    return false;
  }

  std::vector<std::string> names;
  std::vector<cells::Entry> row;

 private:
  static std::vector<std::string> arguments(const std::string& path, const std::vector<size_t>& columns) {
    std::vector<std::string> words{"read", path, std::to_string(columns.empty() ? kSampleRows : INT64_MAX)};
    for (const size_t column : columns) words.push_back(std::to_string(column));
    return words;
  }

  bool read(cells::Entry& entry) {
    if (!entry.read(program_.replies())) return false;
    if (entry.kind == Kind::kFailure) place_.fail_at(0, entry.text);
    return true;
  }

  Place& place_;
  TableProgram program_;
};

// A null is empty. A whole number in a column of reals, as pandas has where some are null, is written as one.
std::string_view text_of(cells::Entry& entry) {
  if (entry.kind == Kind::kText) return entry.text;
  entry.text.clear();
  if (entry.kind == Kind::kSigned) append_number(static_cast<int64_t>(entry.bits), entry.text);
  if (entry.kind == Kind::kUnsigned) append_number(entry.bits, entry.text);
  if (entry.kind == Kind::kReal) append_number(entry.real(), entry.text);
  return entry.text;
}

struct Sample {
  Sample(const std::string& path, Place& place) {
    TableStream table(path, {}, place);
    names = table.names;
    has_text.resize(names.size());
    while (table.next()) {
      Row& row = rows.emplace_back(Row{place.line});
      for (cells::Entry& entry : table.row) {
        if (entry.kind == Kind::kText) has_text[row.fields.size()] = true;
        row.fields.emplace_back(text_of(entry));
      }
    }
  }

  std::vector<std::string> names;
  std::vector<Row> rows;
  std::vector<bool> has_text;
};

bool is_whole(const cells::Entry& entry) {
  return entry.kind == Kind::kSigned || entry.kind == Kind::kUnsigned;
}

Number number_in(const cells::Entry& entry) {
  return {entry.bits, entry.kind == Kind::kSigned && static_cast<int64_t>(entry.bits) < 0};
}

}  // namespace

bool is_columnar(Bytes start) {
  const std::string_view text(reinterpret_cast<const char*>(start.data()), start.size());
  const bool is_binary = text.substr(0, kPage).find('\0') != kNowhere;
  return is_binary &&
         (text.starts_with("PAR1") || text.starts_with("ARROW1") || text.starts_with("\xff\xff\xff\xff"));
}

void read_columnar(Parser& parser, const std::string& path, Place& place) {
  const Sample sample(path, place);
  if (sample.names.size() < 2)
    place.fail_at(0, "an edge needs two ids, and the table has " + counted(sample.names.size(), "column"));
  if (sample.rows.empty()) return;
  const Columns columns = choose_columns(sample.names, sample.rows, {}, parser);
  if (!columns.type) parser.set_directed(true);
  parser.set_names(columns.has_prefixes() || sample.has_text[columns.ends[0]] ||
                   sample.has_text[columns.ends[1]]);

  const std::vector<size_t> used = columns.used();
  const bool is_plain =
      !parser.has_names() && used.size() == (columns.weight ? 3 : 2) && !parser.options.missing;
  RowReader rows(columns, parser);
  std::vector<std::string_view> fields(columns.count);
  for (TableStream table(path, used, place); table.next();) {
    std::vector<cells::Entry>& row = table.row;
    if (is_plain && is_whole(row[0]) && is_whole(row[1]) && (!columns.weight || row[2].kind == Kind::kReal)) {
      const Id from = parser.id(number_in(row[0]));
      parser.sink->edge(from, parser.id(number_in(row[1])),
                        columns.weight ? parser.weight(row[2].real()) : 1);
      ++parser.rows;
    } else {
      for (size_t i = 0; i < used.size(); ++i) fields[used[i]] = text_of(row[i]);
      rows.read(fields);
    }
  }
}

uint64_t read_columnar_vertices(Parser& parser, const std::string& path, Place& place) {
  const Sample sample(path, place);
  if (sample.rows.empty()) return 0;
  const size_t column = choose_id_column(sample.names, sample.rows, parser);
  parser.say("vertices in " + in_quotes(sample.names[column]) + " of " + place.file);
  std::vector<size_t> used{column};
  if (const auto weights = find_column(sample.names, "weight"); weights && parser.list != nullptr)
    used.push_back(*weights);
  for (TableStream table(path, used, place); table.next();) {
    const std::string_view id = text_of(table.row[0]);
    if (parser.list != nullptr) {
      parser.list->add(id, used.size() > 1 ? parser.weight(text_of(table.row[1])) : 1);
    } else if (!parser.is_gap(id)) {
      parser.sink->listed_vertex(parser.id(id));
    }
  }
  return place.line;
}

}  // namespace bdgraph
