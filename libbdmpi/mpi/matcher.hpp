// Pairs messages with receives by MPI's rules. A state machine with no I/O.
//
// Messages queue by (context, source), so one source's backlog never slows another's. Receives from any
// source take the sources in turn, oldest backlog first.
#pragma once

#include "libbdmpi/mpi/backlog.hpp"
#include "libbdmpi/mpi/posted_receives.hpp"

namespace bdmpi::mpi {

// A context with a source, or with a collective's sequence number.
struct ContextKey {
  uint64_t context;
  int32_t within;

  bool operator==(const ContextKey&) const = default;
  struct Hash {
    size_t operator()(const ContextKey& key) const noexcept {
      return key.context * 0x9e3779b97f4a7c15U + static_cast<uint32_t>(key.within);
    }
  };
};

// `Envelopes` is called with a Ref and gives its Envelope&.
template <class Envelopes>
class Matcher {
 public:
  explicit Matcher(Envelopes envelopes) : envelope_(envelopes) {}

  // Gives the message to the oldest receive that asks for it and returns true, or queues it.
  bool arrive(Ref message) {
    const MessageHeader header = envelope_(message).header;
    if (PostedReceive* receive = receives_.take(header)) {
      receive->message = message;
      return true;
    }
    Channel& channel = channels_.open({header.context, header.source});
    if (channel.backlog.empty()) {
      channel.key = {header.context, header.source};
      turns_.push_back(channel);
    }
    channel.backlog.push(envelope_, message);
    ++queued_;
    return false;
  }

  // Gives the receive a queued message, or queues it.
  void post(PostedReceive& receive) {
    receive.message = take(receive.pattern);
    if (receive.message == Ref{}) receives_.add(receive);
  }

  // Takes back a receive that is still queued.
  void withdraw(PostedReceive& receive) { receives_.remove(receive); }

  // Removes the queued message that a receive with this pattern would get, if there is one.
  Ref take(const Pattern& pattern) { return queued_ == 0 ? Ref{} : dequeue(search(pattern)); }

  // Removes the source's oldest queued message for which `wanted` is true, if there is one.
  template <class Wanted>
  Ref take_if(const ContextKey& source, Wanted wanted) {
    Channel* channel = channels_.find(source);
    return channel == nullptr ? Ref{} : dequeue({channel, channel->backlog.find_if(envelope_, wanted)});
  }

  // The message that the next receive with this pattern will get, whatever arrives first; or Ref{}.
  Ref probe(const Pattern& pattern) {
    const Found found = search(pattern);
    if (found.channel != nullptr && found.place.message != Ref{}) {
      found.channel->unlink();
      turns_.push_front(*found.channel);
    }
    return found.place.message;
  }

  // A queued message that matches, or Ref{}. It changes nothing of what later receives get.
  Ref peek(const Pattern& pattern) { return search(pattern).place.message; }

  uint64_t queued() const { return queued_; }

 private:
  // It exists only while it has messages.
  struct Channel : AutoUnlinked {
    ContextKey key{};
    Backlog backlog;
  };

  struct Found {
    Channel* channel = nullptr;
    Backlog::Place place{};
  };

  Ref dequeue(const Found& found) {
    if (found.channel == nullptr || found.place.message == Ref{}) return Ref{};
    Channel& channel = *found.channel;
    channel.backlog.remove(envelope_, found.place);
    --queued_;
    channel.unlink();
    if (channel.backlog.empty()) {
      channels_.close(channel.key);
    } else {
      turns_.push_back(channel);
    }
    return found.place.message;
  }

  Found search(const Pattern& pattern) {
    if (pattern.source != MPI_ANY_SOURCE) {
      Channel* channel = channels_.find({pattern.context, pattern.source});
      return channel == nullptr ? Found{} : Found{channel, channel->backlog.find(envelope_, pattern.tag)};
    }
    for (Channel& channel : turns_) {
      if (channel.key.context != pattern.context) continue;
      const Backlog::Place place = channel.backlog.find(envelope_, pattern.tag);
      if (place.message != Ref{}) return {&channel, place};
    }
    return {};
  }

  Envelopes envelope_;
  PostedReceives receives_;
  RecyclingMap<ContextKey, Channel, ContextKey::Hash> channels_;
  LinkedList<Channel> turns_;
  uint64_t queued_ = 0;
};

}  // namespace bdmpi::mpi
