// Traffic as CSV: summed for each pair of units, or for each pair of ranks in each superstep.
#include <fmt/format.h>

#include <map>

#include "tools/bdprof/commands.hpp"
#include "tools/bdprof/words.hpp"

namespace bdprof {
namespace {

struct Amount {
  uint64_t messages = 0;
  uint64_t bytes = 0;

  void add(const Amount& more) { messages += more.messages, bytes += more.bytes; }
};

// What one source sent to every rank, kept as the changes from each rank to the next. Unsigned numbers wrap,
// so a fall is a large rise.
class Row {
 public:
  void add(const Flow& flow) {
    changes_[flow.target].add({flow.messages, flow.bytes});
    changes_[flow.target + flow.span].add({0 - flow.messages, 0 - flow.bytes});
  }

  void for_each_target(auto use) const {
    Amount amount;
    uint32_t rank = 0;
    for (const auto& [next, change] : changes_) {
      for (; amount.messages != 0 && rank < next; ++rank) use(static_cast<int>(rank), amount);
      rank = next;
      amount.add(change);
    }
  }

 private:
  std::map<uint32_t, Amount> changes_;
};

int unit_of(const Trace& trace, PairQuery::Unit unit, int rank) {
  if (unit == PairQuery::Unit::kRank) return rank;
  return unit == PairQuery::Unit::kHost ? trace.host_of(rank) : trace.hosts[trace.host_of(rank)].rack;
}

std::string name_of(const Trace& trace, PairQuery::Unit unit, int index) {
  if (unit == PairQuery::Unit::kRank) return std::to_string(index);
  return csv_field(unit == PairQuery::Unit::kHost ? trace.hosts[index].name : trace.racks[index]);
}

}  // namespace

void write_pairs(const Trace& trace, const PairQuery& query, Output& out) {
  std::map<int, Row> rows;
  trace.read({.step = [&](const Step& step) {
    if (step.number < query.first_step || step.number > query.last_step) return;
    for (const Flow& flow : step.flows) {
      if (query.kinds[static_cast<size_t>(flow.kind)])
        rows[unit_of(trace, query.unit, static_cast<int>(flow.source))].add(flow);
    }
  }});
  out << "src,dst,messages,bytes\n";
  for (const auto& [source, row] : rows) {
    std::map<int, Amount> targets;
    row.for_each_target(
        [&](int rank, const Amount& amount) { targets[unit_of(trace, query.unit, rank)].add(amount); });
    for (const auto& [target, amount] : targets) {
      out << fmt::format("{},{},{},{}\n", name_of(trace, query.unit, source),
                         name_of(trace, query.unit, target), amount.messages, amount.bytes);
    }
  }
}

void export_csv(const Trace& trace, Output& out) {
  out << "step,label,kind,src,dst,messages,bytes\n";
  trace.read({.step = [&](const Step& step) {
    const std::string label = csv_field(step.label);
    for (const Flow& flow : step.flows) {
      for (uint32_t target = flow.target; target < flow.target + flow.span; ++target) {
        out << fmt::format("{},{},{},{},{},{},{}\n", step.number, label, name_of(flow.kind), flow.source,
                           target, flow.messages, flow.bytes);
      }
    }
  }});
}

}  // namespace bdprof
