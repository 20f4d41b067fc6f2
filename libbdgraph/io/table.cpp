// Tables with an edge a row: CSV, TSV, and the edge lists of SNAP, NetworkX and Graphalytics. After the first
// MiB, nodes and their threads take pieces of the text in turn.
#include <algorithm>

#include "libbdgraph/base/team.hpp"
#include "libbdgraph/base/threads.hpp"
#include "libbdgraph/io/formats.hpp"
#include "libbdgraph/io/plain_rows.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

// What the comments at the top of a file say, by SNAP's customs.
struct Preface {
  bool directed = true;
  uint64_t edges = 0;
  uint64_t edges_line = 0;
};

Preface read_preface(const Lines& lines) {
  Preface preface;
  uint64_t number = 0;
  for (const std::string_view line : lines.sample()) {
    ++number;
    if (trimmed(line).empty()) continue;
    if (!starts_with_any(line, "#%")) break;
    const std::string text = lower_case(trimmed(line).substr(1));
    std::vector words = words_of(text);
    words.resize(4);
    if (words[0] == "undirected" && words[1].starts_with("graph")) preface.directed = false;
    if (const std::optional edges = parse<uint64_t>(words[3]);
        edges && words[0] == "nodes:" && words[2] == "edges:")
      std::tie(preface.edges, preface.edges_line) = std::pair(*edges, number);
  }
  return preface;
}

// The value of 'weight' in "{'weight': 2.5}" or "{'weight': np.float64(2.5)}". NetworkX's default is 1.
std::string_view weight_in(std::string_view attributes) {
  constexpr std::string_view kKey = "'weight':";
  const size_t key = attributes.find(kKey);
  if (key == kNowhere) return "1";
  std::string_view value = attributes.substr(key + kKey.size());
  value = value.substr(0, value.find_first_of(",})"));
  return trimmed(value.substr(value.find('(') + 1));
}

// Whole records, followed by zeros.
struct TextPiece {
  static constexpr size_t kPadding = 32;

  std::string_view text() const { return std::string_view(padded).substr(0, padded.size() - kPadding); }

  std::string padded;
  uint64_t lines_before = 0;
};

struct Seen {
  std::optional<std::pair<uint64_t, uint64_t>> first;
  uint64_t largest_later_id = 0;
};

class PieceReader {
 public:
  PieceReader(const TableLayout& layout, const TableCustoms& customs, Parser& parser, Place& place,
              Seen& seen)
      : layout_(layout), customs_(customs), parser_(parser), place_(place), seen_(seen) {}

  void read(const TextPiece& piece) {
    const bool has_plain_rows = plain_.may_occur() && !parser_.options.missing;
    std::string_view text = piece.text();
    try {
      for (uint64_t line = piece.lines_before;;) {
        if (has_plain_rows && seen_.first)
          parser_.has_names() ? read_plain_names(text, line) : read_plain_numbers(text, line);
        place_.line = line + 1;
        std::string_view record;
        if (!layout_.dialect.take_record(text, true, record, line)) return;
        if (place_.line >= layout_.first_line) read_record(record, line > place_.line);
      }
    } catch (const BadEdge& error) {
      place_.fail(error.what());
    }
  }

 private:
  void read_plain_numbers(std::string_view& text, uint64_t& line) {
    std::array<uint64_t, 1024> room;
    for (size_t count = room.size(); count == room.size();) {
      const std::span ends(room.data(), count = plain_.take_numbers(text, room));
      for (const uint64_t end : ends) seen_.largest_later_id = std::max(seen_.largest_later_id, end);
      parser_.rows += count / 2;
      place_.line = line;
      parser_.sink->edges(ends, place_.line);
      line = place_.line;
    }
  }

  void read_plain_names(std::string_view& text, uint64_t& line) {
    for (std::array<std::string_view, 2> ends; plain_.take_names(text, ends); ++parser_.rows) {
      place_.line = ++line;
      parser_.sink->edge({0, ends[0]}, {0, ends[1]}, 1);
    }
  }

  void read_record(std::string_view record, bool has_several_lines) {
    if (record.starts_with("\xef\xbb\xbf")) record.remove_prefix(3);
    if (record == layout_.header) return;
    if (layout_.dialect.is_comment(record)) return check_comment(trimmed(record));
    const std::string_view attributes = layout_.has_attributes ? cut_attributes(record) : "";
    const std::vector<std::string_view>& fields = fields_.split(record);
    if (fields_.are_all_empty()) return;
    if (fields_.has_stray_quote() || has_several_lines) check_quotes(record, has_several_lines);
    if (fields.size() != layout_.columns.count) check_width(fields);
    const auto [from, to] = rows_.read(fields, attributes.empty() ? "1" : weight_in(attributes));
    if (seen_.first) seen_.largest_later_id = std::max({seen_.largest_later_id, from, to});
    if (!seen_.first) seen_.first = {from, to};
  }

  // Files with tabs are mostly written with no regard for quotes, so two stray ones could enclose whole rows.
  void check_quotes(std::string_view record, bool has_several_lines) const {
    const auto is_stray = [&](size_t column) { return fields_.has_stray_quote(column); };
    const bool encloses_rows = has_several_lines && layout_.dialect.delimiter == '\t' &&
                               std::ranges::count(record, '\t') >= 2 * (std::ssize(fields_.all()) - 1);
    if (encloses_rows || std::ranges::any_of(used_, is_stray) ||
        (fields_.has_stray_quote() && fields_.all().size() != layout_.columns.count))
      parser_.fail("a quote is not closed where its field ends");
  }

  // Among names, "#tag,#other" may as well be an edge. So may a line that begins with a spreadsheet's error.
  void check_comment(std::string_view line) {
    if (is_among(line.substr(0, line.find_first_of(" \t,;|")),
                 "#N/A #REF! #VALUE! #DIV/0! #NAME? #NUM! #NULL!"))
      parser_.fail("the line begins with a spreadsheet's error, not with an id");
    fields_.split(line);
    const std::vector<std::string> names(fields_.all().begin(), fields_.all().end());
    if (names.size() == layout_.columns.count && !find_named_ends(names)) parser_.check_plain_comment(line);
  }

  // Lines may differ only in what is not read: empty fields, a comment, KONECT's times, or what follows
  // the columns that the user has chosen.
  void check_width(std::span<const std::string_view> fields) const {
    const size_t count = layout_.columns.count;
    const auto extra = fields.subspan(std::min(fields.size(), count));
    if (count > 0 && !extra.empty() &&
        (extra[0].starts_with('#') || std::ranges::all_of(extra, &std::string_view::empty)))
      return;
    if (customs_.is_ragged && fields.size() > std::ranges::max(layout_.columns.ends)) return;
    if (!parser_.options.columns.empty() && fields.size() > std::ranges::max(used_)) return;
    if (fields.size() < 2)
      parser_.fail("an edge needs two ids, and the line has only " + in_quotes(fields[0]) +
                   (seen_.first ? "" : "; see --skip for titles"));
    parser_.fail(
        "the line has " + counted(fields.size(), "column") + ", but the first edge has " +
        std::to_string(count) +
        "; see --skip for a header, --format for adjacency lists, or --columns if only unused columns vary");
  }

  const TableLayout& layout_;
  const TableCustoms& customs_;
  Parser& parser_;
  Place& place_;
  Seen& seen_;
  const std::vector<size_t> used_ = layout_.columns.used();
  const PlainRows plain_{layout_};
  Fields fields_{layout_.dialect};
  RowReader rows_{layout_.columns, parser_};
};

class TableReader {
 public:
  TableReader(const TableLayout& layout, const TableCustoms& customs, Parser& parser)
      : layout_(layout), customs_(customs), parser_(parser), lines_(*parser.lines) {}

  Seen read() {
    TextPiece piece;
    while (!seen_.first && take(piece)) read_here(piece);
    if (!lines_.is_drained() && (parser_.workspace.workers() > 1 || team_ != nullptr) &&
        parser_.sink->for_another_thread())
      read_in_parallel();
    while (take(piece)) read_here(piece);
    return seen_;
  }

 private:
  bool take(TextPiece& piece) {
    size_t size = 0;
    while ((size = layout_.dialect.whole_records(lines_.rest(), lines_.is_drained())) == 0) {
      if (lines_.is_drained()) return false;
      lines_.refill();
    }
    piece.padded.reserve(size + TextPiece::kPadding);
    piece.padded.assign(lines_.rest().substr(0, size)).append(TextPiece::kPadding, '\0');
    piece.lines_before = lines_.line;
    lines_.line += count_of(layout_.dialect.terminator, piece.text());
    lines_.line += piece.text().back() != layout_.dialect.terminator ? 1 : 0;
    lines_.drop(size);
    return true;
  }

  // In runs that a byte can count, which compilers turn into vector code.
  static uint64_t count_of(char wanted, std::string_view text) {
    constexpr size_t kRun = 192;
    uint64_t count = 0;
    for (; text.size() >= kRun; text.remove_prefix(kRun)) {
      uint8_t in_run = 0;
      for (size_t at = 0; at < kRun; ++at) in_run += text[at] == wanted ? 1 : 0;
      count += in_run;
    }
    return count + std::ranges::count(text, wanted);
  }

  void read_here(const TextPiece& piece) {
    const uint64_t last_line = lines_.line;
    PieceReader(layout_, customs_, parser_, lines_, seen_).read(piece);
    lines_.line = last_line;
  }

  bool take_own(TextPiece& piece) {
    while (take(piece)) {
      if (team_ == nullptr || pieces_++ % team_->size == team_->member) return true;
    }
    return false;
  }

  void read_in_parallel() {
    Parser start = parser_;
    start.rows = start.gaps = 0;
    Parser of_node = start;
    on_threads(parser_.workspace.workers(),
               [&](const std::atomic<bool>& /*stop*/) { read_beside_others(start, of_node); });
    if (failure_) std::rethrow_exception(failure_);
    if (team_ == nullptr) return parser_.absorb(of_node.findings());
    for (const Team::Message& findings : team_->share(of_node.findings())) parser_.absorb(findings);
    seen_.largest_later_id = std::ranges::max(team_->share_value(seen_.largest_later_id));
  }

  // Of several faults on a node, the first in the file is reported.
  void read_beside_others(const Parser& start, Parser& of_node) {
    std::unique_lock lock(mutex_);
    const std::unique_ptr<EdgeSink> sink = start.sink->for_another_thread();
    Place place{lines_.file};
    Parser parser = start;
    parser.sink = sink.get();
    parser.place = &place;
    Seen seen = seen_;
    try {
      for (TextPiece piece; !failure_ && (place.line = lines_.line, take_own(piece)); lock.lock()) {
        lock.unlock();
        PieceReader(layout_, customs_, parser, place, seen).read(piece);
      }
      lock.unlock();
      sink->finish();
      lock.lock();
      of_node.absorb(parser.findings());
      seen_.largest_later_id = std::max(seen_.largest_later_id, seen.largest_later_id);
    } catch (...) {
      if (!lock) lock.lock();
      if (!failure_ || place.line < failure_line_)
        failure_ = std::current_exception(), failure_line_ = place.line;
    }
  }

  const TableLayout& layout_;
  const TableCustoms& customs_;
  Parser& parser_;
  Lines& lines_;
  const Team* team_ = parser_.workspace.team;
  int64_t pieces_ = 0;
  Seen seen_;
  std::mutex mutex_;
  std::exception_ptr failure_;
  uint64_t failure_line_ = 0;
};

// Some formats begin with the counts of the vertices and the edges, and are like a table from there on.
void check_first_row(const Parser& parser, const TableLayout& layout, const Seen& seen, uint64_t rows) {
  const InputOptions& options = parser.options;
  if (!seen.first || rows <= 3 || !layout.header.empty() || options.skip || options.format != "auto" ||
      !options.columns.empty() || parser.has_names())
    return;
  const auto [vertices, edges] = *seen.first;
  if (vertices < seen.largest_later_id) return;
  if (rows - 1 == vertices && layout.columns.count * vertices == 2 * edges && layout.columns.count > 2)
    parser.place->fail_at(
        0, "its first line fits a METIS file; pass --format metis if so, and --format edges if not");
  if (rows - 1 == edges && vertices <= seen.largest_later_id + 1)
    parser.place->fail_at(
        0, "its first line may count the vertices and the edges; pass --skip 1 if so, and --skip 0 if not");
}

}  // namespace

std::string read_table(Parser& parser, const TableCustoms& customs, std::optional<TableLayout>& earlier) {
  const Preface preface = read_preface(*parser.lines);
  const TableLayout layout = find_layout(parser, customs, earlier);
  if (layout.columns.count != 0 && !layout.columns.type && !customs.is_ragged &&
      (!earlier || preface.edges_line != 0 || !preface.directed))
    parser.set_directed(preface.directed);
  if (layout.columns.count != 0) earlier = layout;
  parser.delimiter = layout.dialect.delimiter;

  const uint64_t before = parser.rows;
  const Seen seen = TableReader(layout, customs, parser).read();
  const uint64_t rows = parser.rows - before;
  if (rows < preface.edges) {
    parser.fail("the file ends after " + counted(rows, "edge") + ", but line " +
                std::to_string(preface.edges_line) + " promises " + grouped(preface.edges) +
                "; if it is meant to be short, remove that line");
  }
  if (preface.edges_line == 0 && !customs.is_ragged) check_first_row(parser, layout, seen, rows);
  if (layout.has_attributes) return "NetworkX";
  return layout.dialect.delimiter == ' ' || layout.dialect.delimiter == '\t' ? "edge list" : "CSV";
}

}  // namespace bdgraph
