#include "libbdmpi/heap/thread_hold.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "common/linux.hpp"
#include "common/proc.hpp"
#include "libbdmpi/heap/interrupted_call.hpp"
#include "libbdmpi/heap/side_stack.hpp"

namespace bdmpi::heap {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMaxThreads = 4096;
constexpr size_t kHoldersAddresses = 2;  // Besides its control block.

// Threads block all signals for an instant while they start or end. One that is runnable may be waiting for
// a core.
constexpr Duration kPatienceWithSleeper = 250ms;
constexpr Duration kPatienceWithRunner = 5s;

struct Thread {
  std::atomic<pid_t> id;
  std::atomic<uint32_t> parked;     // The hold for which it last parked.
  std::atomic<uint32_t> has_stack;  // Set until it has left `stack`.
  SleepingCall call;
  SideStack stack;
};

// Entry 0 is the holder.
constinit std::array<Thread, kMaxThreads> threads{};
std::array<const void*, kHoldersAddresses + kMaxThreads> addresses;
std::atomic<size_t> thread_count;
std::atomic<uint32_t> epoch;  // Odd during a hold.
int depth = 0;
bool is_complete = false;

// Only a thread that the holder gave up on can come late, and find no entry or one for a later hold.
void park(ucontext_t& interrupted) {
  const uint32_t hold = epoch;
  const pid_t self = sys::gettid();
  SleepingCall call;
  for (size_t index = 1; hold % 2 == 1 && index < thread_count; ++index) {
    Thread& thread = threads[index];
    if (thread.id != self) continue;
    call = thread.call;
    addresses[kHoldersAddresses + index] = reinterpret_cast<const void*>(pthread_self());
    thread.has_stack = 1;
    thread.stack.run([&thread, hold] {
      thread.parked = hold;
      sys::futex_wake_all(thread.parked);
      while (epoch == hold) sys::futex_wait(epoch, hold);
    });
    thread.has_stack = 0;
    sys::futex_wake_all(thread.has_stack);
    break;
  }
  resume_call(interrupted, call);
}

// io_uring's workers belong to the kernel and take no signal. kernel_use.hpp sees to what they write.
bool is_kernels(pid_t thread) {
  constexpr unsigned long kIoWorker = 0x10;
  constexpr int kFieldsBeforeFlags = 7;
  const proc::Text stat("/proc/self/task/%d/stat", thread);
  const char* field = std::strrchr(stat.data(), ')');
  for (int skipped = 0; field != nullptr && skipped < kFieldsBeforeFlags; ++skipped)
    field = std::strchr(field + 1, ' ');
  return field != nullptr && (std::strtoul(field, nullptr, 10) & kIoWorker) != 0;
}

bool ask_to_park(pid_t id) {
  if (thread_count == kMaxThreads) return false;
  Thread& thread = threads[thread_count];
  while (thread.has_stack != 0) sys::futex_wait(thread.has_stack, 1);
  if (!thread.stack.prepare()) return false;
  thread.id = id;
  thread.call = sleeping_call_of(id);
  addresses[kHoldersAddresses + thread_count] = nullptr;
  ++thread_count;

  siginfo_t info{};
  info.si_code = SI_QUEUE;
  info.si_pid = getpid();
  info.si_value = own_signal_value();
  return sys::raw_call(SYS_rt_tgsigqueueinfo, getpid(), id, kHoldSignal, reinterpret_cast<long>(&info)) ==
             0 ||
         errno == ESRCH;
}

// False when the thread will not park.
bool await_parked(Thread& thread) {
  const Instant asked = Clock::now();
  for (uint32_t seen = 0; (seen = thread.parked) != epoch;) {
    sys::futex_wait(thread.parked, seen, 2ms);
    if (thread.parked == epoch) break;
    const proc::Text status("/proc/self/task/%d/status", thread.id.load());
    const char* state = status.after("State:");
    if (state == nullptr || *state == 'Z' || *state == 'X') break;
    // A thread that waits for the disk takes the signal afterwards.
    if (*state != 'D' &&
        Clock::now() - asked > (*state == 'S' ? kPatienceWithSleeper : kPatienceWithRunner) &&
        ((status.number("SigBlk:", 16) | ~status.number("SigPnd:", 16)) & mask_of(kHoldSignal)) != 0) {
      return thread.parked == epoch;
    }
  }
  return true;
}

// A thread may start another before it parks, so this repeats until it finds no new one.
bool park_others() {
  share_signal(kHoldSignal, park);
  for (size_t awaited = 1;;) {
    bool asked = true;
    const bool listed = proc::for_each_thread(getpid(), [&](pid_t id) {
      const auto is_it = [id](const Thread& thread) { return thread.id == id; };
      if (std::ranges::none_of(std::span(threads).first(thread_count), is_it) && !is_kernels(id))
        asked = asked && ask_to_park(id);
    });
    if (listed && asked && awaited == thread_count) return true;
    bool parked = true;
    for (; awaited < thread_count; ++awaited) parked = await_parked(threads[awaited]) && parked;
    if (!listed || !asked || !parked) return false;
  }
}

}  // namespace

ThreadHold::ThreadHold() : saved_mask_(set_signal_mask(kAllSignals)) {
  if (depth++ > 0) return;
  // A forked child has copies of the entries of threads that were parked in its parent.
  if (static pid_t process = 0; std::exchange(process, getpid()) != getpid()) {
    for (Thread& thread : std::span(threads).first(thread_count)) thread.has_stack = 0;
  }
  threads[0].id = sys::gettid();
  addresses[0] = __builtin_frame_address(0);
  addresses[1] = &errno;
  addresses[kHoldersAddresses] = reinterpret_cast<const void*>(pthread_self());
  thread_count = 1;
  ++epoch;
  is_complete = sys::is_single_threaded() || park_others();
}

ThreadHold::~ThreadHold() {
  if (--depth == 0) {
    ++epoch;
    if (thread_count > 1) sys::futex_wake_all(epoch);
  }
  set_signal_mask(saved_mask_);
}

bool ThreadHold::complete() { return is_complete; }

std::span<const void* const> ThreadHold::live_addresses() {
  return std::span(addresses).first(kHoldersAddresses + thread_count);
}

}  // namespace bdmpi::heap
