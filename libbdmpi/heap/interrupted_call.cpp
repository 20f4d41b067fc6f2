#include "libbdmpi/heap/interrupted_call.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <cerrno>
#include <csetjmp>
#include <cstring>
#include <ctime>
#include <string_view>

#include "common/linux.hpp"
#include "common/proc.hpp"
#include "libbdmpi/heap/partial_transfer.hpp"
#include "libbdmpi/heap/reserved_signal.hpp"
#include "libbdmpi/heap/ring_wait.hpp"

namespace bdmpi::heap {

SleepingCall sleeping_call_of(pid_t thread) {
  // "number arguments... stack address", or "running".
  const proc::Text text("/proc/self/task/%d/syscall", thread);
  const char* last = std::strrchr(text.data(), ' ');
  if (last == nullptr) return {};
  return {std::strtol(text.data(), nullptr, 10), std::strtoull(last, nullptr, 16)};
}

#if defined(__x86_64__)

// Sets the signal mask and continues the interrupted call, whose deadline the kernel remembers until some
// handler returns. A handler of ours that interrupts this finds `again` in r8, and jumps there instead.
extern "C" __attribute__((visibility("hidden"))) long bdmpi_continue_call(sigjmp_buf again,
                                                                          const sigset_t* mask);
extern "C" __attribute__((visibility("hidden"))) const char kContinued[] __asm__("bdmpi_call_continued");
asm(R"(
  .pushsection .text
  .type bdmpi_continue_call, @function
bdmpi_continue_call:
  .cfi_startproc
  mov %rdi, %r8
  mov $2, %edi     # SIG_SETMASK
  xor %edx, %edx
  mov $8, %r10d
  mov $14, %eax    # rt_sigprocmask
  syscall
  mov $219, %eax   # restart_syscall
  syscall
bdmpi_call_continued:
  ret
  .cfi_endproc
  .size bdmpi_continue_call, . - bdmpi_continue_call
  .popsection
)");

namespace {

constexpr int kCallInstructionBytes = 2;

enum class Resumption { kNone, kRepeat, kContinue };

bool was_seen(const greg_t* registers, SleepingCall seen) {
  return seen.returns_to == static_cast<uintptr_t>(registers[REG_RIP]);
}

// The number that the code loads right before its call, as libc's does; or -1.
long number_in_code(uintptr_t returns_to) {
  constexpr unsigned char kLoadEax = 0xb8;
  const auto* code = reinterpret_cast<const unsigned char*>(returns_to) - kCallInstructionBytes;
  if (returns_to % kPageBytes < 7) return -1;
  if (code[-5] != kLoadEax) return code[-2] == 0x31 && code[-1] == 0xc0 ? SYS_read : -1;  // xor %eax, %eax
  int32_t number = 0;
  std::memcpy(&number, code - sizeof number, sizeof number);
  return number;
}

// A program's syscall() goes through sys::raw_call.
bool is_raw_call(uintptr_t returns_to) {
  constexpr std::string_view kCode = "\x48\x89\xd8\x0f\x05";  // mov %rbx, %rax; syscall
  return returns_to % kPageBytes >= kCode.size() &&
         std::string_view(reinterpret_cast<const char*>(returns_to) - kCode.size(), kCode.size()) == kCode;
}

// A thread that has only just fallen asleep was not seen.
long number_of_call(const greg_t* registers, SleepingCall seen) {
  if (is_raw_call(registers[REG_RIP])) return registers[REG_RBX];
  if (was_seen(registers, seen)) return seen.number;
  const long number = number_in_code(registers[REG_RIP]);
  return number < 0 && RingWait(registers).fits() ? SYS_io_uring_enter : number;
}

Resumption resumption_of(long number, const greg_t* registers, bool has_slept) {
  const auto repeat_if = [](bool keeps_time) { return keeps_time ? Resumption::kRepeat : Resumption::kNone; };
  switch (number) {
    case SYS_nanosleep:
    case SYS_poll:
      return Resumption::kContinue;
    case SYS_clock_nanosleep:
      return (registers[REG_RSI] & TIMER_ABSTIME) != 0 ? Resumption::kRepeat : Resumption::kContinue;
    case SYS_futex:
      return (registers[REG_RSI] & FUTEX_CMD_MASK) == FUTEX_WAIT && registers[REG_R10] != 0
                 ? Resumption::kContinue
                 : Resumption::kRepeat;
    case SYS_select:  // These three have written down the time that is left.
    case SYS_pselect6:
    case SYS_ppoll:
    case SYS_pause:
    case SYS_rt_sigsuspend:
    case SYS_msgrcv:
    case SYS_msgsnd:
    case SYS_semop:
      return Resumption::kRepeat;
    case SYS_rt_sigtimedwait:
      return repeat_if(registers[REG_RDX] == 0);
    case SYS_semtimedop:
      return repeat_if(registers[REG_R10] == 0);
    case SYS_io_getevents:
      return repeat_if(registers[REG_R8] == 0);
    case SYS_io_uring_enter:
      return repeat_if(!has_slept || !RingWait(registers).may_time_out());
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
      return repeat_if(static_cast<int>(registers[REG_R10]) < 0);
    default:
      return Resumption::kNone;
  }
}

// Its handler runs as ours returns, and the call must then fail as that signal would have made it.
bool program_has_signal(const ucontext_t& interrupted) {
  SignalMask pending = 0;
  SignalMask blocked = 0;
  sys::raw_call(SYS_rt_sigpending, reinterpret_cast<long>(&pending), sizeof pending);
  std::memcpy(&blocked, &interrupted.uc_sigmask, sizeof blocked);
  return (pending & ~blocked & ~mask_of(kTickSignal) & ~mask_of(kHoldSignal)) != 0;
}

bool is_continuing(const greg_t* registers) {
  const auto at = static_cast<uintptr_t>(registers[REG_RIP]);
  const auto continued = reinterpret_cast<uintptr_t>(kContinued);
  return (at > reinterpret_cast<uintptr_t>(bdmpi_continue_call) && at < continued) ||
         (at == continued && registers[REG_RAX] == -EINTR);
}

}  // namespace

// A system call leaves the address that it returns to in rcx.
bool was_cut_short(const ucontext_t& interrupted) {
  const greg_t* registers = interrupted.uc_mcontext.gregs;
  return is_continuing(registers) ||
         (registers[REG_RAX] == -EINTR && registers[REG_RCX] == registers[REG_RIP]);
}

void resume_call(ucontext_t& interrupted, SleepingCall seen) {
  greg_t* registers = interrupted.uc_mcontext.gregs;
  // This comes first: a signal that was pending as the mask was set looks as if it followed a finished call.
  if (is_continuing(registers)) siglongjmp(*reinterpret_cast<sigjmp_buf*>(registers[REG_R8]), 1);
  if (registers[REG_RAX] >= 0 && registers[REG_RCX] == registers[REG_RIP] && !program_has_signal(interrupted))
    return finish_transfer(interrupted, number_of_call(registers, seen));
  if (!was_cut_short(interrupted)) return;
  const long number = number_of_call(registers, seen);
  const Resumption resumption = resumption_of(number, registers, was_seen(registers, seen));
  if (resumption == Resumption::kContinue) {
    sigjmp_buf again;
    sigsetjmp(again, 0);
    registers[REG_RAX] = bdmpi_continue_call(again, &interrupted.uc_sigmask);
  } else if (resumption == Resumption::kRepeat && !program_has_signal(interrupted)) {
    registers[REG_RAX] = number;
    registers[REG_RIP] -= kCallInstructionBytes;
  }
}

#else

bool was_cut_short(const ucontext_t&) { return false; }
void resume_call(ucontext_t&, SleepingCall) {}

#endif

}  // namespace bdmpi::heap
