// Pajek: "*Vertices n" with lines "number label ...", and then sections of arcs, which are directed, and of
// edges.
#include "libbdgraph/io/formats.hpp"
#include "libbdgraph/io/labelled_graph.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

class PajekReader {
 public:
  explicit PajekReader(Parser& parser) : parser_(parser), graph_(parser) {}

  void read() {
    for (std::string_view line; parser_.next_content(line, "%#");) {
      starts_with_any(line, "*") ? begin_section(line) : read_line(line);
    }
    end_section();
    if (!vertices_) parser_.fail("the line '*Vertices' is missing");
    graph_.finish(has_arcs_ || (!has_edges_ && names_arcs_), vertices_);
  }

 private:
  void begin_section(std::string_view line) {
    end_section();
    const std::string name = lower_case(next_word(line));
    // A project file has other objects after its network, each with a line "*Vertices" of its own.
    const bool is_in_other = std::exchange(section_, name) == "other";
    if (is_among(name, "*partition *vector *permutation *cluster *hierarchy") ||
        (is_in_other && name == "*vertices")) {
      section_ = "other";
    } else if (name == "*vertices") {
      if (vertices_) parser_.fail("a second network begins here; put each in a file of its own");
      vertices_ = parser_.count(next_word(line), "the number of vertices");
      first_mode_ = parse<uint64_t>(next_word(line)).value_or(0);
      if (*vertices_ > kMaxVertices || first_mode_ > *vertices_) parser_.fail("there are too many vertices");
    } else if (!is_among(name, "*network *arcs *edges *arcslist *edgeslist *matrix *description")) {
      parser_.fail("the section " + in_quotes(name) + " is not one of Pajek's for a network");
    }
    names_arcs_ = names_arcs_ || section_.starts_with("*arcs");
    entries_ = 0;
  }

  void end_section() const {
    if (section_ == "*matrix") parser_.check_total(entries_, rows() * columns(), "entries of its matrix");
  }

  int64_t vertex(std::string_view word) const {
    if (!vertices_) parser_.fail("the line '*Vertices' is missing");
    return static_cast<int64_t>(parser_.index(word, *vertices_).number);
  }

  void add(int64_t from, int64_t to, double weight, bool is_arc) {
    (is_arc ? has_arcs_ : has_edges_) = true;
    graph_.add_edge(from, to, weight, is_arc);
  }

  // The matrix of a network with two modes has a row for each vertex of the first, and a column for the
  // others.
  uint64_t rows() const { return first_mode_ != 0 ? first_mode_ : vertices_.value_or(0); }
  uint64_t columns() const { return vertices_.value_or(0) - first_mode_; }

  void read_line(std::string_view line) {
    const bool is_arc = section_.starts_with("*arcs");
    if (section_ == "*vertices") {
      const int64_t number = vertex(next_word(line));
      line = trimmed(line);
      const size_t close = line.starts_with('"') ? line.find('"', 1) : 0;
      if (close == kNowhere) parser_.fail("the quote of the label is not closed");
      if (!graph_.declare(number, close != 0 ? trimmed(line.substr(1, close - 1)) : next_word(line)))
        parser_.fail("vertex " + std::to_string(number) + " is listed twice");
    } else if (is_among(section_, "*arcs *edges")) {
      const int64_t from = vertex(next_word(line));
      const int64_t to = vertex(next_word(line));
      const std::string_view word = next_word(line);
      add(from, to, starts_with_any(word, "0123456789+-.") ? parser_.weight(word) : 1, is_arc);
    } else if (section_.ends_with("list")) {
      const int64_t from = vertex(next_word(line));
      for (const std::string_view word : words_of(line))
        add(from, vertex(word.substr(word.starts_with('-') ? 1 : 0)), 1, is_arc);
    } else if (section_ == "*matrix") {
      for (const std::string_view word : words_of(line)) {
        if (entries_ == rows() * columns()) parser_.fail("the matrix has too many entries");
        const auto row = static_cast<int64_t>(entries_ / columns());
        const auto column = static_cast<int64_t>(first_mode_ + entries_++ % columns());
        if (!parser_.is_zero(word)) add(row + 1, column + 1, parser_.weight(word), first_mode_ == 0);
      }
    }
  }

  Parser& parser_;
  LabelledGraph graph_;
  std::string section_;
  std::optional<uint64_t> vertices_;
  uint64_t first_mode_ = 0;
  uint64_t entries_ = 0;
  bool has_arcs_ = false;
  bool has_edges_ = false;
  bool names_arcs_ = false;
};

}  // namespace

// A title may come first.
bool is_pajek(const Lines& lines) {
  constexpr int kMostTitles = 5;
  int titles = 0;
  for (std::string_view line : lines.sample()) {
    if (trimmed(line).empty() || starts_with_any(line, "%#")) continue;
    if (is_among(lower_case(next_word(line)), "*vertices *network")) return true;
    if (++titles > kMostTitles) break;
  }
  return false;
}

std::string read_pajek(Parser& parser) {
  PajekReader(parser).read();
  return "Pajek";
}

}  // namespace bdgraph
