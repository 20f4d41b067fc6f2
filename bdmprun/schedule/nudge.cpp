#include "bdmprun/schedule/nudge.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <string_view>

#include "common/memory_account.hpp"
#include "common/proc.hpp"

namespace bdmpi {
namespace {

// The file holds "running", the call that the thread sleeps in, or -1 if it sleeps outside any call.
bool waits_in_fault(pid_t process, pid_t thread) {
  return std::string_view(proc::Text("/proc/%d/task/%d/syscall", process, thread).data()).starts_with("-1 ");
}

// A rank that has called exec would die of the signal.
bool catches_ticks(pid_t process) {
  return (proc::Text("/proc/%d/status", process).number("SigCgt:", 16) >> (kTickSignal - 1) & 1) != 0;
}

}  // namespace

bool nudge(pid_t process, uintptr_t value) {
  siginfo_t info{};
  info.si_signo = kTickSignal;
  info.si_code = SI_QUEUE;
  info.si_value.sival_ptr = reinterpret_cast<void*>(value);
  bool is_sent = false;
  proc::for_each_thread(process, [&](pid_t thread) {
    if (!is_sent && waits_in_fault(process, thread) && catches_ticks(process))
      is_sent = syscall(SYS_rt_tgsigqueueinfo, process, thread, kTickSignal, &info) == 0;
  });
  return is_sent;
}

}  // namespace bdmpi
