// Gives a forked child a snapshot of the paged heap, which neither it nor its parent can change for the
// other.
#pragma once

#include <sys/types.h>

#include <functional>
#include <mutex>

namespace bdmpi::heap {

// Must come before malloc registers its own handlers, so that ours run closest to the fork.
void register_fork_handlers();

// For a `call` that forks without running the handlers.
pid_t fork_past_libc(const std::function<pid_t()>& call);

// Guards the library's unpaged allocations, so that no held thread owns a lock that fork needs.
extern std::mutex unpaged_mutex;

}  // namespace bdmpi::heap
