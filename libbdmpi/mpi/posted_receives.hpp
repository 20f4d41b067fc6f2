// The receives that wait for messages, by what they ask for. A message finds its receive in constant time.
#pragma once

#include <mpi.h>

#include <array>
#include <boost/intrusive/list.hpp>
#include <cstdint>
#include <unordered_map>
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
  bool operator==(const Pattern&) const = default;
};

using AutoUnlinked =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
template <class T>
using LinkedList = boost::intrusive::list<T, boost::intrusive::constant_time_size<false>>;

// It must stay where it is while it is queued. Destroying it withdraws it.
struct PostedReceive : AutoUnlinked {
  Pattern pattern{};
  uint64_t order = 0;
  Ref message{};  // Set by the match.
};

// A hash table that keeps a few erased entries, so that steady traffic allocates nothing.
template <class Key, class Value, class Hash>
class RecyclingMap {
 public:
  bool empty() const { return map_.empty(); }

  Value* find(const Key& key) {
    const auto entry = map_.find(key);
    return entry == map_.end() ? nullptr : &entry->second;
  }

  // A new value is as it was when it was closed.
  Value& open(const Key& key) {
    if (Value* existing = find(key)) return *existing;
    if (spares_.empty()) return map_[key];
    spares_.back().key() = key;
    Value& value = map_.insert(std::move(spares_.back())).position->second;
    spares_.pop_back();
    return value;
  }

  void close(const Key& key) {
    auto node = map_.extract(key);
    if (spares_.size() < kMaxSpares) spares_.push_back(std::move(node));
  }

 private:
  using Map = std::unordered_map<Key, Value, Hash>;
  static constexpr size_t kMaxSpares = 64;

  Map map_;
  std::vector<typename Map::node_type> spares_;
};

class PostedReceives {
 public:
  void add(PostedReceive& receive) {
    receive.order = added_++;
    if (lone_.empty() && with_queues_ == 0) return lone_.push_back(receive);
    if (!lone_.empty()) {
      PostedReceive& earlier = lone_.front();
      lone_.pop_front();
      enqueue(earlier);
    }
    enqueue(receive);
  }

  void remove(PostedReceive& receive) {
    receive.unlink();
    const size_t form = form_of(receive.pattern);
    const Queue* queue = queues_[form].find(receive.pattern);
    if (queue == nullptr || !queue->empty()) return;
    queues_[form].close(receive.pattern);
    if (queues_[form].empty()) with_queues_ &= ~(1U << form);
  }

  // Removes the oldest receive that asks for the message. Null if none does.
  PostedReceive* take(const MessageHeader& header) {
    if (!lone_.empty()) {
      PostedReceive& only = lone_.front();
      if (!only.pattern.matches(header)) return nullptr;
      lone_.pop_front();
      return &only;
    }
    PostedReceive* oldest = nullptr;
    for (size_t form = 0; with_queues_ >> form != 0; ++form) {
      if ((with_queues_ >> form & 1U) == 0) continue;
      Queue* queue =
          queues_[form].find({header.context, (form & kAnySource) != 0 ? MPI_ANY_SOURCE : header.source,
                              (form & kAnyTag) != 0 ? MPI_ANY_TAG : header.tag});
      if (queue != nullptr && !queue->empty() && (oldest == nullptr || queue->front().order < oldest->order))
        oldest = &queue->front();
    }
    if (oldest != nullptr) remove(*oldest);
    return oldest;
  }

 private:
  using Queue = LinkedList<PostedReceive>;
  struct Hash {
    size_t operator()(const Pattern& key) const noexcept {
      return (key.context * 0x9e3779b97f4a7c15U + static_cast<uint32_t>(key.source)) * 0x9e3779b97f4a7c15U +
             static_cast<uint32_t>(key.tag);
    }
  };

  // A pattern's form says which of its fields are wildcards.
  static constexpr size_t kAnySource = 1;
  static constexpr size_t kAnyTag = 2;
  static size_t form_of(const Pattern& pattern) {
    return (pattern.source == MPI_ANY_SOURCE ? kAnySource : 0) | (pattern.tag == MPI_ANY_TAG ? kAnyTag : 0);
  }

  void enqueue(PostedReceive& receive) {
    const size_t form = form_of(receive.pattern);
    queues_[form].open(receive.pattern).push_back(receive);
    with_queues_ |= 1U << form;
  }

  std::array<RecyclingMap<Pattern, Queue, Hash>, 4> queues_;
  unsigned with_queues_ = 0;  // A bit for each form.
  Queue lone_;                // The only receive, if there was none when it came. It needs no table.
  uint64_t added_ = 0;
};

}  // namespace bdmpi::mpi
