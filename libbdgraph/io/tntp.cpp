// TNTP road networks: lines "<KEY> value", a header after "~", and "from to capacity length ... ;".
#include <algorithm>

#include "libbdgraph/io/formats.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

// From the header's names, which have spaces in older files and are then set off by tabs.
size_t weight_column(const Parser& parser, std::string_view header) {
  constexpr size_t kLength = 3;
  if (parser.options.columns.size() < 3) return kLength;
  const std::string& wanted = parser.options.columns[2];
  if (const std::optional number = parse<uint64_t>(wanted); number && *number > 0) return *number - 1;
  Fields fields({header.find('\t') != kNowhere ? '\t' : ' '});
  const auto found = std::ranges::find(fields.split(trimmed(header)), wanted);
  if (found == fields.all().end()) parser.fail("there is no column " + in_quotes(wanted));
  return found - fields.all().begin();
}

}  // namespace

bool is_tntp(const Lines& lines) { return lines.first_content("~").starts_with("<NUMBER OF "); }

std::string read_tntp(Parser& parser) {
  parser.set_directed(true);
  std::optional<uint64_t> promised;
  std::optional<size_t> weight;
  std::string header;
  uint64_t links = 0;
  uint64_t nodes = 0;  // Zero unless the ids are 1 to that many, which then all exist.
  for (std::string_view line; parser.next_content(line, "");) {
    line = trimmed(line);
    if (line.starts_with('~')) {
      header = line.substr(1);
    } else if (line.starts_with('<')) {
      const std::string_view value = trimmed(line.substr(line.find('>') + 1));
      if (line.starts_with("<NUMBER OF NODES>")) nodes = parser.count(value, "the number of nodes");
      if (line.starts_with("<NUMBER OF LINKS>")) promised = parser.count(value, "the number of links");
    } else {
      if (!weight) weight = weight_column(parser, header);
      const std::vector words = words_of(line.substr(0, line.find(';')));
      if (words.size() < std::max<size_t>(*weight + 1, 4))
        parser.fail("a link has its two nodes, a capacity and a length");
      const Id from = parser.id(words[0]);
      const Id to = parser.id(words[1]);
      if (std::max(from.number - 1, to.number - 1) >= nodes) nodes = 0;
      parser.sink->edge(from, to, parser.weight(words[*weight]));
      ++links;
    }
  }
  parser.check_total(links, promised.value_or(links), "links");
  if (nodes != 0) parser.declare_vertices(nodes);
  if (parser.reads_weights())
    parser.say(parser.options.columns.size() < 3 ? "weights are the lengths"
                                                 : "weights in " + in_quotes(parser.options.columns[2]));
  return "TNTP";
}

}  // namespace bdgraph
