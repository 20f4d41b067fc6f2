// METIS: a line "vertices edges [flags [weights of a vertex]]", then a line of neighbours for each vertex.
// An empty line is a vertex with none.
#include <algorithm>

#include "libbdgraph/io/formats.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

struct Header {
  uint64_t vertices;
  uint64_t edges;
  bool edge_weights;
  uint64_t vertex_words;  // Its size and weights, before its neighbours.
};

std::optional<Header> parse_header(std::string_view line) {
  std::vector<uint64_t> numbers;
  for (const std::string_view word : words_of(line)) {
    const std::optional number = parse<uint64_t>(word);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  if (numbers.size() < 2 || numbers.size() > 4) return std::nullopt;
  numbers.resize(4);
  const uint64_t flags = numbers[2];
  if (flags % 10 > 1 || flags / 10 % 10 > 1 || flags > 111 || numbers[3] > kMaxLineBytes) return std::nullopt;
  return Header{numbers[0], numbers[1], flags % 10 == 1,
                flags / 100 + flags / 10 % 10 * std::max<uint64_t>(numbers[3], 1)};
}

// Sums to zero over the entries of a symmetric graph.
uint64_t asymmetry(uint64_t from, uint64_t to, double weight = 1) {
  const uint64_t bits = std::bit_cast<uint64_t>(weight);
  return mix(mix(from ^ bits) + to) - mix(mix(to ^ bits) + from);
}

}  // namespace

// An edge list can look the same line by line. A whole file is held to its header, and the start of a longer
// one must have lines of several lengths, or the file the usual suffix.
bool is_metis(const Lines& lines, bool has_its_suffix) {
  std::optional<Header> header;
  size_t header_words = 0;
  uint64_t vertex = 0;
  uint64_t entries = 0;
  uint64_t unmatched = 0;
  uint64_t of_other_length = 0;
  for (const std::string_view line : lines.sample()) {
    if (starts_with_any(line, "%") || (!header && trimmed(line).empty())) continue;
    const std::vector words = words_of(line);
    if (!header) {
      if (header = parse_header(line); !header) return false;
      header_words = words.size();
      continue;
    }
    if (++vertex > header->vertices && !words.empty()) return false;
    of_other_length += !words.empty() && words.size() != header_words;
    for (size_t i = header->vertex_words; i < words.size(); i += header->edge_weights ? 2 : 1) {
      const uint64_t neighbour = parse<uint64_t>(words[i]).value_or(0);
      if (neighbour < 1 || neighbour > header->vertices || ++entries / 2 > header->edges) return false;
      unmatched += asymmetry(vertex, neighbour);
    }
  }
  if (!header) return false;
  const bool is_whole = vertex >= header->vertices && entries == 2 * header->edges && unmatched == 0;
  return (has_its_suffix && entries > 0) || (lines.sample_is_all() && is_whole && entries > 0) ||
         (of_other_length > 2 && of_other_length > vertex / 10);
}

std::string read_metis(Parser& parser) {
  std::string_view line;
  const std::optional header = parser.next_content(line, "%") ? parse_header(line) : std::nullopt;
  if (!header) parser.fail("a METIS file begins with 'vertices edges', and perhaps flags such as 011");
  parser.set_directed(false);
  // Each edge is listed twice. Where repeats are merged it is passed on twice, which numbers the vertices as
  // a checkpoint of version 1 has them.
  const bool takes_both = parser.options.directed.value_or(false) || parser.options.simple;
  parser.declare_vertices(header->vertices);

  uint64_t vertex = 0;
  uint64_t entries = 0;
  uint64_t unmatched = 0;
  while (parser.lines->next(line)) {
    if (starts_with_any(line, "%") || (vertex == header->vertices && trimmed(line).empty())) continue;
    if (++vertex > header->vertices) parser.fail("the header promises only " + counted(vertex - 1, "line"));
    for (uint64_t i = 0; i < header->vertex_words; ++i)
      parser.count(next_word(line), "a weight of the vertex");
    for (std::string_view word; !(word = next_word(line)).empty();) {
      const Id neighbour = parser.index(word, header->vertices);
      const double weight = header->edge_weights ? parser.weight(next_word(line)) : 1;
      if (takes_both || vertex <= neighbour.number) parser.sink->edge({vertex}, neighbour, weight);
      unmatched += asymmetry(vertex, neighbour.number, weight);
      ++entries;
    }
  }
  // An editor may have dropped the empty lines of the last vertices, which loses nothing.
  if (entries != 2 * header->edges) parser.check_total(vertex, header->vertices, "lines of vertices");
  parser.check_total(entries, 2 * header->edges, "ends of edges");
  if (unmatched != 0) parser.lines->fail_at(0, "an edge is not listed at both of its ends with one weight");
  return "METIS";
}

}  // namespace bdgraph
