#include "bdmprun/stall/wait_table.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace bdmpi {
namespace {

using std::to_string;
using Ranks = std::vector<int>;  // Ascending.

constexpr size_t kMostLines = 24;
constexpr size_t kMostRuns = 6;
constexpr size_t kMostFindings = 4;
constexpr size_t kMostCycleSteps = 8;
constexpr size_t kLeastShifted = 3;
constexpr int kNobody = -1;

// As "rank 3" or "ranks 0-2, 5".
std::string listed(const std::string& noun, const Ranks& numbers) {
  std::string text = noun + (numbers.size() == 1 ? " " : "s ");
  size_t next = 0;
  for (size_t runs = 0; next < numbers.size() && runs < kMostRuns; ++runs) {
    const size_t first = next++;
    while (next < numbers.size() && numbers[next] == numbers[next - 1] + 1) ++next;
    text += (runs == 0 ? "" : ", ") + to_string(numbers[first]);
    if (next > first + 1) text += '-' + to_string(numbers[next - 1]);
  }
  return next == numbers.size() ? text : text + " and " + to_string(numbers.size() - next) + " more";
}

std::string placed(const JobShape& shape, const Ranks& ranks) {
  Ranks nodes;
  for (const int rank : ranks) {
    if (nodes.empty() || nodes.back() != shape.node_of(rank)) nodes.push_back(shape.node_of(rank));
  }
  return listed("rank", ranks) + " (" + listed("node", nodes) + ')';
}

int peer_of(const RankView& view, size_t ranks) {
  const WaitReport& report = view.report;
  const bool has_peer = view.state == RankView::kWaiting &&
                        (report.kind == WaitReport::kMessage || report.kind == WaitReport::kReceipt);
  return has_peer && report.peer >= 0 && std::cmp_less(report.peer, ranks) ? report.peer : kNobody;
}

bool is_in_collective(const RankView& view) {
  return view.state == RankView::kWaiting && view.report.kind == WaitReport::kCollective;
}

std::string doing(const RankView& view, const std::string& peer) {
  switch (view.state) {
    case RankView::kUnborn:
      return "not started";
    case RankView::kRunning:
      return "running";
    case RankView::kReady:
      return "ready for a turn";
    case RankView::kWaiting:
      return (view.report.polling != 0 ? "polling in " : "") + describe(view.report, peer) +
             (view.report.threaded != 0 ? "; has other threads" : "");
    case RankView::kDone:
      return "exited";
    default:
      return "blocked in MPI";
  }
}

// Ranks that name one peer share a line. So do the others if their peers are the same distance away.
std::map<std::string, Ranks> fold(std::span<const RankView> views) {
  const auto size = static_cast<int>(views.size());
  std::map<std::string, Ranks> same;
  for (int rank = 0; rank < size; ++rank)
    same[doing(views[rank], "rank " + to_string(views[rank].report.peer))].push_back(rank);

  std::map<std::string, Ranks> shifted;
  for (const auto& [text, ranks] : same) {
    const int rank = ranks.front();
    const int peer = peer_of(views[rank], views.size());
    if (ranks.size() > 1 || peer == kNobody) continue;
    const int ahead = (peer - rank + size) % size;
    const std::string distance = ahead <= size / 2 ? "+ " + to_string(ahead) : "- " + to_string(size - ahead);
    shifted[doing(views[rank], "(own rank " + distance + ") mod " + to_string(size))].push_back(rank);
  }
  for (auto& [text, ranks] : shifted) {
    if (ranks.size() < kLeastShifted) continue;
    for (const int rank : ranks) same.erase(doing(views[rank], "rank " + to_string(views[rank].report.peer)));
    std::ranges::sort(ranks);
    same[text] = std::move(ranks);
  }
  return same;
}

// If there are too many lines, the longest lists of ranks are kept, and then the lowest ranks.
std::string waits(const JobShape& shape, std::span<const RankView> views) {
  std::vector<std::pair<Ranks, std::string>> lines;
  for (auto& [text, ranks] : fold(views)) lines.emplace_back(std::move(ranks), text);
  std::ranges::sort(lines, {}, [](const auto& line) {
    return std::pair(SIZE_MAX - line.first.size(), line.first.front());
  });
  size_t left_out = 0;
  for (; lines.size() > kMostLines; lines.pop_back()) left_out += lines.back().first.size();
  std::ranges::sort(lines);
  std::string table;
  for (const auto& [ranks, text] : lines) table += "\n  " + placed(shape, ranks) + ": " + text;
  return left_out == 0 ? table : table + "\n  and " + to_string(left_out) + " more in other calls";
}

// The earliest collective of a communicator that any rank waits in.
struct Awaited {
  int rank = kNobody;
  const WaitReport* report = nullptr;
  Ranks late;
  int dissenter = kNobody;
  std::string dissent;
};
using Collectives = std::map<uint64_t, Awaited>;

// The count may wrap.
bool is_before(const CollectivePosition& first, const CollectivePosition& second) {
  return static_cast<int32_t>(first.begun - second.begun) < 0;
}

Collectives compare_collectives(std::span<const RankView> views) {
  const auto size = static_cast<int>(views.size());
  Collectives collectives;
  for (int rank = 0; rank < size; ++rank) {
    const WaitReport& report = views[rank].report;
    if (!is_in_collective(views[rank]) || report.collective.context == 0) continue;
    Awaited& awaited = collectives[report.collective.context];
    if (awaited.report != nullptr && !is_before(report.collective, awaited.report->collective)) continue;
    awaited.rank = rank;
    awaited.report = &report;
  }
  const auto compare = [&](int rank, const CollectivePosition& position) {
    const auto found = collectives.find(position.context);
    if (found == collectives.end()) return;
    Awaited& awaited = found->second;
    const CollectivePosition& wanted = awaited.report->collective;
    if (is_before(position, wanted)) awaited.late.push_back(rank);
    if (position.begun != wanted.begun || position.latest == wanted.latest || awaited.dissenter != kNobody)
      return;
    awaited.dissenter = rank;
    awaited.dissent = position.latest.text();
  };
  for (int rank = 0; rank < size; ++rank) {
    if (views[rank].state != RankView::kWaiting) continue;
    if (is_in_collective(views[rank])) compare(rank, views[rank].report.collective);
    for (const CollectivePosition& position : views[rank].report.positions) compare(rank, position);
  }
  return collectives;
}

std::string findings(const Collectives& collectives) {
  std::string text;
  size_t count = 0;
  for (const auto& [context, awaited] : collectives) {
    if (awaited.late.empty() && awaited.dissenter == kNobody) continue;
    if (++count > kMostFindings) break;
    const CollectivePosition& wanted = awaited.report->collective;
    const std::string which = "collective " + to_string(wanted.begun) + " of " + awaited.report->comm.text();
    if (awaited.dissenter != kNobody) {
      text += "\n  mismatch: as " + which + ", rank " + to_string(awaited.rank) + " called " +
              wanted.latest.text() + " but rank " + to_string(awaited.dissenter) + " called " +
              awaited.dissent;
    }
    if (!awaited.late.empty()) text += "\n  missing from " + which + ": " + listed("rank", awaited.late);
  }
  return text;
}

// Each rank points to one other, so a walk that meets its own trail has found a cycle.
Ranks find_cycle(std::span<const RankView> views, const Collectives& collectives) {
  const auto waits_for = [&](int rank) {
    if (!is_in_collective(views[rank])) return peer_of(views[rank], views.size());
    const auto found = collectives.find(views[rank].report.collective.context);
    return found == collectives.end() || found->second.late.empty() ? kNobody : found->second.late.front();
  };
  std::vector<int> walk_of(views.size(), kNobody);
  for (int start = 0; std::cmp_less(start, views.size()); ++start) {
    int first = start;
    for (; first != kNobody && walk_of[first] == kNobody; first = waits_for(first)) walk_of[first] = start;
    if (first == kNobody || walk_of[first] != start) continue;
    Ranks cycle{first};
    for (int rank = waits_for(first); rank != first; rank = waits_for(rank)) cycle.push_back(rank);
    return cycle;
  }
  return {};
}

std::string cycle_text(const Ranks& cycle) {
  if (cycle.empty()) return {};
  std::string text = "\n  cycle, each waiting for the next: ";
  for (size_t step = 0; step < std::min(cycle.size(), kMostCycleSteps); ++step)
    text += to_string(cycle[step]) + " > ";
  if (cycle.size() > kMostCycleSteps) text += "(" + to_string(cycle.size() - kMostCycleSteps) + " more) > ";
  return text + to_string(cycle.front());
}

}  // namespace

std::string wait_table(const JobShape& shape, std::span<const RankView> ranks) {
  const Collectives collectives = compare_collectives(ranks);
  return waits(shape, ranks) + findings(collectives) + cycle_text(find_cycle(ranks, collectives));
}

std::vector<int> wait_cycle(std::span<const RankView> ranks) {
  return find_cycle(ranks, compare_collectives(ranks));
}

}  // namespace bdmpi
