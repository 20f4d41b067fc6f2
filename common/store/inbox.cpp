#include "common/store/inbox.hpp"

#include "common/store/envelope.hpp"
#include "common/store/store.hpp"

namespace bdmpi {
namespace {

std::atomic<Ref>& link_of(MessageStore& store, Ref message) {
  return store.at<Envelope>(message).next_in_inbox;
}

}  // namespace

void Inbox::push(MessageStore& store, Ref message) {
  link_of(store, message).store(Ref{}, std::memory_order_relaxed);
  const Ref before = tail_.exchange(message);
  (before == Ref{} ? first_ : link_of(store, before)).store(message, std::memory_order_release);
}

Ref Inbox::pop(MessageStore& store) {
  const Ref kept = last_popped_.load(std::memory_order_relaxed);
  const Ref message = (kept == Ref{} ? first_ : link_of(store, kept)).load(std::memory_order_acquire);
  if (message == Ref{}) return message;

  // No sender writes `first_` while there is a tail.
  const Ref next = link_of(store, message).load(std::memory_order_acquire);
  first_.store(next, std::memory_order_relaxed);

  // Keeping the tail spares the senders' cache line, but is not worth holding on to spill or to much memory.
  bool keep = next == Ref{};
  if (keep && (is_spilled(message) || store.at<Envelope>(message).header.bytes > kKiB)) {
    Ref expected = message;
    keep = !tail_.compare_exchange_strong(expected, Ref{});
  }
  if (keep) store.retain(message);
  last_popped_.store(keep ? message : Ref{}, std::memory_order_relaxed);
  if (kept != Ref{}) store.release(kept);
  return message;
}

bool Inbox::drained() const { return tail_.load() == last_popped_.load(std::memory_order_relaxed); }

}  // namespace bdmpi
