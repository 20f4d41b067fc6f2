// DIMACS: a line "p KIND vertices edges", then arcs "a from to weight" or edges "e from to".
#include "libbdgraph/io/formats.hpp"
#include "support/text.hpp"

namespace bdgraph {

bool is_dimacs(const Lines& lines) {
  for (const std::string_view line : lines.sample()) {
    if (trimmed(line).empty() || starts_with_any(line, "c")) continue;
    const std::vector words = words_of(line);
    return words.size() == 4 && words[0] == "p" && !parse<uint64_t>(words[1]) && parse<uint64_t>(words[2]) &&
           parse<uint64_t>(words[3]);
  }
  return false;
}

std::string read_dimacs(Parser& parser) {
  std::string_view line;
  if (!parser.next_content(line, "c") || next_word(line) != "p")
    parser.fail("the line 'p KIND n m' is missing");
  const std::string_view kind = next_word(line);
  const bool has_arcs = is_among(kind, "sp max");
  if (!has_arcs && !is_among(kind, "edge edges col")) {
    parser.fail("the kind " + in_quotes(kind) + " is not one of sp, max, edge and col");
  }
  parser.set_directed(has_arcs);
  const uint64_t vertices = parser.count(next_word(line), "the number of vertices");
  const uint64_t promised = parser.count(next_word(line), "the number of edges");
  parser.declare_vertices(vertices);

  uint64_t edges = 0;
  while (parser.next_content(line, "c")) {
    const std::string_view tag = next_word(line);
    if (is_among(tag, "n d v x")) continue;  // Data of a vertex, its geometry, and parameters.
    if (tag != (has_arcs ? "a" : "e")) parser.fail("a line cannot begin with " + in_quotes(tag) + " here");
    const Id from = parser.index(next_word(line), vertices);
    const Id to = parser.index(next_word(line), vertices);
    const std::string_view weight = next_word(line);
    if (!trimmed(line).empty()) parser.fail("there is more after the edge: " + in_quotes(trimmed(line)));
    parser.sink->edge(from, to, has_arcs || !weight.empty() ? parser.weight(weight) : 1);
    ++edges;
  }
  parser.check_total(edges, promised, "edges");
  return "DIMACS";
}

}  // namespace bdgraph
