// A rank's calls in their order: the work before each, the wait in it, and what that wait was for.
#pragma once

#include "common/trace/logbook.hpp"
#include "libbdmpi/trace/outlet.hpp"
#include "libbdmpi/trace/sites.hpp"
#include "libbdmpi/trace/work_meter.hpp"

namespace bdmpi::trace {

// The same on all members of a collective.
struct CollectiveName {
  uint64_t communicator;
  uint64_t number;
};

// Calls that come too fast are not written, and their times go to the next one that is.
class CallLog {
 public:
  CallLog(Logbook& book, Outlet& outlet, Sites& sites, const NodeRecord& node);

  // Ends the stretch of code before the current call. All that follow imply it.
  void arrive();

  // Returns how many calls have been written, which tells the receiver where the sender stood.
  uint64_t sent();
  void received(int sender, uint64_t senders_calls);
  void got_receipt(int receiver, uint64_t calls_when_sent);

  void begin_wait();
  void end_wait();
  void polled(bool found);

  // A rank joins a collective if others need its part, and leaves one if it needs theirs.
  void join(CollectiveName name);
  void leave(CollectiveName name);

  uint64_t written() const { return written_; }

 private:
  bool was_polling(uint64_t site, WorkMeter::Reading reading);
  void write(Link link, uint64_t peer, uint64_t number);
  void write_open_call();
  bool may_write();

  Logbook& book_;
  Outlet& outlet_;
  Sites& sites_;
  const NodeRecord& node_;

  uint64_t written_ = 0;
  uint64_t paid_until_ = 0;
  uint64_t polls_ = 0;       // Since the time was last charged.
  bool has_waited_ = false;  // In the open call.
  WorkMeter meter_;
};

}  // namespace bdmpi::trace
