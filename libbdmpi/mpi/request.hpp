// An operation that has been started, and the status that it ends with.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "libbdmpi/mpi/awaited.hpp"
#include "libbdmpi/mpi/error.hpp"
#include "libbdmpi/mpi/status.hpp"

namespace bdmpi::mpi {

struct Comm;

class Request {
 public:
  Request() = default;
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  virtual ~Request() = default;

  // A lower bound on the messages and notifications still to come for this request alone; 0 once `finish`
  // may be called. Needs no slot.
  virtual uint64_t needed() = 0;

  // What it lacks, while `needed` is not 0.
  virtual Awaited awaited() { return {}; }

  // As in Wait.
  virtual void before_blocking() {}

  // Called once, under a slot: fills the program's buffers, and `status` unless it is null. Throws Error.
  virtual void finish(MPI_Status* status) = 0;

  // Makes the request end soon, as cancelled, if that is still possible.
  virtual void cancel() {}

  // For whoever holds a request of the program's, these stand for `needed` and `finish`: `peek` may have
  // finished it already, and kept the outcome.
  uint64_t remaining() { return outcome_ ? 0 : needed(); }
  virtual void peek(MPI_Status* status);
  void conclude(MPI_Status* status);

  std::shared_ptr<Comm> owner;  // Set while the program holds a handle to the request, if it has one.
  bool persistent = false;      // Its handle outlives its completion, after which it is not `active`.
  bool active = true;

 private:
  struct Outcome {
    MPI_Status status{};
    std::optional<Error> error;

    void report(MPI_Status* to) const;
  };

  std::unique_ptr<Outcome> outcome_;
};

}  // namespace bdmpi::mpi
