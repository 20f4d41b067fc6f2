#include "libbdmpi/node/abandonment.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string>
#include <thread>

#include "common/linux.hpp"
#include "common/proc.hpp"

namespace bdmpi {
namespace {

constexpr Duration kLookEvery = std::chrono::milliseconds(500);

std::atomic<Client*> watched;
std::atomic<bool> is_watching;

// Only another thread of this process can end a wait on a private futex that has no timeout.
bool waits_for_a_sibling(pid_t thread) {
  const proc::Text text("/proc/self/task/%d/syscall", thread);
  std::array<uint64_t, 5> words{};  // The call's number, then its address, operation, value and timeout.
  char* rest = const_cast<char*>(text.data());
  for (uint64_t& word : words) word = std::strtoull(rest, &rest, 0);
  const auto operation = static_cast<int>(words[2]) & ~FUTEX_CLOCK_REALTIME;
  return words[0] == SYS_futex && words[4] == 0 &&
         (operation == FUTEX_WAIT_PRIVATE || operation == FUTEX_WAIT_BITSET_PRIVATE);
}

struct Look {
  int threads = 0;
  int waiting = 0;
  uint64_t sleeps = 0;  // It grows whenever a thread has been woken and waits again.

  bool operator==(const Look&) const = default;
};

Look look_at_other_threads() {
  Look look;
  proc::for_each_thread(getpid(), [&](pid_t thread) {
    if (thread == sys::gettid() || proc::state_of(getpid(), thread) == 'Z') return;
    ++look.threads;
    look.waiting += waits_for_a_sibling(thread) ? 1 : 0;
    look.sleeps += proc::Text("/proc/self/task/%d/status", thread).number("\nvoluntary_ctxt_switches:");
  });
  return look;
}

// It returns when it is the last thread, which would otherwise keep the process alive.
void* watch(void* call) {
  Look before;
  for (Look now = look_at_other_threads(); now.threads != 0; now = look_at_other_threads()) {
    if (now.waiting == now.threads && now == before) {
      watched.load()->abort(EXIT_FAILURE,
                            std::string("cannot go on: a thread ended after calling ") +
                                static_cast<const char*>(call) +
                                ", which BDMPI does not implement, and the other threads wait for ever");
    }
    before = now;
    std::this_thread::sleep_for(kLookEvery);
  }
  is_watching = false;
  return nullptr;
}

// Signals are for the program's threads, so the watcher is born with all of them blocked.
void begin_watching(void* call) {
  if (is_watching.exchange(true)) return;
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t watcher{};
  is_watching = pthread_create(&watcher, nullptr, watch, call) == 0 && pthread_detach(watcher) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

// A key's destructor, unlike that of a thread_local, does not run when the process exits.
void watch_when_thread_ends(Client& client, const char* call) {
  static pthread_key_t key;
  static const bool has_key = pthread_key_create(&key, begin_watching) == 0;
  watched = &client;
  if (has_key) pthread_setspecific(key, call);
}

bool has_watching_thread() { return is_watching; }

}  // namespace bdmpi
