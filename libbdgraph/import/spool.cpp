#include "libbdgraph/import/spool.hpp"

#include "libbdgraph/base/error.hpp"

namespace bdgraph {

uint64_t Scratch::append(Bytes bytes) {
  const std::lock_guard lock(mutex_);
  return appender_.append(bytes);
}

void Scratch::seal() {
  // Whole pages, since a direct read cannot go on from the middle of one.
  appender_.append(std::vector<std::byte>(-appender_.size() % kPage));
  appender_.finish();
  file_.set_direct(appender_.size() > most_cached_);
}

Bytes Scratch::read(uint64_t offset, size_t bytes, uint64_t expected_checksum, const Buffer& into) const {
  const size_t whole = page_ceiling(offset + bytes) - page_floor(offset);
  if (file_.read_at(page_floor(offset), {into.data(), whole}) < whole)
    throw Error(file_.name() + " is cut short");
  const Bytes found{into.data() + offset % kPage, bytes};
  // The file is never synced, so this is the only sign of a write that failed after it was accepted.
  if (checksum(found) != expected_checksum)
    throw Error(file_.name() + " has lost data: its disk is full or failing");
  return found;
}

void Spool::flush() {
  if (at_ != buffer_.data()) {
    const Bytes bytes{buffer_.data(), at_};
    chunks_.push_back({scratch_->append(bytes), bytes.size(), checksum(bytes)});
  }
  if (buffer_.size() == 0) buffer_ = Buffer(chunk_bytes_);
  at_ = buffer_.data();
  end_ = at_ + chunk_bytes_;
}

void Spool::close() {
  if (at_ != nullptr) flush();
  buffer_ = {};
  at_ = end_ = nullptr;
}

void Spool::Reader::read_chunk() {
  if (buffer_.size() == 0) buffer_ = Buffer(spool_->chunk_bytes_ + 3 * kPage);
  const Chunk chunk = spool_->chunks_.at(next_chunk_++);
  at_ = spool_->scratch_->read(chunk.offset, chunk.bytes, chunk.checksum, buffer_).data();
  end_ = at_ + chunk.bytes;
}

}  // namespace bdgraph
