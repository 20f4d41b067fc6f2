#include "bdmprun/job/pmi_trap.hpp"

#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <random>

#include "bdmprun/process/environment.hpp"
#include "bdmprun/text/values.hpp"
#include "common/job_shape.hpp"

namespace bdmpi {
namespace {

constexpr std::string_view kGreeting = "cmd=initack pmiid=";
constexpr size_t kLongestRequest = 64;
constexpr size_t kMostCallers = 8;

int random_number() {
  std::random_device device;
  return std::uniform_int_distribution(1, INT_MAX - kMaxSlavesPerNode)(device);
}

}  // namespace

PmiTrap::PmiTrap(EventLoop& loop, int slaves, std::function<void(int local)> caught)
    : loop_(loop),
      slaves_(slaves),
      caught_(std::move(caught)),
      first_number_(random_number()),
      listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t bytes = sizeof address;
  auto* general = reinterpret_cast<sockaddr*>(&address);
  if (!listener_ || bind(listener_.get(), general, bytes) != 0 || listen(listener_.get(), SOMAXCONN) != 0 ||
      getsockname(listener_.get(), general, &bytes) != 0) {
    return;
  }
  port_ = ntohs(address.sin_port);
  watch_ = loop.watch(listener_.get(), EPOLLIN, [this] { accept_caller(); });
}

void PmiTrap::offer(int local, std::vector<std::string>& environment) const {
  // Given a descriptor that cannot exist, MPICH fails by itself, though it cannot say why.
  if (port_ == 0) return set_variable(environment, "PMI_FD", std::to_string(INT_MAX));
  set_variable(environment, "PMI_PORT", "127.0.0.1:" + std::to_string(port_));
  set_variable(environment, "PMI_ID", std::to_string(first_number_ + local));
}

void PmiTrap::accept_caller() {
  if (callers_.size() == kMostCallers) callers_.pop_front();
  sys::Fd socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (!socket) {
    if (errno == EMFILE || errno == ENFILE) sys::throw_errno("cannot accept a connection");
    return;
  }
  Caller& caller = callers_.emplace_back(Caller{std::move(socket), {}, {}});
  caller.watch = loop_.watch(caller.socket.get(), EPOLLIN, [this, &caller] { hear(caller); });
}

void PmiTrap::hear(Caller& caller) {
  std::array<char, kLongestRequest> bytes{};
  const ssize_t got = read(caller.socket.get(), bytes.data(), bytes.size());
  if (got < 0 && errno == EAGAIN) return;
  if (got > 0) caller.request.append(bytes.data(), static_cast<size_t>(got));
  const std::string_view request = caller.request;
  if (got > 0 && request.size() < kLongestRequest && request.find('\n') == std::string_view::npos) return;

  caller.watch.reset();
  if (request.starts_with(kGreeting)) {
    const std::string_view rest = request.substr(kGreeting.size());
    const uint64_t local =
        parse_number(rest.substr(0, rest.find_first_of(" \n"))).value_or(0) - first_number_;
    if (std::cmp_less(local, slaves_)) return caught_(static_cast<int>(local));
  }
  caller.socket.reset();
}

}  // namespace bdmpi
