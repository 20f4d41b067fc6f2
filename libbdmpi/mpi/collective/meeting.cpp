#include "libbdmpi/mpi/collective/meeting.hpp"

#include <memory>

namespace bdmpi::mpi {
namespace {

Ref make_meeting(Store& store, int seats) {
  const Ref record = store.allocate(sizeof(Meeting) + static_cast<size_t>(seats) * sizeof(Meeting::Seat));
  auto* meeting = new (store.address(record)) Meeting{};
  std::uninitialized_value_construct_n(&meeting->seat(0), seats);
  return record;
}

}  // namespace

Ref MeetingChain::make_anchor(Store& store) { return make_meeting(store, 0); }

Ref MeetingChain::join(const Signature& signature, int rank, bool with_seats) {
  std::atomic<Ref>& link = current_ == Ref{} ? *first_link_ : store_.at<Meeting>(current_).next;
  Ref next = link.load();
  if (next == Ref{}) {
    const Ref fresh = make_meeting(store_, with_seats ? members_ : 0);
    auto& meeting = store_.at<Meeting>(fresh);
    meeting.signature = signature;
    meeting.opened_by = rank;
    if (link.compare_exchange_strong(next, fresh)) {
      next = fresh;
    } else {
      store_.release(fresh);
    }
  }
  move_on();
  current_ = next;
  return next;
}

void MeetingChain::move_on() {
  if (current_ != Ref{} && ++store_.at<Meeting>(current_).moved_on == members_) store_.release(current_);
}

}  // namespace bdmpi::mpi
