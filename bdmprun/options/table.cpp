#include "bdmprun/options/table.hpp"

#include <array>
#include <climits>
#include <filesystem>

namespace bdmpi {
namespace {

[[noreturn]] void reject(const Given& given, const std::string& wanted) {
  throw UsageError(given.name + " takes " + wanted + ", not '" + given.values.front() + "'");
}

int count(const Given& given, int least, int most, const std::string& or_else = "") {
  const std::optional<uint64_t> value = parse_number(given.values.front());
  if (!value || std::cmp_less(*value, least) || std::cmp_greater(*value, most)) {
    reject(given, "a whole number from " + std::to_string(least) + " to " + std::to_string(most) + or_else);
  }
  return static_cast<int>(*value);
}

uint64_t size(const Given& given, uint64_t least, uint64_t most) {
  const bool in_pages = given.name != "-mem";
  const std::optional<uint64_t> value = parse_size(given.values.front(), in_pages ? kPageBytes : 1);
  if (!value || *value < least || *value > most) {
    reject(given, "a size from " + format_bytes(least) + " to " + format_bytes(most) +
                      " (add K, M, G or T; a bare number counts " + (in_pages ? "4 KiB pages)" : "bytes)"));
  }
  return *value;
}

const std::string& word(const Given& given) {
  if (given.values.front().empty()) reject(given, "a name");
  return given.values.front();
}

const std::string& folder(Given& given) {
  return given.values.front() = std::filesystem::absolute(word(given)).string();
}

void set_slots(Options& options, Given& given) {
  options.slots.reset();
  options.slots_given = true;
  if (given.values.front() != "auto") options.slots = count(given, 1, kMaxSlavesPerNode, ", or auto");
}

void add_variable(Variables& variables, const Given& given) {
  if (word(given).find('=') != std::string::npos) reject(given, "a name without '=', then a value");
  variables.emplace_back(given.values.front(), given.values.back());
}

constexpr uint64_t kMaxBudget = 1024 * kGiB * 1024;

constexpr auto kTable = std::to_array<OptionSpec>({
    {"-n", "", "N", "ranks, spread over the nodes",
     [](Options& o, Given& g) { o.programs.back().ranks = count(g, 1, INT_MAX); }},
    {"-np", "", "N", "the same; but with -ns or -n, nodes",
     [](Options& o, Given& g) { o.programs.back().processes = count(g, 1, INT_MAX); }},
    {"-nn", "", "N", "nodes, each with one master (1, or one for each host named or allocated)",
     [](Options& o, Given& g) { o.nodes = count(g, 1, kMaxNodes); }},
    {"-ns", "", "N", "slaves on each node, instead of -n (1)",
     [](Options& o, Given& g) { o.slaves = count(g, 1, kMaxSlavesPerNode); }},
    {"-nr", "", "N|auto", "slaves running at once on a node (by the cores if only ranks are counted, else 1)",
     set_slots},
    {"-nc", "", "N", "slaves of a node inside a critical section at once (1)",
     [](Options& o, Given& g) { o.critical_slots = count(g, 1, kMaxSlavesPerNode); }},
    {"-mem", "-rm", "SIZE", "memory budget of a node (what the cgroup and the host allow)",
     [](Options& o, Given& g) { o.budget = size(g, kMiB, kMaxBudget); }},
    {"-wd", "", "DIR", "scratch folder ($TMPDIR if it suits, else /var/tmp or /tmp)",
     [](Options& o, Given& g) { o.scratch = folder(g); }},
    {"-im", "", "SIZE", "larger messages are buffered in the spill file (16K)",
     [](Options& o, Given& g) { o.inline_limit = size(g, 0, 128 * kKiB); }},
    {"-sm", "", "SIZE", "message memory of a slave (64K to 4M, by the budget)",
     [](Options& o, Given& g) { o.message_memory = size(g, kPageBytes, kGiB); }},
    {"-mm", "", "SIZE", "largest chunk sent between masters (64K to 1M, by the budget)",
     [](Options& o, Given& g) { o.chunk_bytes = size(g, kPageBytes, kGiB); }},
    {"-hosts", "", "A,B", "hosts to start masters on, in turn",
     [](Options& o, Given& g) { o.hosts = word(g); }, true},
    {"-f", "", "FILE", "the same, one host a line", [](Options& o, Given& g) { o.host_file = word(g); },
     true},
    {"-launcher", "", "NAME", "how MPICH's mpiexec reaches the hosts: ssh, slurm, fork, ...",
     [](Options& o, Given& g) { o.launcher = word(g); }, true},
    {"-genv", "", "NAME VALUE", "set an environment variable for the whole job",
     [](Options& o, Given& g) { add_variable(o.environment, g); }},
    {"-env", "", "NAME VALUE", "the same for the ranks of one program",
     [](Options& o, Given& g) { add_variable(o.programs.back().environment, g); }},
    {"-wdir", "", "DIR", "working folder of the ranks of one program",
     [](Options& o, Given& g) { o.programs.back().working_folder = folder(g); }},
    {"-timeout", "", "SECONDS", "end the job after this long ($MPIEXEC_TIMEOUT, or never)",
     [](Options& o, Given& g) { o.timeout_seconds = count(g, 1, INT_MAX); }},
    {"-grace", "", "SECONDS", "how long ranks that handle SIGTERM or SIGINT may go on (60)",
     [](Options& o, Given& g) { o.grace = std::chrono::seconds(count(g, 0, INT_MAX)); }},
    {"-link-timeout", "", "SECONDS", "end the job if a node is silent for this long (120)",
     [](Options& o, Given& g) { o.link_timeout = std::chrono::seconds(count(g, 1, INT_MAX)); }},
    {"-no-preload", "", "", "do not load libbdmpi into a program that is not linked to it",
     [](Options& o, Given&) { o.preload = false; }},
    {"-prepend-rank", "", "", "start each line of output with [rank]",
     [](Options& o, Given&) { o.prepend_rank = true; }},
    {"-trace", "", "DIR", "write a trace there, for bdprof",
     [](Options& o, Given& g) { o.trace_folder = folder(g); }},
    {"-stats", "", "", "at exit, report turns, waiting, paging and peak memory",
     [](Options& o, Given&) { o.stats = true; }},
    {"-dl", "", "N", "log level: 0 warnings, 1 settings, 2 decisions, 3 all (0)",
     [](Options& o, Given& g) { o.log_level = count(g, 0, INT_MAX); }},
    {"-h", "-help", "", "print this help", [](Options& o, Given&) { o.help = true; }},
    {"-version", "", "", "print the version", [](Options& o, Given&) { o.version = true; }},
});

constexpr auto kNeedless =
    std::to_array<std::string_view>({"-sb", "-pg", "-sbma", "-sa", "-nlm", "-mt", "-ac"});

}  // namespace

std::span<const OptionSpec> option_table() { return kTable; }

std::span<const std::string_view> needless_options() { return kNeedless; }

}  // namespace bdmpi
