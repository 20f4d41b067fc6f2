#include "libbdmpi/mpi/collective/meeting.hpp"

#include <memory>

namespace bdmpi::mpi {
namespace {

Ref make_meeting(MessageStore& store, int seats) {
  const Ref record = store.allocate(sizeof(Meeting) + static_cast<size_t>(seats) * sizeof(Meeting::Seat));
  auto* meeting = new (store.address(record)) Meeting{};
  std::uninitialized_value_construct_n(&meeting->seat(0), seats);
  return record;
}

// Where the link leads. If that is nowhere yet, the first member to come makes the meeting.
template <class Make>
Ref follow(MessageStore& store, std::atomic<Ref>& link, Make make) {
  Ref next = link.load();
  if (next != Ref{}) return next;
  const Ref fresh = make();
  if (link.compare_exchange_strong(next, fresh)) return fresh;
  store.release(fresh);
  return next;
}

}  // namespace

Ref MeetingChain::make_anchor(MessageStore& store) { return make_meeting(store, 0); }

Ref MeetingChain::join(const Signature& signature, int rank, bool with_seats) {
  if (current_ == Ref{}) current_ = follow(store_, *first_link_, [&] { return make_anchor(store_); });
  auto& current = store_.at<Meeting>(current_);
  const bool forks = at_anchor_ && kind_ == Kind::kNonblocking;
  const Ref next = follow(store_, forks ? current.next_nonblocking : current.next, [&] {
    const Ref fresh = make_meeting(store_, with_seats ? members_ : 0);
    auto& meeting = store_.at<Meeting>(fresh);
    meeting.signature = signature;
    meeting.opened_by = rank;
    return fresh;
  });
  move_on();
  current_ = next;
  at_anchor_ = false;
  return next;
}

void MeetingChain::move_on() {
  const int visitors = at_anchor_ ? 2 * members_ : members_;
  if (current_ != Ref{} && ++store_.at<Meeting>(current_).moved_on == visitors) store_.release(current_);
}

}  // namespace bdmpi::mpi
