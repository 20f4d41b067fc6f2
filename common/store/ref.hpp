// Names for things in a node's store that mean the same in every process of the node.
#pragma once

#include <cstdint>

namespace bdmpi {

// A record: a small block that can be addressed. Ref{} names none.
enum class Ref : uint64_t {};

// Set in the Ref of a record that is in the spill file.
inline constexpr uint64_t kSpilledBit = uint64_t{1} << 63;
constexpr bool is_spilled(Ref record) { return (static_cast<uint64_t>(record) & kSpilledBit) != 0; }

// A payload: bytes of any length, copied in and out. Payload{} names none.
enum class Payload : uint64_t {};

}  // namespace bdmpi
