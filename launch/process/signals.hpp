// The signals that a supervisor takes through its event loop.
#pragma once

#include <csignal>
#include <functional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "common/sys.hpp"

namespace bdmpi {

// The exit status that stands for death by a signal.
constexpr int status_of_signal(int signal) { return 128 + signal; }

// "SIGSEGV (Segmentation fault)".
std::string describe_signal(int signal);

// Whether this process was started as by nohup. If so, neither it nor its children heed SIGHUP.
bool hangups_ignored();

// The signals that are passed on to ranks, and those of them that ask the job to end.
constexpr bool asks_to_end(int signal) { return signal == SIGTERM || signal == SIGINT; }
constexpr bool is_for_ranks(int signal) {
  return asks_to_end(signal) || signal == SIGUSR1 || signal == SIGUSR2;
}

// Carries other signals from one supervisor to the next. By itself it says that the parent has died.
inline int relay_signal() { return SIGRTMIN; }

// All that `Signals` takes but SIGCHLD.
sigset_t supervised_signals();

// Blocks SIGCHLD, the signals for ranks, SIGHUP and SIGQUIT for good, and turns SIGPIPE and SIGXFSZ into
// errors. Create it before any thread.
class Signals {
 public:
  struct Arrival {
    int signal = 0;
    bool at_once = false;  // The job is to end for it, whatever the ranks handle.
    bool relayed = false;

    // As one number, for relaying.
    int packed() const { return signal * 2 + (at_once ? 1 : 0); }
    static Arrival unpack(int number) {
      return {number / 2, number % 2 != 0 || !is_for_ranks(number / 2), true};
    }
  };

  Signals();

  // Readable when a child has ended or a signal has come.
  int fd() const { return fd_.get(); }

  // Empties `fd`.
  std::vector<Arrival> take();

 private:
  sys::Fd fd_;
};

// Passes a signal on to a process that has `Signals`, or has been spawned to hold them.
void relay(pid_t process, const Signals::Arrival& arrival);

// Runs `work` on a thread that takes no signals. Throws std::system_error.
std::thread start_thread(std::function<void()> work);

// The same, for a thread that is not waited for at exit.
inline void start_background_thread(std::function<void()> work) { start_thread(std::move(work)).detach(); }

}  // namespace bdmpi
