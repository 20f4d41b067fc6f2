// A rank's step records become supersteps by these rules. If no rank made a mark, each collective ends one.
// Otherwise only marks do, and the step records of a rank that made none go by the time at which they ended.
#include "tools/bdprof/trace.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <tuple>

#include "support/error.hpp"
#include "support/units.hpp"
#include "tools/bdprof/trace_file.hpp"

namespace bdprof {
namespace {

namespace trace = bdmpi::trace;
using trace::Decoder;
using trace::Malformed;
using trace::StepRecord;

constexpr uint64_t kMostNodes = 65536;
constexpr uint64_t kMostRanks = 1U << 24U;

template <class Record>
void pass_on(const std::function<void(int, const Record&)>& reader, int owner, uint64_t type,
             Decoder fields) {
  if (type == Record::kType && reader) reader(owner, decode<Record>(fields));
}

// Throws Malformed.
bdmpi::JobShape shape_of(const trace::NodeHead& head) {
  bool is_possible = head.node < head.nodes && head.nodes <= std::min(head.ranks, kMostNodes) &&
                     head.slots != 0 &&
                     head.ranks <= std::min(head.nodes * bdmpi::kMaxSlavesPerNode, kMostRanks) &&
                     head.runs.size() <= bdmpi::JobShape::kMostRuns;
  std::vector<bdmpi::JobShape::Run> runs;
  uint64_t nodes = 0;
  uint64_t ranks = 0;
  for (const trace::NodeRun& run : head.runs) {
    is_possible =
        is_possible && run.nodes <= kMostNodes && run.slaves >= 1 && run.slaves <= bdmpi::kMaxSlavesPerNode;
    runs.push_back({static_cast<int>(run.nodes), static_cast<int>(run.slaves)});
    nodes += run.nodes;
    ranks += run.nodes * run.slaves;
  }
  if (!is_possible || (!runs.empty() && (nodes != head.nodes || ranks != head.ranks))) {
    throw Malformed("its job has an impossible shape");
  }
  return runs.empty() ? bdmpi::JobShape(static_cast<int>(head.ranks), static_cast<int>(head.nodes))
                      : bdmpi::JobShape(runs);
}

std::optional<trace::NodeHead> read_head(const std::string& path, std::string& damage) {
  std::optional<trace::NodeHead> found;
  damage = read_records(path, [&](uint64_t stream, uint64_t type, Decoder fields) {
    if (stream != 0 || type != trace::NodeHead::kType) throw Malformed("it does not name its node");
    auto head = decode<trace::NodeHead>(fields);
    shape_of(head);
    found = std::move(head);
    return false;
  });
  if (!found && damage.empty()) damage = "it is empty";
  return found;
}

void check_ranks(uint64_t first, uint64_t span, int ranks) {
  const auto all = static_cast<uint64_t>(ranks);
  if (first >= all || span == 0 || span > all - first)
    throw Malformed("a record names a rank that the job lacks");
}

void extend(Step& step, const StepRecord& step_record) {
  if (step.end == 0) step.start = bdmpi::excess(step_record.end, step_record.work.time());
  step.end = std::max({step.start, step.end, step_record.end});
  step.label = step_record.label;
  add_work(step.work, step_record.work);
  const auto self = static_cast<uint32_t>(step.rank);
  for (const trace::Flow& flow : step_record.flows) {
    const auto first = static_cast<uint32_t>(flow.first);
    const auto span = static_cast<uint32_t>(flow.span);
    if (!flow.inbound) step.flows.push_back({self, first, span, flow.kind, flow.messages, flow.bytes});
    for (uint32_t source = first; flow.inbound && source < first + span; ++source)
      step.flows.push_back({source, self, 1, flow.kind, flow.messages, flow.bytes});
  }
  if (!step_record.flows.empty()) merge_flows(step.flows);
}

}  // namespace

void merge_flows(std::vector<Flow>& flows) {
  const auto key = [](const Flow& flow) {
    return std::tuple(flow.source, flow.target, flow.span, flow.kind);
  };
  std::ranges::sort(flows, {}, key);
  size_t kept = 0;
  for (const Flow& flow : flows) {
    if (kept == 0 || key(flows[kept - 1]) != key(flow)) {
      flows[kept++] = flow;
    } else {
      flows[kept - 1].messages += flow.messages;
      flows[kept - 1].bytes += flow.bytes;
    }
  }
  flows.resize(kept);
}

void add_work(Work& sum, const Work& later) {
  for (uint64_t Work::*field : {&Work::running, &Work::blocked, &Work::slot_wait, &Work::disk_wait,
                                &Work::cpu, &Work::paged_in, &Work::evicted, &Work::spilled}) {
    sum.*field += later.*field;
  }
  if (later.vertices != 0) sum.vertices = later.vertices;
  sum.memory = std::max(sum.memory, later.memory);
  sum.pending = std::max(sum.pending, later.pending);
}

const char* name_of(Traffic kind) {
  return std::array{"p2p", "collective", "one-sided", "vertex"}.at(static_cast<size_t>(kind));
}

const char* name_of(Host::State state) {
  return std::array{"finished", "failed", "cut short", "missing"}.at(static_cast<size_t>(state));
}

Trace::Trace(const std::string& folder) {
  find_files(folder);
  name_hosts();
  whole_records_.resize(hosts.size());
  has_marks_.resize(static_cast<size_t>(ranks()));
  std::vector<uint64_t> steps_begun(2);
  for (int node = 0; node < shape.nodes; ++node) survey(node, steps_begun);
  steps = std::max<uint64_t>(steps_begun[mark_times_.empty() ? 0 : 1], 1);
  // The files of a job that is still running end at about the same time.
  const uint64_t usual_end = duration - duration / 10;
  for (Host& host : hosts)
    host.is_partial = host.state == Host::State::kMissing ||
                      (host.state == Host::State::kCutShort && host.last_time < usual_end);
  for (int node = 0; node < shape.nodes; ++node) {
    Host& host = hosts[node];
    if (host.state == Host::State::kCutShort)
      read(node, {.step = [&](const Step& step) { host.last_step = std::max(host.last_step, step.number); }});
  }
}

void Trace::find_files(const std::string& folder) {
  std::error_code error;
  std::map<std::string, trace::NodeHead> heads;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(trace::kFilePrefix) || !name.ends_with(trace::kFileSuffix)) continue;
    std::string damage;
    if (auto head = read_head(entry.path(), damage)) heads.emplace(entry.path(), std::move(*head));
    if (!damage.empty()) warnings.push_back(entry.path().string() + " is left out: " + damage);
  }
  if (error) throw Error("cannot read the trace folder " + folder + ": " + error.message());
  std::ranges::sort(warnings);
  if (heads.empty()) {
    throw Error(folder + " holds no trace" +
                (warnings.empty() ? "; write one with bdmpiexec -trace DIR" : ": " + warnings.front()));
  }

  const trace::NodeHead& newest =
      std::ranges::max_element(heads, {}, [](const auto& entry) { return entry.second.began; })->second;
  shape = shape_of(newest);
  command = newest.command;
  began = newest.began;
  hosts.resize(newest.nodes);
  for (const auto& [path, head] : heads) {
    if (head.began != began || head.ranks != newest.ranks || head.nodes != newest.nodes) {
      warnings.push_back(path + " is left out: it is of an earlier job");
    } else if (Host& host = hosts[head.node]; !host.file.empty()) {
      warnings.push_back(path + " is left out: it is of the same node as " + host.file);
    } else {
      host = {path, head.machine, "", 0, head.budget, head.slots, Host::State::kCutShort, ""};
      host.shares_machine = head.masters_on_machine > 1;
    }
  }
}

void Trace::name_hosts() {
  std::map<std::string, int> masters;
  for (const Host& host : hosts) ++masters[host.machine];
  for (int node = 0; Host & host : hosts) {
    const std::string number = std::to_string(node++);
    host.name = host.machine.empty() ? "node" + number : host.machine;
    if (host.shares_machine || (!host.machine.empty() && masters[host.machine] > 1))
      host.name.append("/").append(number);
    if (host.file.empty())
      warnings.push_back("the file of node " + number + " is missing; copy it from its host");
  }
}

// `steps_begun` is the most that any rank began, going by collectives and going by marks.
void Trace::survey(int node, std::vector<uint64_t>& steps_begun) {
  Host& host = hosts[node];
  if (host.file.empty()) return;
  std::vector<std::array<uint64_t, 2>> ended(static_cast<size_t>(shape.slaves(node)));
  const auto see_step_record = [&](size_t local, const StepRecord& step_record) {
    for (const trace::Flow& flow : step_record.flows) check_ranks(flow.first, flow.span, ranks());
    duration = std::max(duration, step_record.end);
    host.last_time = std::max(host.last_time, step_record.end);
    auto& [collectives, marks] = ended[local];
    steps_begun = {std::max(steps_begun[0], collectives + 1), std::max(steps_begun[1], marks + 1)};
    if (step_record.ending == StepRecord::Ending::kCollective) ++collectives;
    if (step_record.ending != StepRecord::Ending::kMark) return;
    has_marks_[shape.first_rank(node) + local] = true;
    if (++marks > mark_times_.size()) mark_times_.push_back(0);
    mark_times_[marks - 1] = std::max(mark_times_[marks - 1], step_record.end);
  };
  const std::string damage = read_records(host.file, [&](uint64_t stream, uint64_t type, Decoder fields) {
    if (stream > ended.size() ||
        (stream == 0) != (type <= trace::NodeEnd::kType || type == trace::Remainder::kType ||
                          type == trace::ModuleSymbols::kType))
      throw Malformed("a record is in the wrong stream");
    if (type == StepRecord::kType) see_step_record(stream - 1, decode<StepRecord>(fields));
    if (type == trace::PathName::kType) decode<trace::PathName>(fields);
    if (type == trace::ModuleName::kType) decode<trace::ModuleName>(fields);
    if (type == trace::ModuleSymbols::kType) symbols.add(decode<trace::ModuleSymbols>(fields));
    if (type == trace::Site::kType) decode<trace::Site>(fields);
    if (type == trace::Call::kType) decode<trace::Call>(fields);
    if (type == trace::MemoryUse::kType) decode<trace::MemoryUse>(fields);
    if (type == trace::Remainder::kType) {
      const auto rest = decode<trace::Remainder>(fields);
      check_ranks(rest.local, 1, shape.slaves(node));
      see_step_record(rest.local, rest.step_record);
    }
    if (type == trace::PathTally::kType) check_ranks(decode<trace::PathTally>(fields).peer, 1, ranks());
    if (type == trace::TurnRun::kType) turn_runs += decode<trace::TurnRun>(fields).busy != 0 ? 1 : 0;
    if (type == trace::NodeSample::kType) {
      const auto sample = decode<trace::NodeSample>(fields);
      for (const trace::LinkBytes& link : sample.sent) check_ranks(link.node, 1, shape.nodes);
      duration = std::max(duration, sample.time);
      host.last_time = std::max(host.last_time, sample.time);
    }
    if (type == trace::NodeEnd::kType) {
      const auto end = decode<trace::NodeEnd>(fields);
      for (const uint64_t rank : end.cycle) check_ranks(rank, 1, ranks());
      const bool is_at_fault = end.status != 0 && end.cause == trace::Cause::kNode;
      if (end.status != 0 && !is_at_fault && (!ending || end.time < ending->time)) ending = end;
      host.state = is_at_fault ? Host::State::kFailed : Host::State::kFinished;
      host.failure = end.message.empty() ? "status " + std::to_string(end.status) : end.message;
    }
    ++whole_records_[node];
    return true;
  });
  if (!damage.empty()) warnings.push_back(host.file + ": " + damage);
  if (damage.empty() && host.state == Host::State::kCutShort)
    warnings.push_back(host.file + " has no end: its master was killed, or is still running");
}

void Trace::read(const Readers& readers) const {
  for (int node = 0; node < shape.nodes; ++node) {
    read(node, readers);
  }
}

void Trace::read(int node, const Readers& readers) const {
  if (whole_records_[node] == 0) return;
  std::vector<Step> open(static_cast<size_t>(shape.slaves(node)));
  for (int rank = shape.first_rank(node); Step & step : open) step.rank = rank++;
  const auto move_on = [&](Step& step, uint64_t number) {
    if (step.end != 0) readers.step(step);
    step.number = number;
    step.end = 0;
    step.work = {};
    step.flows.clear();
  };
  const auto see_step_record = [&](Step& step, const StepRecord& step_record) {
    const bool marked = !mark_times_.empty();
    if (marked && !has_marks_[step.rank]) {
      const auto passed =
          static_cast<uint64_t>(std::ranges::lower_bound(mark_times_, step_record.end) - mark_times_.begin());
      if (std::min(passed, steps - 1) > step.number) move_on(step, std::min(passed, steps - 1));
    }
    extend(step, step_record);
    if (step_record.ending == (marked ? StepRecord::Ending::kMark : StepRecord::Ending::kCollective))
      move_on(step, step.number + 1);
  };

  uint64_t left = whole_records_[node];
  const std::string damage =
      read_records(hosts[node].file, [&](uint64_t stream, uint64_t type, Decoder fields) {
        const int rank = shape.first_rank(node) + static_cast<int>(stream) - 1;
        if (type == trace::NodeHead::kType && decode<trace::NodeHead>(fields).began != began)
          throw Malformed("it is from another job");
        if (type == StepRecord::kType && readers.step)
          see_step_record(open.at(stream - 1), decode<StepRecord>(fields));
        pass_on(readers.turns, rank, type, fields);
        pass_on(readers.sample, node, type, fields);
        pass_on(readers.path_name, rank, type, fields);
        pass_on(readers.path_tally, rank, type, fields);
        pass_on(readers.module_name, rank, type, fields);
        pass_on(readers.site, rank, type, fields);
        pass_on(readers.call, rank, type, fields);
        pass_on(readers.memory_use, rank, type, fields);
        if (type == trace::Remainder::kType) {
          const auto rest = decode<trace::Remainder>(fields);
          Step& step = open.at(rest.local);
          if (readers.step) see_step_record(step, rest.step_record);
          if (readers.turns && rest.turns.busy != 0) readers.turns(step.rank, rest.turns);
          if (readers.call) readers.call(step.rank, rest.call);
          for (const trace::MemoryUse& use : rest.memory) {
            if (readers.memory_use) readers.memory_use(step.rank, use);
          }
        }
        return --left > 0;
      });
  if (left > 0 || !damage.empty())
    throw Error(hosts[node].file + " changed while it was being read" +
                (damage.empty() ? "" : ": " + damage));
  for (Step& step : open) move_on(step, 0);
}

}  // namespace bdprof
