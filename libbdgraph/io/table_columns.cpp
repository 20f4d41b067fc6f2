#include "libbdgraph/io/table_columns.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "support/text.hpp"

namespace bdgraph {
namespace {

std::set<std::string_view> entries_of(SampleRows rows, size_t column) {
  std::set<std::string_view> entries;
  for (const Row& row : rows) entries.insert(row[column]);
  return entries;
}

// How many different entries both columns have.
size_t overlap(SampleRows rows, size_t first, size_t second) {
  const std::set others = entries_of(rows, second);
  return std::ranges::count_if(entries_of(rows, first),
                               [&](std::string_view entry) { return others.contains(entry); });
}

bool counts_the_rows(SampleRows rows, size_t column) {
  const uint64_t first = rows[0][column] == "0" ? 0 : 1;
  return std::ranges::all_of(
      rows, [&](const Row& row) { return parse<uint64_t>(row[column]) == first + (&row - rows.data()); });
}

bool has_only_ids(SampleRows rows, size_t column) {
  return std::ranges::all_of(rows, [&](const Row& row) { return is_plain_number(row[column]); });
}

class Chooser {
 public:
  Chooser(Names names, SampleRows body, const TableCustoms& customs, Parser& parser)
      : names_(names), body_(body), customs_(customs), parser_(parser), options_(parser.options) {
    columns_.count = std::max<size_t>(body[0].fields.size(), 2);
  }

  Columns choose() {
    if (options_.columns.empty()) {
      names_.empty() ? check_first_two() : choose_named_ends();
    } else {
      columns_.ends = {given(0), given(1)};
    }
    if (!names_.empty()) find_prefixes(), find_type();
    if (parser_.reads_weights()) choose_weight();
    parser_.set_weighted(columns_.weight.has_value());
    std::string how = "edges from " + name(columns_.ends[0]) + " to " + name(columns_.ends[1]);
    if (columns_.weight) how += ", weights in " + name(*columns_.weight);
    parser_.say(how);
    if (columns_.has_prefixes()) parser_.say("ids begin with the name of their set");
    return columns_;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { parser_.place->fail_at(body_[0].line, cause); }

  std::string name(size_t column) const {
    return column < names_.size() && !names_[column].empty() ? in_quotes(names_[column])
                                                             : "column " + std::to_string(column + 1);
  }
  // As --columns takes them.
  std::string flag(std::initializer_list<size_t> chosen) const {
    std::string text = "--columns";
    for (const size_t column : chosen) {
      const bool is_plain =
          column < names_.size() && !names_[column].empty() && !is_digit(names_[column][0]) &&
          std::ranges::all_of(names_[column], [](char c) { return std::isalnum(c & 0xff) != 0 || c == '_'; });
      text += (text.ends_with("--columns") ? " " : ",") +
              (is_plain ? names_[column] : std::to_string(column + 1));
    }
    return text;
  }

  size_t given(size_t which) const {
    const std::string& wanted = options_.columns[which];
    const std::optional number = parse<uint64_t>(wanted);
    const size_t column = number           ? *number - 1
                          : names_.empty() ? SIZE_MAX
                                           : std::ranges::find(names_, wanted) - names_.begin();
    if (column >= columns_.count) {
      std::string all;
      for (const std::string& each : names_.first(std::min<size_t>(names_.size(), 20)))
        all += (all.empty() ? "; it has " : ", ") + in_quotes(each);
      fail("there is no column " + in_quotes(wanted) + all);
    }
    return column;
  }

  void check_for_matrix() const {
    const auto counts_up = [](const Row& row) {
      return std::ranges::all_of(row.fields, [&](const std::string& entry) {
        return parse<uint64_t>(entry) ==
               (row[0] == "0" ? 0U : 1U) + static_cast<uint64_t>(&entry - row.fields.data());
      });
    };
    const SampleRows rows = body_.subspan(body_.size() > columns_.count && counts_up(body_[0]) ? 1 : 0);
    const auto is_binary = [](const Row& row) {
      return std::ranges::all_of(row.fields, [](const std::string& entry) {
        return parse_real(entry) == 0 || parse_real(entry) == 1;
      });
    };
    const auto has_zero_on_diagonal = [&](const Row& row) {
      return parse_real(row[&row - rows.data()]) == 0;
    };
    const bool is_square =
        rows.size() == columns_.count || (columns_.count > 100 && rows.size() < columns_.count);
    if (columns_.count > 2 && is_square &&
        (std::ranges::all_of(rows, is_binary) || std::ranges::all_of(rows, has_zero_on_diagonal) ||
         (columns_.count > 4 && is_numeric(rows, 0) && is_numeric(rows, columns_.count - 1))))
      fail(
          "this looks like an adjacency matrix; pass --format matrix if so, and --columns 1,2 if it lists "
          "edges");
  }

  // Where nothing but their place makes these the ends.
  void check_plausible(size_t from, size_t to) const {
    const auto both_are = [&](const Row& row, auto test) {
      return test(parse_real(row[from])) && test(parse_real(row[to]));
    };
    const auto is_zero = [](std::optional<double> entry) { return entry == 0; };
    const auto is_bit = [](std::optional<double> entry) { return entry == 0 || entry == 1; };
    const auto zeros = std::ranges::count_if(body_, [&](const Row& row) { return both_are(row, is_zero); });
    if (columns_.count > to + 1 && body_.size() > 2 &&
        (4 * zeros > std::ssize(body_) ||
         std::ranges::all_of(body_, [&](const Row& row) { return both_are(row, is_bit); })))
      fail("this looks like a matrix whose rows and columns differ; turn it into a list of edges, or pass " +
           flag({from, to}) + " if it is one");
    if (find_column(names_.subspan(from, 2), "weight weights"))
      fail(
          "the weights would be an end of the edges; if an end is in a pandas index, reset that before "
          "saving, and otherwise pass " +
          flag({from, to}));
  }

  void check_first_two() const {
    if (columns_.count == 2 || customs_.third != TableCustoms::Third::kUnknown) return;
    check_for_matrix();
    if (body_.size() == 1 && columns_.count > 4)
      fail("all is on one line; put each edge on its own, or pass --columns 1,2 if it is one edge");

    const size_t shared = overlap(body_, 0, 1);
    const bool is_text = !is_numeric(body_, 2);
    if (counts_the_rows(body_, 0) && body_.size() > 2 && !counts_the_rows(body_, 1) &&
        (is_text ? !is_numeric(body_, 1) : has_only_ids(body_, 2)) && 4 * shared <= overlap(body_, 1, 2) &&
        overlap(body_, 1, 2) > 0)
      fail("column 1 may just number the rows; pass --columns 2,3 if so, and --columns 1,2 if not");
    if (is_numeric(body_, 1) || body_[0][2].empty()) return;
    if (is_text ? shared < overlap(body_, 0, 2) ||
                      (shared == 0 && entries_of(body_, 1).size() <= entries_of(body_, 2).size())
                : is_numeric(body_, 0) && shared == 0)
      fail("the third column, " + in_quotes(body_[0][2]) +
           ", may be the other end; pass --columns 1,3 if so, and --columns 1,2 if not");
  }

  void choose_named_ends() {
    const auto take = [&](Ends ends) { columns_.ends = {ends.source, ends.target}; };
    if (const std::optional ends = find_named_ends(names_)) return take(*ends);
    size_t first = 0;
    while (first + 2 < columns_.count && is_index_name(names_[first])) ++first;
    std::vector<Ends> pairs = find_paired_columns(names_);
    const auto leads = [&](Ends ends) { return std::max(ends.source, ends.target) == first + 1; };
    const auto is_of_ids = [&](Ends ends) { return is_id_name(names_[ends.source]); };
    const auto has_id = [&](Ends ends) { return lower_case(names_[ends.source]).find("id") != kNowhere; };
    std::erase_if(pairs, [&](Ends ends) {
      return is_time_name(names_[ends.source]) || is_plain_number(names_[ends.source]);
    });
    if (const auto leading = std::ranges::find_if(pairs, leads); leading != pairs.end()) {
      if (is_of_ids(*leading) || std::ranges::none_of(pairs, is_of_ids)) return take(*leading);
    }
    if (std::ranges::any_of(pairs, is_of_ids)) std::erase_if(pairs, std::not_fn(is_of_ids));
    if (pairs.size() > 1 && std::ranges::count_if(pairs, has_id) == 1)
      std::erase_if(pairs, std::not_fn(has_id));
    if (pairs.size() == 1 &&
        (is_of_ids(pairs[0]) || find_column(names_.subspan(pairs[0].source, 1), "head subject")))
      return take(pairs[0]);

    columns_.ends = {first, first + 1};
    check_for_matrix();
    if (first + 2 == columns_.count) return check_plausible(first, first + 1);
    const bool first_is_no_end =
        find_column(names_.subspan(first, 1), "id index idx edgeid row rowid").has_value() ||
        is_time_name(names_[first]);
    const bool second_is_no_end =
        is_time_name(names_[first + 1]) || !find_weights(names_.subspan(first, 2)).empty() ||
        find_column(names_.subspan(first + 1, 1), "type relation predicate interaction label");
    if (pairs.empty() && !first_is_no_end && !second_is_no_end) return check_plausible(first, first + 1);
    const Ends likely = pairs.empty() ? Ends{first_is_no_end ? first + 1 : first, first + 2} : pairs[0];
    fail("the header does not say which columns are the ends of the edges; pass " +
         flag({likely.source, likely.target}) + ", or the right ones");
  }

  void find_prefixes() {
    const std::array spaces{id_space_of(names_[columns_.ends[0]]), id_space_of(names_[columns_.ends[1]])};
    if (spaces[0] != spaces[1]) columns_.prefixes = {spaces[0] + ":", spaces[1] + ":"};
    const std::optional left = find_column(names_, "sourcedatasetl");
    const std::optional right = find_column(names_, "sourcedatasetr");
    if (left && right && names_[columns_.ends[0]].ends_with("_l")) columns_.prefix_columns = {*left, *right};
  }

  void find_type() {
    const std::optional column = find_column(names_, "type");
    if (!column) return;
    const auto count = [&](std::string_view words) {
      return std::ranges::count_if(body_,
                                   [&](const Row& row) { return is_among(lower_case(row[*column]), words); });
    };
    if (2 * count("directed undirected mutual") <= std::ssize(body_)) return;
    columns_.type = column;
    parser_.set_directed(count("directed") > 0);
    parser_.say("directions in " + name(*column));
  }

  void choose_weight() {
    if (options_.columns.size() > 2) return static_cast<void>(columns_.weight = given(2));
    const bool is_required = options_.weights == Weights::kRequired;
    if (!options_.columns.empty() && !is_required) return;
    const std::vector<size_t> used = columns_.used();
    const auto is_used = [&](size_t column) { return std::ranges::count(used, column) != 0; };
    std::vector<size_t> candidates = find_weights(names_);
    std::erase_if(candidates, is_used);
    if (customs_.third == TableCustoms::Third::kWeight && columns_.count > 2 && !is_used(2)) candidates = {2};
    const bool is_declared = candidates.size() == 1;
    for (size_t column = 0; !is_declared && column < columns_.count; ++column) {
      const bool is_else =
          column < names_.size() &&
          (is_index_name(names_[column]) || is_id_name(names_[column]) || is_time_name(names_[column]));
      if (!is_used(column) && !is_else && is_numeric(body_, column) &&
          std::ranges::count(candidates, column) == 0 &&
          (is_required || customs_.third != TableCustoms::Third::kNoWeight))
        candidates.push_back(column);
    }
    if (candidates.empty()) {
      if (is_required && customs_.third == TableCustoms::Third::kUnknown)
        fail("no column has weights; if one does, pass it as the third of --columns");
      return;
    }
    const bool is_clear = candidates.size() == 1 || names_.empty();
    const std::string way = flag({columns_.ends[0], columns_.ends[1], candidates[0]});
    if (is_declared || (is_required && is_clear) || options_.weights == Weights::kGuessed) {
      columns_.weight = candidates[0];
    } else if (is_required) {
      fail(name(candidates[0]) + " and " + name(candidates[1]) + " might both be weights; pass " + way +
           ", or the right ones");
    } else {
      parser_.doubt_weights(
          "the numbers in " + name(candidates[0]) + (is_clear ? "" : " or " + name(candidates[1])),
          is_clear ? "--weighted" : way + " or the like");
    }
  }

  Names names_;
  SampleRows body_;
  const TableCustoms& customs_;
  Parser& parser_;
  const InputOptions& options_;
  Columns columns_;
};

}  // namespace

bool is_numeric(SampleRows rows, size_t column) {
  const auto filled = std::ranges::count_if(
      rows, [&](const Row& row) { return !row[column].empty() && !looks_missing(row[column]); });
  const auto numbers = std::ranges::count_if(
      rows, [&](const Row& row) { return parse_real(row[column]) && !looks_missing(row[column]); });
  return numbers > 0 && 2 * numbers >= filled;
}

std::vector<size_t> Columns::used() const {
  std::vector<size_t> all(ends.begin(), ends.end());
  if (weight) all.push_back(*weight);
  if (type) all.push_back(*type);
  if (prefix_columns) all.insert(all.end(), prefix_columns->begin(), prefix_columns->end());
  return all;
}

Columns choose_columns(Names names, SampleRows body, const TableCustoms& customs, Parser& parser) {
  return Chooser(names, body, customs, parser).choose();
}

// Gephi and Neo4j number their vertices beside the names that the edges use.
size_t choose_id_column(Names names, SampleRows body, const Parser& parser) {
  const size_t column = find_id_column(names).value_or(names.size() > 1 && is_index_name(names[0]) ? 1 : 0);
  const bool wants_names = parser.has_names() && !parser.options.names && is_numeric(body, column);
  return wants_names ? find_column(names, "name label").value_or(column) : column;
}

Id RowReader::end_of(std::span<const std::string_view> fields, size_t side) {
  const std::string_view text = fields[columns_.ends[side]];
  if (!columns_.has_prefixes() || text.empty()) return parser_.id(text);
  std::string& prefixed = prefixed_[side] = columns_.prefixes[side];
  if (columns_.prefix_columns) prefixed.assign(fields[(*columns_.prefix_columns)[side]]) += ':';
  return parser_.id(prefixed.append(text));
}

// In a directed graph, an undirected edge is one each way.
bool RowReader::goes_both_ways(std::string_view type) const {
  const std::string kind = lower_case(type);
  const bool is_directed = parser_.options.directed.value_or(parser_.traits.directed);
  if (kind == "directed" && !is_directed && !parser_.options.directed)
    parser_.fail("this edge is directed, and the first ones are not; pass --directed or --undirected");
  if (!kind.empty() && !is_among(kind, "directed undirected mutual"))
    parser_.fail("the type " + in_quotes(type) + " is neither Directed nor Undirected");
  return is_directed && !kind.empty() && kind != "directed";
}

std::pair<uint64_t, uint64_t> RowReader::read(std::span<const std::string_view> fields,
                                              std::string_view weight) {
  ++parser_.rows;
  if (columns_.weight && *columns_.weight < fields.size()) weight = fields[*columns_.weight];
  const std::array gaps{parser_.is_gap(fields[columns_.ends[0]]), parser_.is_gap(fields[columns_.ends[1]])};
  if (gaps[0] || gaps[1] || (columns_.weight && parser_.options.missing && parser_.is_gap(weight)))
      [[unlikely]] {
    ++parser_.gaps;
    for (const size_t side : {0, 1}) {
      if (!gaps[side]) parser_.sink->vertex(end_of(fields, side));
    }
    return {};
  }
  const Id from = end_of(fields, 0);
  const Id to = end_of(fields, 1);
  const double value = weight == "1" ? 1 : parser_.weight(weight);
  parser_.sink->edge(from, to, value);
  if (columns_.type && goes_both_ways(fields[*columns_.type]) && from != to)
    parser_.sink->edge(to, from, value);
  return {from.number, to.number};
}

}  // namespace bdgraph
