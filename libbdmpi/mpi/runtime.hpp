// Everything that a rank holds between Init and its exit, and the waits that move its messages along.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "libbdmpi/mpi/buffer.hpp"
#include "libbdmpi/mpi/collective/mailroom.hpp"
#include "libbdmpi/mpi/communicators.hpp"
#include "libbdmpi/mpi/handle_table.hpp"
#include "libbdmpi/mpi/matcher.hpp"
#include "libbdmpi/mpi/request.hpp"
#include "libbdmpi/mpi/synchronous.hpp"
#include "libbdmpi/node/client.hpp"

namespace bdmpi::mpi {

// A message that a matched probe has set aside.
struct ProbedMessage {
  Ref message;
  std::shared_ptr<Comm> owner;
};

struct StoreEnvelopes {
  Store* store;
  Envelope& operator()(Ref message) const { return store->at<Envelope>(message); }
};

// What a Test or Iprobe came to. Only a completed request ends a run of empty polls. A null request or a
// message that stays queued is found again and again, and must not keep a polling rank from yielding.
enum class Poll : uint8_t { kEmpty, kNothingNew, kCompleted };

// Every call needs the client's lock.
class Runtime final : private Wait {
 public:
  Runtime();

  Store& store() { return client.store(); }

  // Posts the buffer's packed form and then `trailer`; header.bytes is set here.
  void post(MessageHeader header, const Buffer& data, std::span<const std::byte> trailer = {});

  // Copies the message into the buffer, as far as it fits, and releases it.
  void deliver(Ref message, const Buffer& into);

  // Passes on all that has arrived. Needs no slot.
  void progress();

  // Returns once needed() is 0. It has the contract of Request::needed, and is not called again after that.
  template <class Needed>
  void wait_until(CallSite site, Needed needed) {
    wait(site, false, needed, [] {});
  }

  template <class Needed, class BeforeBlocking>
  void wait(CallSite site, bool collective, Needed needed, BeforeBlocking before_blocking);

  void polled(Poll outcome, CallSite site);
  void yield(CallSite site) { client.yield(*this, site); }
  void yield_if_backlogged(CallSite site) {
    if (store().should_yield()) yield(site);
  }
  void enter_critical(CallSite site) { client.enter_critical(*this, site); }

  // Takes a request whose handle was freed, and finishes it in whichever later call finds it ready.
  void adopt(std::unique_ptr<Request> request);

  Client client;
  Matcher<StoreEnvelopes> matcher;
  Mailroom mailroom;
  Communicators communicators;
  HandleTable<std::unique_ptr<Request>, MPI_REQUEST_NULL> requests;
  HandleTable<std::unique_ptr<ProbedMessage>, MPI_MESSAGE_NULL> probed;
  Receipts receipts{*this};
  std::optional<std::span<std::byte>> attached;  // For buffered sends, which only check its size.

 private:
  uint64_t advance() override;
  bool finish_if_ready(Request& request);
  void finish_orphans();

  std::vector<std::unique_ptr<Request>> orphans_;
};

template <class Needed, class BeforeBlocking>
void Runtime::wait(CallSite site, bool collective, Needed needed, BeforeBlocking before_blocking) {
  class Until final : public Wait {
   public:
    Until(Runtime& runtime, Needed& count, BeforeBlocking& prepare)
        : runtime_(runtime), needed_(count), prepare_(prepare) {}

    uint64_t advance() override {
      runtime_.progress();
      if (remaining_ != 0) remaining_ = needed_();
      return remaining_;
    }
    void before_blocking() override { prepare_(); }

   private:
    Runtime& runtime_;
    Needed& needed_;
    BeforeBlocking& prepare_;
    uint64_t remaining_ = 1;
  };

  Until until(*this, needed, before_blocking);
  client.wait(until, site, collective);
  if (!orphans_.empty()) finish_orphans();
}

}  // namespace bdmpi::mpi
