// A store that is open for reading. Each piece is checked against its checksum when it is first used.
#pragma once

#include "libbdgraph/store/rows.hpp"
#include "support/file.hpp"

namespace bdgraph {

// For one thread. Damage is an Error.
class Store {
 public:
  explicit Store(File file);
  // Reads nothing from a pipe.
  static bool is_store(const std::string& path);

  const File& file() const { return file_; }
  const Summary& summary() const { return *summary_; }
  const Details& details() const { return details_ != nullptr ? *details_ : old_details_; }
  uint64_t version() const { return version_; }
  bool has_loops_or_repeats() const {
    return details().simple == 0 && summary_->self_loops + details().repeats != 0;
  }
  std::span<const Block> blocks() const { return blocks_; }
  // Those whose vertices have edges.
  std::span<const Block> linked_blocks() const { return blocks_.first(linked_blocks_); }
  // Zero unless it was partitioned. Each part is a run of the linked blocks.
  int parts() const { return part_bounds_.empty() ? 0 : static_cast<int>(part_bounds_.size()) - 1; }
  std::span<const uint32_t> part_bounds() const { return part_bounds_; }
  std::span<const IdPage> id_pages() const { return id_pages_; }
  std::string text(const Piece& piece) const;
  // Equal for stores of the same graph.
  uint64_t fingerprint() const;

  // A piece must be one of the catalogue's own, not a copy. Its bytes come through the page cache.
  Bytes read(const Piece& piece) const;
  void read_ahead(const Piece& piece) const;
  // Checks a piece that the caller has read by itself.
  void verify(const Piece& piece, Bytes bytes) const;
  bool is_verified(const Piece& piece) const { return verified_[place_of(piece)]; }
  // Checks them all.
  void verify_all(Progress& progress) const;

  // Any vertex of an undirected graph has the same edges in both directions.
  Direction stored(Direction direction) const { return summary_->directed != 0 ? direction : kOut; }
  // Before version 3, in-edges had no weights.
  bool has_weights_for(Direction direction) const {
    return summary_->weighted == 0 || stored(direction) == kOut || !in_weights_.empty();
  }
  const Piece& weights(uint32_t block, Direction direction) const {
    return stored(direction) == kOut || summary_->weighted == 0 ? blocks_[block].weights : in_weights_[block];
  }
  Rows rows(const Block& block, Direction direction) const;
  std::vector<uint32_t> degrees(const Block& block, Direction direction) const;
  std::vector<Ordinal> ordinals(const Block& block) const;
  Ordinal ordinal(Index vertex) const;
  uint32_t block_of(Index vertex) const {
    uint32_t block = first_blocks_[vertex / kVerticesAHint];
    while (vertex - blocks_[block].first >= blocks_[block].rows) ++block;
    return block;
  }

  Id id(Ordinal ordinal) const;
  // As the input has it, with no quotes.
  std::string id_text(Ordinal ordinal) const;
  // Of the ordinals from `page` * kIdsInPage on.
  std::vector<Index> indices(size_t page) const;
  std::optional<Index> find(std::string_view id) const;

 private:
  static constexpr uint32_t kVerticesAHint = 256;

  size_t place_of(const Piece& piece) const;
  uint32_t ids_in(size_t page) const;
  void open_catalogue();
  std::vector<const Piece*> pieces() const;
  [[noreturn]] void fail(const std::string& cause) const;

  File file_;
  Buffer mapping_;
  uint64_t version_ = 0;
  const Summary* summary_ = nullptr;
  const Details* details_ = nullptr;
  Details old_details_;
  std::span<const Piece> in_weights_;
  std::span<const Block> blocks_;
  std::span<const IdPage> id_pages_;
  std::span<const uint32_t> part_bounds_;
  size_t linked_blocks_ = 0;
  std::vector<uint32_t> first_blocks_;
  mutable std::vector<bool> verified_;
  mutable std::optional<uint64_t> fingerprint_;
};

}  // namespace bdgraph
