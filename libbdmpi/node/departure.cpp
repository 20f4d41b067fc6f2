#include "libbdmpi/node/departure.hpp"

#include <unistd.h>

#include <cstdlib>

namespace bdmpi {
namespace {

struct {
  Segment* segment = nullptr;
  int local = 0;
  pid_t process = 0;
} slave;

void hand_on_slot(int status, void* /*unused*/) {
  Segment& segment = *slave.segment;
  if (status != 0 || segment.rank(slave.local).stage != Stage::kFinalized) return;
  // A rank that is paged out or yet to start may need the memory that this one is about to free.
  const int last = segment.config().slaves() - 1;
  if (!segment.node().paging && (segment.slots().flags(last) & Slots::kUnborn) == 0)
    segment.slots().reassign(slave.local);
}

// A handler that is registered now runs after the destructors of all libraries.
[[gnu::destructor]] void depart() {
  if (slave.process == getpid()) on_exit(hand_on_slot, nullptr);
}

}  // namespace

void hand_on_slot_at_exit(Segment& segment, int local, pid_t master) {
  // A wrapper goes on after this process.
  if (getppid() == master) slave = {&segment, local, getpid()};
}

}  // namespace bdmpi
