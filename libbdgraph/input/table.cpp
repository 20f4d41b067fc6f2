// Tables with an edge a line: CSV, TSV, and the edge lists of SNAP, KONECT, NetworkX and Graphalytics.
#include <algorithm>

#include "libbdgraph/base/text.hpp"
#include "libbdgraph/input/table_layout.hpp"

namespace bdgraph {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// What the comments at the top of a file say, by SNAP's and KONECT's customs.
struct Preface {
  bool is_konect = false;
  bool directed = true;
  bool bipartite = false;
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
    std::optional<uint64_t> edges;
    if (starts_with_any(line, "%") && is_among(words[0], "sym asym bip")) {
      preface = {.is_konect = true, .directed = words[0] == "asym", .bipartite = words[0] == "bip"};
    } else if (words[0] == "undirected" && words[1].starts_with("graph")) {
      preface.directed = false;
    } else if (words[0] == "nodes:" && words[2] == "edges:") {
      edges = parse<uint64_t>(words[3]);
    } else if (preface.is_konect && preface.edges_line == 0 && parse<uint64_t>(words[1])) {
      edges = parse<uint64_t>(words[0]);
    }
    if (edges) std::tie(preface.edges, preface.edges_line) = std::pair(*edges, number);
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

class TableReader {
 public:
  explicit TableReader(Parser& parser)
      : parser_(parser), preface_(read_preface(*parser.lines)), layout_(find_layout(parser)) {
    parser.traits.directed = preface_.directed;
    parser.delimiter = layout_.delimiter;
    if (preface_.bipartite) {
      parser.traits.ids = IdKind::kName;
      parser.traits.notes.emplace_back(
          "the graph is bipartite, so its ids begin with L on the left and R on the right");
    }
  }

  void read() {
    for (std::string_view line; parser_.lines->next(line);) {
      if (parser_.lines->number() >= layout_.first_line) read_line(line);
    }
    if (edges_ < preface_.edges) {
      parser_.fail("the file ends after " + counted(edges_, "edge") + ", but line " +
                   std::to_string(preface_.edges_line) + " promises " + grouped(preface_.edges) +
                   "; if it is meant to be short, remove that line");
    }
    if (edges_ > 2 && first_.second == edges_ - 1 && first_.first >= largest_id_ && !layout_.weight) {
      parser_.traits.notes.emplace_back(
          "the first edge might be a count of vertices and edges; if so, pass --skip");
    }
  }

  std::string format() const {
    if (preface_.is_konect) return "KONECT";
    if (layout_.has_attributes) return "NetworkX";
    return layout_.delimiter == ' ' || layout_.delimiter == '\t' ? "edge list" : "CSV";
  }

 private:
  void read_line(std::string_view line) {
    if (starts_with_any(line, "#%") && !parser_.options.no_comments) return check_comment(trimmed(line));
    const std::string_view attributes = layout_.has_attributes ? cut_attributes(line) : "";
    if (!fields_.split(line)) parser_.fail("a quote is not closed where its field ends");
    const std::vector<std::string_view>& fields = fields_.all();
    if (std::ranges::all_of(fields, &std::string_view::empty)) return;
    if (fields.size() != layout_.columns) check_width(fields);

    Id from = parser_.id(fields[layout_.source]);
    Id to = parser_.id(fields[layout_.target]);
    double weight = 1;
    if (layout_.weight && *layout_.weight < fields.size()) weight = parser_.weight(fields[*layout_.weight]);
    if (!attributes.empty() && !layout_.weight) weight = parser_.weight(weight_in(attributes));
    if (preface_.bipartite) {
      from.name = sides_[0].assign(1, 'L').append(from.name);
      to.name = sides_[1].assign(1, 'R').append(to.name);
    }
    parser_.sink.edge(from, to, weight);

    if (edges_++ == 0) {
      first_ = {from.number, to.number};
    } else {
      largest_id_ = std::max({largest_id_, from.number, to.number});
    }
  }

  // Among names, "#tag,#other" may as well be an edge. So may a line that begins with a spreadsheet's error.
  void check_comment(std::string_view line) {
    if (is_among(line.substr(0, line.find_first_of(" \t,;|")),
                 "#N/A #REF! #VALUE! #DIV/0! #NAME? #NUM! #NULL!")) {
      parser_.fail("the line begins with a spreadsheet's error, not with an id");
    }
    if (preface_.bipartite) return;
    if (fields_.split(line) && fields_.all().size() == layout_.columns) parser_.check_plain_comment(line);
  }

  // Lines may differ only in what is not read: empty fields, a comment, or KONECT's times.
  void check_width(std::span<const std::string_view> fields) const {
    const size_t needed = 1 + std::max({layout_.source, layout_.target, layout_.weight.value_or(0)});
    const auto extra = fields.subspan(std::min(fields.size(), layout_.columns));
    if (layout_.columns > 0 && fields.size() >= needed) {
      if (preface_.is_konect || (!extra.empty() && extra[0].starts_with('#'))) return;
      if (!extra.empty() && std::ranges::all_of(extra, &std::string_view::empty)) return;
    }
    if (preface_.is_konect && fields.size() >= 2 && parser_.options.columns.empty()) return;
    if (fields.size() < 2)
      parser_.fail("an edge needs two ids, and the line has only " + in_quotes(fields[0]));
    parser_.fail("the line has " + counted(fields.size(), "column") + ", but the first edge has " +
                 std::to_string(layout_.columns) +
                 "; see --skip for a header, or --format for adjacency lists");
  }

  Parser& parser_;
  const Preface preface_;
  const TableLayout layout_;
  Fields fields_{layout_.delimiter};
  std::string sides_[2];
  uint64_t edges_ = 0;
  std::pair<uint64_t, uint64_t> first_;
  uint64_t largest_id_ = 0;  // Of the other edges.
};

}  // namespace

std::string read_table(Parser& parser) {
  TableReader reader(parser);
  reader.read();
  return reader.format();
}

}  // namespace bdgraph
