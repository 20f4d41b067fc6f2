// Keeps the memory of a rank's forked children, which nobody can page, from filling the node.
#pragma once

#include "libbdmpi/heap/space.hpp"

namespace bdmpi::heap {

// Before a fork. A child keeps the anonymous pages that it was born with, whatever its parent does with them.
// So where the node could not spare them, they go to the file first.
void make_snapshot_pageable(Space& space);

// At a tick: waits while the rank and its children take memory faster than the master can make room. It may
// release the heap's lock, and ends the job rather than let the kernel kill it.
void keep_pace_with_children(Space& space, std::unique_lock<std::mutex>& lock);

// In a new child: does the same at its own ticks. `node` is null if the parent had no master.
void keep_pace_with_parent(const NodeRecord* node);

// In a child that is about to take a new extent. A tick would come too late for a loop of mmap and fill.
void keep_pace_before_growing(std::unique_lock<std::mutex>& lock);

}  // namespace bdmpi::heap
