// What an origin and a target say to each other. An origin sends batches: a header, then accesses, each with
// its datatype and operand. The target answers a batch, if asked, with all that it fetched. Both keep their
// order.
#pragma once

#include <array>
#include <climits>
#include <cstring>

#include "common/store/envelope.hpp"
#include "libbdmpi/mpi/comm.hpp"
#include "libbdmpi/mpi/runtime.hpp"

namespace bdmpi::mpi::window {

// They travel in the context of the window's own communicator, under a tag that no collective reaches.
inline constexpr uint8_t kKind = 0xe0;
inline constexpr int kTag = INT_MIN;

// What a batch needs before it is carried out. Until then it waits at the target, with the origin's later
// ones.
enum class Gate : uint8_t { kOpen, kSharedLock, kExclusiveLock, kPost };
enum class End : uint8_t { kNothing, kUnlock, kComplete };

struct BatchHeader {
  uint64_t fetched_bytes = 0;
  Gate gate = Gate::kOpen;
  End end = End::kNothing;
  bool wants_answer = false;
  bool is_active = false;  // The target will make a call that ends this epoch.
};

// A put is MPI_REPLACE, and a get is MPI_NO_OP that fetches.
struct Effect {
  uint64_t bytes;  // Of the target's packed form. An operand has as many, or twice as many to compare first.
  MPI_Op op;
  bool fetches = false;
  bool compares = false;

  uint64_t operand_bytes() const { return op == MPI_NO_OP ? 0 : compares ? 2 * bytes : bytes; }
};

struct AccessHeader {
  Effect effect;
  int64_t offset;  // From the window's base.
  uint64_t count;
  MPI_Datatype predefined;     // If MPI_DATATYPE_NULL, a description follows,
  uint32_t description_words;  // unless this is 0: then it is the batch's last derived type again.
};

// An answer's source is the complement of the target's rank.
inline MessageHeader header_for(const Comm& comm, int to, bool is_answer, uint64_t bytes, bool urgent) {
  MessageHeader header{};
  header.context = comm.context;
  header.bytes = bytes;
  header.destination = comm.group->world_rank(to);
  header.source = is_answer ? ~comm.group->rank() : comm.group->rank();
  header.tag = kTag;
  header.kind = kKind;
  header.urgent = urgent;
  return header;
}

// These two pass through a message once. They gather small pieces, each of which would be a system call if
// the message is in the spill file.
inline constexpr uint64_t kGatheredBytes = 8 * kKiB;

class Reader {
 public:
  Reader(MessageStore& store, Ref message)
      : store_(store), message_(message), size_(store.at<Envelope>(message).header.bytes) {}

  bool at_end() const { return next_ == size_; }

  void read(void* to, uint64_t bytes) {
    if (next_ + bytes > held_end_ && bytes < kGatheredBytes / 2) {
      held_start_ = next_;
      held_end_ = std::min(size_, next_ + kGatheredBytes);
      read_message(store_, message_, next_, held_.data(), held_end_ - next_);
    }
    if (next_ + bytes <= held_end_) {
      std::memcpy(to, held_.data() + (next_ - held_start_), bytes);
    } else {
      read_message(store_, message_, next_, to, bytes);
    }
    next_ += bytes;
  }

 private:
  MessageStore& store_;
  Ref message_;
  uint64_t size_;
  uint64_t next_ = 0;
  uint64_t held_start_ = 0;
  uint64_t held_end_ = 0;
  std::array<std::byte, kGatheredBytes> held_;
};

class Writer {
 public:
  Writer(Runtime& runtime, const MessageHeader& header)
      : runtime_(runtime), message_(make_message(runtime.store(), header)) {}

  void write(const void* from, uint64_t bytes) {
    if (bytes == 0) return;
    if (held_bytes_ + bytes > kGatheredBytes) pass_on(held_.data(), std::exchange(held_bytes_, 0));
    if (bytes > kGatheredBytes) return pass_on(from, bytes);
    std::memcpy(held_.data() + held_bytes_, from, bytes);
    held_bytes_ += bytes;
  }

  void post() {
    pass_on(held_.data(), held_bytes_);
    runtime_.client.post(message_);
  }

 private:
  void pass_on(const void* from, uint64_t bytes) {
    if (bytes != 0) write_message(runtime_.store(), message_, written_, from, bytes);
    written_ += bytes;
  }

  Runtime& runtime_;
  Ref message_;
  uint64_t written_ = 0;
  uint64_t held_bytes_ = 0;
  std::array<std::byte, kGatheredBytes> held_;
};

}  // namespace bdmpi::mpi::window
