// GraphML, as a stream. The ids are those of the nodes, and nested graphs are read as one.
#include <expat.h>

#include <algorithm>
#include <map>

#include "libbdgraph/io/formats.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

constexpr char kNamespaceEnd = ' ';

class GraphmlReader {
 public:
  // Text that has been converted still declares its old encoding.
  explicit GraphmlReader(Parser& parser)
      : parser_(parser),
        xml_(XML_ParserCreateNS(parser.lines->was_converted() ? "UTF-8" : nullptr, kNamespaceEnd),
             XML_ParserFree) {
    if (!xml_) throw std::bad_alloc();
    XML_SetUserData(xml_.get(), this);
    XML_SetElementHandler(
        xml_.get(),
        [](void* self, const char* name, const char** pairs) {
          guard(self, [&](GraphmlReader& it) { it.open(local(name), pairs); });
        },
        [](void* self, const char* name) { guard(self, [&](GraphmlReader& it) { it.close(local(name)); }); });
    XML_SetCharacterDataHandler(xml_.get(), [](void* self, const char* text, int size) {
      guard(self, [&](GraphmlReader& it) {
        if (it.text_ != nullptr && it.text_->size() < kMaxNameBytes) it.text_->append(text, size);
      });
    });
  }

  void read() {
    for (Lines& lines = *parser_.lines;; lines.refill()) {
      const std::string_view text = lines.rest();
      const XML_Status status =
          XML_Parse(xml_.get(), text.data(), static_cast<int>(text.size()), lines.is_drained() ? 1 : 0);
      if (failure_) std::rethrow_exception(failure_);
      if (status != XML_STATUS_OK) {
        lines.fail_at(
            XML_GetCurrentLineNumber(xml_.get()),
            std::string("the XML is damaged or cut short: ") + XML_ErrorString(XML_GetErrorCode(xml_.get())));
      }
      if (lines.is_drained()) return;
      lines.drop(text.size());
    }
  }

 private:
  struct Key {
    std::string name;
    std::string fallback;
  };

  struct Edge {
    std::string source;
    std::string target;
    bool is_directed;
    std::string weight;
  };

  // No exception may pass through the parser, which is C.
  template <class Action>
  static void guard(void* context, Action action) {
    GraphmlReader& self = *static_cast<GraphmlReader*>(context);
    if (self.failure_) return;
    try {
      self.parser_.lines->line = XML_GetCurrentLineNumber(self.xml_.get());
      action(self);
    } catch (...) {
      self.failure_ = std::current_exception();
      XML_StopParser(self.xml_.get(), XML_FALSE);
    }
  }

  static std::string_view local(std::string_view name) { return name.substr(name.rfind(kNamespaceEnd) + 1); }

  static std::string_view attribute(const char** pairs, std::string_view name) {
    for (; *pairs != nullptr; pairs += 2) {
      if (name == pairs[0]) return pairs[1];
    }
    return {};
  }

  void open(std::string_view element, const char** pairs) {
    if (depth_++ == 0 && element != "graphml")
      parser_.fail("this XML is " + in_quotes(element) +
                   ", not GraphML; save it as GraphML or as a table of edges");
    if (data_depth_ != 0) return;
    if (element == "key") {
      const bool has_numbers = is_among(attribute(pairs, "attr.type"), "int long float double");
      const std::string name(attribute(pairs, "attr.name"));
      const bool is_for_edges =
          attribute(pairs, "for").empty() || is_among(attribute(pairs, "for"), "edge all");
      const bool may_be_weight = has_numbers || lower_case(name) == "weight" ||
                                 std::ranges::count(parser_.options.columns, name) != 0;
      key_ = is_for_edges && may_be_weight ? &(keys_[std::string(attribute(pairs, "id"))] = {name, ""})
                                           : nullptr;
    } else if (element == "default" || element == "data") {
      data_depth_ = depth_;
      if (element == "default" && key_ != nullptr) text_ = &key_->fallback;
      const auto key = keys_.find(attribute(pairs, "key"));
      if (element == "data" && edge_ && key != keys_.end() && key->second.name == weight_name_)
        text_ = &edge_->weight.assign("");
    } else if (element == "graph") {
      open_graph(attribute(pairs, "edgedefault") != "undirected");
    } else if (element == "node") {
      parser_.sink->vertex(parser_.declared_id(attribute(pairs, "id")));
    } else if (element == "edge") {
      if (directed_.empty()) parser_.fail("an edge is outside any graph");
      const std::string_view directed = attribute(pairs, "directed");
      edge_ = {std::string(attribute(pairs, "source")), std::string(attribute(pairs, "target")),
               directed.empty() ? directed_.back() : is_among(directed, "true 1"), default_weight_};
    } else if (element == "hyperedge") {
      parser_.fail("a graph has no hyperedges");
    }
  }

  void close(std::string_view element) {
    if (data_depth_ == depth_--) {
      data_depth_ = 0;
      text_ = nullptr;
    } else if (data_depth_ == 0 && element == "graph") {
      directed_.pop_back();
    } else if (data_depth_ == 0 && element == "edge" && edge_) {
      add(*edge_);
      edge_.reset();
    }
  }

  void open_graph(bool is_directed) {
    if (directed_.empty()) {
      if (std::exchange(has_graph_, true))
        parser_.fail("a second graph begins here; put each in a file of its own");
      parser_.set_directed(is_directed);
      if (parser_.reads_weights()) choose_weight();
    }
    directed_.push_back(is_directed);
  }

  // NetworkX writes a key for each type that the weights have.
  void choose_weight() {
    std::vector<std::string> names;
    for (const auto& [id, key] : keys_) {
      if (std::ranges::count(names, key.name) == 0) names.push_back(key.name);
    }
    const InputOptions& options = parser_.options;
    const bool is_required = options.weights == Weights::kRequired || options.columns.size() > 2;
    if (const std::vector named = find_weights(names); options.columns.size() > 2) {
      std::erase_if(names, [&](const std::string& name) { return name != options.columns[2]; });
    } else if (named.size() == 1) {
      names = {names[named[0]]};
    } else if (std::erase_if(names,
                             [](const std::string& name) { return is_id_name(name) || is_time_name(name); });
               !is_required) {
      if (!names.empty())
        parser_.doubt_weights("the numbers in " + in_quotes(names[0]), "--columns source,target," + names[0]);
      return;
    }
    if (names.size() != 1)
      parser_.fail("no one key of the edges has the weights; pass --columns source,target,KEY");
    weight_name_ = names[0];
    parser_.say("weights in " + in_quotes(names[0]));
    for (const auto& [id, key] : keys_) {
      if (key.name == names[0] && !key.fallback.empty()) default_weight_ = key.fallback;
    }
  }

  void add(Edge& edge) {
    const bool is_directed = parser_.options.directed.value_or(parser_.traits.directed);
    if (edge.is_directed && !is_directed && !parser_.options.directed)
      parser_.fail("this edge is directed, and its graph is not; pass --directed or --undirected");
    std::ranges::replace(edge.weight, '\n', ' ');
    const Id from = parser_.declared_id(edge.source);
    const Id to = parser_.declared_id(edge.target);
    const double weight = parser_.weight(trimmed(edge.weight));
    parser_.sink->edge(from, to, weight);
    if (is_directed && !edge.is_directed && from != to) parser_.sink->edge(to, from, weight);
  }

  Parser& parser_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> xml_;
  std::exception_ptr failure_;
  uint64_t depth_ = 0;
  uint64_t data_depth_ = 0;      // Of the value that is being read or passed over.
  std::string* text_ = nullptr;  // Where that goes.
  std::map<std::string, Key, std::less<>> keys_;
  Key* key_ = nullptr;
  std::optional<std::string> weight_name_;
  std::string default_weight_ = "1";
  std::vector<bool> directed_;  // By default, in each graph that is open.
  bool has_graph_ = false;
  std::optional<Edge> edge_;
};

}  // namespace

bool is_xml(const Lines& lines) {
  const std::string_view line = lines.first_content("");
  return line.starts_with("<?xml") || line.starts_with("<graphml") || line.starts_with("<gexf") ||
         line.starts_with("<!");
}

std::string read_graphml(Parser& parser) {
  GraphmlReader(parser).read();
  return "GraphML";
}

}  // namespace bdgraph
