// The link between masters over MPICH. No other file of the master includes mpi.h.
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <list>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>

#include "bdmprun/link/link.hpp"
#include "bdmprun/link/ucx_settings.hpp"
#include "launch/process/huge_pages.hpp"

namespace bdmpi {
namespace {

using namespace std::chrono_literals;

constexpr int kFrameTag = 0;
constexpr int kFarewellTag = 1;  // An empty message: the last that a master sends to another.
constexpr int kBodyTag = 2;

constexpr auto kClosePatience = 5s;

// Merely loading MPICH makes UCX catch these: it would ignore a hang-up, and may freeze on a crash. The first
// function runs before the libraries' constructors and the second after them.
constexpr std::array kTakenSignals{SIGHUP, SIGILL, SIGSEGV, SIGBUS, SIGFPE};
std::array<struct sigaction, kTakenSignals.size()> inherited_actions;

void save_signal_actions() {
  for (size_t i = 0; i < kTakenSignals.size(); ++i)
    sigaction(kTakenSignals[i], nullptr, &inherited_actions[i]);
}
[[gnu::used, gnu::section(".preinit_array")]] void (*save_at_start)() = save_signal_actions;

[[gnu::constructor]] void restore_signal_actions() {
  for (size_t i = 0; i < kTakenSignals.size(); ++i)
    sigaction(kTakenSignals[i], &inherited_actions[i], nullptr);
}

void check(int code, std::string_view action) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  throw std::runtime_error("cannot " + std::string(action) + ": " + text.data());
}

void check(int code, const char* action, int node) {
  if (code != MPI_SUCCESS) check(code, action + (" node " + std::to_string(node)));
}

// A thread that lives for a scope. Its body is given a future that is ready when the scope ends.
class ScopedThread {
 public:
  template <class Body>
  explicit ScopedThread(Body body) {
    thread_ = std::thread(body, done_.get_future());
  }
  ~ScopedThread() {
    done_.set_value();
    thread_.join();
  }

 private:
  std::promise<void> done_;
  std::thread thread_;
};

// UCX's thread must inherit a full mask, or it would take the signals that the master reads from a
// descriptor. Meanwhile another thread keeps the present mask, so that a start that hangs can be interrupted.
int initialize_mpich() {
  const ScopedThread listener([](std::future<void> done) { done.wait(); });
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int provided = 0;
  const int code = MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return code;
}

long count_in(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
}

// Only Open MPI's mpiexec, which MPICH cannot use, sets this.
bool started_by_open_mpi() { return count_in("PMI_SIZE") == 0 && count_in("OMPI_COMM_WORLD_SIZE") > 1; }

class MpichLink final : public Link {
 public:
  MpichLink() {
    avoid_huge_pages();
    const UcxSettings settings(count_in("MPI_LOCALNRANKS") != count_in("PMI_SIZE"));
    check(initialize_mpich(), "start MPICH");
    check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), "set up MPICH");
    MPI_Comm_rank(MPI_COMM_WORLD, &node_);
    MPI_Comm_size(MPI_COMM_WORLD, &nodes_);
  }

  int node() const override { return node_; }
  int nodes() const override { return nodes_; }
  void send(Frame frame) override { start_send(std::move(frame), kFrameTag); }
  std::optional<Frame> receive() override { return receive(kFrameTag); }
  void send_body(int node, std::span<const std::byte> body) override;
  void receive_body(int node, std::span<std::byte> body) override;
  bool body_sent(int node) override { return take_if_done(bodies_out_, node, "send to"); }
  bool body_received(int node) override { return take_if_done(bodies_in_, node, "receive from"); }
  bool sending() override;
  void close(int status) override;

 private:
  struct Transfer {
    Frame frame;
    int tag;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  using Bodies = std::multimap<int, MPI_Request>;  // By node, oldest first.

  static bool finished(Transfer& transfer, const char* action);
  static bool take_if_done(Bodies& bodies, int node, const char* action);
  void start_send(Frame frame, int tag);
  void start_receive(int tag);
  std::optional<Frame> receive(int tag);
  void say_farewell();

  int node_ = 0;
  int nodes_ = 1;
  int farewells_ = 0;
  std::list<Transfer> sends_;
  std::list<Transfer> receives_;  // In the order in which they were matched.
  Bodies bodies_out_;
  Bodies bodies_in_;
};

bool MpichLink::finished(Transfer& transfer, const char* action) {
  int done = 0;
  check(MPI_Test(&transfer.request, &done, MPI_STATUS_IGNORE), action, transfer.frame.node);
  return done != 0;
}

void MpichLink::start_send(Frame frame, int tag) {
  Transfer& transfer = sends_.emplace_back(Transfer{std::move(frame), tag});
  const std::vector<std::byte>& bytes = transfer.frame.bytes;
  check(MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, transfer.frame.node, tag,
                  MPI_COMM_WORLD, &transfer.request),
        "send to", transfer.frame.node);
  if (finished(transfer, "send to")) sends_.pop_back();
}

void MpichLink::send_body(int node, std::span<const std::byte> body) {
  MPI_Request& request = bodies_out_.emplace(node, MPI_REQUEST_NULL)->second;
  check(MPI_Isend(body.data(), static_cast<int>(body.size()), MPI_BYTE, node, kBodyTag, MPI_COMM_WORLD,
                  &request),
        "send to", node);
}

void MpichLink::receive_body(int node, std::span<std::byte> body) {
  MPI_Request& request = bodies_in_.emplace(node, MPI_REQUEST_NULL)->second;
  check(MPI_Irecv(body.data(), static_cast<int>(body.size()), MPI_BYTE, node, kBodyTag, MPI_COMM_WORLD,
                  &request),
        "receive from", node);
}

bool MpichLink::take_if_done(Bodies& bodies, int node, const char* action) {
  const auto oldest = bodies.lower_bound(node);
  if (oldest == bodies.end() || oldest->first != node) return false;
  int done = 0;
  check(MPI_Test(&oldest->second, &done, MPI_STATUS_IGNORE), action, node);
  if (done != 0) bodies.erase(oldest);
  return done != 0;
}

bool MpichLink::sending() {
  sends_.remove_if([](Transfer& transfer) { return finished(transfer, "send to"); });
  return !sends_.empty();
}

// A large frame follows its envelope only as its sender polls, so even a matched receive must not block.
void MpichLink::start_receive(int tag) {
  int found = 0;
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Status status{};
  // A probe that finds nothing polls the network, but does not look again.
  for (int attempt = 0; attempt < 2 && found == 0; ++attempt) {
    check(MPI_Improbe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &found, &message, &status),
          "listen to the other nodes");
  }
  if (found == 0) return;
  int count = 0;
  check(MPI_Get_count(&status, MPI_BYTE, &count), "receive from", status.MPI_SOURCE);
  Frame frame{status.MPI_SOURCE, std::vector<std::byte>(static_cast<size_t>(count))};
  Transfer& transfer = receives_.emplace_back(Transfer{std::move(frame), status.MPI_TAG});
  check(MPI_Imrecv(transfer.frame.bytes.data(), count, MPI_BYTE, &message, &transfer.request), "receive from",
        status.MPI_SOURCE);
}

std::optional<Frame> MpichLink::receive(int tag) {
  start_receive(tag);
  std::vector<int> unfinished;  // Nodes whose later frames must wait.
  for (auto next = receives_.begin(); next != receives_.end();) {
    const auto transfer = next++;
    if (std::ranges::find(unfinished, transfer->frame.node) != unfinished.end()) continue;
    if (!finished(*transfer, "receive from")) {
      unfinished.push_back(transfer->frame.node);
      continue;
    }
    Transfer done = std::move(*transfer);
    receives_.erase(transfer);
    if (done.tag != kFarewellTag) return std::move(done.frame);
    ++farewells_;
  }
  return std::nullopt;
}

// MPI forbids finalizing with a message under way, and credit frames or unclaimed bodies may be.
void MpichLink::say_farewell() {
  for (int peer = 0; peer < nodes_; ++peer) {
    if (peer != node_) start_send({peer, {}}, kFarewellTag);
  }
  while (sending() || farewells_ < nodes_ - 1) {
    if (!receive(MPI_ANY_TAG)) std::this_thread::sleep_for(200us);
  }
}

// Over TCP, MPICH 4.0's MPI_Finalize often hangs unless the network has been quiet for a moment.
void MpichLink::close(int status) {
  std::fflush(nullptr);
  // The memory of an unfinished body may be gone by now.
  if (!bodies_out_.empty() || !bodies_in_.empty()) _exit(status);
  const ScopedThread watchdog([status](std::future<void> done) {
    if (done.wait_for(kClosePatience) == std::future_status::timeout) _exit(status);
  });
  try {
    say_farewell();
  } catch (const std::exception&) {
    _exit(status);  // The outcome is agreed, so a peer that has already gone changes nothing.
  }
  std::this_thread::sleep_for(100ms);
  MPI_Finalize();
}

}  // namespace

// With PMI_PORT, the size is known only after connecting.
bool launched_with_peers() {
  if (std::getenv("PMI_SIZE") != nullptr) return count_in("PMI_SIZE") > 1;
  return std::getenv("PMI_PORT") != nullptr || started_by_open_mpi();
}

std::unique_ptr<Link> open_mpich_link() {
  if (started_by_open_mpi()) {
    throw std::runtime_error("started by Open MPI's mpiexec; use bdmpiexec or MPICH's mpiexec");
  }
  return std::make_unique<MpichLink>();
}

}  // namespace bdmpi
