#include "libbdgraph/base/spool.hpp"

#include <fcntl.h>

#include "support/error.hpp"

namespace bdgraph {

Scratch::Chunk Scratch::append(Bytes bytes) {
  const uint64_t sum = checksum(bytes);
  const std::lock_guard lock(mutex_);
  return {appender_.append(bytes), bytes.size(), sum};
}

void Scratch::seal(bool reads_ahead) {
  // Whole pages, since a direct read cannot go on from the middle of one.
  appender_.append(std::vector<std::byte>(-appender_.size() % kPage));
  appender_.finish();
  file_.set_direct(!reads_ahead && appender_.size() > most_cached_);
  if (reads_ahead) posix_fadvise(file_.fd(), 0, 0, POSIX_FADV_RANDOM);
}

void Scratch::read_ahead(const Chunk& chunk) const { file_.read_ahead(chunk.offset, chunk.bytes); }

void Scratch::drop(const Chunk& chunk) const {
  const uint64_t start = page_floor(chunk.offset);
  posix_fadvise(file_.fd(), static_cast<off_t>(start),
                static_cast<off_t>(page_ceiling(chunk.offset + chunk.bytes) - start), POSIX_FADV_DONTNEED);
}

Bytes Scratch::read(const Chunk& chunk, Buffer& into) const {
  const auto [offset, bytes, expected_checksum] = chunk;
  if (into.size() < bytes + 3 * kPage) into = Buffer(page_ceiling(bytes) + 4 * kPage);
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
  if (at_ != buffer_.data()) chunks_.push_back(scratch_->append({buffer_.data(), at_}));
  if (buffer_.size() == 0) buffer_ = Buffer(chunk_bytes_);
  at_ = buffer_.data();
  end_ = at_ + chunk_bytes_;
}

void Spool::put_narrow(std::span<const uint64_t> numbers, unsigned width) {
  while (!numbers.empty()) {
    std::byte* out = room(sizeof(uint64_t));
    const size_t count = std::min(numbers.size(), (end_ - out - sizeof(uint64_t)) / width + 1);
    for (const uint64_t number : numbers.first(count)) std::memcpy(out, &number, sizeof number), out += width;
    at_ = out;
    numbers = numbers.subspan(count);
  }
}

void Spool::close() {
  if (at_ != nullptr) flush();
  buffer_ = {};
  at_ = end_ = nullptr;
}

void Spool::Reader::read_chunk() {
  const Bytes bytes = spool_->read_chunk(next_chunk_++, buffer_);
  at_ = bytes.data();
  end_ = at_ + bytes.size();
}

void Spool::Reader::get_narrow(std::span<uint64_t> numbers, unsigned width) {
  while (!numbers.empty()) {
    if (at_ == end_) read_chunk();
    const size_t count = std::min<size_t>(numbers.size(), (end_ - at_) / width);
    const std::byte* const in = std::exchange(at_, at_ + count * width);
    for (size_t i = 0; i < count; ++i) numbers[i] = load_narrow(in + i * width, width);
    numbers = numbers.subspan(count);
  }
}

Spools::Spools(const Workspace& workspace, size_t count, uint64_t memory) : scratch(workspace) {
  for (size_t i = 0; i < count; ++i) all.emplace_back(scratch, memory / count);
}

void Spools::seal() {
  for (Spool& spool : all) spool.close();
  scratch.seal();
}

}  // namespace bdgraph
