// Everything that a rank holds between Init and its exit, and the waits that move its messages along.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "libbdmpi/mpi/awaited.hpp"
#include "libbdmpi/mpi/buffer.hpp"
#include "libbdmpi/mpi/collective/mailroom.hpp"
#include "libbdmpi/mpi/communicators.hpp"
#include "libbdmpi/mpi/function_ref.hpp"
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
  MessageStore* store;
  Envelope& operator()(Ref message) const { return store->at<Envelope>(message); }
};

// What a Test or Iprobe came to. Only a completed request ends a run of empty polls. A null request or a
// message that stays queued is found again and again, and must not keep a polling rank from yielding.
enum class Poll : uint8_t { kEmpty, kNothingNew, kCompleted };

// Called only when the master asks, and perhaps without a slot.
using Describe = FunctionRef<Awaited()>;
inline constexpr auto kOnlyTheCall = [] { return Awaited{}; };

// Gathers data for other ranks, which may be waiting for it.
class Withholder {
 public:
  virtual void send_withheld() = 0;

 protected:
  ~Withholder() = default;
};

// Every call needs the client's lock.
class Runtime final : private Wait {
 public:
  Runtime();

  MessageStore& store() { return client.store(); }

  // Posts the buffer's packed form and then `trailer`; header.bytes is set here.
  void post(MessageHeader header, const Buffer& data, std::span<const std::byte> trailer = {});

  // Copies the message into the buffer, as far as it fits, and releases it.
  void deliver(Ref message, const Buffer& into);

  // Passes on all that has arrived. Needs no slot.
  void progress();

  // Returns once needed() is 0. It has the contract of Request::needed, and is not called again after that.
  // Throws Error in a Python process if the job was asked to end, and the master has found the wait hopeless.
  template <class Needed>
  void wait_until(CallSite site, Needed needed, Describe describe = kOnlyTheCall) {
    wait(
        site, false, needed, [] {}, describe);
  }
  template <class Kind>
  void wait_for(CallSite site, Kind& request) {
    wait_until(
        site, [&] { return request.needed(); }, [&] { return request.awaited(); });
  }

  template <class Needed, class BeforeBlocking>
  void wait(CallSite site, bool collective, Needed needed, BeforeBlocking before_blocking, Describe describe);

  void polled(Poll outcome, CallSite site, Describe describe = kOnlyTheCall);
  void yield(CallSite site) {
    send_withheld();
    client.yield(*this, site);
  }
  void yield_if_backlogged(CallSite site) {
    if (store().should_yield()) yield(site);
  }
  void enter_critical(CallSite site) {
    send_withheld();
    client.enter_critical(*this, site);
  }

  // Takes a request whose handle was freed, and finishes it in whichever later call finds it ready.
  void adopt(std::unique_ptr<Request> request);

  Client client;
  Matcher<StoreEnvelopes> matcher;
  Mailroom mailroom;
  Communicators communicators;
  HandleTable<std::unique_ptr<Request>, MPI_REQUEST_NULL> requests;
  HandleTable<std::unique_ptr<ProbedMessage>, MPI_MESSAGE_NULL> probed;
  Receipts receipts{*this};
  std::vector<Withholder*> withholders;  // Each is called, and taken off, at the next wait or poll.
  AttachedBuffer attached;
  const char* call_name = "";           // Of the latest call to begin.
  std::atomic<bool> had_error = false;  // Some call has failed, and the program has gone on.

 private:
  class Described;

  uint64_t advance() override;
  void describe(WaitReport& report) override { write_report(*this, call_name, {}, report); }
  bool must_give_up();
  [[noreturn]] void give_up();
  bool finish_if_ready(Request& request);
  void finish_orphans();
  void send_withheld() {
    for (; !withholders.empty(); withholders.pop_back()) withholders.back()->send_withheld();
  }

  std::vector<std::unique_ptr<Request>> orphans_;
};

class Runtime::Described : public Wait {
 public:
  Described(Runtime& runtime, Describe awaited)
      : runtime_(runtime), call_(runtime.call_name), awaited_(awaited) {}
  Described(const Described&) = delete;
  Described& operator=(const Described&) = delete;
  virtual ~Described() { runtime_.call_name = call_; }

  uint64_t advance() override { return runtime_.advance(); }
  void describe(WaitReport& report) final { write_report(runtime_, call_, awaited_(), report); }

 protected:
  bool must_give_up() const { return runtime_.must_give_up(); }

 private:
  Runtime& runtime_;
  const char* call_;
  Describe awaited_;
};

template <class Needed, class BeforeBlocking>
void Runtime::wait(CallSite site, bool collective, Needed needed, BeforeBlocking before_blocking,
                   Describe describe) {
  class Until final : public Described {
   public:
    Until(Runtime& runtime, Needed& count, BeforeBlocking& prepare, Describe awaited)
        : Described(runtime, awaited), needed_(count), prepare_(prepare) {}

    uint64_t advance() override {
      Described::advance();
      if (remaining_ != 0) remaining_ = needed_();
      return remaining_ != 0 && must_give_up() ? 0 : remaining_;
    }
    bool is_over() const { return remaining_ == 0; }
    void before_blocking() override { prepare_(); }

   private:
    Needed& needed_;
    BeforeBlocking& prepare_;
    uint64_t remaining_ = 1;
  };

  send_withheld();
  Until until(*this, needed, before_blocking, describe);
  trace::Recorder* const recorder = client.recorder();
  if (recorder != nullptr) recorder->calls().begin_wait();
  client.wait(until, site, collective);
  if (recorder != nullptr) recorder->calls().end_wait();
  if (!until.is_over()) give_up();
  if (!orphans_.empty()) finish_orphans();
}

}  // namespace bdmpi::mpi
