// The records of a trace, as docs/trace-format.md gives them. Ranks and masters write them, and bdprof reads
// them. Times are nanoseconds, and instants count from the start of the job.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bdmpi::trace {

inline constexpr std::string_view kMagic = "BDMPITRC";
inline constexpr uint32_t kVersion = 2;
inline constexpr std::string_view kFilePrefix = "node-";
inline constexpr std::string_view kFileSuffix = ".bdtrace";

// Consecutive nodes that hold equally many ranks.
struct NodeRun {
  uint64_t nodes = 0;
  uint64_t slaves = 0;

  void fields(auto& each) { each(nodes, slaves); }
};

// The first record of a file.
struct NodeHead {
  static constexpr uint64_t kType = 1;
  uint64_t began = 0;  // Since 1970. It is the same in all files of a job.
  uint64_t node = 0;
  uint64_t nodes = 0;
  uint64_t ranks = 0;
  uint64_t slots = 0;
  uint64_t budget = 0;
  std::string machine;
  std::string command;
  std::vector<NodeRun> runs{};  // Empty if the ranks are spread evenly.
  uint64_t masters_on_machine = 0;

  void fields(auto& each) {
    each(began, node, nodes, ranks, slots, budget, machine, command);
    each.since_version_2(runs);
    each.since_version_2(masters_on_machine);
  }
};

struct LinkBytes {
  uint64_t node = 0;
  uint64_t bytes = 0;

  void fields(auto& each) { each(node, bytes); }
};

// Bytes count from the previous sample.
struct NodeSample {
  static constexpr uint64_t kType = 2;
  uint64_t time = 0;
  uint64_t read = 0;
  uint64_t written = 0;
  uint64_t memory = 0;
  uint64_t run_queue = 0;
  std::vector<LinkBytes> sent;
  uint64_t spilled = 0;  // By the ranks and the master.

  void fields(auto& each) {
    each(time, read, written, memory, run_queue, sent);
    each.since_version_2(spilled);
  }
};

// Why a job failed. Only the first is the fault of the node that reports it.
enum class Cause : uint8_t { kNode, kSignal, kTimeLimit, kDeadlock };

// Only symbols follow it. A master that is killed writes none.
struct NodeEnd {
  static constexpr uint64_t kType = 3;
  uint64_t time = 0;
  uint64_t status = 0;  // Not 0 if this node saw the failure first.
  std::string message;
  Cause cause = Cause::kNode;
  std::vector<uint64_t> cycle = {};  // Of a deadlock: ranks that each wait for the next.

  void fields(auto& each) {
    each(time, status, message);
    each.since_version_2(cause, cycle);
  }
};

enum class Traffic : uint8_t { kPointToPoint, kCollective, kOneSided, kVertex };
inline constexpr size_t kTrafficKinds = 4;

// What went to each of `span` consecutive ranks or, if it is inbound, came from each.
struct Flow {
  Traffic kind{};
  bool inbound = false;
  uint64_t first = 0;
  uint64_t span = 0;
  uint64_t messages = 0;
  uint64_t bytes = 0;

  void fields(auto& each) { each(kind, inbound, first, span, messages, bytes); }
};

// What a rank did in some time. The first four add up to that time.
struct Work {
  uint64_t running = 0;
  uint64_t blocked = 0;
  uint64_t slot_wait = 0;
  uint64_t disk_wait = 0;
  uint64_t cpu = 0;
  uint64_t paged_in = 0;
  uint64_t evicted = 0;
  uint64_t spilled = 0;
  uint64_t vertices = 0;
  uint64_t memory = 0;
  uint64_t pending = 0;

  uint64_t time() const { return running + blocked + slot_wait + disk_wait; }
  void fields(auto& each) {
    each(running, blocked, slot_wait, disk_wait, cpu, paged_in, evicted, spilled, vertices, memory, pending);
  }
};

// A superstep of one rank, or a part of one.
struct StepRecord {
  static constexpr uint64_t kType = 4;
  enum class Ending : uint8_t { kUnfinished, kCollective, kMark, kFinalize };
  Ending ending{};
  uint64_t end = 0;
  std::string label;
  Work work;
  std::vector<Flow> flows;

  void fields(auto& each) { each(ending, end, label, work, flows); }
};

// Turns that came close together. They took `busy` of `length`.
struct TurnRun {
  static constexpr uint64_t kType = 5;
  uint64_t start = 0;
  uint64_t length = 0;
  uint64_t busy = 0;
  uint64_t count = 0;

  void fields(auto& each) { each(start, length, busy, count); }
};

// The last link of a call path: a region, or a call site if it has a module.
struct PathName {
  static constexpr uint64_t kType = 6;
  uint64_t path = 0;
  uint64_t parent = 0;  // 0 if it has none.
  std::string region;
  std::string module;
  std::string build_id;
  uint64_t offset = 0;  // Of the return address.
  bool serves = false;  // On this rank, the region served a message of the parent path.

  void fields(auto& each) { each(path, parent, region, module, build_id, offset, serves); }
};

enum class Point : uint8_t { kSend, kReceive, kReply, kAnswer };
inline constexpr size_t kPoints = 4;

// Events at one point, with the sums and peaks of what was sampled at each.
struct Tally {
  uint64_t count = 0;
  uint64_t time = 0;
  uint64_t max_time = 0;
  uint64_t pending = 0;
  uint64_t max_pending = 0;
  uint64_t run_queue = 0;
  uint64_t memory = 0;

  void add(const Tally& more) {
    count += more.count;
    time += more.time;
    max_time = std::max(max_time, more.max_time);
    pending += more.pending;
    max_pending = std::max(max_pending, more.max_pending);
    run_queue += more.run_queue;
    memory = std::max(memory, more.memory);
  }
  void fields(auto& each) { each(count, time, max_time, pending, max_pending, run_queue, memory); }
};

// Since the previous record with this path, point and peer.
struct PathTally {
  static constexpr uint64_t kType = 7;
  uint64_t path = 0;
  Point point{};
  uint64_t peer = 0;
  Tally tally;

  void fields(auto& each) { each(path, point, peer, tally); }
};

// The program or a library. Numbers are the rank's own, and count from 1.
struct ModuleName {
  static constexpr uint64_t kType = 8;
  uint64_t number = 0;
  std::string path;
  std::string build_id;

  void fields(auto& each) { each(number, path, build_id); }
};

struct Frame {
  uint64_t module = 0;  // 0 if it is in none.
  uint64_t offset = 0;

  void fields(auto& each) { each(module, offset); }
};

// A call of MPI or of an allocator, with the stack that led to it. Numbers are as for modules.
struct Site {
  static constexpr uint64_t kType = 9;
  uint64_t number = 0;
  std::string call;
  std::string script;         // The place in a Python program.
  std::vector<Frame> frames;  // Return addresses, from the innermost.

  void fields(auto& each) { each(number, call, script, frames); }
};

// What a call could not end without.
enum class Link : uint8_t {
  kNone,
  kMessage,     // `peer` sent it when it had written `number` calls.
  kReceipt,     // `peer` received what this rank sent when it had written `number` calls.
  kCollective,  // All that join collective `number` of communicator `peer`.
  kUnfinished,  // The rank ended while it waited.
};
constexpr uint64_t highest(Link /*unused*/) { return static_cast<uint64_t>(Link::kUnfinished); }

// The rank worked from one site to the next, and then waited there.
struct Call {
  static constexpr uint64_t kType = 10;
  uint64_t site = 0;  // 0 is the rank's end, and as `from` its start.
  uint64_t from = 0;
  uint64_t work = 0;
  uint64_t blocked = 0;
  uint64_t queued = 0;  // For a slot or for the disk.
  bool joins = false;   // Others need its part in the collective that `peer` and `number` name.
  Link link{};
  uint64_t peer = 0;
  uint64_t number = 0;

  void fields(auto& each) { each(site, from, work, blocked, queued, joins, link, peer, number); }
};

// The memory of an allocation site or, if `site` is 0, an extent of other memory. Traffic is since the last
// such record.
struct MemoryUse {
  static constexpr uint64_t kType = 11;
  uint64_t site = 0;
  Frame place;  // Of static data.
  std::string kind;
  uint64_t size = 0;  // The most that a site has had. An extent gives its size once.
  uint64_t read = 0;
  uint64_t written = 0;

  void fields(auto& each) { each(site, place, kind, size, read, written); }
};

// From the master: what a rank had not written when it ended.
struct Remainder {
  static constexpr uint64_t kType = 12;
  uint64_t local = 0;
  StepRecord step_record{};
  TurnRun turns;
  Call call{};
  std::vector<MemoryUse> memory{};

  void fields(auto& each) { each(local, step_record, turns, call, memory); }
};

struct SourceLine {
  std::string function;  // Empty if it is not known.
  std::string file;      // Likewise.
  std::string place;     // "ring.c:12" or, without a file, "ring+0x11d4".

  std::string text() const { return function.empty() ? place : function + " (" + place + ')'; }
  void fields(auto& each) { each(function, file, place); }
};

struct ReturnAddress {
  uint64_t offset = 0;
  std::vector<SourceLine> lines;  // Its own, and then the calls by which that was inlined.

  void fields(auto& each) { each(offset, lines); }
};

struct Variable {
  std::string name;
  uint64_t offset = 0;
  uint64_t size = 0;

  void fields(auto& each) { each(name, offset, size); }
};

// From the master, after its end: the names in one of the user's own modules.
struct ModuleSymbols {
  static constexpr uint64_t kType = 13;
  std::string path;
  std::string build_id;
  std::vector<ReturnAddress> returns;
  std::vector<Variable> variables;

  void fields(auto& each) { each(path, build_id, returns, variables); }
};

}  // namespace bdmpi::trace
