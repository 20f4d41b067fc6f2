// The fields of an MPI_Status.
#pragma once

#include <mpi.h>

#include <cstdint>

namespace bdmpi::mpi {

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
