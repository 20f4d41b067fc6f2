// One source's unmatched messages, in order.
//
// They are linked through their envelopes, so a backlog costs the rank no memory. Only a program that keeps
// asking for tags out of order, and so would take quadratic time, gets an index, until the backlog is gone.
#pragma once

#include <mpi.h>

#include <map>
#include <memory>
#include <unordered_map>
#include <utility>

#include "common/store/envelope.hpp"
#include "support/units.hpp"

namespace bdmpi::mpi {

// Each call takes `envelope`, which is called with a Ref and gives its Envelope&.
class Backlog {
 public:
  struct Place {
    Ref previous{};
    Ref message{};  // Ref{} if there is none.
  };

  bool empty() const { return first_ == Ref{}; }

  void push(auto& envelope, Ref message) {
    envelope(message).next_unmatched = Ref{};
    link_after(envelope, last_) = message;
    if (index_) index_->add({last_, message}, envelope(message).header.tag);
    last_ = message;
    ++size_;
  }

  // The oldest message for which `wanted` is true.
  Place find_if(auto& envelope, auto wanted, Ref after = Ref{}) {
    Place place{after, link_after(envelope, after)};
    while (place.message != Ref{} && !wanted(place.message))
      place.previous = std::exchange(place.message, envelope(place.message).next_unmatched);
    return place;
  }

  Place find(auto& envelope, int tag) {
    if (tag == MPI_ANY_TAG || empty() || envelope(first_).header.tag == tag) return {Ref{}, first_};
    if (!index_ && passed_ > kPassesBeforeIndex * size_ + kStepsBeforeIndex) build_index(envelope);
    if (index_) return index_->find(tag);
    const auto has_tag = [&](Ref message) { return ++passed_, envelope(message).header.tag == tag; };
    const Place place = find_if(envelope, has_tag, searched_tag_ == tag ? searched_ : Ref{});
    searched_tag_ = tag;
    searched_ = place.previous;
    return place;
  }

  void remove(auto& envelope, Place place) {
    const Envelope& removed = envelope(place.message);
    const Ref next = removed.next_unmatched;
    if (index_) index_->remove(place, removed.header.tag, next);
    link_after(envelope, place.previous) = next;
    if (last_ == place.message) last_ = place.previous;
    if (searched_ == place.message) searched_ = place.previous;
    passed_ = excess(passed_, kPassesBeforeIndex + 1);
    if (--size_ > 0) return;
    index_.reset();
    passed_ = 0;
  }

 private:
  static constexpr uint64_t kPassesBeforeIndex = 16;
  static constexpr uint64_t kStepsBeforeIndex = 1024;

  class Index {
   public:
    void add(Place place, int tag) {
      by_tag_.emplace(tag, place.message);
      previous_[place.message] = place.previous;
    }
    Place find(int tag) const {
      const auto entry = by_tag_.lower_bound(tag);
      if (entry == by_tag_.end() || entry->first != tag) return {};
      return {previous_.at(entry->second), entry->second};
    }
    void remove(Place place, int tag, Ref next) {
      auto entry = by_tag_.lower_bound(tag);
      while (entry->second != place.message) ++entry;
      by_tag_.erase(entry);
      previous_.erase(place.message);
      if (next != Ref{}) previous_[next] = place.previous;
    }

   private:
    std::multimap<int, Ref> by_tag_;  // Equal tags keep their order.
    std::unordered_map<Ref, Ref> previous_;
  };

  Ref& link_after(auto& envelope, Ref previous) {
    return previous == Ref{} ? first_ : envelope(previous).next_unmatched;
  }

  void build_index(auto& envelope) {
    index_ = std::make_unique<Index>();
    Ref previous{};
    find_if(envelope, [&](Ref message) {
      index_->add({std::exchange(previous, message), message}, envelope(message).header.tag);
      return false;
    });
  }

  Ref first_{};
  Ref last_{};
  uint64_t size_ = 0;
  uint64_t passed_ = 0;  // Messages that searches have looked at, less an allowance for each one removed.
  // No message up to and including `searched_` has this tag, so a search for it resumes there.
  int searched_tag_ = MPI_ANY_TAG;
  Ref searched_{};
  std::unique_ptr<Index> index_;
};

}  // namespace bdmpi::mpi
