// KONECT: "% sym|asym|bip KIND", perhaps "% edges left right", and then "from to [weight [time]]". The kind
// says what the third column means.
#include <algorithm>
#include <cmath>

#include "libbdgraph/base/edge_sorter.hpp"
#include "libbdgraph/io/formats.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

struct Preface {
  std::string shape;
  std::string kind;
  uint64_t edges = 0;
  std::array<uint64_t, 2> vertices{};
};

Preface read_preface(const Lines& lines) {
  Preface preface;
  for (const std::string_view line : lines.sample()) {
    if (trimmed(line).empty()) continue;
    if (!starts_with_any(line, "%")) break;
    const std::string text = lower_case(trimmed(line).substr(1));
    std::vector words = words_of(text);
    words.resize(3);
    if (is_among(words[0], "sym asym bip")) {
      preface = {std::string(words[0]), std::string(words[1])};
    } else if (!preface.shape.empty() && parse<uint64_t>(words[0]) && parse<uint64_t>(words[1])) {
      const auto number = [&](size_t word) { return parse<uint64_t>(words[word]).value_or(0); };
      preface.edges = number(0);
      preface.vertices = {number(1), number(2)};
      break;
    }
  }
  return preface;
}

// The two sides of a bipartite graph are each numbered from 1. `counts`: a weight is so many edges.
class Sides : public EdgeSink {
 public:
  Sides(EdgeSink& sink, bool is_bipartite, bool counts)
      : sink_(sink), is_bipartite_(is_bipartite), counts_(counts) {}

  void edge(Id from, Id to, double weight) override {
    constexpr double kMostRepeats = 1e8;
    if (counts_ && (weight < 1 || weight > kMostRepeats || weight != std::floor(weight)))
      throw BadEdge(
          "the count of edges is not a whole number from 1 to 100,000,000; pass --columns 1,2,3 to read it "
          "as a weight");
    from = on_side(from, 0);
    to = on_side(to, 1);
    for (auto left = static_cast<uint64_t>(counts_ ? weight : 1); left > 0; --left)
      sink_.edge(from, to, counts_ ? 1 : weight);
  }
  void vertex(Id id) override {
    if (!is_bipartite_) sink_.vertex(id);
  }
  void vertex_on_side(Id id, size_t side) { sink_.vertex(on_side(id, side)); }

  std::unique_ptr<EdgeSink> for_another_thread() override {
    std::unique_ptr<EdgeSink> inner = sink_.for_another_thread();
    if (!inner) return nullptr;
    auto sides = std::make_unique<Sides>(*inner, is_bipartite_, counts_);
    sides->owned_ = std::move(inner);
    return sides;
  }
  void finish() override { sink_.finish(); }

 private:
  Id on_side(Id id, size_t side) {
    if (!is_bipartite_) return id;
    std::string& name = names_[side].assign(1, side == 0 ? 'L' : 'R').append(id.name);
    if (id.name.empty()) append_number(id.number, name);
    return {0, name};
  }

  EdgeSink& sink_;
  std::unique_ptr<EdgeSink> owned_;
  const bool is_bipartite_;
  const bool counts_;
  std::array<std::string, 2> names_;
};

// Rows add an edge with +1 and remove it with -1. It is left if it was added more often.
class Events : public EdgeSink {
 public:
  Events(Sides& sink, bool is_symmetric, const Workspace& workspace)
      : sink_(sink), is_symmetric_(is_symmetric), sorter_(workspace, workspace.budget / 8) {}

  void edge(Id from, Id to, double weight) override {
    if (weight != 1 && weight != -1) throw BadEdge("in a dynamic network, the third column is +1 or -1");
    if (!from.name.empty() || std::max(from.number, to.number) > UINT32_MAX)
      throw BadEdge("the ids of a dynamic network are numbers of 32 bits");
    if (is_symmetric_ && from.number > to.number) std::swap(from, to);
    sorter_.push({weight > 0 ? 1U : 0U, from.number << 32 | to.number});
  }
  void vertex(Id id) override { sink_.vertex(id); }

  // Returns how many edges are gone.
  uint64_t pass_on() {
    uint64_t gone = 0;
    std::optional<uint64_t> key;
    int64_t balance = 0;
    const auto settle = [&] {
      if (!key) return;
      const std::array<Id, 2> ends{{{*key >> 32}, {*key & UINT32_MAX}}};
      if (std::exchange(balance, 0) > 0) return sink_.edge(ends[0], ends[1], 1);
      for (const size_t side : {0, 1}) sink_.vertex_on_side(ends[side], side);
      ++gone;
    };
    sorter_.drain([&](std::span<const KeyedValue> events) {
      for (const KeyedValue& event : events) {
        if (key != event.key) settle();
        key = event.key;
        balance += event.value != 0 ? 1 : -1;
      }
    });
    settle();
    return gone;
  }

 private:
  Sides& sink_;
  const bool is_symmetric_;
  EdgeSorter<KeyedValue> sorter_;
};

}  // namespace

bool is_konect(const Lines& lines) { return !read_preface(lines).shape.empty(); }

std::string read_konect(Parser& parser) {
  using Third = TableCustoms::Third;
  const Preface preface = read_preface(*parser.lines);
  const bool is_bipartite = preface.shape == "bip";
  const bool follows_kind = parser.options.columns.size() < 3;
  const bool counts = follows_kind && is_among(preface.kind, "positive multi");
  const bool is_dynamic = follows_kind && preface.kind == "dynamic";
  const bool has_weights = preface.kind.ends_with("signed") ||
                           (preface.kind.ends_with("weighted") && preface.kind != "unweighted");
  parser.set_directed(preface.shape == "asym");

  InputOptions options = parser.options;
  if (counts || is_dynamic) options.weights = Weights::kDeclared, options.columns.clear();
  Sides sides(*parser.sink, is_bipartite, counts);
  std::optional<Events> events;
  if (is_dynamic) events.emplace(sides, preface.shape == "sym", parser.workspace);
  Parser table(options, events ? static_cast<EdgeSink&>(*events) : sides, parser.workspace);
  table.begin(*parser.lines);
  table.set_names(!is_bipartite && parser.has_names());
  const Third third = counts || is_dynamic || has_weights ? Third::kWeight
                      : preface.kind.empty()              ? Third::kUnknown
                                                          : Third::kNoWeight;
  std::optional<TableLayout> none;
  read_table(table, {third, true}, none);
  if (table.rows < preface.edges) {
    parser.fail("the file ends after " + counted(table.rows, "edge") + ", but its second line promises " +
                grouped(preface.edges) + "; if it is meant to be short, remove that line");
  }

  if (std::ranges::max(preface.vertices) > kMaxVertices)
    parser.fail("a graph can have at most " + grouped(kMaxVertices) + " vertices");
  for (size_t side = 0; side < (is_bipartite ? 2 : 1) && parser.options.vertex_file.empty(); ++side) {
    for (uint64_t number = 1; number <= preface.vertices[side]; ++number)
      sides.vertex_on_side(table.has_names() ? Id{0, std::to_string(number)} : Id{number}, side);
  }
  parser.set_names(is_bipartite || table.has_names());
  if (events) parser.say("left out " + counted(events->pass_on(), "edge") + " that the file removes again");
  if (counts) parser.say("a third column counts repeated edges");
  parser.gaps += std::exchange(table.gaps, 0);
  if (!counts && !events) {
    parser.traits.reading += table.traits.reading;
    parser.traits.doubt = table.traits.doubt;
    if (!is_bipartite) parser.absorb(table.findings());
    if (parser.traits.first_negative.empty()) parser.traits.first_negative = table.traits.first_negative;
  }
  if (is_bipartite) parser.say("it is bipartite, so ids begin with L on the left and R on the right");
  return "KONECT";
}

}  // namespace bdgraph
