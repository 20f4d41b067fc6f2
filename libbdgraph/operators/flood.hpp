// Spreads a change along edges until it stops, for changes whose outcome does not depend on their order. A
// rank follows up what it has changed itself, and waits for no other, so a long chain costs no barriers.
//
// Where the values do not fit, it stays in one band of them until all is quiet there. What leaves the
// band waits, on disk if need be.
#pragma once

#include <variant>

#include "libbdgraph/base/backlog.hpp"
#include "libbdgraph/base/sort.hpp"
#include "libbdgraph/operators/adjacency.hpp"
#include "libbdgraph/runtime/run.hpp"

namespace bdgraph {

// Each vertex of `active`, which ascends, gives `message(vertex)` to each of its distinct neighbours in the
// bands, but for itself. If `changes(message, neighbour)` is true, that becomes active in turn.
//
// `may_change(neighbour)` is a quick test that comes first. It runs without branches, so that the cache
// misses of many edges overlap.
template <class Message, class Changes, class Test = decltype([](Index) { return true; })>
void flood(Run& run, std::span<const Direction> directions, std::span<const Range> bands,
           std::vector<Index> active, Message message, Changes changes, Test may_change = {}) {
  struct Letter {
    Index to;
    [[no_unique_address]] decltype(message(0)) content;
  };
  Workspace workspace = run.runtime.workspace;
  workspace.budget /= bands.size() * run.world.locals();
  std::vector<Backlog<Letter>> waiting;
  waiting.reserve(bands.size());
  for (size_t i = 0; i < bands.size(); ++i)
    waiting.emplace_back(workspace, std::min(workspace.budget / 16, kMiB));
  const Range all{bands.front().begin, bands.back().end};
  std::vector<Index> next;
  size_t most = kMiB;
  const auto deliver = [&](const Letter& letter) {
    if (!changes(letter.content, letter.to)) return;
    next.push_back(letter.to);
    if (next.size() < most) return;
    make_set(next);
    most = std::max(most, 2 * next.size());
  };
  std::array<Letter, 256> batch{};
  size_t batched = 0;
  const auto deliver_batch = [&] {
    size_t kept = 0;
    for (const Letter letter : std::span(batch).first(std::exchange(batched, 0))) {
      batch[kept] = letter;
      kept += may_change(letter.to) ? 1 : 0;
    }
    std::ranges::for_each(std::span(batch).first(kept), deliver);
  };
  for (size_t at = 0, quiet = 0; quiet < bands.size(); at = (at + 1) % bands.size()) {
    quiet = active.empty() && waiting[at].empty() ? quiet + 1 : 0;
    const Range band = bands[at];
    waiting[at].drain(deliver);
    do {
      for (const Direction direction : directions) {
        Adjacency(run.graph, direction, false).for_each(active, [&](Index from, const Edges& edges) {
          const auto content = message(from);
          Index last = from;
          for (const Index to : within(edges.neighbours, all)) {
            if (std::exchange(last, to) == to || to == from) continue;
            if (band.has(to)) [[likely]] {
              batch[batched++] = {to, content};
              if (batched == batch.size()) deliver_batch();
            } else {
              waiting[std::ranges::upper_bound(bands, to, {}, &Range::end) - bands.begin()].add(
                  {to, content});
            }
          }
        });
      }
      deliver_batch();
      active.swap(next);
      next.clear();
      make_set(active);
    } while (!active.empty());
  }
}

// The message of a flood that peels vertices off.
inline std::monostate no_message(Index /*from*/) { return {}; }

// Takes one from a count that is above `floor`, and says if it then is not.
inline bool count_down(uint32_t& count, uint32_t floor) {
  for (uint32_t seen = load_shared(count); seen > floor;) {
    if (replace_shared(count, seen, seen - 1)) return seen - 1 == floor;
  }
  return false;
}

}  // namespace bdgraph
