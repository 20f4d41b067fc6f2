// Constants that the header of MPICH 4.0 lacks, with MPICH 5's values where it has any.
#pragma once

#include <mpi.h>

#include <cstdint>

namespace bdmpi::mpi {

inline constexpr MPI_Datatype kLogical1 = 0x4c000147;
inline constexpr MPI_Datatype kLogical2 = 0x4c000248;
inline constexpr MPI_Datatype kLogical4 = 0x4c000449;
inline constexpr MPI_Datatype kLogical8 = 0x4c00084a;
inline constexpr MPI_Datatype kReal2 = 0x4c000226;
inline constexpr MPI_Datatype kTwoComplex = 0x4c001024;
inline constexpr MPI_Datatype kTwoDoubleComplex = 0x4c002025;

// These name no type here.
inline constexpr MPI_Datatype kLogical16 = 0x4c00104b;
inline constexpr MPI_Datatype kInteger16 = 0x4c001032;
inline constexpr MPI_Datatype kComplex4 = 0x4c00042e;

inline constexpr int kErrErrhandler = 80;
inline constexpr int kErrAbi = 81;

// In 4.0 this is MPIX_COMM_TYPE_NEIGHBORHOOD, whose callers give no level and so get no communicator.
inline constexpr int kResourceGuided = 4;

inline constexpr intptr_t kBufferAutomatic = -2;

// Every send is buffered, and so complete at once: all share this handle.
inline constexpr MPI_Request kSentRequest = 0x6c000001;

}  // namespace bdmpi::mpi
