// Routes the messages of collectives by (context, sequence), and holds those that come before their call.
#pragma once

#include <unordered_map>

#include "common/store/store.hpp"
#include "libbdmpi/mpi/matcher.hpp"

namespace bdmpi::mpi {

// A first-in, first-out queue of messages, linked through their envelopes.
class MessageQueue {
 public:
  void push(MessageStore& store, Ref message);
  Ref pop(MessageStore& store);  // Ref{} when it is empty.
  Ref front() const { return first_; }

 private:
  Ref first_{};
  Ref last_{};
};

class Mailroom {
 public:
  class Listener {
   public:
    // Takes over the message. Perhaps called without a slot.
    virtual void on_message(Ref message) = 0;

   protected:
    ~Listener() = default;
  };

  explicit Mailroom(MessageStore& store) : store_(store) {}

  // The sequence number is the message's tag.
  void arrive(Ref message);

  // Hands over at once what has come already.
  void listen(const ContextKey& key, Listener& listener);
  void stop_listening(const ContextKey& key) { boxes_.erase(key); }

  // Visits the header of the first message for each key that nobody listens to.
  template <class Visit>
  void for_each_unclaimed(Visit visit) const {
    for (const auto& [key, box] : boxes_) {
      if (box.early.front() != Ref{}) visit(store_.at<Envelope>(box.early.front()).header);
    }
  }

 private:
  struct Box {
    Listener* listener = nullptr;
    MessageQueue early;
  };

  MessageStore& store_;
  std::unordered_map<ContextKey, Box, ContextKey::Hash> boxes_;
};

}  // namespace bdmpi::mpi
