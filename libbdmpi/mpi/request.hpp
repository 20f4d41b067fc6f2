// An operation that has been started, and the status that it ends with.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <optional>

#include "libbdmpi/mpi/awaited.hpp"
#include "libbdmpi/mpi/error.hpp"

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

// Leaves MPI_ERROR alone, as calls that complete one request must. The byte count is in MPICH's layout.
inline void set_status(MPI_Status* status, int source, int tag, uint64_t bytes) {
  if (status == nullptr) return;
  status->MPI_SOURCE = source;
  status->MPI_TAG = tag;
  status->count_lo = static_cast<int>(bytes);
  status->count_hi_and_cancelled = static_cast<int>(bytes >> 32U << 1U);
}

inline void set_empty_status(MPI_Status* status) { set_status(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0); }

// Of a null or inactive request.
inline void set_idle_status(MPI_Status* status) {
  set_empty_status(status);
  if (status != nullptr) status->MPI_ERROR = MPI_SUCCESS;
}

inline void copy_status(MPI_Status* status, const MPI_Status& from) {
  if (status == nullptr) return;
  const int error = status->MPI_ERROR;
  *status = from;
  status->MPI_ERROR = error;
}

inline void set_cancelled(MPI_Status* status, bool cancelled) {
  if (status != nullptr)
    status->count_hi_and_cancelled = (status->count_hi_and_cancelled & ~1) | (cancelled ? 1 : 0);
}

inline bool is_cancelled(const MPI_Status& status) { return (status.count_hi_and_cancelled & 1) != 0; }

inline uint64_t bytes_of_status(const MPI_Status& status) {
  return uint64_t{static_cast<uint32_t>(status.count_hi_and_cancelled)} >> 1U << 32U |
         static_cast<uint32_t>(status.count_lo);
}

}  // namespace bdmpi::mpi
