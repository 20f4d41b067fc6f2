// Writes a store: its pieces in any order, and then the catalogue that finds them.
#pragma once

#include <mutex>
#include <vector>

#include "libbdgraph/base/file.hpp"
#include "libbdgraph/store/format.hpp"

namespace bdgraph {

class StoreWriter {
 public:
  StoreWriter(const File& file, size_t buffer_bytes, uint64_t version = kStoreVersion);

  // Keeps pieces of one kind together in the file, so that a sweep over them seldom seeks. Each thread may
  // have batches of its own.
  class Batch {
   public:
    explicit Batch(StoreWriter& writer) : writer_(writer) {}
    // `piece` must stay where it is until the next flush, when it is complete.
    void add(Bytes bytes, Piece& piece);
    void flush();

   private:
    StoreWriter& writer_;
    std::vector<std::byte> bytes_;
    std::vector<Piece*> pieces_;
  };

  void finish(const Summary& summary, std::span<const Block> blocks, std::span<const IdPage> id_pages,
              std::span<const uint32_t> part_bounds = {});

 private:
  const size_t batch_bytes_;
  std::mutex mutex_;
  Appender appender_;
};

}  // namespace bdgraph
