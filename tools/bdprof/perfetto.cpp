// Exports the JSON trace events that Perfetto opens: a process for each host, and two tracks for each rank.
#include <fmt/format.h>

#include "tools/bdprof/commands.hpp"

namespace bdprof {
namespace {

// Perfetto gives the id 0 a meaning of its own, and wants a thread's id to be no process's.
int process_of(int host) { return host + 1; }
int track_of(const Trace& trace, int rank, bool turns) {
  return trace.shape.nodes + 1 + 2 * rank + (turns ? 1 : 0);
}

std::string microseconds(uint64_t time) { return fmt::format("{}.{:03}", time / 1000, time % 1000); }

std::string slice(const Trace& trace, int rank, bool turns, const std::string& name, uint64_t start,
                  uint64_t length) {
  return fmt::format(",\n{{\"ph\":\"X\",\"pid\":{},\"tid\":{},\"name\":{},\"ts\":{},\"dur\":{},\"args\":",
                     process_of(trace.host_of(rank)), track_of(trace, rank, turns), name, microseconds(start),
                     microseconds(length));
}

void write_step(const Trace& trace, const Step& step, Output& out) {
  const Work& work = step.work;
  const std::string name =
      json_string(step.label.empty() ? fmt::format("superstep {}", step.number) : step.label);
  out << slice(trace, step.rank, false, name, step.start, step.end - step.start)
      << fmt::format(
             R"({{"superstep":{},"running_ns":{},"blocked_ns":{},"slot_wait_ns":{},"disk_wait_ns":{},"paged_in":{},)"
             R"("evicted":{},"spilled":{},"vertices":{},"memory":{},"flows":[)",
             step.number, work.running, work.blocked, work.slot_wait, work.disk_wait, work.paged_in,
             work.evicted, work.spilled, work.vertices, work.memory);
  for (const Flow& flow : step.flows) {
    out << fmt::format(R"({}{{"kind":"{}","src":{},"dst":{},"span":{},"messages":{},"bytes":{}}})",
                       &flow == step.flows.data() ? "" : ",", name_of(flow.kind), flow.source, flow.target,
                       flow.span, flow.messages, flow.bytes);
  }
  out << "]}}";
}

}  // namespace

void export_perfetto(const Trace& trace, Output& out) {
  out << R"({"otherData":{"version":1,"command":)" << json_string(trace.command) << R"(},"traceEvents":[)";
  for (int host = 0; host < trace.shape.nodes; ++host) {
    out << (host == 0 ? "\n" : ",\n")
        << fmt::format(R"({{"ph":"M","pid":{},"name":"process_name","args":{{"name":{}}}}})",
                       process_of(host), json_string(trace.hosts[host].name));
  }
  for (int rank = 0; rank < trace.ranks(); ++rank) {
    for (const bool turns : {false, true}) {
      out << ",\n"
          << fmt::format(
                 R"({{"ph":"M","pid":{},"tid":{},"name":"thread_name","args":{{"name":"rank {} {}"}}}})",
                 process_of(trace.host_of(rank)), track_of(trace, rank, turns), rank,
                 turns ? "turns" : "supersteps");
    }
  }
  trace.read(
      {.step = [&](const Step& step) { write_step(trace, step, out); },
       .turns =
           [&](int rank, const bdmpi::trace::TurnRun& run) {
             out << slice(trace, rank, true, "\"turn\"", run.start, run.length)
                 << fmt::format(R"({{"turns":{},"busy_ns":{}}}}})", run.count, run.busy);
           },
       .sample =
           [&](int host, const bdmpi::trace::NodeSample& sample) {
             out << ",\n"
                 << fmt::format(
                        R"({{"ph":"C","pid":{},"name":"node","ts":{},"args":{{"bytes read":{},"bytes written":{},)"
                        R"("memory":{},"run queue":{}}}}})",
                        process_of(host), microseconds(sample.time), sample.read, sample.written,
                        sample.memory, sample.run_queue);
           }});
  out << "\n]}\n";
}

}  // namespace bdprof
