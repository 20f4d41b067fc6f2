// For the moment of the fork, the extents that the file backs are mapped privately, so the child's writes
// stay its own. The parent's writes would still show through, so with its threads held it waits a little for
// the child to exec or exit, and otherwise moves to a copy of the file.
#include "libbdmpi/heap/fork.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>

#include <cstdio>
#include <thread>

#include "libbdmpi/heap/conversion.hpp"
#include "libbdmpi/heap/thread_hold.hpp"

// glibc's lock on its list of streams, which fork takes. A held thread must not own it.
extern "C" {
void lock_streams() __asm__("_IO_list_lock");
void unlock_streams() __asm__("_IO_list_unlock");
void reset_streams_lock() __asm__("_IO_list_resetlock");
}

namespace bdmpi::heap {

std::mutex unpaged_mutex;

namespace {

using namespace std::chrono_literals;

constexpr Duration kPatienceWithChild = 50ms;

// Engaged from before a fork until after it, when there is a scratch file.
alignas(ThreadHold) std::array<std::byte, sizeof(ThreadHold)> hold_storage;
ThreadHold* hold = nullptr;
bool child_is_watched = false;

void refuse_if_unsafe(Space& space) {
  if (!hold->complete()) space.master.fail("cannot fork while paged: one of its threads blocks SIGURG");
  for (const void* address : ThreadHold::live_addresses()) {
    space.for_each_part(address, 1, Rounding::kOutward, [&](Pages page) {
      if (space.table[page.first_extent()].traits.backing == Backing::kFile) {
        space.master.fail("cannot fork while a thread's stack is in paged memory; map stacks with MAP_STACK");
      }
    });
  }
}

void before_fork() {
  Space& space = Space::get();
  lock_streams();
  unpaged_mutex.lock();
  space.mutex.lock();
  convert_loans(space);  // Nobody would keep them for the child.
  if (space.loans.any_mapped())
    space.master.fail("cannot fork while paged: one of its threads blocks SIGURG");
  if (!space.has_file()) return;
  hold = new (hold_storage.data()) ThreadHold;
  refuse_if_unsafe(space);

  // A lock on a second description of the file lasts exactly as long as some process maps it, whatever
  // descriptors the child closes.
  std::array<char, 32> path{};
  std::snprintf(path.data(), path.size(), "/proc/self/fd/%d", space.scratch.fd());
  const sys::Fd view(open(path.data(), O_RDONLY | O_CLOEXEC));
  child_is_watched = view && flock(view.get(), LOCK_SH | LOCK_NB) == 0;
  space.for_each_backed(space.table.all(), Backing::kFile, [&](Pages run, Traits traits) {
    if (sys::raw_mmap(space.address_of(run.first), run.bytes(), traits.protection,
                      MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, view ? view.get() : space.scratch.fd(),
                      run.offset()) == MAP_FAILED) {
      space.master.fail("cannot map its memory for a forked child");
    }
  });
}

bool child_lets_go(int scratch) {
  const Instant deadline = Clock::now() + kPatienceWithChild;
  while (flock(scratch, LOCK_EX | LOCK_NB) != 0) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(200us);
  }
  flock(scratch, LOCK_UN);
  return true;
}

void release(Space& space) {
  if (hold != nullptr) std::exchange(hold, nullptr)->~ThreadHold();
  space.mutex.unlock();
  unpaged_mutex.unlock();
}

void in_parent() {
  Space& space = Space::get();
  if (hold != nullptr) {
    space.for_each_backed(space.table.all(), Backing::kFile, [&](Pages run, Traits traits) {
      if (space.remap(run, traits) != 0) space.master.fail("cannot map its memory again after a fork");
    });
    if (!child_is_watched || !child_lets_go(space.scratch.fd())) move_to_new_file(space);
  }
  release(space);
  unlock_streams();
}

void in_child() {
  Space& space = Space::get();
  space.leave_file_to_parent();
  release(space);
  reset_streams_lock();
}

}  // namespace

void register_fork_handlers() { pthread_atfork(before_fork, in_parent, in_child); }

}  // namespace bdmpi::heap
