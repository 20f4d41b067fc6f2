// Names for things in a node's store that mean the same in every process of the node.
#pragma once

#include <cstdint>

namespace bdmpi {

// A record: a small block that can be addressed. Ref{} names none.
enum class Ref : uint64_t {};

// A payload: bytes of any length, copied in and out. Payload{} names none.
enum class Payload : uint64_t {};

}  // namespace bdmpi
