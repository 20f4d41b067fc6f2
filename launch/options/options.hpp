// The command line of bdmpiexec and bdmprun.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/job_shape.hpp"
#include "launch/options/counts.hpp"
#include "launch/process/cpus.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace bdmpi {

// kMpirun is bdmpiexec under Open MPI's name for it, where some defaults are Open MPI's.
enum class Tool : uint8_t { kBdmpiexec, kBdmprun, kMpirun };

enum class LinePrefix : uint8_t { kNone, kRank, kTag };

using Variables = std::vector<std::pair<std::string, std::string>>;

// One of the parts of a command line that ":" separates.
struct Program {
  std::optional<int> processes;  // -np as it was typed. Parsing turns it into nodes or ranks.
  std::optional<int> ranks;      // Each has a count if there are several programs.
  std::string working_folder;    // Absolute, or empty.
  std::string hosts;             // After parsing, each program has its own or none has.
  Variables environment;
  std::vector<std::string> command;  // The program and its arguments.
};

struct Options {
  std::optional<int> nodes;
  std::optional<int> slaves;
  std::optional<int> ranks;  // Of all programs.
  std::optional<int> ranks_per_host;
  std::vector<int> spread;       // The ranks of each node, or empty.
  bool fills_hosts = false;      // If nothing counts the ranks, each core gets one.
  std::optional<int> slots = 1;  // Nothing: -nr auto.
  bool slots_given = false;
  int critical_slots = 1;

  std::optional<uint64_t> budget;
  std::string scratch;  // Absolute, or empty.
  uint64_t inline_limit = 16 * kKiB;
  std::optional<uint64_t> message_memory;
  std::optional<uint64_t> chunk_bytes;

  std::string hosts;
  std::string host_file;
  std::string launcher;
  Variables environment;
  std::vector<std::string> hydra_arguments;
  CpuPart binding = CpuPart::kHost;
  LinePrefix line_prefix = LinePrefix::kNone;
  bool preload = true;
  std::optional<int> timeout_seconds;
  std::chrono::seconds link_timeout{120};
  std::chrono::seconds grace{60};

  std::string trace_folder;  // Absolute, or empty.
  bool stats = false;
  std::optional<bool> progress;
  int log_level = 0;
  bool help = false;
  bool version = false;
  std::vector<std::string> skipped;  // Options that only tune another MPI, with their values.

  std::vector<Program> programs;  // In the order of their ranks.

  std::string command_line() const;  // The programs with their arguments, for people to read.

  // Only the ranks were counted, as for any mpiexec.
  bool counts_only_ranks() const { return (ranks || ranks_per_host || !spread.empty()) && !nodes; }

  // All of the above that concerns a master, as bdmprun's arguments. They mean the same in any folder.
  std::vector<std::string> master_arguments;
};

// `arguments` lack the tool's own name. Throws UsageError.
Options parse_options(Tool tool, std::span<const std::string> arguments);

// The job that the options ask for on this many nodes. Throws UsageError.
JobShape shape_of(const Options& options, int nodes);

// What -h or -version prints, whichever the options ask for.
std::string information(Tool tool, const Options& options);

// The whole message for a mistake, with its newline.
std::string complaint(Tool tool, const UsageError& error);

}  // namespace bdmpi
