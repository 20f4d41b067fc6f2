#include "launch/io/event_loop.hpp"

#include <poll.h>
#include <sys/epoll.h>

#include <array>
#include <cerrno>

namespace bdmpi {

EventLoop::EventLoop() : poller_(epoll_create1(EPOLL_CLOEXEC)) {
  if (!poller_) sys::throw_errno("cannot create an epoll descriptor");
}

EventLoop::Watch EventLoop::watch(int fd, uint32_t events, Handler handler) {
  const uint64_t serial = ++serial_;
  epoll_event event{events, {.u64 = serial}};
  if (epoll_ctl(poller_.get(), EPOLL_CTL_ADD, fd, &event) != 0) sys::throw_errno("cannot watch a descriptor");
  handlers_.emplace(serial, std::move(handler));
  return {this, [fd, serial](EventLoop* loop) {
            epoll_ctl(loop->poller_.get(), EPOLL_CTL_DEL, fd, nullptr);
            loop->handlers_.erase(serial);
          }};
}

void EventLoop::wait(std::optional<Duration> timeout) {
  // epoll_wait counts in milliseconds, and some containers refuse epoll_pwait2.
  if (timeout && *timeout > Duration::zero()) {
    const int64_t ns = std::chrono::nanoseconds(*timeout).count();
    const timespec limit{ns / 1'000'000'000, ns % 1'000'000'000};
    pollfd poller{poller_.get(), POLLIN, 0};
    if (ppoll(&poller, 1, &limit, nullptr) == 0) return;
  }
  std::array<epoll_event, 64> events;
  const int count = epoll_wait(poller_.get(), events.data(), events.size(), timeout ? 0 : -1);
  if (count < 0 && errno != EINTR) sys::throw_errno("cannot wait for events");
  for (int i = 0; i < count; ++i) {
    const uint64_t serial = events.at(static_cast<size_t>(i)).data.u64;
    const auto found = handlers_.find(serial);
    if (found == handlers_.end()) continue;
    const Handler handler = found->second;  // A copy, since it may end its own watch.
    handler();
  }
}

}  // namespace bdmpi
