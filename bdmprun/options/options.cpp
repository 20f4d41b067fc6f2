#include "bdmprun/options/options.hpp"

#include <algorithm>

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

void check_together(const Options& options) {
  if (options.ranks && options.slaves) throw UsageError("give -n or -ns, not both");
  if (!options.hosts.empty() && !options.host_file.empty()) throw UsageError("give -hosts or -f, not both");
  if (options.command.empty()) throw UsageError("no program to run");
}

std::string help(Tool tool) {
  const bool launcher = tool == Tool::kBdmpiexec;
  std::string text = launcher ? "usage: bdmpiexec" : "usage: mpiexec -np N bdmprun";
  text +=
      " [options] program [arguments]\n\n"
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
  text += launcher ? "  bdmpiexec -ns 16 ./prog                      16 ranks, one running at a time\n"
                     "  bdmpiexec -ns 64 -nr auto -mem 8G ./prog     on every core, within 8 GiB\n"
                     "  bdmpiexec -hosts a,b -ns 20 -wd /ssd ./prog  40 ranks on two hosts\n"
                   : "  mpiexec -np 4 bdmprun -ns 20 ./prog  80 ranks on four nodes\n"
                     "  bdmprun -ns 16 -stats ./prog         one node needs no mpiexec\n";
  return text;
}

}  // namespace

Options parse_options(Tool tool, std::span<const std::string> arguments) {
  Options options;
  std::vector<std::string>& forwarded = options.master_arguments;
  while (!arguments.empty() && arguments.front().starts_with('-')) {
    const std::string& word = arguments.front();
    arguments = arguments.subspan(1);
    if (word == "--") break;
    Given given = split(word);

    const auto needless = needless_options();
    if (std::find(needless.begin(), needless.end(), given.name) != needless.end()) {
      if (given.values.empty() && starts_with_value(given.name, arguments)) arguments = arguments.subspan(1);
      options.needless.push_back(given.name);
      forwarded.push_back(given.name);
      continue;
    }

    const OptionSpec& spec = spec_of(tool, given);
    take_values(spec, given, arguments);
    spec.apply(options, given);
    if (options.help || options.version) return options;
    if (spec.places_masters) continue;
    forwarded.push_back(given.name);
    forwarded.insert(forwarded.end(), given.values.begin(), given.values.end());
  }
  options.command.assign(arguments.begin(), arguments.end());
  check_together(options);
  forwarded.emplace_back("--");
  forwarded.insert(forwarded.end(), arguments.begin(), arguments.end());
  return options;
}

JobShape shape_of(const Options& options, int nodes) {
  const std::string on_nodes = std::to_string(nodes) + (nodes == 1 ? " node" : " nodes");
  if (options.nodes && *options.nodes != nodes) {
    throw UsageError("-np " + std::to_string(*options.nodes) + " was given, but the job was started on " +
                     on_nodes + "; give -np to mpiexec or bdmpiexec");
  }
  if (!options.ranks) return {nodes * options.slaves.value_or(1), nodes};

  const JobShape shape{*options.ranks, nodes};
  const std::string asked = "-n " + std::to_string(shape.ranks) + " on " + on_nodes;
  if (shape.ranks < nodes) throw UsageError(asked + " leaves a node with no rank; lower -np");
  if (shape.slaves(0) > kMaxSlavesPerNode) {
    throw UsageError(asked + " is more than " + std::to_string(kMaxSlavesPerNode) +
                     " slaves a node; raise -np");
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
