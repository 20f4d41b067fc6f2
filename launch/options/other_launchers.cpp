// The options of Hydra and of Open MPI's mpirun that are more than another name for one of ours.
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <climits>

#include "launch/options/table.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace bdmpi {
namespace {

void skip(Options& options, Given& given) {
  std::string text = given.name;
  for (const std::string& value : given.values) text += ' ' + value;
  options.skipped.push_back(text);
}

void is_so_already(Options& /*options*/, Given& /*given*/) {}

void pass_to_hydra(Options& options, Given& given) {
  options.hydra_arguments.push_back(given.name.starts_with("-env") ? "-g" + given.name.substr(1)
                                                                   : given.name);
  options.hydra_arguments.insert(options.hydra_arguments.end(), given.values.begin(), given.values.end());
}

// Every host is taken to have as many of the part as this one.
void set_ranks_on_each(CpuPart part, Options& options, Given& given) {
  const auto parts = static_cast<int>(allowed_cpus_by(part).size());
  options.ranks_per_host = given.count(1, kMaxSlavesPerNode / parts) * parts;
  given = {"-ppn", {std::to_string(*options.ranks_per_host)}};
}

// Only "ppr:N:PART" says how many ranks a host gets. The rest is about their order and their cores.
void map_by(Options& options, Given& given) {
  const std::vector<std::string_view> parts = split(given.word(), ":,");
  if (parts.empty() || !boost::iequals(parts[0], "ppr")) {
    const bool is_our_order = parts.empty() || given.word().front() == ':' ||
                              boost::iequals(parts[0], "slot") || boost::iequals(parts[0], "core");
    const bool places_by_file =
        boost::istarts_with(given.word(), "rankfile") || boost::iequals(given.word(), "seq");
    if (places_by_file) given.reject("ppr:N:PART or a part of a host; BDMPI numbers ranks in blocks by node");
    if (!is_our_order || boost::icontains(given.word(), "pe=")) skip(options, given);
    return;
  }
  const std::optional<CpuPart> part = parts.size() < 3 ? std::nullopt : parse_cpu_part(parts[2]);
  if (!part || !parse<uint64_t>(parts[1]))
    given.reject("ppr:N:node, or socket, numa, core or hwthread for node");
  given.values = {std::string(parts[1])};
  set_ranks_on_each(*part, options, given);
}

void bind_to(Options& options, Given& given) {
  const std::string_view name = std::string_view(given.word()).substr(0, given.word().find(':'));
  // Hydra's "core:2" and "user:0,2" have no meaning where ranks share their cores.
  const bool is_plain = given.word().find_first_of("0123456789", name.size()) == std::string::npos;
  if (!is_plain || name == "rr") return skip(options, given);
  const std::optional<CpuPart> part = parse_cpu_part(name);
  if (!part) given.reject("none, hwthread, core, numa or socket");
  options.binding = *part;
}

// Every variable reaches the ranks anyway, so a name alone asks for nothing. As in Open MPI, the programs
// after the first inherit what it is given.
void export_variable(Options& options, Given& given) {
  const size_t equals = given.word().find('=');
  if (equals == 0) given.reject("NAME or NAME=VALUE");
  if (equals == std::string::npos) return;
  Variables& variables =
      options.programs.size() == 1 ? options.environment : options.programs.back().environment;
  variables.emplace_back(given.word().substr(0, equals), given.word().substr(equals + 1));
}

void set_parameter(Options& options, Given& given) {
  if (given.values[0] != "mca_base_env_list") return skip(options, given);
  for (const std::string_view variable : split(given.values[1], ";")) {
    Given one{given.name, {std::string(variable)}};
    export_variable(options, one);
  }
}

void set_output(Options& options, Given& given) {
  if (!boost::iequals(given.word(), "tag")) given.reject("tag");
  options.line_prefix = LinePrefix::kTag;
}

constexpr auto kTable = std::to_array<OptionSpec>({
    {"-ppn -N -npernode -perhost", "N", "ranks on each host",
     [](Options& o, Given& g) { set_ranks_on_each(CpuPart::kHost, o, g); }},
    {"-npersocket", "N", "ranks on each socket",
     [](Options& o, Given& g) { set_ranks_on_each(CpuPart::kSocket, o, g); }},
    {"-pernode", "", "one rank on each host", [](Options& o, Given&) { o.ranks_per_host = 1; }},
    {"-map-by", "HOW", "ppr:N:node, or socket, numa or core for node; most other forms are skipped", map_by},
    {"-bind-to", "PART", "bind each rank to a hwthread, core, numa or socket, if all run at once (none)",
     bind_to},
    {"-host -H", "A,B", "as -hosts, or the hosts of one program if each has its own",
     [](Options& o, Given& g) { o.programs.back().hosts.append(g.word()).append(","); }, true},
    {"-x", "NAME=VALUE", "set an environment variable", export_variable},
    {"-tag-output", "", "start each line of output with [1,rank]<stdout>:",
     [](Options& o, Given&) { o.line_prefix = LinePrefix::kTag; }},
    {"-output", "TAG", "the same", set_output},
    {"-configfile -app", "FILE", "take the programs and their options from a file, one a line",
     [](Options&, Given& g) {
       throw UsageError(g.name + " stands in place of all programs, after the options");
     }},
    {"-genvlist -envlist -launcher-exec -bootstrap-exec -rmk -iface", "VALUE", "passed to MPICH's mpiexec",
     pass_to_hydra, true},
    {"-genvnone -envnone", "", "the same", pass_to_hydra, true},
    {"-oversubscribe -allow-run-as-root -genvall -envall -q -quiet", "", "nothing: it is always so",
     is_so_already},
    {"-mca -gmca -omca -prtemca -pmixmca", "NAME VALUE",
     "skipped, with a line that says so; but mca_base_env_list is as -x", set_parameter},
    {"-am -prefix -rank-by -membind -cpus-per-proc -cpus-per-rank -display", "VALUE", "skipped", skip},
    {"-nooversubscribe -use-hwthread-cpus -report-bindings -display-map -display-allocation -noprefix "
     "-bynode -byslot -bycore -bind-to-core -bind-to-none -bind-to-socket -print-all-exitcodes -disable-x "
     "-display-devel-map -report-state-on-timeout -verbose -v",
     "", "the same", skip},
});

}  // namespace

std::span<const OptionSpec> other_launchers_options() { return kTable; }

}  // namespace bdmpi
