#include "launch/process/descendants.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <string>

#include "common/proc.hpp"
#include "support/system_files.hpp"
#include "support/text.hpp"

namespace bdmpi {
namespace {

bool has_children() {
  siginfo_t info{};
  return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

std::vector<pid_t> search_for_children(pid_t parent) {
  std::vector<pid_t> found;
  const std::string wanted = std::to_string(parent);
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto pid = static_cast<pid_t>(parse<uint64_t>(entry.path().filename().native()).value_or(0));
    if (pid == 0) continue;
    // "pid (name) state parent ...", where the name may hold anything.
    const std::string stat = read_file(entry.path() / "stat");
    const auto fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), " ");
    if (fields.size() > 1 && fields[1] == wanted) found.push_back(pid);
  }
  return found;
}

}  // namespace

std::vector<pid_t> children_of(pid_t parent) {
  static const bool kernel_lists_them = access("/proc/thread-self/children", R_OK) == 0;
  if (!kernel_lists_them) return search_for_children(parent);
  std::vector<pid_t> found;
  proc::for_each_thread(parent, [&](pid_t thread) {
    const std::string list =
        read_file("/proc/" + std::to_string(parent) + "/task/" + std::to_string(thread) + "/children");
    for (const std::string_view word : split(list, " \n")) {
      if (const auto pid = parse<uint64_t>(word)) found.push_back(static_cast<pid_t>(*pid));
    }
  });
  return found;
}

Descendants::Descendants() {
  inherited_ = children();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void Descendants::reap(const OnEnd& on_end, const std::function<void(pid_t pid)>& before_reaping) {
  for (;;) {
    siginfo_t info{};
    if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) return;
    const pid_t pid = info.si_pid;
    before_reaping(pid);
    int status = 0;
    if (waitpid(pid, &status, WNOHANG) != pid) return;
    if (std::erase(inherited_, pid) == 0) on_end(pid, status);
  }
}

void Descendants::end_all(const OnEnd& on_end) const {
  for (;;) {
    std::vector<pid_t> killed = children();
    std::erase_if(killed, [](pid_t pid) { return kill(pid, SIGKILL) != 0; });
    if (killed.empty()) return;
    for (const pid_t pid : killed) {
      int status = 0;
      if (waitpid(pid, &status, 0) == pid) on_end(pid, status);
    }
  }
}

std::vector<pid_t> Descendants::children() const {
  std::vector<pid_t> found;
  if (has_children()) found = children_of(getpid());
  std::erase_if(found, [&](pid_t pid) { return std::ranges::find(inherited_, pid) != inherited_.end(); });
  return found;
}

}  // namespace bdmpi
