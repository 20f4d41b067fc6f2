// An ordered queue of envelopes with many senders and one receiver, linked through the envelopes.
#pragma once

#include <atomic>

#include "common/store/ref.hpp"
#include "common/units.hpp"

namespace bdmpi {

class Store;

// Lives in the segment; all zeros is an empty inbox. No call waits for another process.
class Inbox {
 public:
  // Passes the caller's reference to the receiver.
  void push(Store& store, Ref message);

  // The receiver's calls. `pop` gives the oldest message, or Ref{}. A push that is half done hides the ones
  // after it for a moment: then `pop` gives Ref{} although `drained` is false.
  Ref pop(Store& store);
  bool drained() const;

 private:
  alignas(kCacheLine) std::atomic<Ref> tail_;
  alignas(kCacheLine) std::atomic<Ref> first_;
  Ref last_popped_;
};

}  // namespace bdmpi
