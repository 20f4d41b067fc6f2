// The record in which a node's members meet for one collective, and the chain that leads them to it.
//
// All atomics here are sequentially consistent. A plain field is written before the atomic that announces it.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "common/job_shape.hpp"
#include "libbdmpi/mpi/collective/blob.hpp"
#include "libbdmpi/mpi/collective/signature.hpp"

namespace bdmpi::mpi {

// A record, followed by a seat for each member if the collective uses them.
struct Meeting {
  struct Seat {
    Blob::Raw partial;             // Of the subtree that begins with this member.
    std::atomic<bool> half_ready;  // One of that subtree and its left sibling is deposited.
    std::atomic<bool> waiting;     // The member wants to be notified of the result.
  };

  std::atomic<Ref> next;
  std::atomic<Ref> next_nonblocking;  // In an anchor, where both of a communicator's chains begin.
  std::atomic<int> moved_on;          // Members that have followed a link or freed the communicator.
  Signature signature;
  int opened_by;  // The rank whose signature that is.
  std::atomic<int> arrived;
  std::atomic<Payload> pooled;  // One payload that all members write their parts into.
  Blob::Raw result;             // With a reference for each member that takes it.
  std::atomic<bool> published;

  Seat& seat(int index) { return reinterpret_cast<Seat*>(this + 1)[index]; }
};
static_assert(sizeof(Meeting) + kMaxSlavesPerNode * sizeof(Meeting::Seat) <= MessageStore::kMaxRecordBytes);

// One member's position in a communicator's meetings on its node. Whoever comes first appends the next
// meeting, and whoever moves on last releases the previous one.
class MeetingChain {
 public:
  // One of the two, the same for all of the node's members.
  struct Start {
    std::atomic<Ref>* link = nullptr;  // To an anchor that is made on first use. Lasts as long as the job.
    Ref anchor{};                      // From make_anchor. The members take over its reference.
  };
  static Ref make_anchor(MessageStore& store);

  MeetingChain(MessageStore& store, int members) : store_(store), members_(members) {}
  MeetingChain(const MeetingChain&) = delete;
  MeetingChain& operator=(const MeetingChain&) = delete;
  ~MeetingChain() { move_on(); }

  // Each member opens one chain of either kind on the same start.
  enum class Kind : bool { kBlocking, kNonblocking };
  void open(Start start, Kind kind) {
    first_link_ = start.link;
    current_ = start.anchor;
    kind_ = kind;
  }

  // Takes the place of a chain that has joined no meeting.
  void take_over(MeetingChain& other) {
    open({other.first_link_, std::exchange(other.current_, Ref{})}, other.kind_);
  }

  // The next meeting, valid until the next call. It has the signature and seats that its first member gave.
  Ref join(const Signature& signature, int rank, bool with_seats);

 private:
  void move_on();

  MessageStore& store_;
  int members_;
  std::atomic<Ref>* first_link_ = nullptr;
  Ref current_{};
  Kind kind_ = Kind::kBlocking;
  bool at_anchor_ = true;
};

}  // namespace bdmpi::mpi
