#include "bdmprun/options/options.hpp"

#include <algorithm>
#include <climits>

#include "bdmprun/options/table.hpp"
#include "bdmprun/process/linkage.hpp"

namespace bdmpi {
namespace {

std::string name_of(Tool tool) { return tool == Tool::kBdmpiexec ? "bdmpiexec" : "bdmprun"; }

// Splits "--ns=4" into "-ns" and "4".
Given split(std::string_view word) {
  if (word.starts_with("--")) word.remove_prefix(1);
  const size_t equals = word.find('=');
  Given given{std::string(word.substr(0, equals)), {}};
  if (equals != std::string_view::npos) given.values.emplace_back(word.substr(equals + 1));
  return given;
}

const OptionSpec& spec_of(Tool tool, const Given& given) {
  const auto table = option_table();
  const auto spec = std::find_if(table.begin(), table.end(), [&](const OptionSpec& candidate) {
    return candidate.name == given.name || candidate.alias == given.name;
  });
  if (spec == table.end()) throw UsageError("unknown option " + given.name);
  if (spec->places_masters && tool == Tool::kBdmprun) {
    throw UsageError(given.name + " places the masters; give it to mpiexec or bdmpiexec");
  }
  return *spec;
}

void take_values(const OptionSpec& spec, Given& given, std::span<const std::string>& rest) {
  const auto spaces = static_cast<size_t>(std::count(spec.values.begin(), spec.values.end(), ' '));
  const size_t wanted = spec.values.empty() ? 0 : spaces + 1;
  if (given.values.size() > wanted) throw UsageError(given.name + " takes no value");
  for (; given.values.size() < wanted; rest = rest.subspan(1)) {
    if (rest.empty()) throw UsageError(given.name + " needs " + std::string(spec.values));
    given.values.push_back(rest.front());
  }
}

// Whether the word after one of the original's pager options is its value, which is optional, or the program.
bool starts_with_value(const std::string& option, std::span<const std::string> rest) {
  if (rest.empty()) return false;
  const std::string& word = rest.front();
  if (parse_size(word, 1)) return true;
  if ((option != "-sa" && option != "-sbma") || rest.size() == 1) return false;
  const bool is_mode = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos;
  // Debian has a program called mr.
  return word == "mr" || (is_mode && find_program(word).empty());
}

// Takes the options at the front of `arguments`. True if "--" ended them.
bool take_options(Tool tool, Options& options, std::span<const std::string>& arguments) {
  std::vector<std::string>& forwarded = options.master_arguments;
  while (!arguments.empty() && arguments.front().starts_with('-') && !options.help && !options.version) {
    const std::string& word = arguments.front();
    arguments = arguments.subspan(1);
    if (word == "--") return true;
    Given given = split(word);

    const auto needless = needless_options();
    if (std::find(needless.begin(), needless.end(), given.name) != needless.end()) {
      const bool has_value = !given.values.empty();
      if (!has_value && starts_with_value(given.name, arguments)) arguments = arguments.subspan(1);
      options.needless.push_back(given.name);
      forwarded.push_back(given.name + "=0");  // So that the master cannot take the program for its value.
      continue;
    }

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
  if (options.counts_only_ranks() && !options.slots_given) options.slots.reset();
}

std::string help(Tool tool) {
  const bool launcher = tool == Tool::kBdmpiexec;
  std::string text = launcher ? "usage: bdmpiexec" : "usage: mpiexec -np N bdmprun";
  text +=
      " [options] program [arguments] [: [options] program [arguments]]...\n\n"
      "Runs an MPI program whose ranks take turns, paging those that wait to disk.\n\n"
      "options (defaults in parentheses):\n";
  for (const OptionSpec& spec : option_table()) {
    if (spec.places_masters && !launcher) continue;
    std::string left = "  " + std::string(spec.name);
    if (!spec.alias.empty()) left.append(", ").append(spec.alias);
    left.append(" ").append(spec.values);
    left.resize(std::max<size_t>(left.size() + 1, 20), ' ');
    text.append(left).append(spec.help).append("\n");
  }
  text +=
      "\n-ns 4, -ns=4 and --ns=4 are the same. A SIZE ends in K, M, G or T; a bare number\n"
      "counts bytes for -mem, and 4 KiB pages for the others.\nAccepted but not needed:";
  for (const std::string_view name : needless_options()) text.append(" ").append(name);
  text += "\n\nexamples:\n";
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
  for (;; arguments = arguments.subspan(1)) {
    options.programs.emplace_back();
    const bool is_literal = take_options(tool, options, arguments);
    if (options.help || options.version) return options;
    const auto end = is_literal ? arguments.end() : std::ranges::find(arguments, ":");
    if (end == arguments.begin()) {
      throw UsageError(options.programs.size() == 1 ? "no program to run" : "no program after ':'");
    }
    options.programs.back().command.assign(arguments.begin(), end);
    if (end == arguments.end()) break;
    forwarded.insert(forwarded.end(), arguments.begin(), end + 1);
    arguments = {end, arguments.end()};
  }
  forwarded.emplace_back("--");
  forwarded.insert(forwarded.end(), arguments.begin(), arguments.end());
  settle_counts(options);
  if (!options.hosts.empty() && !options.host_file.empty()) throw UsageError("give -hosts or -f, not both");
  return options;
}

JobShape shape_of(const Options& options, int nodes) {
  const std::string on_nodes = std::to_string(nodes) + (nodes == 1 ? " node" : " nodes");
  if (options.nodes && *options.nodes != nodes) {
    throw UsageError(std::to_string(*options.nodes) + " nodes were asked for, but the job was started on " +
                     on_nodes + "; give -np to mpiexec or bdmpiexec");
  }
  if (!options.ranks) return {nodes * options.slaves.value_or(1), nodes};

  const JobShape shape{*options.ranks, nodes};
  const std::string asked = "-n " + std::to_string(shape.ranks) + " on " + on_nodes;
  if (shape.ranks < nodes) throw UsageError(asked + " leaves a node with no rank; use fewer nodes");
  if (shape.slaves(0) > kMaxSlavesPerNode) {
    throw UsageError(asked + " is more than " + std::to_string(kMaxSlavesPerNode) +
                     " slaves a node; use more nodes, with -nn");
  }
  return shape;
}

std::string information(Tool tool, const Options& options) {
  return options.help ? help(tool) : name_of(tool) + " (BDMPI) " BDMPI_RELEASE "\n";
}

std::string complaint(Tool tool, const UsageError& error) {
  return name_of(tool) + ": " + error.what() + "\nTry '" + name_of(tool) + " -h'.\n";
}

}  // namespace bdmpi
