// Random point-to-point traffic whose outcome MPI's matching rules fix, whatever the timing.
#include <algorithm>
#include <deque>

#include "tests/programs/random/step.hpp"

namespace {

constexpr int kTags[] = {0, 1, 2, 32767};

struct Message {
  int source;
  int target;
  int tag;
  int count;
};

struct Receive {
  Buffer buffer;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Status status{};
};

void complete(MPI_Request& request, MPI_Status* status, Draw& draw) {
  if (draw.one_in(2)) {
    MPI_Wait(&request, status);
  } else {
    for (int done = 0; done == 0;) MPI_Test(&request, &done, status);
  }
  require(request == MPI_REQUEST_NULL, "a completed request is null");
}

int count_of(const MPI_Status& status, const Type& type) {
  int count = 0;
  MPI_Get_count(&status, type.handle, &count);
  return count;
}

void add_status(Digest& digest, const MPI_Status& status, const Type& type) {
  for (const int field : {status.MPI_SOURCE, status.MPI_TAG, count_of(status, type)}) digest.add(field);
}

// Each rank posts some receives, starts its sends, and then makes the other receives in a random order.
class Traffic {
 public:
  explicit Traffic(Step& step) : step_(step), type_(draw_type(step.shared)) {
    const bool flood = step.shared.one_in(4);
    const int total = 1 + step.shared.below((flood ? 200 : 5) * step.size);
    const int busy_target = step.shared.below(step.size);
    for (int i = 0; i < total; ++i) {
      const Message message{step.shared.below(step.size),
                            step.shared.one_in(3) ? busy_target : step.shared.below(step.size),
                            step.shared.one_of(kTags), type_.draw_count(step.shared, flood ? 150 : 1)};
      if (message.source == step.rank) outgoing_.push_back(message);
      if (message.target == step.rank) incoming_.push_back(message);
    }
    step.label += " traffic " + std::to_string(total) + " " + type_.name;
  }

  void run(void (*meanwhile)(Step&)) {
    // A blocking send is safe only when its receive is sure to have been posted.
    const bool all_posted = step_.shared.one_in(4);
    const size_t left_for_later = all_posted ? 0 : step_.own.below(incoming_.size() + 1);
    while (incoming_.size() > left_for_later) receive_named(false);
    if (all_posted) MPI_Barrier(step_.comm);
    for (const Message& message : outgoing_) send(message, all_posted && step_.own.one_in(2));
    meanwhile(step_);
    while (!incoming_.empty()) {
      if (step_.own.one_in(6)) {
        receive_from_anyone();
      } else {
        receive_named(true);
      }
    }
    finish();
    // Or a wildcard could match a message of a later step.
    MPI_Barrier(step_.comm);
  }

 private:
  void send(const Message& message, bool blocking) {
    Buffer& buffer = sent_.emplace_back(type_, message.count, step_.own.bits());
    if (blocking) {
      MPI_Send(buffer.data(), message.count, type_.handle, message.target, message.tag, step_.comm);
      sent_.pop_back();
    } else {
      MPI_Isend(buffer.data(), message.count, type_.handle, message.target, message.tag, step_.comm,
                &send_requests_.emplace_back());
    }
  }

  // Removes the message that a receive for this source and tag must match: the earliest one sent.
  Message take(int source, int tag) {
    const auto match = std::find_if(incoming_.begin(), incoming_.end(), [&](const Message& message) {
      return message.source == source && (tag == MPI_ANY_TAG || message.tag == tag);
    });
    require(match != incoming_.end(), "the message received was sent");
    const Message message = *match;
    incoming_.erase(match);
    return message;
  }

  MPI_Status probe(int source, int tag) {
    MPI_Status status{};
    if (step_.own.one_in(2)) {
      MPI_Probe(source, tag, step_.comm, &status);
    } else {
      for (int found = 0; found == 0;) MPI_Iprobe(source, tag, step_.comm, &found, &status);
    }
    return status;
  }

  void receive_named(bool may_block) {
    const Message wanted = step_.own.one_of(incoming_);
    const int tag = step_.own.one_in(3) ? MPI_ANY_TAG : wanted.tag;
    const int capacity = take(wanted.source, tag).count + step_.own.below(3) * step_.own.below(100);
    Receive& receive = receives_.emplace_back(Receive{Buffer(type_, capacity, step_.own.bits())});
    if (may_block && step_.own.one_in(3)) add_status(step_.digest, probe(wanted.source, tag), type_);
    if (may_block && step_.own.one_in(2)) {
      MPI_Recv(receive.buffer.data(), capacity, type_.handle, wanted.source, tag, step_.comm,
               &receive.status);
    } else {
      MPI_Irecv(receive.buffer.data(), capacity, type_.handle, wanted.source, tag, step_.comm,
                &receive.request);
    }
  }

  // Takes all that is left with one tag, or with any. The senders may come in any order, so each has a digest
  // of its own, and no choice that is made later depends on that order.
  void receive_from_anyone() {
    const int tag = step_.own.one_in(3) ? MPI_ANY_TAG : step_.own.one_of(incoming_).tag;
    int messages = 0;
    int largest = 0;
    for (const Message& message : incoming_) {
      if (tag != MPI_ANY_TAG && message.tag != tag) continue;
      ++messages;
      largest = std::max(largest, message.count);
    }
    std::vector<Digest> by_source(step_.size);
    while (messages-- > 0) {
      const int source = step_.own.one_in(2) ? probe(MPI_ANY_SOURCE, tag).MPI_SOURCE : MPI_ANY_SOURCE;
      Buffer buffer(type_, largest, 0);
      MPI_Status status{};
      MPI_Recv(buffer.data(), largest, type_.handle, source, tag, step_.comm, &status);
      const Message message = take(status.MPI_SOURCE, tag);
      require(status.MPI_TAG == message.tag && count_of(status, type_) == message.count,
              "messages keep their order");
      by_source[message.source].add(buffer.digest());
    }
    for (const Digest& digest : by_source) step_.digest.add(digest.value());
  }

  // Last to first, since the order of waiting must not change what matches.
  void finish() {
    for (auto receive = receives_.rbegin(); receive != receives_.rend(); ++receive) {
      if (receive->request != MPI_REQUEST_NULL) complete(receive->request, &receive->status, step_.own);
      add_status(step_.digest, receive->status, type_);
      step_.digest.add(receive->buffer.digest());
    }
    if (step_.own.one_in(2)) {
      for (MPI_Request& request : send_requests_) complete(request, MPI_STATUS_IGNORE, step_.own);
    } else {
      std::vector<MPI_Status> statuses(send_requests_.size());
      MPI_Waitall(send_requests_.size(), send_requests_.data(), statuses.data());
    }
  }

  Step& step_;
  const Type& type_;
  std::vector<Message> outgoing_;
  std::vector<Message> incoming_;  // Those that no receive has been made for yet.
  std::deque<Buffer> sent_;
  std::vector<MPI_Request> send_requests_;
  std::deque<Receive> receives_;
};

}  // namespace

void run_traffic(Step& step, void (*meanwhile)(Step&)) { Traffic(step).run(meanwhile); }

// Sendrecv along a ring, or along a line with MPI_PROC_NULL at its ends.
void run_shift(Step& step) {
  const Type& type = draw_type(step.shared);
  const int count = type.draw_count(step.shared);
  const int distance = step.shared.below(step.size);
  const int tag = step.shared.one_of(kTags);
  const bool ring = step.shared.one_in(2);
  const auto peer = [&](int rank) {
    return ring || (rank >= 0 && rank < step.size) ? (rank + step.size) % step.size : MPI_PROC_NULL;
  };
  Buffer sent(type, count, step.own.bits());
  Buffer received(type, count + 7, step.own.bits());
  MPI_Status status{};
  MPI_Sendrecv(sent.data(), count, type.handle, peer(step.rank + distance), tag, received.data(),
               received.count(), type.handle, peer(step.rank - distance),
               step.own.one_in(2) ? MPI_ANY_TAG : tag, step.comm, &status);
  step.label += " sendrecv " + std::to_string(count) + " " + type.name;
  add_status(step.digest, status, type);
  step.digest.add(received.digest());
}

// Each member sends one message to the other group.
void run_across(Step& step) {
  const Type& type = draw_type(step.shared);
  const int count = type.draw_count(step.shared);
  const int distance = step.shared.below(8);
  step.label += std::string(" across ") + type.name + " count " + std::to_string(count);
  Buffer sent(type, count, step.own.bits());
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(sent.data(), count, type.handle, (step.rank + distance) % step.peers, 1, step.comm, &request);
  for (int source = 0; source < step.peers; ++source) {
    if ((source + distance) % step.size != step.rank) continue;
    Buffer received(type, count, step.own.bits());
    MPI_Status status;
    MPI_Recv(received.data(), count, type.handle, source, MPI_ANY_TAG, step.comm, &status);
    step.digest.add(status.MPI_SOURCE);
    step.digest.add(received.digest());
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}
