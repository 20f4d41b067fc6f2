// posix_spawn cannot set a death signal or a limit, so this does what it does: clone, sharing our memory
// until the exec.
#include "launch/process/spawn.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <vector>

#include "common/linux.hpp"
#include "common/sys.hpp"
#include "launch/process/huge_pages.hpp"
#include "launch/process/signals.hpp"

#ifdef __SANITIZE_THREAD__
// ThreadSanitizer takes clone for fork, and resets its state in what is our memory too. It misses this name.
extern "C" decltype(clone) __clone;
#define clone __clone
#endif

namespace bdmpi {
namespace {

constexpr size_t kStackBytes = 64 * kKiB;

struct Child {
  const SpawnRequest& request;
  std::vector<char*> argv;
  std::vector<char*> envp;
  std::optional<unsigned> keeps_up_to;  // If set, it begins with our table of descriptors, not a copy.
  pid_t parent = getpid();
  int error = 0;  // Written by the child.
};

std::vector<char*> pointers_to(std::span<const std::string> words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

bool arrange_descriptors(const SpawnRequest& request) {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (dup2(request.standard[static_cast<size_t>(fd)], fd) < 0) return false;
  }
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = request.descriptor_limit.value_or(limit.rlim_cur);
  setrlimit(RLIMIT_NOFILE, &limit);
  if (!request.close_other_descriptors || sys::close_range(STDERR_FILENO + 1, ~0U, 0) == 0) return true;
  // Some containers refuse close_range. What we did not open ourselves lies below the original limit.
  for (rlim_t fd = STDERR_FILENO + 1; fd < limit.rlim_cur; ++fd) close(static_cast<int>(fd));
  return true;
}

// Runs in the parent's memory, so it makes system calls and nothing else.
int become(void* argument) {
  Child& child = *static_cast<Child*>(argument);
  for (int number = 1; number < NSIG; ++number) {
    std::signal(number, number == SIGHUP && hangups_ignored() ? SIG_IGN : SIG_DFL);
  }
  prctl(PR_SET_PDEATHSIG, child.request.parent_death_signal);
  if (getppid() != child.parent) _exit(1);
  const std::string& folder = child.request.folder;
  if ((child.keeps_up_to && sys::close_range(*child.keeps_up_to + 1, ~0U, CLOSE_RANGE_UNSHARE) != 0) ||
      !arrange_descriptors(child.request) || (!folder.empty() && chdir(folder.c_str()) != 0)) {
    child.error = errno;
    _exit(1);
  }
  sigset_t held;
  sigemptyset(&held);
  if (child.request.holds_signals) held = supervised_signals();
  pthread_sigmask(SIG_SETMASK, &held, nullptr);
  execvpe(child.request.file != nullptr ? child.request.file : child.argv.front(), child.argv.data(),
          child.envp.data());
  child.error = errno;
  _exit(1);
}

std::string explain(const std::string& program, const std::string& folder, int error) {
  const bool is_elsewhere = !folder.empty() && !program.starts_with('/');
  std::string text = "cannot run '" + program + (is_elsewhere ? "' in " + folder : "'") + ": " +
                     std::generic_category().message(error);
  if (error != ENOENT || access((is_elsewhere ? folder + '/' + program : program).c_str(), F_OK) != 0)
    return text;
  if (program.find('/') == std::string::npos) return text + "; it is not in PATH, so write ./" + program;
  return text + "; the file exists, but its interpreter does not";
}

}  // namespace

SpawnError::SpawnError(const std::string& program, const std::string& folder, int error)
    : std::runtime_error(explain(program, folder, error)),
      status_(error == ENOENT || error == ENOTDIR ? 127 : 126) {}

pid_t spawn(const SpawnRequest& request) {
  static const bool can_close_ranges = sys::close_range(~0U, ~0U, 0) == 0;
  Child child{request, pointers_to(request.command), pointers_to(request.environment),
              can_close_ranges ? request.highest_descriptor : std::nullopt};
  // To run a script that lacks "#!", execvpe copies argv onto the stack.
  const size_t stack_bytes = round_up(kStackBytes + child.argv.size() * sizeof(char*), kPageBytes);
  std::vector<std::byte> stack(stack_bytes);

  // No handler of ours may run in the child before it has reset them.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int flags = CLONE_VM | CLONE_VFORK | SIGCHLD | (child.keeps_up_to ? CLONE_FILES : 0);
  const OriginalHugePages original;
  const pid_t pid = clone(become, stack.data() + stack_bytes, flags, &child);
  const int clone_error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);

  if (pid < 0) {
    throw std::system_error(clone_error, std::generic_category(), "cannot start a process (see ulimit -u)");
  }
  if (child.error != 0) {
    waitpid(pid, nullptr, 0);
    throw SpawnError(request.file != nullptr ? request.file : request.command.front(), request.folder,
                     child.error);
  }
  return pid;
}

}  // namespace bdmpi
