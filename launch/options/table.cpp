#include "launch/options/table.hpp"

#include <array>
#include <climits>
#include <filesystem>

#include "support/error.hpp"
#include "support/sizes.hpp"
#include "support/text.hpp"

namespace bdmpi {
namespace {

uint64_t size(const Given& given, uint64_t least, uint64_t most) {
  const bool in_pages = given.name != "-mem";
  const std::optional<uint64_t> value = parse_size(given.values.front(), in_pages ? kPageBytes : 1);
  if (!value || *value < least || *value > most) {
    given.reject("a size from " + format_bytes(least) + " to " + format_bytes(most) +
                 " (add K, M, G or T; a bare number counts " + (in_pages ? "4 KiB pages)" : "bytes)"));
  }
  return *value;
}

const std::string& folder(Given& given) {
  return given.values.front() = std::filesystem::absolute(given.word()).string();
}

void set_slots(Options& options, Given& given) {
  options.slots.reset();
  options.slots_given = true;
  if (given.values.front() != "auto") options.slots = given.count(1, kMaxSlavesPerNode, ", or auto");
}

void set_spread(Options& options, Given& given) {
  const auto counts = parse_counts(given.word());
  if (!counts) given.reject("a count for each node, as in 4,2 or 4(x3),2");
  options.spread = *counts;
}

void add_variable(Variables& variables, const Given& given) {
  variables.emplace_back(given.word(), given.values.back());
}

constexpr uint64_t kMaxBudget = 1024 * kGiB * 1024;

constexpr auto kTable = std::to_array<OptionSpec>({
    {"-n -c", "N", "ranks, spread over the nodes",
     [](Options& o, Given& g) { o.programs.back().ranks = g.count(1, INT_MAX); }},
    {"-np", "N", "the same; but with -ns or -n, nodes",
     [](Options& o, Given& g) { o.programs.back().processes = g.count(1, INT_MAX); }},
    {"-nn", "N", "nodes, each with one master (1, or one for each host named or allocated)",
     [](Options& o, Given& g) { o.nodes = g.count(1, kMaxNodes); }},
    {"-ns", "N", "slaves on each node, instead of -n (1)",
     [](Options& o, Given& g) { o.slaves = g.count(1, kMaxSlavesPerNode); }},
    {"-spread", "A,B", "the ranks of each node, instead of -ns", set_spread},
    {"-nr", "N|auto", "slaves running at once on a node (by the cores if only ranks are counted, else 1)",
     set_slots},
    {"-nc", "N", "slaves of a node inside a critical section at once (1)",
     [](Options& o, Given& g) { o.critical_slots = g.count(1, kMaxSlavesPerNode); }},
    {"-mem -rm", "SIZE", "memory budget of a node (what the cgroup and the host allow)",
     [](Options& o, Given& g) { o.budget = size(g, kMiB, kMaxBudget); }},
    {"-wd", "DIR", "scratch folder ($TMPDIR if it suits, else /var/tmp or /tmp)",
     [](Options& o, Given& g) { o.scratch = folder(g); }},
    {"-im", "SIZE", "larger messages go to the spill file if their receiver is behind (16K)",
     [](Options& o, Given& g) { o.inline_limit = size(g, 0, 128 * kKiB); }},
    {"-sm", "SIZE", "message memory of a slave (64K to 4M, by the budget)",
     [](Options& o, Given& g) { o.message_memory = size(g, kPageBytes, kGiB); }},
    {"-mm", "SIZE", "largest chunk sent between masters (64K to 1M, by the budget)",
     [](Options& o, Given& g) { o.chunk_bytes = size(g, kPageBytes, kGiB); }},
    {"-hosts -hostlist", "A,B", "hosts to start masters on, in turn",
     [](Options& o, Given& g) { o.hosts = g.word(); }, true},
    {"-f -hostfile -machinefile -default-hostfile", "FILE", "the same, one host a line",
     [](Options& o, Given& g) { o.host_file = g.word(); }, true},
    {"-launcher -bootstrap", "NAME", "how MPICH's mpiexec reaches the hosts: ssh, slurm, fork, ...",
     [](Options& o, Given& g) { o.launcher = g.word(); }, true},
    {"-genv", "NAME VALUE", "set an environment variable for the whole job",
     [](Options& o, Given& g) { add_variable(o.environment, g); }},
    {"-env", "NAME VALUE", "the same for the ranks of one program",
     [](Options& o, Given& g) { add_variable(o.programs.back().environment, g); }},
    {"-wdir", "DIR", "working folder of the ranks of one program",
     [](Options& o, Given& g) { o.programs.back().working_folder = folder(g); }},
    {"-timeout", "SECONDS", "end the job after this long ($MPIEXEC_TIMEOUT, or never)",
     [](Options& o, Given& g) { o.timeout_seconds = g.count(1, INT_MAX); }},
    {"-grace", "SECONDS", "how long ranks that handle SIGTERM or SIGINT may go on (60)",
     [](Options& o, Given& g) { o.grace = std::chrono::seconds(g.count(0, INT_MAX)); }},
    {"-link-timeout", "SECONDS", "end the job if a node is silent for this long (120)",
     [](Options& o, Given& g) { o.link_timeout = std::chrono::seconds(g.count(1, INT_MAX)); }},
    {"-no-preload", "", "do not load libbdmpi into a program that is not linked to it",
     [](Options& o, Given&) { o.preload = false; }},
    {"-prepend-rank -l", "", "start each line of output with [rank]",
     [](Options& o, Given&) { o.line_prefix = LinePrefix::kRank; }},
    {"-trace", "DIR", "write a trace there, for bdprof",
     [](Options& o, Given& g) { o.trace_folder = folder(g); }},
    {"-stats", "", "at exit, report turns, waiting, paging and peak memory",
     [](Options& o, Given&) { o.stats = true; }},
    {"-progress", "", "show a status line on stderr (on a terminal, once the job pages)",
     [](Options& o, Given&) { o.progress = true; }},
    {"-no-progress", "", "never show that line", [](Options& o, Given&) { o.progress = false; }},
    {"-dl", "N", "log level: 0 warnings, 1 settings, 2 decisions, 3 all (0)",
     [](Options& o, Given& g) { o.log_level = g.count(0, INT_MAX); }},
    {"-h -help", "", "print this help", [](Options& o, Given&) { o.help = true; }},
    {"-version -V", "", "print the version", [](Options& o, Given&) { o.version = true; }},
});

}  // namespace

void Given::reject(const std::string& wanted) const {
  throw UsageError(name + " takes " + wanted + ", not '" + values.front() + "'");
}

int Given::count(int least, int most, const std::string& or_else) const {
  const std::optional<uint64_t> value = parse<uint64_t>(values.front());
  if (!value || std::cmp_less(*value, least) || std::cmp_greater(*value, most)) {
    reject("a whole number from " + std::to_string(least) + " to " + std::to_string(most) + or_else);
  }
  return static_cast<int>(*value);
}

const std::string& Given::word() const {
  if (values.front().empty()) reject("a name");
  return values.front();
}

std::span<const OptionSpec> own_options() { return kTable; }

}  // namespace bdmpi
