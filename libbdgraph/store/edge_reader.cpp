#include "libbdgraph/store/edge_reader.hpp"

#include <fcntl.h>

#include <cmath>

#include "support/error.hpp"

namespace bdgraph {

EdgeReader::EdgeReader(const Store& store, Direction direction, double cached_share, int depth)
    : store_(store),
      direction_(store.stored(direction)),
      cached_share_(cached_share),
      slots_(depth),
      sparse_visits_(store.blocks().size()) {
  if (cached_share >= 1) return;
  direct_ =
      File(open(store.file().process_path().c_str(), O_RDONLY | O_DIRECT | O_CLOEXEC), store.file().name());
  if (direct_ && io_setup(depth, &context_) != 0) context_ = nullptr;
}

EdgeReader::~EdgeReader() {
  if (context_ != nullptr) io_destroy(context_);
}

bool EdgeReader::is_cached(uint32_t block) const {
  constexpr double kGoldenRatio = 0.6180339887498949;
  return context_ == nullptr || std::fmod(block * kGoldenRatio, 1) < cached_share_;
}

void EdgeReader::start(std::span<const Visit> visits, bool with_weights) {
  visits_ = visits;
  with_weights_ = with_weights;
  next_ = fetched_ = 0;
}

void EdgeReader::fetch(size_t visit) {
  const uint32_t index = visits_[visit].block;
  const Block& block = store_.blocks()[index];
  const Piece& piece = block.neighbours[direction_];
  Slot& slot = slots_[visit % slots_.size()];
  slot.state = Slot::State::kCached;
  if (piece.bytes == 0 || takes_pages(visits_[visit])) return;
  if (is_sparse(visits_[visit]) && sparse_visits_[index]++ == 0 && cached_share_ >= 1) read_around(index);
  store_.read_ahead(block.ends[direction_]);
  if (with_weights_) store_.read_ahead(store_.weights(index, direction_));
  if (is_cached(index) || piece.bytes > kLongPiece || !submit(piece, slot)) store_.read_ahead(piece);
}

// A thin frontier mostly goes on to the next blocks, where each level would otherwise wait for the disk.
void EdgeReader::read_around(uint32_t index) const {
  constexpr uint32_t kReach = 4;
  const std::span blocks = store_.linked_blocks();
  for (const uint32_t near : {index - kReach, index + kReach}) {
    if (near >= blocks.size() || store_.is_verified(blocks[near].neighbours[direction_])) continue;
    store_.read_ahead(blocks[near].ends[direction_]);
    store_.read_ahead(blocks[near].neighbours[direction_]);
  }
}

bool EdgeReader::submit(const Piece& piece, Slot& slot) {
  const uint64_t start = page_floor(piece.offset);
  const uint64_t bytes = page_ceiling(piece.offset + piece.bytes) - start;
  if (slot.buffer.size() < bytes + kOverread)
    slot.buffer = Buffer::unpaged(page_ceiling(bytes + bytes / 4 + kOverread));
  iocb* request = &slot.request;
  io_prep_pread(request, direct_.fd(), slot.buffer.data(), bytes, static_cast<long long>(start));
  request->data = &slot;
  if (io_submit(context_, 1, &request) != 1) return false;
  slot.state = Slot::State::kReading;
  return true;
}

void EdgeReader::await(const Slot& slot) {
  while (slot.state == Slot::State::kReading) {
    io_event event{};
    const int count = io_getevents(context_, 1, 1, &event, nullptr);
    if (count == -EINTR) continue;
    if (errno = -count; count != 1) fail_with_errno("cannot read " + direct_.name());
    Slot& done = *static_cast<Slot*>(event.data);
    done.result = static_cast<long>(event.res);
    done.state = Slot::State::kRead;
  }
}

Rows EdgeReader::next() {
  for (; fetched_ < std::min(visits_.size(), next_ + slots_.size()); ++fetched_) fetch(fetched_);
  const uint32_t index = visits_[next_].block;
  const Block& block = store_.blocks()[index];
  const Slot& slot = slots_[next_++ % slots_.size()];
  const Piece& piece = block.neighbours[direction_];
  await(slot);

  Bytes neighbours;
  // A file system may refuse a direct read for its alignment.
  if (slot.state == Slot::State::kCached || slot.result == -EINVAL) {
    neighbours = store_.read(piece);
  } else {
    if (errno = static_cast<int>(-slot.result); slot.result < 0)
      fail_with_errno("cannot read " + direct_.name());
    const bool is_whole = static_cast<uint64_t>(slot.result) >= piece.offset % kPage + piece.bytes;
    neighbours = {slot.buffer.data() + piece.offset % kPage, is_whole ? piece.bytes : 0};
    store_.verify(piece, neighbours);
  }
  return {block.rows, block.edges[direction_], store_.read(block.ends[direction_]), neighbours,
          with_weights_ ? store_.read(store_.weights(index, direction_)) : Bytes()};
}

}  // namespace bdgraph
