// Brings a rank the blocks of one direction of a store, ahead of their use.
//
// A fixed share of the blocks, spread evenly, comes through the page cache and stays there. The others pass
// it by, with direct I/O: a cache that let them all in would hold none of them by the next sweep.
#pragma once

#include <libaio.h>

#include "libbdgraph/store/store.hpp"

namespace bdgraph {

struct Visit {
  uint32_t block;
  uint32_t rows = UINT32_MAX;  // How many of them will be used.
};

inline std::vector<Visit> visits_of_all(std::span<const Block> blocks) {
  std::vector<Visit> visits(blocks.size());
  for (uint32_t block = 0; block < blocks.size(); ++block) visits[block].block = block;
  return visits;
}

class EdgeReader {
 public:
  EdgeReader(const Store& store, Direction direction, double cached_share, int depth);
  EdgeReader(const EdgeReader&) = delete;
  EdgeReader& operator=(const EdgeReader&) = delete;
  ~EdgeReader();

  // Every visit must then be taken. The span must last that long.
  void start(std::span<const Visit> visits, bool with_weights = false);
  // The rows last until the next call.
  Rows next();

  // A frontier that keeps coming back for a few rows, as on a grid or a road map, moves slowly through a
  // block. Once reading it whole has cost more than that would, only the pages that are touched are read, and
  // cached.
  bool takes_pages(Visit visit) const {
    const Block& block = store_.blocks()[visit.block];
    const uint64_t pages = block.neighbours[direction_].bytes / kPage;
    if (!is_sparse(visit) || block.edges[direction_] == 0) return false;
    if (jumps_ && cached_share_ < 1) return visit.rows * kPagesAFault < pages;
    return sparse_visits_[visit.block] >= std::min<uint64_t>(visit.rows, pages);
  }
  // The rows of one list say nothing of the next, so a page that is read alone will not be used again.
  void expect_jumps() { jumps_ = true; }

 private:
  static constexpr uint64_t kPagesAFault = 32;  // What a sweep reads in the time of a row's page faults.

  struct Slot {
    enum class State { kCached, kReading, kRead } state = State::kCached;
    iocb request{};
    long result = 0;
    Buffer buffer;
  };

  bool is_sparse(Visit visit) const { return visit.rows < store_.blocks()[visit.block].rows / 16; }
  bool is_cached(uint32_t block) const;
  void fetch(size_t visit);
  void read_around(uint32_t index) const;
  bool submit(const Piece& piece, Slot& slot);
  void await(const Slot& slot);

  const Store& store_;
  const Direction direction_;
  const double cached_share_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> sparse_visits_;  // By block.
  File direct_;
  io_context_t context_ = nullptr;
  std::span<const Visit> visits_;
  bool with_weights_ = false;
  bool jumps_ = false;
  size_t next_ = 0;
  size_t fetched_ = 0;
};

}  // namespace bdgraph
