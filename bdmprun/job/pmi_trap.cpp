#include "bdmprun/job/pmi_trap.hpp"

#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <random>

#include "common/job_shape.hpp"
#include "launch/process/environment.hpp"
#include "support/text.hpp"

namespace bdmpi {
namespace {

constexpr std::string_view kGreeting = "cmd=initack pmiid=";
constexpr std::string_view kNamespace = "bdmpi-";
constexpr size_t kLongestRequest = 1024;
constexpr size_t kMostCallers = 8;

int random_number() {
  std::random_device device;
  return std::uniform_int_distribution(1, INT_MAX - kMaxSlavesPerNode)(device);
}

// The number between `label` and one of `ends`, once all of it has come.
std::optional<uint64_t> number_after(std::string_view request, std::string_view label,
                                     std::string_view ends) {
  const size_t at = request.find(label);
  if (at == std::string_view::npos) return {};
  request.remove_prefix(at + label.size());
  const size_t end = request.find_first_of(ends);
  return end == std::string_view::npos ? std::nullopt : parse<uint64_t>(request.substr(0, end));
}

}  // namespace

PmiTrap::PmiTrap(EventLoop& loop, int slaves, Caught caught)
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

void PmiTrap::offer(int local, int rank, std::vector<std::string>& environment) const {
  const std::string address = "127.0.0.1:" + std::to_string(port_);
  const std::string number = std::to_string(first_number_ + local);
  // Open MPI 4 turns to PMIx only if it seems to have a daemon.
  set_variable(environment, "OMPI_MCA_orte_local_daemon_uri", "0.0;tcp://" + address);
  set_variable(environment, "PMIX_NAMESPACE", std::string(kNamespace) + number + '-');
  // Given a descriptor that cannot exist, or a namespace with no rank, they fail by themselves, though they
  // cannot say why.
  if (port_ == 0) return set_variable(environment, "PMI_FD", std::to_string(INT_MAX));
  set_variable(environment, "PMI_PORT", address);
  set_variable(environment, "PMI_ID", number);
  set_variable(environment, "PMIX_RANK", std::to_string(rank));
  set_variable(environment, "PMIX_SERVER_URI2", "bdmpi.0;tcp4://" + address);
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
  // A request of PMI is a line. One of PMIx is binary, begins with -1, and holds the namespace.
  const bool uses_pmix = request.starts_with('\xff');
  const auto number =
      uses_pmix ? number_after(request, kNamespace, "-") : number_after(request, kGreeting, " \n");
  const bool is_whole = number || (!uses_pmix && request.find('\n') != std::string_view::npos);
  if (got > 0 && request.size() < kLongestRequest && !is_whole) return;

  caller.watch.reset();
  const uint64_t local = number.value_or(0) - first_number_;
  if (std::cmp_less(local, slaves_)) return caught_(static_cast<int>(local), uses_pmix);
  caller.socket.reset();
}

}  // namespace bdmpi
