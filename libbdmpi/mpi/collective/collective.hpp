// What all collectives share: a request keyed by (context, sequence), a meeting with the node's other
// members, and messages to any member. An algorithm's constructor does all that it can without waiting.
#pragma once

#include <memory>
#include <optional>

#include "libbdmpi/mpi/collective/blob.hpp"
#include "libbdmpi/mpi/collective/meeting.hpp"
#include "libbdmpi/mpi/runtime.hpp"

namespace bdmpi::mpi {

class Collective : public Request, private Mailroom::Listener {
 public:
  ~Collective() override;

  uint64_t needed() final;
  Awaited awaited() final { return {WaitReport::kCollective, key_.context, 0, key_.within, signature_}; }
  void finish(MPI_Status* status) final;

 protected:
  enum class Seats : bool { kNo, kYes };
  enum class Urgent : bool { kNo, kYes };

  // The source of a message that holds the result, rather than the part of a rank or a node.
  static constexpr int kResult = -1;

  // Throws Error if another member of the node began this collective with another signature.
  Collective(Runtime& runtime, Party party, const Signature& signature, Seats seats);

  // As Request::needed and Request::finish.
  virtual uint64_t missing() = 0;
  virtual void complete() = 0;

  // Takes over a message, perhaps without a slot. An Error that it throws ends the collective.
  virtual void receive(int source, Ref message) = 0;

  // Begins the calls of `receive`, so it comes last in a constructor.
  void listen();

  // `source` tells the receiver what the message is. An urgent one is taken even by a rank with no slot.
  void send(const Group& to, int rank, int source, Blob blob, Urgent urgent);
  void send(int peer, int source, const Buffer& data);

  // True for the last of the node's members to call it.
  bool arrive_last() { return ++meeting().arrived == group().local_size(); }

  // One member publishes the result for `takers` members, each of which subscribes and later takes it.
  void publish(Blob result, int takers);
  void subscribe() { meeting().seat(group().index()).waiting = true; }
  bool published() { return meeting().published.load(); }
  Blob take_result() { return {store(), meeting().result}; }

  // Throws Error unless data from another member has the size that this one expects.
  static void expect_size(const Blob& blob, uint64_t bytes);

  Runtime& runtime() const { return runtime_; }
  MessageStore& store() const { return runtime_.store(); }
  const Group& group() const { return *group_; }
  const Group& peers() const { return remote_ ? *remote_ : *group_; }
  bool across() const { return remote_ != nullptr; }
  const Signature& signature() const { return signature_; }
  Meeting& meeting() const { return store().at<Meeting>(meeting_); }

 private:
  void on_message(Ref message) final;
  void end_superstep();
  bool is_root() const;
  trace::CollectiveName name_in_trace() const;
  void leave_in_trace(trace::CallLog& calls) const;
  MessageHeader header_to(const Group& to, int rank, int source) const;

  Runtime& runtime_;
  std::shared_ptr<const Group> group_;
  std::shared_ptr<const Group> remote_;
  Signature signature_;
  ContextKey key_;
  Ref meeting_;
  bool listening_ = false;
  bool has_ended_superstep_ = false;
  std::optional<Error> failure_;
};

// The blocking call: waits for a collective that has just been started, and finishes it.
void run_collective(Runtime& runtime, CallSite site, std::unique_ptr<Request> collective);
void run_collective(Runtime& runtime, CallSite site, Request& collective);

}  // namespace bdmpi::mpi
