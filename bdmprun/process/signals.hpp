// The signals that a supervisor takes through its event loop.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "common/sys.hpp"

namespace bdmpi {

// The exit status that stands for death by a signal.
constexpr int status_of_signal(int signal) { return 128 + signal; }

// "SIGSEGV (Segmentation fault)".
std::string describe_signal(int signal);

// Whether this process was started as by nohup. If so, neither it nor its children heed SIGHUP.
bool hangups_ignored();

// Blocks SIGCHLD, SIGUSR1 and the signals that ask a job to end (INT, TERM, HUP, QUIT) for good, and turns
// SIGPIPE and SIGXFSZ into errors. Create it before any thread.
class Signals {
 public:
  struct Request {
    int signal;
    bool from_parent;
  };

  Signals();

  // Readable when a child has ended or a request has come.
  int fd() const { return fd_.get(); }

  // Empties `fd`, and returns the first request to end, if there was one.
  std::optional<Request> take();

  // Whether `take` has met SIGUSR1 since the last call.
  bool take_inquiry() { return std::exchange(inquired_, false); }

 private:
  bool inquired_ = false;
  sys::Fd fd_;
};

// Runs `work` on a thread that takes no signals. Throws std::system_error.
std::thread start_thread(std::function<void()> work);

// The same, for a thread that is not waited for at exit.
inline void start_background_thread(std::function<void()> work) { start_thread(std::move(work)).detach(); }

}  // namespace bdmpi
