#include "launch/process/handlers.hpp"

#include <sys/syscall.h>

#include <csignal>
#include <filesystem>
#include <string>

#include "common/proc.hpp"
#include "support/system_files.hpp"
#include "support/text.hpp"

namespace bdmpi {
namespace {

constexpr uint64_t kExitingFlag = 4;  // The kernel's PF_EXITING.

std::string folder_of(pid_t process) { return "/proc/" + std::to_string(process); }

// Whether the set that follows `label` in the text holds the signal.
bool holds(const std::string& text, std::string_view label, int signal) {
  const size_t at = text.find(label);
  return at != std::string::npos &&
         (std::strtoull(text.c_str() + at + label.size(), nullptr, 16) >> (signal - 1) & 1) != 0;
}

bool ignoring_counts(int signal) { return signal == SIGTERM || signal == SIGUSR2; }

// While a thread is in sigwait, the signals that it waits for are shown as not blocked.
bool is_in_sigwait(const std::string& thread) {
  return read_file(thread + "/syscall").starts_with(std::to_string(SYS_rt_sigtimedwait) + ' ') ||
         read_file(thread + "/wchan").find("sigtimedwait") != std::string::npos;
}

bool has_signalfd(pid_t process, int signal) {
  std::error_code gone;
  for (std::filesystem::directory_iterator each(folder_of(process) + "/fdinfo", gone), end; each != end;
       each.increment(gone)) {
    if (holds(read_file(each->path()), "\nsigmask:", signal)) return true;
  }
  return false;
}

// No thread may be open to the signal. But libc, the pager and helper threads block all signals at times, so
// such a mask alone does not show that the program wants this one.
bool waits_for(pid_t process, int signal) {
  bool is_open = false;
  bool is_wanted = false;
  proc::for_each_thread(process, [&](pid_t thread) {
    if (is_open) return;
    const std::string folder = folder_of(process) + "/task/" + std::to_string(thread);
    const std::string status = read_file(folder + "/status");
    if (holds(status, "\nSigBlk:", signal)) {
      is_wanted = is_wanted || !holds(status, "\nSigBlk:", SIGVTALRM);
    } else if (!status.empty()) {
      (is_in_sigwait(folder) ? is_wanted : is_open) = true;
    }
  });
  return !is_open && (is_wanted || has_signalfd(process, signal));
}

bool is_dying(pid_t process, const std::string& status) {
  const std::string stat = read_file(folder_of(process) + "/stat");
  const auto fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), " ");
  return fields.size() < 7 || (parse<uint64_t>(fields[6]).value_or(0) & kExitingFlag) != 0 ||
         holds(status, "\nSigPnd:", SIGKILL);
}

std::string status_of(pid_t process) { return read_file(folder_of(process) + "/status"); }

}  // namespace

bool handles(pid_t process, int signal) {
  const std::string status = status_of(process);
  if (is_dying(process, status)) return false;
  if (holds(status, "\nSigCgt:", signal)) return true;
  return (ignoring_counts(signal) && holds(status, "\nSigIgn:", signal)) || waits_for(process, signal);
}

bool has_withstood(pid_t process, int signal) {
  const std::string status = status_of(process);
  return !is_dying(process, status) && (ignoring_counts(signal) || !holds(status, "\nSigIgn:", signal));
}

bool catches_everything(pid_t process) { return holds(status_of(process), "\nSigCgt:", SIGVTALRM); }

bool is_pending(pid_t process, int signal) { return holds(status_of(process), "\nShdPnd:", signal); }

}  // namespace bdmpi
