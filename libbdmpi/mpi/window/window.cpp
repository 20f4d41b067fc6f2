// Locks and Win_start are lazy: they travel with the first accesses, and the target holds those back. So a
// whole epoch needs at most one wait. Only memory that the program can also load from is waited for.
#include "libbdmpi/mpi/window/window.hpp"

#include <atomic>
#include <optional>

#include "libbdmpi/mpi/collective/algorithms.hpp"
#include "libbdmpi/mpi/collective/collective.hpp"

namespace bdmpi::mpi::window {
namespace {

// Each is remembered in memory that is never paged.
constexpr uint64_t kMostPendingFetches = 32768;

// An origin that ran further ahead of its targets would fill the spill file. Where waiting for them would
// page, that is the smaller cost.
constexpr uint64_t kMostAhead = 8 * kMiB;
constexpr uint64_t kMostAheadWhenPaging = 1 * kGiB;

// The answers that a wait needs. Other threads may ask for more meanwhile.
class Answers {
 public:
  void add(const Origin::Line& line, uint64_t answer) {
    if (line.answered < answer) answers_.emplace_back(&line, answer);
  }
  bool empty() const { return answers_.empty(); }

  uint64_t missing() const {
    uint64_t count = 0;
    for (const auto& [line, answer] : answers_) count += excess(answer, line->answered);
    return count;
  }

 private:
  std::vector<std::pair<const Origin::Line*, uint64_t>> answers_;
};

}  // namespace

class Window::Fetching final : public Request {
 public:
  Fetching(Window& window, Line& line)
      : window_(window.shared_from_this()), line_(line), answer_(line.asked) {}

  // The answers before its own are counted by other requests, and Waitall adds the counts up.
  uint64_t needed() override { return line_.answered < answer_ ? 1 : 0; }
  void finish(MPI_Status* status) override {
    window_->origin_.deliver(line_);
    set_empty_status(status);
  }

 private:
  std::shared_ptr<Window> window_;
  Line& line_;
  uint64_t answer_;
};

Window::Window(Runtime& runtime, std::shared_ptr<Comm> own, int its_flavor)
    : comm(std::move(own)),
      flavor(its_flavor),
      runtime_(runtime),
      origin_(runtime, *comm, its_flavor == MPI_WIN_FLAVOR_SHARED),
      target_(runtime, *comm, its_flavor) {
  runtime.mailroom.listen({comm->context, kTag}, *this);
}

Window::~Window() { runtime_.mailroom.stop_listening({comm->context, kTag}); }

void Window::on_message(Ref message) {
  const int source = runtime_.store().at<Envelope>(message).header.source;
  source < 0 ? origin_.arrive(~source, message) : target_.arrive(source, message);
}

void Window::ask_for_lock(Line& line, Gate kind) {
  if (line.target != comm->group->rank() || !target_.try_own_lock(kind)) line.next.gate = kind;
}

Origin::Line& Window::open_line(int target) {
  if (epoch_ == Epoch::kNone) {
    fail(MPI_ERR_RMA_SYNC, "no epoch is open: call Win_fence, Win_start, Win_lock or Win_lock_all first");
  }
  Line& line = origin_.line(target);
  if (epoch_ == Epoch::kLockAll && !std::exchange(line.is_open, true)) {
    line.is_locked = lock_all_checks_;
    if (lock_all_checks_) ask_for_lock(line, Gate::kSharedLock);
  }
  if (!line.is_open && epoch_ != Epoch::kFence) {
    fail(MPI_ERR_RMA_SYNC, "rank ", target,
         epoch_ == Epoch::kStart ? " is not in the group of Win_start" : " is not locked");
  }
  line.next.is_active = epoch_ == Epoch::kFence || epoch_ == Epoch::kStart;
  return line;
}

void Window::apply_here(const Access& access) {
  Buffer memory = access.memory;
  const std::byte* base = segments.empty() ? target_.base() : segments[access.target];
  memory.base = reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(base) +
                                             reinterpret_cast<uintptr_t>(memory.base));
  target_.check_attached(memory, access.target);
  target_.catch_up();
  const auto operand = [&](uint64_t offset, std::byte* to, uint64_t bytes) {
    const uint64_t compared = access.compare.bytes();
    if (compared != 0) std::memcpy(to, access.compare.base, compared);
    access.operand.type->pack(access.operand.base, offset, to + compared, bytes - compared);
  };
  apply(access.effect, memory, operand, [&](uint64_t offset, const std::byte* from, uint64_t bytes) {
    access.result.type->unpack(access.result.base, offset, from, bytes);
  });
}

std::unique_ptr<Request> Window::access(CallSite site, const Access& access, bool request) {
  Line& line = open_line(access.target);
  if (access.effect.bytes == 0) return nullptr;
  accessed_since_fence_ = epoch_ == Epoch::kFence;
  const bool is_own = access.target == comm->group->rank();
  if (segments.empty() ? is_own && epoch_ != Epoch::kStart : is_own || !access.is_atomic) {
    apply_here(access);
    if (request && access.effect.fetches) sync(site);
    return nullptr;
  }

  const bool is_passive = !line.next.is_active;
  if (is_passive || access.effect.fetches) bytes_ahead_ += access.effect.bytes;
  if (access.effect.fetches && target_.may_expose(access.result)) fetches_into_window_ = true;
  // Nobody may look at the writes of an active epoch, or at those under an exclusive lock, before it ends.
  const bool may_be_watched = is_passive && !line.is_exclusive && access.effect.op != MPI_NO_OP;
  const bool sent = may_be_watched ? origin_.add_watched(line, access) : origin_.add(line, access);
  if (request) origin_.send(line, false);
  if (request && access.effect.fetches) return std::make_unique<Fetching>(*this, line);
  if (!sent && !request) return nullptr;
  runtime_.progress();
  origin_.deliver(line);
  const uint64_t most_ahead = runtime_.client.segment().node().paging ? kMostAheadWhenPaging : kMostAhead;
  if (origin_.pending_fetches() > kMostPendingFetches || bytes_ahead_ > most_ahead + access.effect.bytes) {
    bytes_ahead_ = 0;
    settle(site, open_lines(), is_passive);
  }
  runtime_.yield_if_backlogged(site);
  return nullptr;
}

std::vector<Origin::Line*> Window::open_lines() {
  std::vector<Line*> lines;
  for (auto& [target, line] : origin_.lines()) {
    if (line.is_open || epoch_ == Epoch::kFence) lines.push_back(&line);
  }
  return lines;
}

// Completes the accesses here, and with `remote` at their targets too. Either way they are sent, since a
// target may be waiting for one.
void Window::settle(CallSite site, Lines lines, bool remote) {
  Answers awaited;
  for (Line* line : lines) {
    origin_.send(*line, remote);
    awaited.add(*line, remote ? line->asked : line->last_with_data);
  }
  if (!awaited.empty()) runtime_.wait_until(site, [&] { return awaited.missing(); });
  for (Line* line : lines) origin_.deliver(*line);
}

void Window::barrier(CallSite site) {
  run_collective(runtime_, site, start_barrier(runtime_, *comm, CollectiveKind::kBarrier));
}

// A rank enters the barrier once its targets have its accesses. It does so without a slot, and so blocks
// once, unless it has fetched into its own window: others may read that as soon as they leave the barrier.
void Window::fence(CallSite site, int assertions) {
  if (epoch_ != Epoch::kFence) expect_no_epoch();
  if (exposed_) fail(MPI_ERR_RMA_SYNC, "Win_post has had no Win_wait");
  const std::vector<Line*> lines = open_lines();
  Answers awaited;
  for (Line* line : lines) {
    origin_.send(*line, true);
    awaited.add(*line, line->asked);
  }
  if (std::exchange(fetches_into_window_, false)) settle(site, lines, false);
  Started all_here;
  std::optional<Error> failure;
  const auto needed = [&]() -> uint64_t {
    if (const uint64_t missing = all_here ? 0 : awaited.missing()) return missing;
    try {
      if (!all_here) all_here = start_barrier(runtime_, *comm, CollectiveKind::kBarrier);
    } catch (const Error& error) {
      failure = error;
      return 0;
    }
    return all_here->needed();
  };
  runtime_.wait(
      site, true, needed, [] {}, [&] { return all_here ? all_here->awaited() : Awaited{}; });
  if (failure) throw Error(*failure);
  all_here->finish(nullptr);
  for (Line* line : lines) origin_.deliver(*line);
  target_.catch_up();
  epoch_ = (assertions & MPI_MODE_NOSUCCEED) != 0 ? Epoch::kNone : Epoch::kFence;
  accessed_since_fence_ = false;
  bytes_ahead_ = 0;
}

void Window::begin_epoch(Epoch epoch) {
  if (accessed_since_fence_) fail(MPI_ERR_RMA_SYNC, "accesses since the last Win_fence have had no other");
  if (epoch_ == Epoch::kStart) fail(MPI_ERR_RMA_SYNC, "Win_start has had no Win_complete");
  if (epoch_ == Epoch::kLockAll) fail(MPI_ERR_RMA_SYNC, "Win_lock_all has had no Win_unlock_all");
  if (epoch_ == Epoch::kLocks && epoch != epoch_) fail(MPI_ERR_RMA_SYNC, "Win_lock has had no Win_unlock");
  epoch_ = epoch;
}

void Window::expect_no_epoch() {
  if (exposed_) fail(MPI_ERR_RMA_SYNC, "Win_post has had no Win_wait");
  begin_epoch(Epoch::kNone);
}

void Window::start(CallSite site, std::span<const int> targets, int assertions) {
  begin_epoch(Epoch::kStart);
  for (const int target : targets) {
    Line& line = origin_.line(target);
    line.is_open = true;
    line.next.gate = Gate::kPost;
  }
  if (!segments.empty() && (assertions & MPI_MODE_NOCHECK) == 0) settle(site, open_lines(), true);
}

void Window::complete(CallSite site) {
  if (epoch_ != Epoch::kStart) fail(MPI_ERR_RMA_SYNC, "Win_start has not been called");
  const std::vector<Line*> lines = open_lines();
  for (Line* line : lines) {
    line->next.end = End::kComplete;
    origin_.send(*line, false);
    line->is_open = false;
  }
  epoch_ = Epoch::kNone;
  bytes_ahead_ = 0;
  settle(site, lines, false);
}

void Window::post(std::span<const int> origins) {
  if (std::exchange(exposed_, true)) fail(MPI_ERR_RMA_SYNC, "Win_post has had no Win_wait");
  target_.post(origins);
}

void Window::wait(CallSite site) {
  if (!exposed_) fail(MPI_ERR_RMA_SYNC, "Win_post has not been called");
  runtime_.wait_until(site, [&] { return target_.incomplete(); });
  target_.catch_up();
  exposed_ = false;
}

bool Window::test(CallSite site) {
  if (!exposed_) fail(MPI_ERR_RMA_SYNC, "Win_post has not been called");
  runtime_.progress();
  const bool done = target_.incomplete() == 0;
  runtime_.polled(done ? Poll::kCompleted : Poll::kEmpty, site);
  target_.catch_up();
  exposed_ = !done;
  return done;
}

void Window::lock(CallSite site, Gate kind, int target, int assertions) {
  if (target == MPI_PROC_NULL) {
    ++locks_of_nobody_;
    return;
  }
  begin_epoch(Epoch::kLocks);
  Line* line = &origin_.line(target);
  if (std::exchange(line->is_open, true)) fail(MPI_ERR_RMA_SYNC, "rank ", target, " is locked already");
  ++locks_;
  line->is_locked = (assertions & MPI_MODE_NOCHECK) == 0;
  line->is_exclusive = line->is_locked && kind == Gate::kExclusiveLock;
  if (line->is_locked) ask_for_lock(*line, kind);
  if (is_at_hand(target)) settle(site, {&line, 1}, true);
  target_.catch_up();
}

void Window::lock_all(CallSite site, int assertions) {
  begin_epoch(Epoch::kLockAll);
  lock_all_checks_ = (assertions & MPI_MODE_NOCHECK) == 0;
  open_line(comm->group->rank());
  for (size_t target = 0; lock_all_checks_ && target < segments.size(); ++target)
    open_line(static_cast<int>(target));
  settle(site, open_lines(), true);
  target_.catch_up();
}

void Window::release(CallSite site, Lines lines) {
  bytes_ahead_ = 0;
  for (Line* line : lines) {
    line->is_open = line->is_exclusive = false;
    if (!std::exchange(line->is_locked, false)) continue;
    if (line->target == comm->group->rank()) {
      target_.release_own_lock();
    } else {
      line->next.end = End::kUnlock;
    }
  }
  settle(site, lines, true);
  sync(site);
}

void Window::unlock(CallSite site, int target) {
  if (target == MPI_PROC_NULL) {
    locks_of_nobody_ = std::max(locks_of_nobody_ - 1, 0);
    return;
  }
  Line* line = &origin_.line(target);
  if (epoch_ != Epoch::kLocks || !line->is_open) {
    fail(MPI_ERR_RMA_SYNC, "rank ", target, " has not been locked with Win_lock");
  }
  if (--locks_ == 0) epoch_ = Epoch::kNone;
  release(site, {&line, 1});
}

void Window::unlock_all(CallSite site) {
  if (epoch_ != Epoch::kLockAll) fail(MPI_ERR_RMA_SYNC, "Win_lock_all has not been called");
  epoch_ = Epoch::kNone;
  release(site, open_lines());
}

void Window::expect_passive() const {
  if (epoch_ != Epoch::kLocks && epoch_ != Epoch::kLockAll && locks_of_nobody_ == 0) {
    fail(MPI_ERR_RMA_SYNC, "no rank is locked: call Win_lock or Win_lock_all first");
  }
}

void Window::flush(CallSite site, int target, bool remote) {
  if (target == MPI_PROC_NULL) return;
  expect_passive();
  Line* line = &open_line(target);
  settle(site, {&line, 1}, remote);
  remote || is_at_hand(target) ? sync(site) : runtime_.yield_if_backlogged(site);
}

void Window::flush_all(CallSite site, bool remote) {
  expect_passive();
  settle(site, open_lines(), remote);
  sync(site);
  runtime_.yield_if_backlogged(site);
}

// A program that waits for a change in memory at hand loops over calls that never block, so these count as
// polls.
void Window::sync(CallSite site) {
  runtime_.progress();
  runtime_.polled(Poll::kEmpty, site);
  target_.catch_up();
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace bdmpi::mpi::window
