#include "libbdmpi/trace/outlet.hpp"

#include <algorithm>

namespace bdmpi::trace {

void Outlet::pass_on() {
  Account& account = segment_.rank(local_).trace;
  char* const ring = segment_.trace_ring(local_);
  uint32_t written = account.written.load();
  for (size_t done = 0; done < bytes_.size();) {
    const uint32_t taken = account.taken.load();
    const uint32_t at = written % kRingBytes;
    const uint32_t room = std::min(kRingBytes - (written - taken), kRingBytes - at);
    const auto copied = static_cast<uint32_t>(bytes_.copy(ring + at, room, done));
    done += copied;
    account.written = written += copied;
    if (written - taken >= kRingBytes / 2) {
      segment_.node().trace_is_filling = true;
      segment_.wake_master();
    }
    if (room == 0) sys::futex_wait(account.taken, taken);
  }
}

}  // namespace bdmpi::trace
