// A point-to-point receive. It is matched whenever its message is taken, and filled only when it finishes.
#pragma once

#include "libbdmpi/mpi/runtime.hpp"

namespace bdmpi::mpi {

inline Awaited awaited_message(const Pattern& pattern) {
  return {WaitReport::kMessage, pattern.context, pattern.source, pattern.tag};
}

class Receive final : public Request {
 public:
  Receive(Runtime& runtime, const Pattern& pattern, const Buffer& buffer)
      : runtime_(runtime), buffer_(buffer) {
    posted_.pattern = pattern;
    if (pattern.source == MPI_PROC_NULL) return;
    runtime.matcher.post(posted_);
    if (posted_.message != Ref{}) runtime.receipts.matched(posted_.message);
  }

  // Of a message that a matched probe has taken; Ref{} stands for one from MPI_PROC_NULL.
  Receive(Runtime& runtime, Ref message, const Buffer& buffer) : runtime_(runtime), buffer_(buffer) {
    posted_.message = message;
    if (message != Ref{}) runtime.receipts.matched(message);
  }

  uint64_t needed() override { return posted_.is_linked() ? 1 : 0; }
  Awaited awaited() override { return awaited_message(posted_.pattern); }

  void cancel() override {
    if (!posted_.is_linked()) return;
    runtime_.matcher.withdraw(posted_);
    cancelled_ = true;
    runtime_.client.notify_self();
  }

  void finish(MPI_Status* status) override {
    if (posted_.message == Ref{}) {
      set_status(status, cancelled_ ? MPI_ANY_SOURCE : MPI_PROC_NULL, MPI_ANY_TAG, 0);
      return set_cancelled(status, cancelled_);
    }
    const MessageHeader header = runtime_.store().at<Envelope>(posted_.message).header;
    const uint64_t bytes = data_bytes(header);
    runtime_.deliver(posted_.message, buffer_);
    set_status(status, header.source, header.tag, std::min(bytes, buffer_.bytes()));
    if (bytes > buffer_.bytes()) {
      fail(MPI_ERR_TRUNCATE, "the message from rank ", header.source, " with tag ", header.tag, " has ",
           bytes, " bytes, but the buffer holds ", buffer_.bytes());
    }
  }

 private:
  Runtime& runtime_;
  Buffer buffer_;
  PostedReceive posted_;
  bool cancelled_ = false;
};

}  // namespace bdmpi::mpi
