#include "libbdmpi/heap/thread_hold.hpp"

#include <pthread.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>

#include "common/proc.hpp"
#include "common/sys.hpp"

namespace bdmpi::heap {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMaxThreads = 4096;
constexpr size_t kAddressesPerThread = 3;

// Threads block all signals for an instant while they start or end.
constexpr Duration kPatienceWithBlockedSignal = 250ms;

struct Thread {
  pid_t id;
  std::atomic<uint32_t> parked;
};

// Entry 0 is the holder.
std::array<Thread, kMaxThreads> threads;
std::array<const void*, kMaxThreads * kAddressesPerThread> addresses;
std::atomic<size_t> thread_count;
std::atomic<uint32_t> epoch;  // Odd during a hold.

struct sigaction program_action;
void (*on_tick)();

void record_addresses(size_t index, const void* on_stack) {
  addresses[index * kAddressesPerThread] = __builtin_frame_address(0);
  addresses[index * kAddressesPerThread + 1] = on_stack;
  addresses[index * kAddressesPerThread + 2] = reinterpret_cast<const void*>(pthread_self());
}

void park(const void* context) {
  const uint32_t hold = epoch;
  if (hold % 2 == 0) return;
  const pid_t self = gettid();
  for (size_t index = 1; index < thread_count; ++index) {
    if (threads[index].id != self) continue;
    record_addresses(index, context);
    threads[index].parked = hold;
    sys::futex_wake_all(threads[index].parked);
    while (epoch == hold) sys::futex_wait(epoch, hold);
    return;
  }
}

void handle_signal(int number, siginfo_t* info, void* context) {
  const int saved_errno = errno;
  // Signals of one number merge while pending, so any of them may stand for a hold.
  park(context);
  const bool ours =
      (info->si_code == SI_QUEUE || info->si_code == SI_TIMER) && info->si_value.sival_ptr == &epoch;
  if (ours && info->si_code == SI_TIMER) on_tick();
  errno = saved_errno;
  if (ours || program_action.sa_handler == SIG_DFL || program_action.sa_handler == SIG_IGN) return;
  if ((program_action.sa_flags & SA_SIGINFO) != 0) {
    program_action.sa_sigaction(number, info, context);
  } else {
    program_action.sa_handler(number);
  }
}

void install_handler() {
  struct sigaction current {};
  sigaction(kPagerSignal, nullptr, &current);
  if (current.sa_sigaction == handle_signal) return;
  program_action = current;
  struct sigaction ours {};
  ours.sa_sigaction = handle_signal;
  ours.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigfillset(&ours.sa_mask);
  sigaction(kPagerSignal, &ours, nullptr);
}

void send_hold(pid_t thread) {
  siginfo_t info{};
  info.si_code = SI_QUEUE;
  info.si_pid = getpid();
  info.si_value.sival_ptr = &epoch;
  syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, kPagerSignal, &info);
}

// False when the thread will not park.
bool await_parked(Thread& thread) {
  const Instant deadline = Clock::now() + kPatienceWithBlockedSignal;
  for (uint32_t seen = 0; (seen = thread.parked) != epoch;) {
    sys::futex_wait(thread.parked, seen, 2ms);
    if (thread.parked == epoch) break;
    const proc::Text status("/proc/self/task/%d/status", thread.id);
    const char* state = status.after("State:");
    if (state == nullptr || *state == 'Z' || *state == 'X') break;
    // A thread that waits for the disk takes the signal afterwards; one in sigwait has swallowed it.
    if (*state != 'D' && Clock::now() > deadline &&
        ((status.number("SigBlk:", 16) | ~status.number("SigPnd:", 16)) >> (kPagerSignal - 1) & 1) != 0) {
      return thread.parked == epoch;
    }
  }
  return true;
}

// A thread may start another before it parks, so this repeats until it finds no new one.
bool park_others() {
  install_handler();
  for (size_t awaited = 1;;) {
    bool fits = true;
    const bool listed = proc::for_each_thread(getpid(), [&](pid_t id) {
      const auto known = std::span(threads).first(thread_count);
      if (std::ranges::find(known, id, &Thread::id) != known.end()) return;
      fits = thread_count < kMaxThreads;
      if (!fits) return;
      threads[thread_count].id = id;
      threads[thread_count].parked = 0;
      std::fill_n(&addresses[thread_count * kAddressesPerThread], kAddressesPerThread, nullptr);
      ++thread_count;
      send_hold(id);
    });
    if (!listed || !fits) return false;
    if (awaited == thread_count) return true;
    for (; awaited < thread_count; ++awaited) {
      if (!await_parked(threads[awaited])) return false;
    }
  }
}

}  // namespace

void start_ticks(void (*tick)()) {
  on_tick = tick;
  install_handler();
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kPagerSignal;
  event.sigev_value.sival_ptr = &epoch;
  event._sigev_un._tid = getpid();
  // The kernel's name for the CPU clock of the thread with that id; libc gives it only for a pthread_t.
  const auto clock = static_cast<clockid_t>(~static_cast<unsigned>(getpid()) << 3 | 6);
  constexpr itimerspec kEvery{{0, 4'000'000}, {0, 4'000'000}};
  timer_t timer{};
  if (timer_create(clock, &event, &timer) == 0) timer_settime(timer, 0, &kEvery, nullptr);
}

ThreadHold::ThreadHold() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &saved_mask_);
  threads[0].id = gettid();
  record_addresses(0, this);
  thread_count = 1;
  ++epoch;
  complete_ = __libc_single_threaded != 0 || park_others();
}

ThreadHold::~ThreadHold() {
  ++epoch;
  if (thread_count > 1) sys::futex_wake_all(epoch);
  pthread_sigmask(SIG_SETMASK, &saved_mask_, nullptr);
}

std::span<const void* const> ThreadHold::live_addresses() {
  return std::span(addresses).first(thread_count * kAddressesPerThread);
}

}  // namespace bdmpi::heap
