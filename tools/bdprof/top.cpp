// Shows the jobs that run on this host, from what their masters publish.
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <set>
#include <thread>

#include "common/job_status.hpp"
#include "common/proc.hpp"
#include "support/error.hpp"
#include "support/system_files.hpp"
#include "support/text.hpp"
#include "tools/bdprof/commands.hpp"
#include "tools/bdprof/words.hpp"

namespace bdprof {
namespace {

namespace fs = std::filesystem;
using bdmpi::JobStatus;
using bdmpi::NodeStatus;

constexpr size_t kMostNodesShown = 32;

bool descends_from(pid_t process, pid_t ancestor) {
  while (process > 1 && process != ancestor)
    process = static_cast<pid_t>(bdmpi::proc::Text("/proc/%d/status", process).number("\nPPid:"));
  return process == ancestor;
}

// The master may be rewriting it.
std::optional<JobStatus> status_of(const fs::path& process) {
  std::error_code error;
  for (fs::directory_iterator file(process / "fd", error); !error && file != fs::directory_iterator();
       file.increment(error)) {
    std::error_code closed;
    if (!fs::read_symlink(*file, closed)
             .string()
             .starts_with(std::string("/memfd:") + bdmpi::kStatusFileName))
      continue;
    std::string bytes = read_file(file->path());
    for (std::string again; (again = read_file(file->path())) != bytes;) bytes = again;
    return bdmpi::decode_status(bytes);
  }
  return std::nullopt;
}

// By the master's process. Master 0 has the whole job, so the others of its job are left out.
std::map<pid_t, JobStatus> find_jobs(std::optional<pid_t> chosen) {
  std::map<pid_t, JobStatus> masters;
  std::set<uint64_t> whole;
  for (const auto& entry : fs::directory_iterator("/proc")) {
    const auto process = support::parse<pid_t>(entry.path().filename().string());
    if (!process || read_file(entry.path() / "comm") != "bdmprun\n") continue;
    if (chosen && !descends_from(*process, *chosen) && !descends_from(*chosen, *process)) continue;
    std::optional<JobStatus> status = status_of(entry.path());
    if (!status) continue;
    if (status->node == 0) whole.insert(status->job);
    masters.emplace(*process, std::move(*status));
  }
  std::erase_if(
      masters, [&](const auto& entry) { return entry.second.node != 0 && whole.contains(entry.second.job); });
  return masters;
}

std::string table_of(pid_t process, const JobStatus& job) {
  constexpr const char* kRow = "{:>5}{:>11}{:>9}{:>7}{:>9}{:>6}{:>11}{:>11}{:>11}{:>11}{:>13}{:>13}\n";
  std::string text = fmt::format("{}\nprocess {}, {} on {}, for {}\n", printable(job.command), process,
                                 counted(job.ranks, "rank"), counted(job.node_count, "node"),
                                 bdmpi::elapsed_text(job.elapsed));
  text += fmt::format(kRow, "node", "superstep", "running", "ready", "blocked", "done", "memory", "budget",
                      "read", "written", "reading", "writing");
  const auto add_row = [&](const std::string& name, const NodeStatus& node) {
    using bdmpi::format_bytes;
    text += fmt::format(kRow, name, node.superstep, node.running, node.ready, node.blocked, node.done,
                        format_bytes(node.memory), format_bytes(node.budget), format_bytes(node.read),
                        format_bytes(node.written), format_bytes(node.read_rate) + "/s",
                        format_bytes(node.write_rate) + "/s");
  };
  for (const NodeStatus& node : std::span(job.nodes).first(std::min(job.nodes.size(), kMostNodesShown)))
    add_row(std::to_string(node.node), node);
  if (job.nodes.size() > 1) add_row("all", job.total());
  if (job.node != 0) text += "The whole job shows on the host of node 0.\n";
  return text;
}

}  // namespace

void show_top(std::optional<pid_t> process, bool once) {
  const bool refreshes = !once && isatty(STDOUT_FILENO) != 0;
  for (bool is_first = true;; is_first = false) {
    const std::map<pid_t, JobStatus> jobs = find_jobs(process);
    if (jobs.empty() && is_first) {
      throw Error(process ? fmt::format("process {} is not part of a running job of yours", *process)
                          : "no job of yours has a master on this host");
    }
    if (jobs.empty()) return;
    std::string text = refreshes ? "\033[H\033[2J" : "";
    for (const auto& [master, job] : jobs)
      text.append(master == jobs.begin()->first ? "" : "\n").append(table_of(master, job));
    std::fputs(text.c_str(), stdout);
    flush_standard_output();
    if (!refreshes) return;
    std::this_thread::sleep_for(bdmpi::kStatusEvery);
  }
}

}  // namespace bdprof
