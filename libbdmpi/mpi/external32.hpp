// The standard's portable representation: big-endian, unpadded, with fixed sizes. Both calls stream.
#pragma once

#include "libbdmpi/mpi/buffer.hpp"

namespace bdmpi::mpi {

// Passes the converted data to sink(data, bytes), in order.
void to_external32(const Buffer& from, FunctionRef<void(const std::byte*, uint64_t)> sink);

// Fills the buffer from source(data, bytes), which returns fewer bytes at its end. Returns the packed bytes
// that were filled.
uint64_t from_external32(const Buffer& into, FunctionRef<uint64_t(std::byte*, uint64_t)> source);

}  // namespace bdmpi::mpi
