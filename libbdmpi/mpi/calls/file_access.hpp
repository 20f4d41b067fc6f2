// The core functions of api/generator/table/file_access.py.
#pragma once

#include "libbdmpi/mpi/calls/files.hpp"

namespace bdmpi::calls {

// The form of an access is a sum of these. With none it is an independent read at the rank's own pointer.
enum Access : int { kWrite = 1, kAtOffset = 2, kShared = 4, kCollective = 8 };

namespace check {

// Null for MPI_STATUS_IGNORE, and for NULL, which MPICH's file calls take too.
inline MPI_Status* file_status(Call& /*call*/, Arg<MPI_Status*> status) {
  return status.value == MPI_STATUS_IGNORE ? nullptr : status.value;
}

}  // namespace check

namespace core {

// `offset` counts only with kAtOffset.
void file_access(Call& call, File& file, int form, int64_t offset, const Buffer& buffer, MPI_Status* status);
void file_start(Call& call, File& file, int form, int64_t offset, const Buffer& buffer, MPI_Request* request);
void file_begin(Call& call, File& file, int form, int64_t offset, const Buffer& buffer);
void file_end(Call& call, File& file, int form, MPI_Status* status);

void file_seek(Call& call, File& file, int64_t offset, int whence);
void file_seek_shared(Call& call, File& file, int64_t offset, int whence);
void file_get_position(Call& call, File& file, MPI_Offset* offset);
void file_get_position_shared(Call& call, File& file, MPI_Offset* offset);
void file_get_byte_offset(Call& call, File& file, int64_t offset, MPI_Offset* displacement);

}  // namespace core
}  // namespace bdmpi::calls
