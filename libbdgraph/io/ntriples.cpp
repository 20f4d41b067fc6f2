// N-Triples and N-Quads: "subject predicate object [graph] ." An edge goes from the subject to the object. A
// literal is a property of its subject, and no vertex.
#include <charconv>

#include "libbdgraph/io/formats.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

// Takes a term off the line, and gives an IRI without its brackets. Empty if there is none.
std::string_view take_resource(std::string_view& line) {
  line = trimmed(line);
  const bool is_iri = line.starts_with('<');
  if (!is_iri && !line.starts_with("_:")) return {};
  size_t end = line.find_first_of(is_iri ? "> \t" : " \t<\"");
  if (is_iri && (end == kNowhere || line[end] != '>')) return {};
  end = std::min(end, line.size());
  if (!is_iri && line[end - 1] == '.') --end;
  const std::string_view term = is_iri ? line.substr(1, end - 1) : line.substr(0, end);
  line = trimmed(line.substr(is_iri ? end + 1 : end));
  return term;
}

bool take_literal(std::string_view& line) {
  if (!line.starts_with('"')) return false;
  size_t at = 1;
  while (at < line.size() && line[at] != '"') at += line[at] == '\\' ? 2 : 1;
  if (at >= line.size()) return false;
  line.remove_prefix(at + 1);
  if (line.starts_with("^^")) return !take_resource(line = line.substr(2)).empty();
  if (line.starts_with('@')) line.remove_prefix(std::min(line.find_first_of(" \t.<"), line.size()));
  return true;
}

struct Statement {
  std::string_view subject;
  std::string_view object;  // Empty for a literal.
};

std::optional<Statement> parse_statement(std::string_view line) {
  const std::string_view subject = take_resource(line);
  if (subject.empty() || !line.starts_with('<') || take_resource(line).empty()) return std::nullopt;
  const std::string_view object = take_resource(line);
  if (object.empty() && !take_literal(line)) return std::nullopt;
  take_resource(line);
  if (!line.starts_with('.') || !(line.size() == 1 || starts_with_any(line.substr(1), "#")))
    return std::nullopt;
  return Statement{subject, object};
}

// An IRI may have any character as \uXXXX or \UXXXXXXXX. `room` holds the name if it does.
Id id_of(std::string_view term, std::string& room, Parser& parser) {
  if (term.find('\\') == kNowhere) return parser.id(term);
  room.clear();
  for (size_t at = 0; (at = term.find('\\')) != kNowhere;) {
    room += term.substr(0, at);
    term.remove_prefix(at + 1);
    const size_t count = term.starts_with('u') ? 4 : term.starts_with('U') ? 8 : 0;
    uint32_t code = 0;
    const bool is_whole = count != 0 && term.size() > count &&
                          std::from_chars(&term[1], &term[count] + 1, code, 16).ptr == &term[count] + 1;
    const std::string character = is_whole ? in_utf8(code) : "";
    if (character.empty()) parser.fail("a backslash in an IRI must begin the code of a character");
    room += character;
    term.remove_prefix(count + 1);
  }
  return parser.id(room += term);
}

}  // namespace

bool is_ntriples(const Lines& lines) { return parse_statement(lines.first_content("#")).has_value(); }

std::string read_ntriples(Parser& parser) {
  parser.set_directed(true);
  parser.set_names(true);
  if (!parser.has_names())
    parser.place->fail_at(0, "its ids are names, unlike those of the files before it; pass --names");
  uint64_t literals = 0;
  std::array<std::string, 2> room;
  for (std::string_view line; parser.next_content(line, "#");) {
    const std::optional statement = parse_statement(line);
    if (!statement) parser.fail("the line is not 'subject predicate object .', as N-Triples has it");
    const Id subject = id_of(statement->subject, room[0], parser);
    literals += statement->object.empty() ? 1 : 0;
    statement->object.empty() ? parser.sink->vertex(subject)
                              : parser.sink->edge(subject, id_of(statement->object, room[1], parser), 1);
  }
  parser.say("edges from subject to object");
  if (literals != 0) parser.say("left out " + counted(literals, "literal"));
  return "N-Triples";
}

}  // namespace bdgraph
