#include "libbdmpi/mpi/collective/mailroom.hpp"

namespace bdmpi::mpi {

void MessageQueue::push(MessageStore& store, Ref message) {
  store.at<Envelope>(message).next_unmatched = Ref{};
  (first_ == Ref{} ? first_ : store.at<Envelope>(last_).next_unmatched) = message;
  last_ = message;
}

Ref MessageQueue::pop(MessageStore& store) {
  return first_ == Ref{} ? Ref{} : std::exchange(first_, store.at<Envelope>(first_).next_unmatched);
}

void Mailroom::arrive(Ref message) {
  const MessageHeader& header = store_.at<Envelope>(message).header;
  Box& box = boxes_[{header.context, header.tag}];
  if (box.listener != nullptr) {
    box.listener->on_message(message);
  } else {
    box.early.push(store_, message);
  }
}

void Mailroom::listen(const ContextKey& key, Listener& listener) {
  Box& box = boxes_[key];
  box.listener = &listener;
  for (Ref message = box.early.pop(store_); message != Ref{}; message = box.early.pop(store_)) {
    listener.on_message(message);
  }
}

}  // namespace bdmpi::mpi
