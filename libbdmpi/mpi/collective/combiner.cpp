#include "libbdmpi/mpi/collective/combiner.hpp"

#include "libbdmpi/mpi/error.hpp"

namespace bdmpi::mpi {
namespace {

void copy_out(const Partial& partial, uint64_t offset, std::byte* to, uint64_t bytes) {
  if (partial.buffer != nullptr) {
    partial.buffer->type->pack(partial.buffer->base, offset, to, bytes);
  } else {
    partial.blob.read(offset, to, bytes);
  }
}

void copy(const Blob& from, uint64_t from_offset, Blob& to, uint64_t to_offset, uint64_t total) {
  const Chunk chunk(total);
  for (uint64_t at = 0; at < total; at += chunk.size()) {
    const uint64_t bytes = std::min(chunk.size(), total - at);
    from.read(from_offset + at, chunk.data(), bytes);
    to.write(to_offset + at, chunk.data(), bytes);
  }
}

}  // namespace

Blob slice(MessageStore& store, const Blob& whole, uint64_t offset, uint64_t bytes) {
  Blob result(store, bytes);
  copy(whole, offset, result, 0, bytes);
  return result;
}

Blob concatenate(MessageStore& store, std::vector<Blob> parts) {
  if (parts.size() == 1) return std::move(parts.front());
  uint64_t total = 0;
  for (const Blob& part : parts) total += part.size();
  Blob result(store, total);
  uint64_t offset = 0;
  for (Blob& part : parts) {
    copy(part, 0, result, offset, part.size());
    offset += part.size();
    part = {};
  }
  return result;
}

Blob Combiner::combine(Partial left, Partial right) {
  const uint64_t total = left.size();
  if (right.size() != total) {
    fail(MPI_ERR_TRUNCATE, "count and datatype make ", total, " bytes on one rank and ", right.size(),
         " on another");
  }
  Blob& result = right.buffer == nullptr ? right.blob : left.blob;
  const Chunk left_chunk(total, reduction_.unit());
  const Chunk right_chunk(total, reduction_.unit());
  for (uint64_t offset = 0; offset < total; offset += left_chunk.size()) {
    const uint64_t bytes = std::min(left_chunk.size(), total - offset);
    copy_out(left, offset, left_chunk.data(), bytes);
    copy_out(right, offset, right_chunk.data(), bytes);
    reduction_.apply(left_chunk.data(), right_chunk.data(), bytes);
    result.write(offset, right_chunk.data(), bytes);
  }
  return std::move(result);
}

// Each pair of siblings has its flag in the seat where the right one begins. A member stores its partial
// before it sets the flag, so whoever finds the flag set owns both partials.
std::optional<Blob> Combiner::climb(Meeting& meeting, int index, int members, Partial own) {
  for (int width = 1; width < members; width *= 2) {
    const int left = index - index % (2 * width);
    const int right = left + width;
    if (right >= members) continue;
    std::atomic<bool>& half_ready = meeting.seat(right).half_ready;
    if (!half_ready.load()) {
      meeting.seat(index).partial = std::exchange(own, {}).stored(store_).leak();
      if (!half_ready.exchange(true)) return std::nullopt;
      own = {Blob(store_, meeting.seat(index).partial)};
    }
    Partial sibling{Blob(store_, meeting.seat(index == left ? right : left).partial)};
    if (index != left) std::swap(own, sibling);
    own = {combine(std::move(own), std::move(sibling))};
    index = left;
  }
  return std::move(own).stored(store_);
}

Blob Combiner::fold(std::vector<Blob> parts) {
  Blob result = std::move(parts.front());
  for (size_t i = 1; i < parts.size(); ++i) result = combine({std::move(result)}, {std::move(parts[i])});
  return result;
}

}  // namespace bdmpi::mpi
