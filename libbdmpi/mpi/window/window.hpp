// A window: its memory, and the epochs in which this rank may reach the others'. Every call needs the
// library's lock and a slot, and throws Error when the program breaks a rule of the epochs.
#pragma once

#include <cstdlib>
#include <memory>

#include "libbdmpi/heap/shared_region.hpp"
#include "libbdmpi/mpi/info.hpp"
#include "libbdmpi/mpi/window/origin.hpp"
#include "libbdmpi/mpi/window/target.hpp"

namespace bdmpi::mpi::window {

// What each member tells the others about its memory.
struct Part {
  int64_t bytes;
  int64_t unit;
};

class Window final : public std::enable_shared_from_this<Window>, private Mailroom::Listener {
 public:
  // `own` is a communicator that nothing else uses.
  Window(Runtime& runtime, std::shared_ptr<Comm> own, int its_flavor);
  ~Window();

  Target& target() { return target_; }

  // With `request`, an access that fetches returns one. Without, or for one that is complete, it returns
  // null.
  std::unique_ptr<Request> access(CallSite site, const Access& access, bool request);

  void fence(CallSite site, int assertions);
  void barrier(CallSite site);

  // The groups are ranks in the window.
  void start(CallSite site, std::span<const int> targets, int assertions);
  void complete(CallSite site);
  void post(std::span<const int> origins);
  void wait(CallSite site);
  bool test(CallSite site);

  void lock(CallSite site, Gate kind, int target, int assertions);
  void unlock(CallSite site, int target);
  void lock_all(CallSite site, int assertions);
  void unlock_all(CallSite site);
  void flush(CallSite site, int target, bool remote);
  void flush_all(CallSite site, bool remote);
  void sync(CallSite site);

  // Before the window is freed.
  void expect_no_epoch();

  const std::shared_ptr<Comm> comm;
  const int flavor;
  Info hints;
  std::vector<Part> parts;           // By rank. Empty for a dynamic window.
  std::vector<std::byte*> segments;  // By rank, for a shared window.
  std::unique_ptr<void, decltype(&std::free)> allocation{nullptr, &std::free};
  std::unique_ptr<heap::SharedRegion> shared;

 private:
  using Line = Origin::Line;
  using Lines = std::span<Line* const>;
  enum class Epoch : uint8_t { kNone, kFence, kStart, kLocks, kLockAll };
  class Fetching;

  void on_message(Ref message) override;
  bool is_at_hand(int target) const { return target == comm->group->rank() || !segments.empty(); }
  void ask_for_lock(Line& line, Gate kind);
  Line& open_line(int target);
  void apply_here(const Access& access);
  void begin_epoch(Epoch epoch);
  void expect_passive() const;
  std::vector<Line*> open_lines();
  void settle(CallSite site, Lines lines, bool remote);
  void release(CallSite site, Lines lines);

  Runtime& runtime_;
  Origin origin_;
  Target target_;
  Epoch epoch_ = Epoch::kNone;
  bool accessed_since_fence_ = false;
  bool fetches_into_window_ = false;
  bool lock_all_checks_ = false;
  bool exposed_ = false;
  int locks_ = 0;
  int locks_of_nobody_ = 0;   // Of MPI_PROC_NULL. They conflict with no epoch.
  uint64_t bytes_ahead_ = 0;  // Of the epoch, since this rank last had to wait for its targets.
};

}  // namespace bdmpi::mpi::window
