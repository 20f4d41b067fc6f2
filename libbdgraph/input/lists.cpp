// Lists that begin each line with a vertex: adjacency lists, and the vertex files of Graphalytics.
#include <algorithm>

#include "libbdgraph/base/text.hpp"
#include "libbdgraph/input/parser.hpp"

namespace bdgraph {
namespace {

std::string_view comment_marks(const Parser& parser) { return parser.options.no_comments ? "" : "#%"; }

// The option's, or else the first that the file has. A name may have blanks if it may in the edges.
char delimiter_of(const Parser& parser) {
  if (parser.options.delimiter) return *parser.options.delimiter;
  for (std::string_view line : parser.lines->sample()) {
    if (starts_with_any(line, comment_marks(parser))) continue;
    // A later column may have either in its text.
    const std::string_view first = parser.traits.ids == IdKind::kName ? line : next_word(line);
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

template <class Visit>
void for_each_line(Parser& parser, bool has_neighbours, Visit visit) {
  Fields as_in_file(delimiter_of(parser));
  Fields by_blanks(' ');
  std::string plain;
  for (std::string_view line; parser.next_content(line, "");) {
    if (has_neighbours && parser.lines->number() <= parser.options.skip.value_or(0)) continue;
    if (starts_with_any(line, comment_marks(parser))) {
      parser.check_plain_comment(trimmed(line));
      continue;
    }
    const std::optional colon =
        has_neighbours && !parser.options.delimiter ? colon_after_vertex(line) : std::nullopt;
    if (colon) {
      plain.assign(line)[*colon] = ' ';
      std::ranges::replace_if(
          plain, [](char c) { return c == ',' || c == ';'; }, ' ');
    }
    Fields& fields = colon ? by_blanks : as_in_file;
    if (!fields.split(colon ? plain : line)) parser.fail("a quote is not closed where its field ends");
    if (!std::ranges::all_of(fields.all(), &std::string_view::empty)) visit(std::span(fields.all()));
  }
}

}  // namespace

std::string read_adjacency(Parser& parser) {
  const bool has_vertex_file = !parser.options.vertex_file.empty();
  for_each_line(parser, true, [&](std::span<const std::string_view> fields) {
    const Id from = parser.id(fields[0]);
    if (!has_vertex_file) parser.sink.vertex(from);
    for (const std::string_view field : fields.subspan(1)) {
      if (!field.empty()) parser.sink.edge(from, parser.id(field), 1);
    }
  });
  return "adjacency list";
}

void read_vertex_list(Parser& parser) {
  bool first = true;
  for_each_line(parser, false, [&](std::span<const std::string_view> fields) {
    if (std::exchange(first, false) &&
        is_among(lower_case(fields[0]), "id vertex node name vertex_id node_id")) {
      parser.traits.notes.push_back(parser.lines->place(parser.lines->number()) + " is skipped as a header");
      return;
    }
    parser.sink.vertex(parser.id(fields[0]));
  });
}

}  // namespace bdgraph
