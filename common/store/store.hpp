// Where a node keeps messages and collective deposits: shared memory first, then the spill file.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "common/store/arena.hpp"
#include "common/store/ref.hpp"
#include "common/store/transit.hpp"
#include "support/units.hpp"

namespace bdmpi {

class Segment;
struct NodeConfig;

// One process's view of the store. Not thread-safe, but any number of processes work on the store at once,
// and none ever waits for another. What one process allocates, any other may retain, release and outlive.
// A full or failing disk throws std::system_error with a message fit for the user.
class MessageStore {
 public:
  static constexpr size_t kMaxRecordBytes = 256 * kKiB;

  // The size of Segment::arenas().
  static uint64_t arena_bytes(const NodeConfig& config);

  // `owner` is the slave's local index, or the number of slaves for the master.
  MessageStore(Segment& segment, int owner);
  MessageStore(const MessageStore&) = delete;
  MessageStore& operator=(const MessageStore&) = delete;
  ~MessageStore();

  uint64_t inline_limit() const { return inline_limit_; }
  uint64_t spilled_bytes() const { return spilled_; }  // By this process, so far.

  // A record with one reference, aligned to 16 bytes, with undefined contents. It is in shared memory
  // while this process has message memory left, and in the spill file after that.
  Ref allocate(size_t bytes);

  // Valid while the record lives. Ask again rather than keep the addresses of very many records: that is
  // how the store learns which part of the spill file is in use.
  void* address(Ref record) { return is_spilled(record) ? spilled_address(record) : arena_.address(record); }
  template <class T>
  T& at(Ref record) {
    return *static_cast<T*>(address(record));
  }
  void retain(Ref record, uint32_t count = 1);
  void release(Ref record);

  // A payload with one reference, with undefined contents. Above NodeConfig::inline_limit it is in the
  // transit area if that has room, and else in the spill file. Holders may write it at once, each to bytes
  // that no other is using.
  Payload create(uint64_t bytes);
  uint64_t size(Payload payload);
  std::byte* bytes_in_memory(Payload payload);  // Null if they are in the spill file.
  void write(Payload payload, uint64_t offset, const void* data, uint64_t bytes);
  void read(Payload payload, uint64_t offset, void* data, uint64_t bytes);
  void retain(Payload payload, uint32_t count = 1);
  void release(Payload payload);

  // Where a payload is in the spill file, if the page cache has room to keep it while ranks map it.
  struct Place {
    int fd;
    uint64_t offset;
  };
  std::optional<Place> place_to_map(Payload payload);
  void retain_mapped(Payload payload);
  bool spill_is_crowded() const;

  // True when this process has put so much beyond memory since the last true answer that it should let
  // the receivers run.
  bool should_yield();

  // Call before a long sleep: unmaps the spilled records' pages, so that the master can drop them. Addresses
  // stay valid. Makes no system call if no spilled record has been used since the last time.
  void rest();

 private:
  struct Spill;

  void* spilled_address(Ref record);
  std::atomic<uint32_t>& sharers(Ref record);
  bool drop_reference(Ref record);
  void free(Ref record);

  Arena arena_;
  Transit transit_;
  std::unique_ptr<Spill> spill_;
  uint64_t inline_limit_;
  uint64_t spill_memory_;
  uint64_t spilled_ = 0;
  uint64_t spilled_at_yield_ = 0;
  pid_t process_;
};

}  // namespace bdmpi
