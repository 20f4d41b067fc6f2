#include "libbdmpi/heap/ticks.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <ctime>

#include "common/linux.hpp"
#include "libbdmpi/heap/interrupted_call.hpp"
#include "libbdmpi/heap/reserved_signal.hpp"
#include "libbdmpi/heap/side_stack.hpp"
#include "libbdmpi/heap/space.hpp"

// ThreadSanitizer's runtime must not be entered from a handler that it does not know of.
extern "C" __attribute__((weak, visibility("default"))) void thread_sanitizer_init() __asm__("__tsan_init");

namespace bdmpi::heap {
namespace {

using namespace std::chrono_literals;

// In this time a thread fills a few MiB of new pages, which the budget's margin can take.
constexpr long kNanosecondsBetweenTicks = 4'000'000;

// A thread may hold a lock that the listener's work depends on, so it does not wait for ever.
constexpr Duration kLongestWaitForListener = 200ms;

std::array<std::atomic<TickListener>, 2> listeners;
constinit SideStack stack;

enum : uint32_t { kIdle, kListening, kAwaited };
std::atomic<uint32_t> state = kIdle;

void allow_holds() { set_signal_mask(kAllSignals & ~mask_of(kHoldSignal)); }

void wait_for_listener() {
  allow_holds();
  uint32_t seen = kListening;
  if (state.compare_exchange_strong(seen, kAwaited) || seen == kAwaited)
    sys::futex_wait(state, kAwaited, kLongestWaitForListener);
}

void on_tick(ucontext_t& interrupted) {
  // A tick that fell due as the thread went to sleep is delivered when it wakes, ahead of a hold that woke
  // it.
  const bool was_asleep = was_cut_short(interrupted);
  resume_call(interrupted, {});
  if (was_asleep) return;
  std::mutex& heap_lock = Space::get().mutex();
  if (!heap_lock.try_lock()) return;
  heap_lock.unlock();
  if (uint32_t idle = kIdle; !state.compare_exchange_strong(idle, kListening)) return wait_for_listener();

  // Listeners read files, at which a thread that has been cancelled would end.
  int cancel_state = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  stack.run([&interrupted] {
    // A hold would start at the top of the program's signal stack, over this handler. Returning restores it.
    constexpr stack_t kNoStack{nullptr, SS_DISABLE, 0};
    if (interrupted.uc_stack.ss_size != 0) sys::raw_call(SYS_sigaltstack, reinterpret_cast<long>(&kNoStack));
    allow_holds();
    for (const auto& entry : listeners) {
      if (const TickListener listener = entry) listener(interrupted);
    }
  });
  if (state.exchange(kIdle) == kAwaited) sys::futex_wake_all(state);
  pthread_setcancelstate(cancel_state, nullptr);
}

}  // namespace

void listen_to_ticks(TickListener listener) {
  if (thread_sanitizer_init != nullptr || !stack.prepare()) return;
  listeners.at(listeners[0] == nullptr ? 0 : 1) = listener;
}

void forget_tick_listeners() {
  std::ranges::fill(listeners, nullptr);
  state = kIdle;
}

bool has_ticks() { return listeners[0] != nullptr; }

void renew_ticks() {
  if (has_ticks()) share_signal(kTickSignal, on_tick);
}

// Past libc, whose timers cannot be aimed at a thread in every version.
std::optional<int> start_ticks() {
  if (!has_ticks()) return std::nullopt;
  renew_ticks();
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kTickSignal;
  event.sigev_value = own_signal_value();
  event._sigev_un._tid = sys::gettid();
  int timer = 0;
  if (sys::raw_call(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, reinterpret_cast<long>(&event),
                    reinterpret_cast<long>(&timer)) != 0) {
    return std::nullopt;
  }
  static constexpr itimerspec kEvery{{0, kNanosecondsBetweenTicks}, {0, kNanosecondsBetweenTicks}};
  sys::raw_call(SYS_timer_settime, timer, 0, reinterpret_cast<long>(&kEvery));
  return timer;
}

void stop_ticks(int timer) { sys::raw_call(SYS_timer_delete, timer); }

}  // namespace bdmpi::heap
