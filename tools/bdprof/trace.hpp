// A job's trace folder: its hosts and racks, and its records with their supersteps numbered.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/job_shape.hpp"
#include "common/trace/records.hpp"
#include "tools/bdprof/symbols.hpp"

namespace bdprof {

using bdmpi::trace::Traffic;
using bdmpi::trace::Work;

// One master and its ranks.
struct Host {
  enum class State : uint8_t { kFinished, kFailed, kCutShort, kMissing };

  std::string file;
  std::string machine;
  std::string name;  // The machine's, with "/node" if it has several masters.
  int rack = 0;
  uint64_t budget = 0;
  uint64_t slots = 0;
  State state = State::kMissing;
  std::string failure;
  uint64_t last_time = 0;
  uint64_t last_step = 0;       // If it is cut short.
  bool shares_machine = false;  // With another master, whose file may be missing.
  bool is_partial = false;      // It lacks much of what the others have, and cannot be compared with them.
};

// From `source` to each of `span` consecutive ranks.
struct Flow {
  uint32_t source;
  uint32_t target;
  uint32_t span;
  Traffic kind;
  uint64_t messages;
  uint64_t bytes;
};

// Sorts them, and adds up those with the same ranks and kind.
void merge_flows(std::vector<Flow>& flows);
void add_work(Work& sum, const Work& later);

const char* name_of(Traffic kind);
const char* name_of(Host::State state);
constexpr double seconds(uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

// One rank's part in a superstep. Its flows include what it fetched from others.
struct Step {
  int rank = 0;
  uint64_t number = 0;
  std::string label;
  uint64_t start = 0;
  uint64_t end = 0;
  Work work;
  std::vector<Flow> flows;
};

// Any of these may be left out. Each rank's and each host's records come in order.
struct Readers {
  std::function<void(const Step&)> step{};
  std::function<void(int rank, const bdmpi::trace::TurnRun&)> turns{};
  std::function<void(int host, const bdmpi::trace::NodeSample&)> sample{};
  std::function<void(int rank, const bdmpi::trace::PathName&)> path_name{};
  std::function<void(int rank, const bdmpi::trace::PathTally&)> path_tally{};
  std::function<void(int rank, const bdmpi::trace::ModuleName&)> module_name{};
  std::function<void(int rank, const bdmpi::trace::Site&)> site{};
  std::function<void(int rank, const bdmpi::trace::Call&)> call{};
  std::function<void(int rank, const bdmpi::trace::MemoryUse&)> memory_use{};
};

class Trace {
 public:
  // Reads it once through. Throws Error if no file of a trace can be read.
  explicit Trace(const std::string& folder);

  // Gives each host its rack, from lines of "HOST RACK". Throws Error.
  void read_racks(const std::string& path);

  // Reads it again, and as far as the first time even if the job is still running.
  void read(const Readers& readers) const;

  bool is_of_whole_job() const {
    return !ending &&
           std::ranges::all_of(hosts, [](const Host& host) { return host.state == Host::State::kFinished; });
  }
  int ranks() const { return shape.ranks; }
  int host_of(int rank) const { return shape.node_of(rank); }

  bdmpi::JobShape shape;
  std::string command;
  uint64_t began = 0;
  uint64_t duration = 0;
  uint64_t steps = 0;
  uint64_t turn_runs = 0;
  std::optional<bdmpi::trace::NodeEnd> ending;  // If the job failed, and not by the fault of a host.
  std::vector<Host> hosts;
  std::vector<std::string> racks;  // Empty without a rack file.
  KeptSymbols symbols;
  std::vector<std::string> warnings;

 private:
  void find_files(const std::string& folder);
  void name_hosts();
  void survey(int node, std::vector<uint64_t>& steps_begun);
  void read(int node, const Readers& readers) const;

  std::vector<uint64_t> whole_records_;  // Of each node.
  std::vector<bool> has_marks_;          // Of each rank.
  std::vector<uint64_t> mark_times_;     // When the last rank made each mark.
};

}  // namespace bdprof
