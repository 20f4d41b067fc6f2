// Writes a store: its pieces in any order, and then the catalogue that finds them.
#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "libbdgraph/base/appender.hpp"
#include "libbdgraph/store/store.hpp"
#include "support/file.hpp"

namespace bdgraph {

struct Catalogue {
  // Takes over all that `store` says of its graph, and none of its pieces.
  void describe_as(const Store& store);

  Summary summary;
  Details details;
  std::vector<Block> blocks;
  std::vector<Piece> in_weights;  // By block.
  std::vector<IdPage> id_pages;
  std::vector<uint32_t> part_bounds;  // They count only if `details` has parts.

  // The texts of the pieces that have these names.
  std::string origin;
  std::string first_negative;
  std::string reading;
  std::string doubt;

  bool sums_repeats = false;  // They are then written as one edge.
};

class StoreWriter {
 public:
  StoreWriter(const File& file, size_t buffer_bytes);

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

  // Writes the piece whose parts `produce` passes to its argument.
  using Append = std::function<void(Bytes)>;
  Piece add_in_parts(const std::function<void(const Append&)>& produce);

  void finish(Catalogue& catalogue);
  // Instead of that, for a file whose pieces are to go into another.
  void close() { appender_.finish(); }

 private:
  const size_t batch_bytes_;
  std::mutex mutex_;
  Appender appender_;
};

}  // namespace bdgraph
