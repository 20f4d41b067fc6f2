// Read-only data in a nameless file, swept again and again in the same order, as fast as a disk allows.
//
// I/O is direct and asynchronous, into huge pages. The store reads a few chunks ahead, also across the end of
// a sweep. All memory that the program has not used holds chunks for good, and these are spread evenly over
// the sweep, so that the disk works on while they are computed on.
#pragma once

#include <libaio.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

// Zeroed memory on huge pages, all of it resident.
class Memory {
 public:
  Memory() = default;
  explicit Memory(size_t bytes);
  Memory(const Memory&) = delete;
  Memory& operator=(Memory&& other) noexcept;
  ~Memory();

  template <class T = char>
  T* as() const {
    return static_cast<T*>(start_);
  }

 private:
  void* start_ = nullptr;
  size_t bytes_ = 0;
};

// Failures are thrown as std::runtime_error.
class ChunkStore {
 public:
  // `budget` is for the whole process.
  ChunkStore(const std::string& folder, uint64_t budget);
  ChunkStore(const ChunkStore&) = delete;
  ~ChunkStore();

  // A good size for a chunk, for a program that can choose.
  size_t chunk_bytes() const;

  void append(const void* data, size_t bytes);
  void end_chunk();

  // Ends the writing. Call it once the program has touched all the memory that it needs.
  void start_reading(bool cache = true);
  size_t chunk_count() const { return chunks_.size(); }

  // The next chunk, and after the last the first again. It is valid until the next call.
  template <class T>
  std::span<const T> next() {
    const std::span<const char> bytes = next_bytes();
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

 private:
  struct Chunk {
    uint64_t offset;
    size_t bytes;
    char* cached = nullptr;
  };
  struct Transfer {
    iocb request{};
    bool active = false;
  };

  std::span<const char> next_bytes();
  void write_staged();
  void fill_cache(uint64_t room);
  void read_ahead();
  char* buffer(uint64_t turn) const { return ring_.as() + turn % transfers_.size() * buffer_bytes_; }
  Transfer& transfer(uint64_t turn) { return transfers_[turn % transfers_.size()]; }
  void submit(Transfer& transfer);
  void await(Transfer& transfer);
  [[noreturn]] void fail(const char* action, int error) const;

  std::string folder_;
  uint64_t budget_;
  int file_ = -1;
  io_context_t context_ = nullptr;
  std::vector<Chunk> chunks_;
  Memory cache_;

  // Buffers and their transfers are used in turn.
  Memory ring_;
  size_t buffer_bytes_;
  std::vector<Transfer> transfers_;
  uint64_t submitted_ = 0;
  uint64_t consumed_ = 0;

  uint64_t written_ = 0;
  size_t staged_ = 0;
  uint64_t chunk_start_ = 0;

  std::vector<size_t> streamed_;  // The chunks that are not cached.
  size_t position_ = 0;
};
