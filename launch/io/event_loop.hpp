// Sleeps until a descriptor is ready or a time has passed.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <unordered_map>

#include "common/sys.hpp"

namespace bdmpi {

// Level-triggered. Use from one thread. Failures throw std::system_error.
class EventLoop {
 public:
  using Handler = std::function<void()>;

  // Keeps a handler in force. It must end before its descriptor is closed, and may end inside any handler.
  using Watch = std::shared_ptr<void>;

  EventLoop();

  // `events` are epoll's. Errors and hang-ups are always reported.
  [[nodiscard]] Watch watch(int fd, uint32_t events, Handler handler);

  // Waits, for ever if there is no timeout, and runs the handlers of a bounded batch of ready descriptors.
  void wait(std::optional<Duration> timeout);

  // Readable while `wait` has work, so that one loop can be watched by another.
  int fd() const { return poller_.get(); }

 private:
  sys::Fd poller_;
  uint64_t serial_ = 0;
  std::unordered_map<uint64_t, Handler> handlers_;  // By serial, since descriptor numbers are reused.
};

// The earlier of two timeouts.
inline std::optional<Duration> sooner(std::optional<Duration> a, std::optional<Duration> b) {
  return a && (!b || *a < *b) ? a : b;
}

}  // namespace bdmpi
