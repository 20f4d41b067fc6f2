#include "libbdmpi/heap/reserved_signal.hpp"

#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "common/sys.hpp"

#if defined(__x86_64__)
// The kernel returns from a handler through this. Unwinders know a signal frame by these very instructions,
// and debuggers by the name.
asm(R"(
  .pushsection .text
  .p2align 4
  nop
  .type __restore_rt, @function
__restore_rt:
  movq $15, %rax
  syscall
  .size __restore_rt, . - __restore_rt
  .popsection
)");
extern "C" __attribute__((visibility("hidden"))) void return_from_signal() __asm__("__restore_rt");
#endif

namespace bdmpi::heap {
namespace {

using KernelHandler = void (*)(int, siginfo_t*, void*);

struct KernelAction {
  KernelHandler handler;
  unsigned long flags;
  void (*restorer)();
  SignalMask mask;
};

struct Sharers {
  std::atomic<SignalHandler> ours;
  std::atomic<KernelHandler> glibcs;
};
std::array<Sharers, 2> sharers;

void dispatch(int signal, siginfo_t* info, void* context) {
  const Sharers& both = sharers[signal - kTickSignal];
  if ((info->si_code == SI_QUEUE || info->si_code == SI_TIMER) && info->si_value.sival_ptr == &sharers) {
    const int saved = errno;
    both.ours.load()(*static_cast<ucontext_t*>(context));
    errno = saved;
  } else if (const KernelHandler glibcs = both.glibcs) {
    // A cancelled thread runs its clean-up from here.
    SignalMask mask = 0;
    std::memcpy(&mask, &static_cast<ucontext_t*>(context)->uc_sigmask, sizeof mask);
    set_signal_mask(mask);
    glibcs(signal, info, context);
  }
}

void exchange_action(int signal, const KernelAction* action, KernelAction* old) {
  sys::raw_call(SYS_rt_sigaction, signal, reinterpret_cast<long>(action), reinterpret_cast<long>(old),
                sizeof(SignalMask));
}

}  // namespace

SignalMask set_signal_mask(SignalMask mask) {
  SignalMask old = 0;
  sys::raw_call(SYS_rt_sigprocmask, SIG_SETMASK, reinterpret_cast<long>(&mask), reinterpret_cast<long>(&old),
                sizeof mask);
  return old;
}

void share_signal(int signal, SignalHandler handler) {
  KernelAction action{};
  exchange_action(signal, nullptr, &action);
  if (action.handler == dispatch) return;
  Sharers& both = sharers[signal - kTickSignal];
  if ((action.flags & SA_SIGINFO) != 0) both.glibcs = action.handler;
  both.ours = handler;
  action = {dispatch, SA_SIGINFO | SA_RESTART | SA_ONSTACK, nullptr, kAllSignals};
#if defined(__x86_64__)
  constexpr unsigned long kHasRestorer = 0x04000000;
  action.flags |= kHasRestorer;
  action.restorer = return_from_signal;
#endif
  exchange_action(signal, &action, nullptr);
}

sigval own_signal_value() { return {.sival_ptr = &sharers}; }

}  // namespace bdmpi::heap
