// Calls on datatypes and operations that involve no other rank.
#include "libbdmpi/api/datatypes.hpp"
#include "libbdmpi/mpi/collective/combiner.hpp"

namespace bdmpi::api::core {

void type_size(Call& /*call*/, const Datatype& type, CountOut size) {
  size.set(static_cast<int64_t>(type.size));
}

void type_get_extent(Call& /*call*/, const Datatype& type, CountOut lower_bound, CountOut extent) {
  lower_bound.set(0);
  extent.set(static_cast<int64_t>(type.extent));
}

void get_count(Call& /*call*/, const MPI_Status* status, const Datatype& type, CountOut count) {
  if (status == MPI_STATUS_IGNORE) mpi::fail(MPI_ERR_ARG, "status is MPI_STATUS_IGNORE");
  const uint64_t bytes = mpi::bytes_of_status(*status);
  if (bytes == 0) return count.set(0);
  count.set(type.size != 0 && bytes % type.size == 0 ? static_cast<int64_t>(bytes / type.size)
                                                     : MPI_UNDEFINED);
}

void reduce_local(Call& /*call*/, const Buffer& in, const Buffer& inout, const Reduction& reduction) {
  const Datatype& type = *reduction.type;
  const uint64_t total = in.bytes();
  if (total != 0 && in.base == inout.base) mpi::fail(MPI_ERR_BUFFER, "inbuf and inoutbuf are the same");
  if (type.contiguous()) return reduction.apply(in.base, inout.base, total);
  const mpi::Chunk left(total, type.size);
  const mpi::Chunk right(total, type.size);
  for (uint64_t offset = 0; offset < total; offset += left.size()) {
    const uint64_t bytes = std::min(left.size(), total - offset);
    type.pack(in.base, offset, left.data(), bytes);
    type.pack(inout.base, offset, right.data(), bytes);
    reduction.apply(left.data(), right.data(), bytes);
    type.unpack(inout.base, offset, right.data(), bytes);
  }
}

}  // namespace bdmpi::api::core
