#include "launch/options/options.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

#include "launch/options/option_file.hpp"
#include "launch/options/table.hpp"
#include "launch/process/linkage.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace bdmpi {
namespace {

std::string name_of(Tool tool) { return tool == Tool::kBdmprun ? "bdmprun" : "bdmpiexec"; }

// Splits "--ns=4" into "-ns" and "4".
Given split_option(std::string_view word) {
  if (word.starts_with("--")) word.remove_prefix(1);
  const size_t equals = word.find('=');
  Given given{std::string(word.substr(0, equals)), {}};
  if (equals != std::string_view::npos) given.values.emplace_back(word.substr(equals + 1));
  return given;
}

const OptionSpec& spec_of(Tool tool, const Given& given) {
  for (const auto table : {own_options(), other_launchers_options()}) {
    for (const OptionSpec& spec : table) {
      if (std::ranges::count(split(spec.names, " "), given.name) == 0) continue;
      if (spec.places_masters && tool == Tool::kBdmprun) {
        throw UsageError(given.name + " places the masters; give it to mpiexec or bdmpiexec");
      }
      return spec;
    }
  }
  throw UsageError("unknown option " + given.name);
}

void take_values(const OptionSpec& spec, Given& given, std::span<const std::string>& rest) {
  const auto spaces = static_cast<size_t>(std::count(spec.values.begin(), spec.values.end(), ' '));
  const size_t wanted = spec.values.empty() ? 0 : spaces + 1;
  if (given.values.size() > wanted) throw UsageError(given.name + " takes no value");
  while (given.values.size() < wanted) {
    // Hydra also takes a variable as one word.
    const size_t equals = given.values.size() == 1 && given.name.ends_with("env") ? given.values[0].find('=')
                                                                                  : std::string::npos;
    if (equals != std::string::npos) {
      given.values = {given.values[0].substr(0, equals), given.values[0].substr(equals + 1)};
    } else {
      if (rest.empty()) throw UsageError(given.name + " needs " + std::string(spec.values));
      given.values.push_back(rest.front());
      rest = rest.subspan(1);
    }
  }
}

// The words that stand for "-configfile FILE".
std::vector<std::string> with_program_file(std::span<const std::string> rest) {
  std::vector<std::string> words;
  for (const OptionLine& line : read_option_file(rest.back())) {
    if (!words.empty() && words.back() != ":" && line.words.front() != ":") words.emplace_back(":");
    words.insert(words.end(), line.words.begin(), line.words.end());
  }
  return words;
}

bool is_program_file(std::span<const std::string> rest) {
  return rest.size() == 2 &&
         (split_option(rest[0]).name == "-configfile" || split_option(rest[0]).name == "-app");
}

// Takes the options at the front of `arguments`. True if "--" ended them.
bool take_options(Tool tool, Options& options, std::span<const std::string>& arguments) {
  std::vector<std::string>& forwarded = options.master_arguments;
  while (!arguments.empty() && arguments.front().starts_with('-') && !options.help && !options.version &&
         !(options.programs.size() == 1 && is_program_file(arguments))) {
    const std::string& word = arguments.front();
    arguments = arguments.subspan(1);
    if (word == "--") return true;
    Given given = split_option(word);
    if (tool == Tool::kMpirun && given.name == "-wd") given.name = "-wdir";
    const OptionSpec& spec = spec_of(tool, given);
    take_values(spec, given, arguments);
    spec.apply(options, given);
    if (spec.places_masters) continue;
    forwarded.push_back(given.name);
    forwarded.insert(forwarded.end(), given.values.begin(), given.values.end());
  }
  return false;
}

// Decides what each -np counts, and adds up the ranks.
void settle_counts(Options& options) {
  const bool several = options.programs.size() > 1;
  if (several && options.slaves) {
    throw UsageError(
        "give each of several programs -n, not -ns; to pass ':' as an argument, put -- before the program");
  }
  int64_t ranks = 0;
  for (Program& program : options.programs) {
    if (program.processes && (program.ranks || options.slaves)) {
      if (*program.processes > kMaxNodes) {
        throw UsageError("-np takes a number of nodes from 1 to " + std::to_string(kMaxNodes));
      }
      if (options.nodes.value_or(*program.processes) != program.processes) {
        throw UsageError("the nodes are counted twice; give -np with -ns or -n once, and no -nn");
      }
      options.nodes = program.processes;
    } else if (program.processes) {
      program.ranks = program.processes;
    }
    if (several && !program.ranks) program.ranks = 1;
    ranks += program.ranks.value_or(0);
  }
  if (ranks > INT_MAX) throw UsageError("the programs have more than " + std::to_string(INT_MAX) + " ranks");
  if (ranks > 0) options.ranks = static_cast<int>(ranks);
  if (options.ranks && options.slaves) throw UsageError("give -n or -ns, not both");
  if (static_cast<int>(options.slaves.has_value()) + options.ranks_per_host.has_value() +
          !options.spread.empty() >
      1) {
    throw UsageError("give only one of -ns, -ppn and -spread");
  }
  if (options.counts_only_ranks() && !options.slots_given) options.slots.reset();
}

// A -host that only one program has is the job's.
void settle_hosts(Options& options) {
  const auto count =
      std::ranges::count_if(options.programs, [](const Program& each) { return !each.hosts.empty(); });
  if (count == 1) {
    for (Program& program : options.programs) options.hosts.insert(0, std::exchange(program.hosts, ""));
  } else if (count > 1 && (count < std::ssize(options.programs) || options.nodes || options.ranks_per_host)) {
    throw UsageError("give -host once, or to every program with its -n alone");
  }
}

// Open MPI looks in the working folder after PATH.
void look_in_working_folder(Program& program) {
  std::string& name = program.command.front();
  if (name.find('/') != std::string::npos || !find_program(name).empty()) return;
  const std::string folder = program.working_folder.empty() ? "." : program.working_folder;
  if (!find_program(folder + '/' + name).empty()) name.insert(0, "./");
}

// Hosts are filled in order, and from the first again if that is not enough.
std::vector<int> filled(int ranks, int each, int nodes) {
  const int rounds = static_cast<int>(ranks / (int64_t{each} * nodes));
  int left = ranks - rounds * each * nodes;
  std::vector<int> counts(static_cast<size_t>(nodes), rounds * each);
  for (int& count : counts) {
    count += std::min(left, each);
    left -= std::min(left, each);
  }
  return counts;
}

std::string option_lines(std::span<const OptionSpec> table, bool is_launcher) {
  constexpr size_t kColumn = 20;
  std::string text;
  for (const OptionSpec& spec : table) {
    if (spec.places_masters && !is_launcher) continue;
    std::string line = " ";
    for (const std::string_view name : split(spec.names, " ")) {
      if (line.size() + name.size() > 70) text += std::exchange(line, " ") + '\n';
      line.append(" ").append(name).append(",");
    }
    line.back() = ' ';
    line += spec.values;
    if (line.size() + 2 > kColumn) text += std::exchange(line, "") + '\n';
    line.resize(std::max(line.size() + 2, kColumn), ' ');
    text.append(line).append(spec.help).append("\n");
  }
  return text;
}

std::string help(Tool tool) {
  const bool launcher = tool != Tool::kBdmprun;
  std::string text = launcher ? "usage: bdmpiexec" : "usage: mpiexec -np N bdmprun";
  text +=
      " [options] program [arguments] [: [options] program [arguments]]...\n\n"
      "Runs an MPI program whose ranks take turns, paging those that wait to disk.\n\n"
      "options (defaults in parentheses):\n";
  text += option_lines(own_options(), launcher);
  text +=
      "\nas under the launchers of MPICH and Open MPI:\n" + option_lines(other_launchers_options(), launcher);
  text +=
      "\n-ns 4, -ns=4 and --ns=4 are the same. A SIZE ends in K, M, G or T; a bare number\n"
      "counts bytes for -mem, and 4 KiB pages for the others.\n\nexamples:\n";
  text += launcher ? "  bdmpiexec -n 64 -mem 8G ./prog               64 ranks on every core, within 8 GiB\n"
                     "  bdmpiexec -ns 16 ./prog                      16 ranks, one running at a time\n"
                     "  bdmpiexec -n 1 ./server : -n 7 ./client      two programs in one job\n"
                     "  bdmpiexec -hosts a,b -ns 20 -wd /ssd ./prog  40 ranks on two hosts\n"
                   : "  mpiexec -np 4 bdmprun -ns 20 ./prog  80 ranks on four nodes\n"
                     "  bdmprun -ns 16 -stats ./prog         one node needs no mpiexec\n";
  return text;
}

}  // namespace

Options parse_options(Tool tool, std::span<const std::string> arguments) {
  Options options;
  std::vector<std::string>& forwarded = options.master_arguments;
  std::vector<std::string> from_file;
  for (;; arguments = arguments.subspan(1)) {
    options.programs.emplace_back();
    bool is_literal = take_options(tool, options, arguments);
    if (!is_literal && from_file.empty() && is_program_file(arguments)) {
      arguments = from_file = with_program_file(arguments);
      is_literal = take_options(tool, options, arguments);
    }
    if (options.help || options.version) return options;
    const auto end = is_literal ? arguments.end() : std::ranges::find(arguments, ":");
    if (end == arguments.begin()) {
      throw UsageError(options.programs.size() == 1 ? "no program to run" : "no program after ':'");
    }
    Program& program = options.programs.back();
    program.command.assign(arguments.begin(), end);
    if (tool == Tool::kMpirun) look_in_working_folder(program);
    if (end == arguments.end()) forwarded.emplace_back("--");
    forwarded.insert(forwarded.end(), program.command.begin(), program.command.end());
    if (end == arguments.end()) break;
    forwarded.emplace_back(":");
    arguments = {end, arguments.end()};
  }
  options.fills_hosts = tool == Tool::kMpirun;
  settle_counts(options);
  settle_hosts(options);
  return options;
}

JobShape shape_of(const Options& options, int nodes) {
  const std::string on_nodes = std::to_string(nodes) + (nodes == 1 ? " node" : " nodes");
  if (options.nodes && *options.nodes != nodes) {
    throw UsageError(std::to_string(*options.nodes) + " nodes were asked for, but the job was started on " +
                     on_nodes + "; give -np to mpiexec or bdmpiexec");
  }
  std::vector<int> counts = options.spread;
  if (counts.empty() && options.ranks && options.ranks_per_host)
    counts = filled(*options.ranks, *options.ranks_per_host, nodes);
  if (counts.empty()) {
    const JobShape even(
        options.ranks.value_or(nodes * options.slaves.value_or(options.ranks_per_host.value_or(1))), nodes);
    for (int node = 0; node < nodes; ++node) counts.push_back(even.slaves(node));
  }

  const int64_t ranks = std::accumulate(counts.begin(), counts.end(), int64_t{0});
  const int64_t wanted = options.ranks ? *options.ranks : ranks;
  const std::string asked = "-n " + std::to_string(wanted) + " on " + on_nodes;
  if (std::ssize(counts) != nodes || ranks != wanted) {
    throw UsageError("-spread " + format_counts(counts) + " does not fit " + asked);
  }
  if (std::ranges::min(counts) == 0) throw UsageError(asked + " leaves a node with no rank; use fewer nodes");
  if (std::ranges::max(counts) > kMaxSlavesPerNode) {
    throw UsageError(asked + " is more than " + std::to_string(kMaxSlavesPerNode) +
                     " slaves a node; use more nodes, with -nn");
  }
  std::vector<JobShape::Run> runs;
  for (const int count : counts) {
    if (runs.empty() || runs.back().slaves != count) runs.push_back({0, count});
    ++runs.back().nodes;
  }
  if (runs.size() > JobShape::kMostRuns) {
    throw UsageError("the count of ranks changes more than " + std::to_string(JobShape::kMostRuns - 1) +
                     " times from one node to the next; list hosts of one size together, or give -ppn");
  }
  return JobShape(runs);
}

std::string information(Tool tool, const Options& options) {
  return options.help ? help(tool) : name_of(tool) + " (BDMPI) " BDMPI_RELEASE "\n";
}

std::string complaint(Tool tool, const UsageError& error) {
  return name_of(tool) + ": " + error.what() + "\nTry '" + name_of(tool) + " -h'.\n";
}

std::string Options::command_line() const {
  std::string line;
  for (const Program& program : programs) {
    if (!line.empty()) line += " :";
    for (const std::string& word : program.command) line.append(line.empty() ? "" : " ").append(word);
  }
  return line;
}

}  // namespace bdmpi
