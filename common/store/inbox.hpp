// An ordered queue of envelopes with many senders and one receiver, linked through the envelopes.
#pragma once

#include <atomic>

#include "common/store/ref.hpp"
#include "support/units.hpp"

namespace bdmpi {

class MessageStore;

// Lives in the segment; all zeros is an empty inbox. No call waits for another process.
//
// A sender exchanges `tail_`, which fixes the order, and then links its envelope behind the former tail with
// a release store, which the receiver's acquire load pairs with. The spill file is mapped shared, so the same
// holds for an envelope that lies there. The inbox keeps a reference to a popped envelope that is still the
// tail, though not to its payload, since the next sender will write to it.
class Inbox {
 public:
  // Passes the caller's reference to the receiver. An envelope is pushed once in its life.
  void push(MessageStore& store, Ref message);

  // The receiver's calls. `pop` gives the oldest message, or Ref{}. A push that is half done hides the ones
  // after it for a moment: then `pop` gives Ref{} although `drained` is false.
  Ref pop(MessageStore& store);
  bool drained() const;

 private:
  alignas(kCacheLine) std::atomic<Ref> tail_;
  alignas(kCacheLine) std::atomic<Ref> first_;  // The oldest message, unless `last_popped_` leads to it.
  std::atomic<Ref> last_popped_;
};

}  // namespace bdmpi
