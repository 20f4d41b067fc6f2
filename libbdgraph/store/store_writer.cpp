#include "libbdgraph/store/store_writer.hpp"

namespace bdgraph {

StoreWriter::StoreWriter(const File& file, size_t buffer_bytes, uint64_t version)
    : batch_bytes_(buffer_bytes), appender_(file, buffer_bytes) {
  appender_.append(bytes_of(StoreHeader{.version = version}));
}

void StoreWriter::Batch::add(Bytes bytes, Piece& piece) {
  if (bytes.empty()) return;
  if (bytes_.size() + bytes.size() > writer_.batch_bytes_) flush();
  piece = {bytes_.size(), static_cast<uint32_t>(bytes.size()), static_cast<uint32_t>(checksum(bytes))};
  bytes_.reserve(writer_.batch_bytes_);
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  pieces_.push_back(&piece);
}

void StoreWriter::Batch::flush() {
  const std::lock_guard lock(writer_.mutex_);
  const uint64_t start = writer_.appender_.append(bytes_);
  for (Piece* piece : pieces_) piece->offset += start;
  bytes_.clear();
  pieces_.clear();
}

void StoreWriter::finish(const Summary& summary, std::span<const Block> blocks,
                         std::span<const IdPage> id_pages, std::span<const uint32_t> part_bounds) {
  appender_.append(bytes_of(uint64_t{0}).first(-appender_.size() % alignof(Summary)));
  std::vector<std::byte> catalogue;
  for (const Bytes part :
       {bytes_of(summary), contents_of(blocks), contents_of(id_pages), contents_of(part_bounds)}) {
    catalogue.insert(catalogue.end(), part.begin(), part.end());
  }
  appender_.append(bytes_of(StoreTrailer{appender_.append(catalogue), checksum(catalogue)}));
  appender_.finish();
}

}  // namespace bdgraph
