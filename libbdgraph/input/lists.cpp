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

template <class Visit>
void for_each_line(Parser& parser, Visit visit) {
  Fields fields(delimiter_of(parser));
  for (std::string_view line; parser.next_content(line, comment_marks(parser));) {
    if (!fields.split(line)) parser.fail("a quote is not closed where its field ends");
    if (!std::ranges::all_of(fields.all(), &std::string_view::empty)) visit(std::span(fields.all()));
  }
}

}  // namespace

std::string read_adjacency(Parser& parser) {
  const bool has_vertex_file = !parser.options.vertex_file.empty();
  for_each_line(parser, [&](std::span<const std::string_view> fields) {
    if (parser.lines->number() <= parser.options.skip.value_or(0)) return;
    // "1: 2 3" and "1 : 2 3" are as common as "1 2 3".
    std::string_view head = fields[0];
    if (head.ends_with(':')) head.remove_suffix(1);
    const Id from = parser.id(head);
    if (!has_vertex_file) parser.sink.vertex(from);
    for (const std::string_view field : fields.subspan(fields.size() > 1 && fields[1] == ":" ? 2 : 1)) {
      if (!field.empty()) parser.sink.edge(from, parser.id(field), 1);
    }
  });
  return "adjacency list";
}

void read_vertex_list(Parser& parser) {
  bool first = true;
  for_each_line(parser, [&](std::span<const std::string_view> fields) {
    if (std::exchange(first, false) &&
        is_among(lower_case(fields[0]), "id vertex node name vertex_id node_id")) {
      parser.traits.notes.push_back(parser.lines->place(parser.lines->number()) + " is skipped as a header");
      return;
    }
    parser.sink.vertex(parser.id(fields[0]));
  });
}

}  // namespace bdgraph
