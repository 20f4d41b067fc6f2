// Pairs messages with receives by MPI's rules. A state machine with no I/O.
//
// Messages and receives queue by (context, source), so one source's backlog never slows another's. Memory
// grows with the sources that have something queued, and not with the messages, which are linked through
// their envelopes. Receives from any source take the sources in turn, oldest backlog first.
#pragma once

#include <mpi.h>

#include <boost/intrusive/list.hpp>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/store/envelope.hpp"

namespace bdmpi::mpi {

// What a receive or probe asks for. Source and tag may be wildcards.
struct Pattern {
  uint64_t context;
  int source;
  int tag;

  bool matches(const MessageHeader& header) const {
    return context == header.context && (source == header.source || source == MPI_ANY_SOURCE) &&
           (tag == header.tag || tag == MPI_ANY_TAG);
  }
};

// It must stay where it is while it is queued. Destroying it withdraws it.
struct PostedReceive
    : boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
  Pattern pattern{};
  uint64_t order = 0;
  Ref message{};  // Set by the match.
};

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
    if (!lone_.empty() && lone_.front().pattern.matches(header)) {
      lone_.front().message = message;
      lone_.pop_front();
      return true;
    }
    Channel& channel = open({header.context, header.source});
    Channel* owner = &channel;
    PostedReceive* receive = oldest_receive(channel, header.tag);
    if (Channel* any = find({header.context, MPI_ANY_SOURCE})) {
      PostedReceive* rival = oldest_receive(*any, header.tag);
      if (rival != nullptr && (receive == nullptr || rival->order < receive->order)) {
        receive = rival;
        owner = any;
      }
    }
    if (receive == nullptr) {
      enqueue(channel, message);
      return false;
    }
    receive->unlink();
    receive->message = message;
    if (owner != &channel) close_if_idle(*owner);
    close_if_idle(channel);
    return true;
  }

  // Gives the receive a queued message, or queues it.
  void post(PostedReceive& receive) {
    receive.message = take(receive.pattern);
    if (receive.message != Ref{}) return;
    receive.order = posted_++;
    if (lone_.empty() && channels_.empty()) return lone_.push_back(receive);
    if (!lone_.empty()) {
      PostedReceive& earlier = lone_.front();
      lone_.pop_front();
      channel_of(earlier).receives.push_back(earlier);
    }
    channel_of(receive).receives.push_back(receive);
  }

  // Takes back a receive that is still queued.
  void withdraw(PostedReceive& receive) {
    receive.unlink();
    close_if_idle(channel_of(receive));
  }

  // Removes the queued message that a receive with this pattern would get, if there is one.
  Ref take(const Pattern& pattern) {
    if (backlogs_.empty()) return Ref{};
    const Found found = search(pattern);
    if (found.message != Ref{}) dequeue(found);
    return found.message;
  }

  // Removes the source's oldest queued message for which `wanted` is true, if there is one.
  template <class Wanted>
  Ref take_if(const ContextKey& source, Wanted wanted) {
    Found found{find(source)};
    if (found.channel == nullptr) return Ref{};
    for (found.message = found.channel->first; found.message != Ref{} && !wanted(found.message);) {
      found.previous = std::exchange(found.message, envelope_(found.message).next_unmatched);
    }
    if (found.message != Ref{}) dequeue(found);
    return found.message;
  }

  // The message that the next receive with this pattern will get, whatever arrives first; or Ref{}.
  Ref probe(const Pattern& pattern) {
    const Found found = search(pattern);
    if (found.message != Ref{}) {
      found.channel->unlink();
      backlogs_.push_front(*found.channel);
    }
    return found.message;
  }

  // A queued message that matches, or Ref{}. It changes nothing of what later receives get.
  Ref peek(const Pattern& pattern) { return search(pattern).message; }

 private:
  template <class T>
  using List = boost::intrusive::list<T, boost::intrusive::constant_time_size<false>>;

  // In `backlogs_` while it has messages.
  struct Channel
      : boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
    ContextKey key{};
    List<PostedReceive> receives;
    Ref first{};
    Ref last{};
    // No message up to and including `searched` has this tag, so a search for it resumes there.
    int searched_tag = MPI_ANY_TAG;
    Ref searched{};
  };
  using Channels = std::unordered_map<ContextKey, Channel, ContextKey::Hash>;

  struct Found {
    Channel* channel = nullptr;
    Ref previous{};
    Ref message{};
  };

  static constexpr size_t kMaxSpares = 64;

  Channel* find(const ContextKey& key) {
    const auto entry = channels_.find(key);
    return entry == channels_.end() ? nullptr : &entry->second;
  }

  Channel& open(const ContextKey& key) {
    if (Channel* existing = find(key)) return *existing;
    Channel* channel = nullptr;
    if (spares_.empty()) {
      channel = &channels_[key];
    } else {
      spares_.back().key() = key;
      channel = &channels_.insert(std::move(spares_.back())).position->second;
      spares_.pop_back();
    }
    channel->key = key;
    return *channel;
  }

  Channel& channel_of(const PostedReceive& receive) {
    return open({receive.pattern.context, receive.pattern.source});
  }

  void close_if_idle(Channel& channel) {
    if (channel.first != Ref{} || !channel.receives.empty()) return;
    auto node = channels_.extract(channel.key);
    if (spares_.size() < kMaxSpares) spares_.push_back(std::move(node));
  }

  static PostedReceive* oldest_receive(Channel& channel, int tag) {
    for (PostedReceive& receive : channel.receives) {
      if (receive.pattern.tag == tag || receive.pattern.tag == MPI_ANY_TAG) return &receive;
    }
    return nullptr;
  }

  Ref& link_after(Channel& channel, Ref previous) {
    return previous == Ref{} ? channel.first : envelope_(previous).next_unmatched;
  }

  void enqueue(Channel& channel, Ref message) {
    if (channel.first == Ref{}) backlogs_.push_back(channel);
    envelope_(message).next_unmatched = Ref{};
    link_after(channel, channel.last) = message;
    channel.last = message;
  }

  void dequeue(const Found& found) {
    Channel& channel = *found.channel;
    const Ref next = envelope_(found.message).next_unmatched;
    link_after(channel, found.previous) = next;
    if (channel.last == found.message) channel.last = found.previous;
    if (channel.searched == found.message) channel.searched = found.previous;
    channel.unlink();
    if (channel.first != Ref{}) backlogs_.push_back(channel);
    close_if_idle(channel);
  }

  Found search(Channel& channel, int tag) {
    if (tag == MPI_ANY_TAG || channel.first == Ref{} || envelope_(channel.first).header.tag == tag) {
      return {&channel, Ref{}, channel.first};
    }
    Ref previous = channel.searched_tag == tag ? channel.searched : Ref{};
    Ref message = link_after(channel, previous);
    while (message != Ref{} && envelope_(message).header.tag != tag) {
      previous = std::exchange(message, envelope_(message).next_unmatched);
    }
    channel.searched_tag = tag;
    channel.searched = previous;
    return {&channel, previous, message};
  }

  Found search(const Pattern& pattern) {
    if (pattern.source != MPI_ANY_SOURCE) {
      Channel* channel = find({pattern.context, pattern.source});
      return channel == nullptr ? Found{} : search(*channel, pattern.tag);
    }
    for (Channel& channel : backlogs_) {
      if (channel.key.context != pattern.context) continue;
      if (const Found found = search(channel, pattern.tag); found.message != Ref{}) return found;
    }
    return {};
  }

  Envelopes envelope_;
  Channels channels_;
  std::vector<typename Channels::node_type> spares_;  // So that steady traffic allocates nothing.
  List<Channel> backlogs_;
  List<PostedReceive> lone_;  // The only receive, if nothing was queued when it came. It needs no channel.
  uint64_t posted_ = 0;
};

}  // namespace bdmpi::mpi
