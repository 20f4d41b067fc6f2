#include "libbdgraph/io/labelled_graph.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace bdgraph {

LabelledGraph::LabelledGraph(Parser& parser)
    : parser_(parser), scratch_(parser.workspace), edges_(scratch_, 64 * kKiB) {}

bool LabelledGraph::declare(int64_t number, std::string_view label) {
  constexpr uint64_t kBytesAVertex = 96;
  if ((bytes_ += kBytesAVertex + label.size()) > parser_.workspace.budget / 4) {
    parser_.fail("in this format, a budget of " + std::to_string(parser_.workspace.budget / kMiB) +
                 " MiB holds only " + counted(labels_.size(), "vertex", "vertices") + "; raise --mem");
  }
  return labels_.emplace(number, label).second;
}

void LabelledGraph::add_edge(int64_t from, int64_t to, double weight, bool is_directed) {
  edges_.put_raw(Edge{from, to, weight, parser_.place->line & INT64_MAX, is_directed});
}

bool LabelledGraph::has_own_labels(uint64_t vertices) const {
  std::vector<std::string_view> all;
  for (const auto& [number, label] : labels_) {
    if (!label.empty()) all.emplace_back(label);
  }
  std::ranges::sort(all);
  const bool are_own = all.size() == vertices && std::ranges::adjacent_find(all) == all.end();
  parser_.say(are_own       ? "ids are the labels"
              : all.empty() ? "ids are the numbers"
                            : "ids are the numbers, since labels are missing or repeated");
  return are_own;
}

void LabelledGraph::finish(bool is_directed, std::optional<uint64_t> numbered) {
  edges_.close();
  scratch_.seal();
  parser_.set_directed(is_directed);
  const bool by_label = has_own_labels(numbered.value_or(labels_.size()));
  parser_.set_names(by_label && !std::ranges::all_of(labels_, [](const auto& entry) {
                      return is_plain_number(entry.second);
                    }));
  std::array<std::string, 2> digits;
  const auto id = [&](int64_t number, size_t side) {
    return parser_.declared_id(by_label ? labels_.at(number) : digits[side] = std::to_string(number));
  };
  for (uint64_t number = 1; number <= numbered.value_or(0); ++number)
    parser_.sink->vertex(id(static_cast<int64_t>(number), 0));
  for (const auto& [number, label] : labels_) parser_.sink->vertex(id(number, 0));

  const bool mirrors = parser_.options.directed.value_or(is_directed);
  for (Spool::Reader reader(edges_); reader.more();) {
    const auto edge = reader.get_raw<Edge>();
    parser_.lines->line = edge.line;
    for (const int64_t end : {edge.from, edge.to}) {
      if (!numbered && !labels_.contains(end)) parser_.fail("no node has the id " + std::to_string(end));
    }
    const Id from = id(edge.from, 0);
    const Id to = id(edge.to, 1);
    parser_.sink->edge(from, to, edge.weight);
    if (mirrors && (edge.is_directed == 0 || !is_directed) && from != to)
      parser_.sink->edge(to, from, edge.weight);
  }
}

}  // namespace bdgraph
