#include "tools/bdprof/call_paths.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "tools/bdprof/symbols.hpp"

namespace bdprof {
namespace {

using bdmpi::trace::PathName;
using Pairs = std::map<std::pair<int, int>, PathPair>;

constexpr size_t kLongestPath = 16;
constexpr size_t kMostAlternatives = 4;

// A name is missing if its rank's file is, or if the rank had too many paths.
std::vector<std::string> names_of(uint64_t path, const std::unordered_map<uint64_t, PathName>& links,
                                  Symbols& symbols) {
  std::vector<std::string> names;
  do {
    const auto link = links.find(path);
    const bool known = link != links.end();
    names.push_back(!known                        ? "(unknown)"
                    : link->second.module.empty() ? link->second.region
                                                  : symbols.describe(link->second));
    path = known ? link->second.parent : 0;
  } while (path != 0 && names.size() < kLongestPath);
  std::ranges::reverse(names);
  return names;
}

std::string alternatives(const std::set<std::string>& regions) {
  if (regions.size() > kMostAlternatives) return '(' + std::to_string(regions.size()) + " regions)";
  std::string text;
  for (const std::string& region : regions) text.append(text.empty() ? "" : " or ").append(region);
  return text;
}

}  // namespace

std::string CallPath::text() const {
  std::string joined;
  for (const std::string& name : names) joined.append(&name == names.data() ? "" : " > ").append(name);
  return joined;
}

std::vector<CallPath> read_call_paths(const Trace& trace) {
  std::unordered_map<uint64_t, PathName> links;
  std::map<uint64_t, Pairs> by_id;
  std::map<std::pair<uint64_t, int>, std::set<std::string>> serving;  // By path and target.
  trace.read({.path_name =
                  [&](int rank, const PathName& name) {
                    links.try_emplace(name.path, name);
                    if (name.serves) serving[{name.parent, rank}].insert(name.region);
                  },
              .path_tally =
                  [&](int rank, const bdmpi::trace::PathTally& record) {
                    const auto peer = static_cast<int>(record.peer);
                    const bool at_origin = record.point == Point::kSend || record.point == Point::kAnswer;
                    PathPair& pair =
                        by_id[record.path][at_origin ? std::pair(rank, peer) : std::pair(peer, rank)];
                    pair.points[static_cast<size_t>(record.point)].add(record.tally);
                  }});

  // The compiler may have made several call sites of one line.
  Symbols symbols(trace.symbols);
  std::map<std::vector<std::string>, Pairs> by_name;
  for (const auto& [id, pairs] : by_id) {
    const std::vector<std::string> senders = names_of(id, links, symbols);
    for (const auto& [ranks, pair] : pairs) {
      std::vector<std::string> names = senders;
      if (const auto regions = serving.find({id, ranks.second}); regions != serving.end())
        names.push_back(alternatives(regions->second));
      PathPair& merged = by_name[names][ranks];
      for (size_t point = 0; point < pair.points.size(); ++point)
        merged.points[point].add(pair.points[point]);
    }
  }

  std::vector<CallPath> paths;
  for (const auto& [names, pairs] : by_name) {
    CallPath& path = paths.emplace_back();
    path.names = names;
    for (const auto& [ranks, pair] : pairs) {
      path.pairs.push_back({ranks.first, ranks.second, pair.points});
      path.time += pair.time();
    }
    std::ranges::stable_sort(path.pairs, std::greater(), &PathPair::time);
  }
  std::ranges::stable_sort(paths, std::greater(), &CallPath::time);
  return paths;
}

}  // namespace bdprof
