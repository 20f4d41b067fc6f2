#include "libbdgraph/io/headers.hpp"

#include <algorithm>

#include "libbdgraph/io/lines.hpp"
#include "support/text.hpp"

namespace bdgraph {
namespace {

using Words = std::vector<std::string>;

// Where a header has several such pairs, the earlier one here counts.
constexpr std::pair<std::string_view, std::string_view> kNamedEnds[] = {
    {"source src sourceid srcid sourcenode", "target dst targetid dstid targetnode tgt dest destination"},
    {"from fromid fromnode fromnodeid", "to toid tonode tonodeid"},
    {"origin", "destination dest"},
    {"startid startnode", "endid endnode"},
    {"initnode", "termnode"},
    {"sender", "receiver recipient"},
};

// The word in which the names of a pair differ.
constexpr std::pair<std::string_view, std::string_view> kSides[] = {
    {"source src from origin orig start sender", "target dst tgt to dest destination end receiver recipient"},
    {"l left", "r right"},
    {"1", "2"},
    {"a", "b"},
    {"u", "v"},
    {"i", "j"},
    {"x", "y"},
    {"head", "tail"},
    {"subject", "object"},
    {"parent", "child"},
    {"citing", "cited"},
    {"follower", "followee followed following"},
};

constexpr std::string_view kIdWords =
    "id ids node vertex user name key uuid account address person protein gene station airport page url";
constexpr std::string_view kTimeWords =
    "time timestamp ts unixts unixtime date datetime year month day hour at since epoch";
constexpr std::string_view kOtherCommonWords =
    "source src from origin start sender target dst tgt to dest destination end receiver recipient left "
    "right head "
    "tail subject object parent child citing cited follower followee followed following follows friend "
    "author paper "
    "item product customer movie actor unique record entity first second other neighbor neighbour caller "
    "callee "
    "package dependency column col label city country employee manager doc document hero";
constexpr std::string_view kWeightWords = "weight weights cost distance dist length";

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

// "FromNodeId", "from_node_id" and "from.node.id" have the same words, and "user1" has two. Neo4j's type is
// cut off.
Words words_in(std::string_view name) {
  if (const size_t colon = name.find(':'); colon != 0 && colon != kNowhere) name = name.substr(0, colon);
  Words words;
  char last = 0;
  for (const char c : name) {
    const bool is_part = is_digit(c) || is_upper(c) || is_lower(c) || static_cast<unsigned char>(c) > 127;
    if (is_part && (last == 0 || is_digit(c) != is_digit(last) || (is_upper(c) && is_lower(last))))
      words.emplace_back();
    if (is_part) words.back() += lower_case({&c, 1});
    last = is_part ? c : '\0';
  }
  return words;
}

std::string plain_name(std::string_view name) {
  std::string plain;
  for (const std::string& word : words_in(name)) plain += word;
  return plain;
}

bool has_word(std::string_view name, std::string_view wanted) {
  return std::ranges::any_of(words_in(name), [&](const std::string& word) { return is_among(word, wanted); });
}

std::optional<size_t> find_marked(Names names, std::string_view mark) {
  const auto found =
      std::ranges::find_if(names, [&](const std::string& name) { return name.find(mark) != kNowhere; });
  return found != names.end() ? std::optional<size_t>(found - names.begin()) : std::nullopt;
}

bool are_paired(const Words& first, const Words& second) {
  if (first.size() != second.size()) return false;
  const auto [one, other] = std::ranges::mismatch(first, second);
  return one != first.end() && std::equal(one + 1, first.end(), other + 1) &&
         std::ranges::any_of(kSides, [word = *one, partner = *other](const auto& sides) {
           return is_among(word, sides.first) && is_among(partner, sides.second);
         });
}

}  // namespace

std::optional<size_t> find_column(Names names, std::string_view wanted) {
  std::vector<std::string> plain(names.size());
  std::ranges::transform(names, plain.begin(), plain_name);
  for (const std::string_view word : words_of(wanted)) {
    if (const auto found = std::ranges::find(plain, word); found != plain.end()) return found - plain.begin();
  }
  return std::nullopt;
}

std::optional<Ends> find_named_ends(Names names) {
  const auto both = [](std::optional<size_t> source, std::optional<size_t> target) {
    return source && target && source != target ? std::optional(Ends{*source, *target}) : std::nullopt;
  };
  std::optional<Ends> ends = both(find_marked(names, ":START_ID"), find_marked(names, ":END_ID"));
  for (const auto& [sources, targets] : kNamedEnds) {
    if (!ends) ends = both(find_column(names, sources), find_column(names, targets));
  }
  return ends ? ends
              : both(find_column(names, "source src from"),
                     find_column(names, "target dst to dest destination"));
}

std::vector<Ends> find_paired_columns(Names names) {
  constexpr size_t kMostColumns = 256;
  std::vector<Words> words(std::min(names.size(), kMostColumns));
  std::ranges::transform(names.first(words.size()), words.begin(), words_in);
  std::vector<Ends> pairs;
  for (size_t source = 0; source < words.size(); ++source) {
    for (size_t target = 0; target < words.size(); ++target) {
      if (are_paired(words[source], words[target])) pairs.push_back({source, target});
    }
  }
  return pairs;
}

bool is_common_name(std::string_view name) {
  Words words = words_in(name);
  std::erase_if(words, [](const std::string& word) { return word.size() == 1; });
  return !words.empty() && std::ranges::all_of(words, [](const std::string& word) {
    return is_among(word, kIdWords) || is_among(word, kOtherCommonWords);
  });
}

bool is_index_name(std::string_view name) {
  return name.empty() || name.starts_with("Unnamed: ") || is_among(name, "...1 __index_level_0__ level_0");
}

bool is_id_name(std::string_view name) { return has_word(name, kIdWords); }
bool is_time_name(std::string_view name) { return has_word(name, kTimeWords); }

std::vector<size_t> find_weights(Names names) {
  if (const std::optional column = find_column(names, "weight weights edgeweight matchprobability w"))
    return {*column};
  std::vector<size_t> columns;
  for (size_t column = 0; column < names.size(); ++column) {
    if (has_word(names[column], kWeightWords) && !has_word(names[column], "group unit units type"))
      columns.push_back(column);
  }
  return columns;
}

std::optional<size_t> find_id_column(Names names) {
  if (const std::optional column = find_marked(names, ":ID")) return column;
  return find_column(names, "id uniqueid nodeid vertexid node vertex");
}

std::string id_space_of(std::string_view name) {
  const size_t open = name.find("_ID(");
  if (open == kNowhere) return "";
  name.remove_prefix(open + 4);
  return std::string(name.substr(0, name.find(')')));
}

}  // namespace bdgraph
