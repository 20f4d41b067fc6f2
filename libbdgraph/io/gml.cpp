// GML: pairs of a key and a value, which is a number, a string, or more pairs in brackets.
#include <algorithm>

#include "libbdgraph/io/formats.hpp"
#include "libbdgraph/io/labelled_graph.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

// NetworkX writes all but ASCII as "&#228;".
std::string without_entities(std::string_view text) {
  constexpr std::pair<std::string_view, char> kNamed[] = {
      {"amp", '&'}, {"quot", '"'}, {"lt", '<'}, {"gt", '>'}};
  std::string plain;
  for (; !text.empty(); text.remove_prefix(1)) {
    const size_t end = text[0] == '&' ? text.substr(0, 10).find(';') : kNowhere;
    const std::string_view name = end != kNowhere ? text.substr(1, end - 1) : "";
    const auto* named = std::ranges::find(kNamed, name, [](const auto& entry) { return entry.first; });
    const uint32_t code = named != std::end(kNamed) ? named->second
                          : name.starts_with('#')   ? parse<uint32_t>(name.substr(1)).value_or(0)
                                                    : 0;
    const std::string character = in_utf8(code);
    plain += character.empty() ? std::string(1, text[0]) : character;
    text.remove_prefix(character.empty() ? 0 : end);
  }
  return plain;
}

class GmlReader {
 public:
  explicit GmlReader(Parser& parser) : parser_(parser), graph_(parser) {}

  void read() {
    bool has_graph = false;
    for (std::string key; !(key = next_token()).empty();) {
      if (key != "graph") {
        skip_value();
      } else if (std::exchange(has_graph, true)) {
        parser_.fail("a second graph begins here; put each in a file of its own");
      } else {
        read_graph();
      }
    }
    if (!has_graph) parser_.fail("there is no 'graph [' in it");
    if (has_weights_) parser_.say("weights in " + in_quotes(weight_key_));
    if (has_values_ && !has_weights_) parser_.doubt_weights("the numbers in 'value'", "--weighted");
    if (!has_weights_ && parser_.options.weights == Weights::kRequired)
      parser_.place->fail_at(
          0, "no edge has a " + in_quotes(weight_key_) + "; pass --columns source,target,KEY for another");
    graph_.finish(is_directed_);
  }

 private:
  // A string keeps its first quote. Empty at the end of the file.
  std::string next_token() {
    while ((line_ = trimmed(line_)).empty() || line_.starts_with('#')) {
      if (!parser_.lines->next(line_)) return line_ = {}, "";
    }
    if (!line_.starts_with('"')) {
      const size_t size = std::clamp<size_t>(line_.find_first_of(" \t[]\""), 1, line_.size());
      return std::string(std::exchange(line_, line_.substr(size)).substr(0, size));
    }
    std::string text(1, '"');
    line_.remove_prefix(1);
    while (line_.find('"') == kNowhere) {
      text.append(line_) += ' ';
      if (text.size() > kMaxLineBytes || !parser_.lines->next(line_)) parser_.fail("a string is not closed");
    }
    text += line_.substr(0, line_.find('"'));
    line_.remove_prefix(line_.find('"') + 1);
    return text;
  }

  std::string expect_token() {
    std::string token = next_token();
    if (token.empty()) parser_.fail("the file ends within its brackets; it may be cut short");
    return token;
  }

  // Empty for a list, which it passes over.
  std::string skip_value() {
    std::string token = expect_token();
    if (token == "]") parser_.fail("a key has no value");
    if (token != "[") return token.starts_with('"') ? token.substr(1) : token;
    for (uint64_t depth = 1; depth > 0; depth += token == "[" ? 1 : 0, depth -= token == "]" ? 1 : 0)
      token = expect_token();
    return "";
  }

  // Calls visit(key), which must take the value.
  template <class Visit>
  void read_list(Visit visit) {
    if (expect_token() != "[") parser_.fail("a '[' is missing");
    for (std::string key; (key = expect_token()) != "]";) visit(key);
  }

  int64_t number_in(const std::optional<std::string>& value, const char* what) const {
    if (!value) parser_.fail(what + std::string(" is missing"));
    const std::optional number = parse<int64_t>(*value);
    if (!number) parser_.fail(what + (", " + in_quotes(*value)) + ", is not a whole number");
    return *number;
  }

  void read_graph() {
    read_list([&](const std::string& key) {
      if (key == "node") return read_node();
      if (key == "edge") return read_edge();
      const std::string value = skip_value();
      if (key == "directed") is_directed_ = value != "0";
    });
  }

  void read_node() {
    std::optional<std::string> id;
    std::string label;
    std::string name;
    read_list([&](const std::string& key) {
      const std::string value = skip_value();
      if (key == "id") id = value;
      if (key == "label") label = value;
      if (key == "name") name = value;
    });
    if (!graph_.declare(number_in(id, "the node's id"),
                        without_entities(trimmed(label.empty() ? name : label))))
      parser_.fail("two nodes have the id " + id.value_or(""));
  }

  void read_edge() {
    std::optional<std::string> source;
    std::optional<std::string> target;
    std::optional<std::string> weight;
    std::optional<std::string> plain_value;
    read_list([&](const std::string& key) {
      const std::string value = skip_value();
      if (key == "source") source = value;
      if (key == "target") target = value;
      if (key == weight_key_) weight = value;
      if (key == "value" && parse_real(value)) plain_value = value;
    });
    has_values_ = has_values_ || (plain_value && parser_.reads_weights());
    if (!weight && parser_.options.weights == Weights::kRequired && parser_.options.columns.size() < 3 &&
        plain_value)
      weight = plain_value, weight_key_ = "value";
    has_weights_ = has_weights_ || (weight && parser_.reads_weights());
    const int64_t from = number_in(source, "the edge's source");
    graph_.add_edge(from, number_in(target, "the edge's target"), weight ? parser_.weight(*weight) : 1, true);
  }

  Parser& parser_;
  LabelledGraph graph_;
  std::string weight_key_ = parser_.options.columns.size() > 2 ? parser_.options.columns[2] : "weight";
  std::string_view line_;
  bool is_directed_ = false;
  bool has_weights_ = false;
  bool has_values_ = false;
};

}  // namespace

bool is_gml(const Lines& lines) {
  constexpr size_t kLinesSearched = 20;
  bool follows_graph = false;
  for (std::string_view line :
       std::span(lines.sample()).first(std::min(lines.sample().size(), kLinesSearched))) {
    line = trimmed(line);
    if (std::exchange(follows_graph, line == "graph") && line.starts_with('[')) return true;
    if (line.starts_with("graph") && starts_with_any(line.substr(5), "[")) return true;
  }
  return false;
}

std::string read_gml(Parser& parser) {
  GmlReader(parser).read();
  return "GML";
}

}  // namespace bdgraph
