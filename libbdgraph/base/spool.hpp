// Sequences of records that are written once and then read in order. Many share one scratch file.
#pragma once

#include <algorithm>
#include <mutex>
#include <string_view>
#include <vector>

#include "libbdgraph/base/appender.hpp"
#include "support/file.hpp"

namespace bdgraph {

class Team;

// What an import may use.
struct Workspace {
  std::string folder;
  uint64_t budget = 0;
  int threads = 1;
  // For the ids in memory, and half as much for the others. If zero, half of the budget.
  uint64_t table_bytes = 0;
  const Team* team = nullptr;  // If other nodes take part.

  Workspace alone() const { return {folder, budget, threads, table_bytes}; }
  // A thread's buffers take a few MiB.
  int workers() const { return std::clamp(static_cast<int>(budget / (32 * kMiB)), 1, threads); }
  uint64_t memory_for_ids() const { return table_bytes != 0 ? table_bytes : budget / 2; }
  size_t write_buffer_bytes() const { return std::clamp(budget / 128, 64 * kKiB, 4 * kMiB); }
};

// Any thread may append until it is sealed, and read after that.
class Scratch {
 public:
  explicit Scratch(const Workspace& workspace)
      : file_(File::nameless(workspace.folder)),
        appender_(file_, workspace.write_buffer_bytes()),
        most_cached_(workspace.write_buffer_bytes()) {}

  struct Chunk {
    uint64_t offset;
    size_t bytes;
    uint64_t checksum;
  };

  Chunk append(Bytes bytes);
  void seal(bool reads_ahead = false);
  // For a reader that must not wait: the chunk comes through the page cache, until it is dropped.
  void read_ahead(const Chunk& chunk) const;
  void drop(const Chunk& chunk) const;
  // It enlarges `into` if need be. Eight more bytes can be read after those that it returns.
  Bytes read(const Chunk& chunk, Buffer& into) const;

 private:
  File file_;
  std::mutex mutex_;
  Appender appender_;
  uint64_t most_cached_;
};

// A number or a text, with one more bit.
template <class T>
struct Marked {
  T value;
  bool mark;
};

class Spool {
 public:
  // Any text of an id fits the smallest chunk.
  static constexpr size_t kLeastChunk = 8 * kKiB;

  Spool(Scratch& scratch, size_t chunk_bytes)
      : scratch_(&scratch), chunk_bytes_(std::clamp(page_floor(chunk_bytes), kLeastChunk, kMiB)) {}

  template <class T>
  void put_raw(T value) {
    std::memcpy(room(sizeof value), &value, sizeof value);
    at_ += sizeof value;
  }
  // The low `width` bytes.
  void put_narrow(uint64_t number, unsigned width) {
    std::memcpy(room(sizeof number), &number, sizeof number);
    at_ += width;
    __builtin_prefetch(at_ + 128, 1);  // The processor cannot follow hundreds of spools by itself.
  }
  void put_narrow(std::span<const uint64_t> numbers, unsigned width);
  // Takes a byte more than the number needs.
  void put(uint64_t number, bool mark = false) {
    const unsigned width = width_of(number);
    std::byte* out = room(1 + sizeof number);
    at_ += 1 + width;
    *out = static_cast<std::byte>(2 * width + (mark ? 1 : 0));
    std::memcpy(out + 1, &number, sizeof number);
  }
  void put(std::string_view text, bool mark = false) {
    room(sizeof(uint16_t) + text.size());
    put_raw<uint16_t>(2 * text.size() + (mark ? 1 : 0));
    at_ += text.copy(reinterpret_cast<char*>(at_), text.size());
  }
  void close();

  // Whole records, for a spool on another node.
  size_t chunks() const { return chunks_.size(); }
  Bytes read_chunk(size_t chunk, Buffer& into) const { return scratch_->read(chunks_.at(chunk), into); }
  void put_chunk(Bytes records) { chunks_.push_back(scratch_->append(records)); }

  // Records must be taken as they were put. A text lasts until the next call.
  class Reader {
   public:
    explicit Reader(const Spool& spool) : spool_(&spool) {}

    bool more() const { return at_ != end_ || next_chunk_ < spool_->chunks_.size(); }
    template <class T>
    T get_raw() {
      if (at_ == end_) read_chunk();
      return load<T>(std::exchange(at_, at_ + sizeof(T)));
    }
    uint64_t get_narrow(unsigned width) {
      if (at_ == end_) read_chunk();
      return load_narrow(std::exchange(at_, at_ + width), width);
    }
    void get_narrow(std::span<uint64_t> numbers, unsigned width);
    template <class T>
    Marked<T> get() {
      if constexpr (std::is_same_v<T, uint64_t>) {
        const auto head = get_raw<uint8_t>();
        return {load_narrow(std::exchange(at_, at_ + head / 2), head / 2), head % 2 == 1};
      } else {
        const auto head = get_raw<uint16_t>();
        return {T(reinterpret_cast<const char*>(std::exchange(at_, at_ + head / 2)), head / 2),
                head % 2 == 1};
      }
    }

   private:
    void read_chunk();

    const std::byte* at_ = nullptr;
    const std::byte* end_ = nullptr;
    const Spool* spool_;
    size_t next_chunk_ = 0;
    Buffer buffer_;
  };

 private:
  std::byte* room(size_t bytes) {
    if (static_cast<size_t>(end_ - at_) < bytes) flush();
    return at_;
  }
  void flush();

  std::byte* at_ = nullptr;
  std::byte* end_ = nullptr;
  Scratch* scratch_;
  size_t chunk_bytes_;
  Buffer buffer_;
  std::vector<Scratch::Chunk> chunks_;
};

// Several in one file, whose buffers take so much memory together.
struct Spools {
  Spools(const Workspace& workspace, size_t count, uint64_t memory);
  std::vector<Spool::Reader> readers() const { return std::vector<Spool::Reader>(all.begin(), all.end()); }
  void seal();

  Scratch scratch;
  std::vector<Spool> all;
};

}  // namespace bdgraph
