#include "tools/bdmpiexec/placement.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <numeric>

#include "launch/host/slurm.hpp"
#include "support/error.hpp"

namespace bdmpi {
namespace {

using Counts = std::vector<int>;

// One entry for each name, in the order of their first mention, with all of its slots.
std::vector<HostEntry> merged(const std::vector<HostEntry>& entries) {
  std::vector<HostEntry> hosts;
  std::map<std::string, size_t> places;
  for (const HostEntry& entry : entries) {
    const auto [place, is_new] = places.emplace(entry.name, hosts.size());
    if (is_new) hosts.push_back({entry.name, 0, entry.settings});
    std::optional<int>& slots = hosts[place->second].slots;
    slots = static_cast<int>(std::min<int64_t>(int64_t{*slots} + entry.slots.value_or(1), INT_MAX));
  }
  return hosts;
}

Counts slots_of(const std::vector<HostEntry>& hosts) {
  Counts slots;
  for (const HostEntry& host : hosts) slots.push_back(*host.slots);
  return slots;
}

// In proportion to the slots, so that every host's memory is used. What is left over goes first to hosts that
// have nothing, and then to those that were rounded down most. Some may still get none.
Counts shared_out(int ranks, const Counts& slots) {
  const int64_t total = std::max<int64_t>(std::accumulate(slots.begin(), slots.end(), int64_t{0}), 1);
  Counts shares;
  for (const int each : slots) shares.push_back(static_cast<int>(int64_t{ranks} * each / total));
  std::vector<size_t> order(slots.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t host) {
    return std::pair(shares[host] == 0, int64_t{ranks} * slots[host] % total);
  });
  const int left = ranks - std::accumulate(shares.begin(), shares.end(), 0);
  for (const size_t host : std::span(order).first(left)) ++shares[host];
  return shares;
}

void add_nodes(std::vector<HostEntry>& used, Counts& counts, const std::vector<HostEntry>& hosts,
               const Counts& shares) {
  for (size_t index = 0; index < hosts.size(); ++index) {
    if (shares[index] == 0) continue;
    used.push_back(hosts[index]);
    counts.push_back(shares[index]);
  }
}

std::vector<HostEntry> job_hosts(const Options& options) {
  std::vector<HostEntry> listed =
      options.hosts.empty() ? std::vector<HostEntry>{} : parse_host_list(options.hosts);
  if (options.host_file.empty()) return listed;
  std::vector<HostEntry> entries = read_host_file(options.host_file);
  if (listed.empty()) return entries;
  // As in Open MPI, the list chooses among the file's hosts.
  for (const HostEntry& host : listed) {
    if (std::ranges::count(entries, host.name, &HostEntry::name) == 0) {
      throw UsageError("host " + host.name + " is not in " + options.host_file);
    }
  }
  std::erase_if(entries, [&](const HostEntry& each) {
    return std::ranges::count(listed, each.name, &HostEntry::name) == 0;
  });
  return entries;
}

// Open MPI's count for a command line that has none. Every host is taken to have as many cores as this one.
void fill_hosts(Placement& result, Counts& counts, const Options& options,
                const std::vector<HostEntry>& entries) {
  const auto cores = static_cast<int>(allowed_cpus_by(CpuPart::kCore).size());
  result.hosts = merged(entries);
  counts = entries.empty() ? Counts{cores} : slots_of(result.hosts);
  if (!options.host_file.empty()) std::ranges::replace(counts, 1, cores);
  result.nodes = static_cast<int>(counts.size());
}

// Leaves `counts` empty where the masters can tell them from the options.
Placement choose_nodes(const Options& options, Counts& counts) {
  Placement result;
  if (!options.programs.front().hosts.empty()) {
    for (const Program& program : options.programs) {
      const std::vector<HostEntry> hosts = merged(parse_host_list(program.hosts));
      add_nodes(result.hosts, counts, hosts, shared_out(*program.ranks, slots_of(hosts)));
    }
    result.nodes = static_cast<int>(counts.size());
    return result;
  }

  const std::vector<HostEntry> entries = job_hosts(options);
  const bool counts_nothing = !options.ranks && !options.slaves && !options.nodes && !options.ranks_per_host;
  const bool has_slots =
      std::ranges::any_of(entries, [](const HostEntry& each) { return each.slots.has_value(); });
  const bool is_by_host = options.counts_only_ranks() || (counts_nothing && has_slots);
  result.hosts = is_by_host && options.spread.empty() ? merged(entries) : entries;
  result.nodes = options.nodes.value_or(entries.empty() ? slurm::nodes().value_or(1)
                                                        : static_cast<int>(result.hosts.size()));
  if (!options.spread.empty()) {
    result.nodes = static_cast<int>(options.spread.size());
  } else if (options.ranks_per_host && options.ranks && !options.nodes) {
    result.nodes = std::min(result.nodes, (*options.ranks - 1) / *options.ranks_per_host + 1);
  } else if (options.ranks_per_host) {
    return result;
  } else if (is_by_host && !entries.empty()) {
    const std::vector<HostEntry> hosts = std::exchange(result.hosts, {});
    add_nodes(result.hosts, counts, hosts,
              options.ranks ? shared_out(*options.ranks, slots_of(hosts)) : slots_of(hosts));
    result.nodes = static_cast<int>(counts.size());
  } else if (is_by_host) {
    const Counts tasks = slurm::tasks_by_node();
    if (std::ssize(tasks) == result.nodes) counts = shared_out(*options.ranks, tasks);
    if (std::ranges::count(counts, 0) > 0) counts.clear();  // Hydra takes an allocation's nodes in order.
    result.nodes = std::min(result.nodes, *options.ranks);
  } else if (counts_nothing && options.fills_hosts && (!entries.empty() || !slurm::nodes())) {
    fill_hosts(result, counts, options, entries);
  } else if (counts_nothing && entries.empty() && slurm::has_task_count() &&
             std::ssize(slurm::tasks_by_node()) == result.nodes) {
    counts = slurm::tasks_by_node();
  }
  return result;
}

}  // namespace

Placement place(const Options& options) {
  Counts counts;
  Placement result = choose_nodes(options, counts);
  if (!counts.empty()) result.master_arguments = {"-spread", format_counts(counts)};
  result.master_arguments.insert(result.master_arguments.end(), options.master_arguments.begin(),
                                 options.master_arguments.end());
  shape_of(parse_options(Tool::kBdmprun, result.master_arguments),
           result.nodes);  // Before anything is started.
  return result;
}

}  // namespace bdmpi
