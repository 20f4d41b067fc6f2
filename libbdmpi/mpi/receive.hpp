// A point-to-point receive. It is matched whenever its message is taken, and filled only when it finishes.
#pragma once

#include "libbdmpi/mpi/runtime.hpp"

namespace bdmpi::mpi {

class Receive final : public Request {
 public:
  Receive(Runtime& runtime, const Pattern& pattern, const Buffer& buffer)
      : runtime_(runtime), buffer_(buffer) {
    posted_.pattern = pattern;
    if (pattern.source != MPI_PROC_NULL) runtime.matcher.post(posted_);
  }

  uint64_t needed() override { return posted_.is_linked() ? 1 : 0; }

  void finish(MPI_Status* status) override {
    if (posted_.pattern.source == MPI_PROC_NULL) return set_status(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    const MessageHeader header = runtime_.store().at<Envelope>(posted_.message).header;
    runtime_.deliver(posted_.message, buffer_);
    set_status(status, header.source, header.tag, std::min(header.bytes, buffer_.bytes()));
    if (header.bytes > buffer_.bytes()) {
      fail(MPI_ERR_TRUNCATE, "the message from rank ", header.source, " with tag ", header.tag, " has ",
           header.bytes, " bytes, but the buffer holds ", buffer_.bytes());
    }
  }

 private:
  Runtime& runtime_;
  Buffer buffer_;
  PostedReceive posted_;
};

}  // namespace bdmpi::mpi
