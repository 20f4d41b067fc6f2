// Where a node keeps messages and collective deposits: shared memory first, then the spill file.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/store/ref.hpp"
#include "common/units.hpp"

namespace bdmpi {

class Segment;
struct NodeConfig;

// One process's view of the store. Not thread-safe, but any number of processes work on the store at once,
// and none ever waits for another. What one process allocates, any other may retain, release and outlive.
// A full or failing disk throws std::system_error with a message fit for the user.
class Store {
 public:
  static constexpr size_t kMaxRecordBytes = 256 * kKiB;

  // The size of Segment::arenas().
  static uint64_t arena_bytes(const NodeConfig& config);

  // `owner` is the slave's local index, or the number of slaves for the master.
  Store(Segment& segment, int owner);

  // A record with one reference, aligned to 16 bytes, with undefined contents. It is in shared memory
  // while this process has message memory left, and in the spill file after that.
  Ref allocate(size_t bytes);
  void* address(Ref record);
  template <class T>
  T& at(Ref record) {
    return *static_cast<T*>(address(record));
  }
  void retain(Ref record, uint32_t count = 1);
  void release(Ref record);

  // A payload with one reference, with undefined contents. Above NodeConfig::inline_limit it is in the
  // spill file. Whoever holds its only reference may overwrite it.
  Payload create(uint64_t bytes);
  uint64_t size(Payload payload);
  void write(Payload payload, uint64_t offset, const void* data, uint64_t bytes);
  void read(Payload payload, uint64_t offset, void* data, uint64_t bytes);
  void retain(Payload payload, uint32_t count = 1);
  void release(Payload payload);

  // True when this process has put so much beyond memory since the last true answer that it should let
  // the receivers run.
  bool should_yield();
};

}  // namespace bdmpi
