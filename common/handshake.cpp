// A claim is one packet each way on an abstract socket: the ticket, then a welcome with descriptors or a
// refusal in words.
#include "common/handshake.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <string_view>

#include "common/linux.hpp"

namespace bdmpi {
namespace {

constexpr std::string_view kWelcome = "welcome";
constexpr size_t kPacketBytes = 512;
constexpr size_t kSpareCallers = 64;  // Silent callers kept, beyond one a slave.
constexpr const char* kMasterGone = "this rank's master has gone";

using Descriptors = std::array<int, 4>;  // Memory, spill, bell, lifeline.

// A packet with room for the descriptors.
struct Packet {
  Packet(void* text, size_t bytes) : body{text, bytes} {
    header.msg_iov = &body;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }

  iovec body;
  msghdr header{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Descriptors))> control{};
};

struct Address {
  explicit Address(std::string_view name) {
    address.sun_family = AF_UNIX;
    const size_t copied = name.copy(&address.sun_path[1], sizeof(address.sun_path) - 1);
    bytes = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + copied);
  }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }

  sockaddr_un address{};
  socklen_t bytes;
};

template <class Call>
auto uninterrupted(Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0 || errno != EINTR) return result;
  }
}

std::string random_word() {
  std::array<unsigned char, 32> bytes{};
  if (uninterrupted([&] { return sys::getrandom(bytes.data(), bytes.size(), 0); }) < 0) {
    sys::throw_errno("cannot get random bytes");
  }
  std::string word;
  for (const unsigned char byte : bytes) word += static_cast<char>('a' + byte % 16);
  return word;
}

// The pid of the other end, if it belongs to our own user.
std::optional<pid_t> own_users_peer(const sys::Fd& socket) {
  ucred peer{};
  socklen_t bytes = sizeof(peer);
  if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &bytes) != 0 || peer.uid != geteuid())
    return {};
  return peer.pid;
}

// The ticket's local rank, or -1.
int local_of(std::string_view ticket) {
  int local = -1;
  const std::string_view digits = ticket.substr(ticket.rfind(':') + 1);
  std::from_chars(digits.data(), digits.data() + digits.size(), local);
  return local;
}

void receive_welcome(const sys::Fd& socket, Claim& claim) {
  std::array<char, kPacketBytes> text{};
  Packet packet(text.data(), text.size());
  const ssize_t got = uninterrupted([&] { return recvmsg(socket.get(), &packet.header, MSG_CMSG_CLOEXEC); });
  if (got <= 0) throw std::runtime_error(kMasterGone);

  Descriptors fds{-1, -1, -1, -1};
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&packet.header)) {
    std::memcpy(fds.data(), CMSG_DATA(rights), std::min(sizeof(fds), rights->cmsg_len - CMSG_LEN(0)));
  }
  claim.files = {sys::Fd(fds[0]), sys::Fd(fds[1]), sys::Fd(fds[2])};
  claim.lifeline.reset(fds[3]);

  const std::string answer(text.data(), static_cast<size_t>(got));
  if (answer != kWelcome) throw std::runtime_error(answer);
  if (!claim.lifeline) throw std::runtime_error("too many open files to join the job; raise ulimit -n");
}

// The lifeline is a pipe that is never written. The socket would not do: the kernel wakes a reader before
// it sends the signal for the same packet, so the welcome itself could kill us.
void arm(const sys::Fd& lifeline) {
  const int fd = lifeline.get();
  if (fcntl(fd, F_SETOWN, getpid()) != 0 || fcntl(fd, F_SETSIG, SIGKILL) != 0 ||
      fcntl(fd, F_SETFL, O_ASYNC) != 0) {
    sys::throw_errno("cannot tie this rank to its master");
  }
  // A master that died before now sent no signal.
  pollfd state{fd, POLLIN, 0};
  if (uninterrupted([&] { return poll(&state, 1, 0); }) > 0) throw std::runtime_error(kMasterGone);
}

void watch(const sys::Fd& poller, const sys::Fd& socket) {
  epoll_event event{EPOLLIN, {.fd = socket.get()}};
  if (epoll_ctl(poller.get(), EPOLL_CTL_ADD, socket.get(), &event) != 0) {
    sys::throw_errno("cannot watch a socket");
  }
}

// A fresh socket has room for one packet, and a caller that has died is noticed by its lifeline.
void send_welcome(const sys::Fd& socket, const Descriptors& fds) {
  std::string text(kWelcome);
  Packet packet(text.data(), text.size());
  cmsghdr* rights = CMSG_FIRSTHDR(&packet.header);
  rights->cmsg_len = CMSG_LEN(sizeof(fds));
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(rights), fds.data(), sizeof(fds));
  if (sendmsg(socket.get(), &packet.header, MSG_NOSIGNAL) < 0 && errno != EPIPE && errno != ECONNRESET) {
    sys::throw_errno("cannot pass descriptors to a rank");
  }
}

}  // namespace

std::optional<Claim> claim_rank() {
  const char* variable = std::getenv(kClaimVariable);
  if (variable == nullptr) return {};
  const std::string ticket = variable;
  unsetenv(kClaimVariable);

  const sys::Fd socket(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  if (!socket) sys::throw_errno("cannot create a socket");
  const Address master(ticket.substr(0, ticket.find(':')));
  if (uninterrupted([&] { return connect(socket.get(), master.get(), master.bytes); }) != 0) {
    sys::throw_errno(std::string("cannot reach the master that ") + kClaimVariable + " names");
  }
  if (!own_users_peer(socket)) {
    throw std::runtime_error(
        "this rank's master belongs to another user; run the program without set-user-ID or sudo");
  }
  if (uninterrupted([&] { return send(socket.get(), ticket.data(), ticket.size(), MSG_NOSIGNAL); }) < 0) {
    throw std::runtime_error(kMasterGone);
  }

  Claim claim;
  claim.local = local_of(ticket);
  receive_welcome(socket, claim);
  arm(claim.lifeline);
  return claim;
}

ClaimServer::ClaimServer(const Segment& segment, OnClaim on_claim)
    : segment_(segment),
      on_claim_(std::move(on_claim)),
      name_("bdmpi-" + random_word()),
      token_(random_word()),
      states_(static_cast<size_t>(segment.config().slaves()), State::kOpen),
      listener_(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)),
      poller_(epoll_create1(EPOLL_CLOEXEC)) {
  const Address address(name_);
  if (!listener_ || !poller_ || bind(listener_.get(), address.get(), address.bytes) != 0 ||
      listen(listener_.get(), SOMAXCONN) != 0) {
    sys::throw_errno("cannot listen for ranks");
  }
  watch(poller_, listener_);
}

std::string ClaimServer::allowance_ticket(int local, uint64_t bytes) const {
  const auto offset =
      reinterpret_cast<uintptr_t>(&segment_.rank(local)) - reinterpret_cast<uintptr_t>(&segment_.node());
  return std::to_string(bytes) + ":" + std::to_string(offset) + ":/proc/" + std::to_string(getpid()) +
         "/fd/" + std::to_string(segment_.files().memory.get());
}

std::string ClaimServer::ticket(int local) const {
  return name_ + ':' + token_ + ':' + std::to_string(local);
}

void ClaimServer::serve() {
  std::array<epoll_event, 16> events{};
  const int count = epoll_wait(poller_.get(), events.data(), events.size(), 0);
  for (int i = 0; i < count; ++i) {
    const int fd = events.at(static_cast<size_t>(i)).data.fd;
    if (fd == listener_.get()) {
      accept_caller();
      continue;
    }
    const auto caller =
        std::find_if(silent_.begin(), silent_.end(), [&](const Caller& c) { return c.socket.get() == fd; });
    if (caller == silent_.end() || !answer(*caller)) continue;
    epoll_ctl(poller_.get(), EPOLL_CTL_DEL, fd, nullptr);
    silent_.erase(caller);
  }
}

void ClaimServer::accept_caller() {
  sys::Fd socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (!socket) {
    if (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED) return;
    sys::throw_errno("cannot accept a rank's connection");
  }
  const std::optional<pid_t> pid = own_users_peer(socket);
  if (!pid) return;
  Caller caller{std::move(socket), *pid};
  if (answer(caller)) return;
  if (silent_.size() >= states_.size() + kSpareCallers) silent_.pop_front();
  watch(poller_, caller.socket);
  silent_.push_back(std::move(caller));
}

bool ClaimServer::answer(const Caller& caller) {
  std::array<char, kPacketBytes> text{};
  const ssize_t got = recv(caller.socket.get(), text.data(), text.size(), 0);
  if (got <= 0) return got == 0 || errno != EAGAIN;

  const auto refuse = [&](const std::string& reason) {
    send(caller.socket.get(), reason.data(), reason.size(), MSG_NOSIGNAL);
    return true;
  };
  const std::string_view shown(text.data(), static_cast<size_t>(got));
  const int local = local_of(shown);
  if (local < 0 || local >= segment_.config().slaves() || shown != ticket(local)) {
    return refuse(std::string(kClaimVariable) + " is not what the master set");
  }
  State& state = states_[static_cast<size_t>(local)];
  const std::string rank = "rank " + std::to_string(segment_.config().first_rank() + local);
  if (state == State::kWithdrawn) return refuse(rank + " has ended: its slave exited before this MPI_Init");
  if (state == State::kClaimed) {
    return refuse(rank + " is already claimed: only one process of a slave may call MPI_Init");
  }

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) sys::throw_errno("cannot create a pipe for " + rank);
  const sys::Fd ranks_end(ends[0]);
  // A user's pipes share a quota of pages, which is better spent on those that carry output.
  fcntl(ends[1], F_SETPIPE_SZ, static_cast<int>(kPageBytes));
  state = State::kClaimed;
  on_claim_(local, caller.pid, sys::Fd(ends[1]));
  const Segment::Files& files = segment_.files();
  send_welcome(caller.socket, {files.memory.get(), files.spill.get(), files.master_bell.get(), ends[0]});
  return true;
}

}  // namespace bdmpi
