#include "bdmprun/link/router.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "common/store/envelope.hpp"

namespace bdmpi {
namespace {

using std::chrono::microseconds;

// The work of one step, in each direction.
constexpr int kStepFrames = 64;
constexpr uint64_t kStepBytes = 2 * kMiB;
constexpr int kStepMessages = 8192;

// MPICH moves data only while it is polled, and shows no progress within a frame.
constexpr Duration kTransferPatience = microseconds(500);
constexpr Duration kShortestPause = microseconds(50);
constexpr Duration kLongestPause = microseconds(1000);

}  // namespace

Router::Router(Link& link, Segment& segment, Store& store, uint64_t chunk_bytes, NoteHandler on_note)
    : link_(link),
      segment_(segment),
      store_(store),
      chunk_bytes_(std::clamp(chunk_bytes, kKiB, 64 * kMiB)),
      on_note_(std::move(on_note)),
      credit_(link.nodes(), chunk_bytes_),
      peers_(static_cast<size_t>(link.nodes())) {}

void Router::send_note(int node, std::string_view note) {
  if (node < 0 || node >= link_.nodes() || node == link_.node()) {
    throw std::invalid_argument("a note for node " + std::to_string(node) + ", which is not another master");
  }
  do {
    const std::string_view part = note.substr(0, chunk_bytes_ - kFrameHeaderBytes);
    note.remove_prefix(part.size());
    FrameWriter writer;
    writer.add_text(std::as_bytes(std::span(part)));
    send(node, FrameKind::kNote, !note.empty(), std::move(writer));
  } while (!note.empty());
  last_work_ = Clock::now();
}

Duration Router::step() {
  const bool received = receive_frames();
  const bool drained = drain_outbox();
  const bool sent = send_data();
  return pause(received || drained || sent);
}

bool Router::flushed() { return segment_.node().outbox.drained() && backlog_.empty() && !link_.sending(); }

void Router::abandon() {
  abandoned_ = true;
  backlog_.clear();
  arriving_ = 0;
  for (Peer& peer : peers_) {
    while (peer.first != Ref{}) release_message(store_, dequeue(peer));
    if (peer.arriving != Ref{}) release_message(store_, std::exchange(peer.arriving, Ref{}));
  }
}

bool Router::receive_frames() {
  int frames = 0;
  for (uint64_t bytes = 0; frames < kStepFrames && bytes < kStepBytes; ++frames) {
    const std::optional<Frame> frame = link_.receive();
    if (!frame) break;
    bytes += frame->bytes.size();
    try {
      accept(*frame);
    } catch (const MalformedFrame& fault) {
      throw MalformedFrame("node " + std::to_string(frame->node) + " sent a malformed frame: " +
                           fault.what() + "; use the same release and options on all nodes");
    }
  }
  return frames > 0;
}

void Router::accept(const Frame& frame) {
  Peer& peer = peers_.at(frame.node);
  FrameDecoder decoder(frame.bytes);
  const FrameHeader& header = decoder.header();
  credit_.received(frame.node, header, frame.bytes.size());
  // Before the store is touched, so that the peer can finish its sends even if our disk is full.
  if (credit_.update_due(frame.node, peer.first == Ref{})) send(frame.node, FrameKind::kCredit, false, {});

  if (header.kind == FrameKind::kNote) {
    peer.note.append(reinterpret_cast<const char*>(decoder.text().data()), decoder.text().size());
    if (!header.more) on_note_(frame.node, std::exchange(peer.note, {}));
  } else if (!abandoned_) {
    while (const std::optional<Piece> piece = decoder.next_piece()) accept(peer, *piece);
  }
}

void Router::accept(Peer& peer, const Piece& piece) {
  if (piece.opens) {
    if (peer.arriving != Ref{}) throw MalformedFrame("a message begins inside another");
    const NodeConfig& config = segment_.config();
    const int rank = piece.opens->destination;
    if (rank < config.first_rank() || rank >= config.first_rank() + config.slaves()) {
      throw MalformedFrame("rank " + std::to_string(rank) + " is not on this node");
    }
    peer.arriving = make_message(store_, *piece.opens);
    peer.arrived_bytes = 0;
    ++arriving_;
  } else if (peer.arriving == Ref{}) {
    throw MalformedFrame("a piece continues nothing");
  }

  const uint64_t missing = store_.at<Envelope>(peer.arriving).header.bytes - peer.arrived_bytes;
  if (piece.bytes.size() > missing) throw MalformedFrame("a piece is longer than its message");
  write_message(store_, peer.arriving, peer.arrived_bytes, piece.bytes.data(), piece.bytes.size());
  peer.arrived_bytes += piece.bytes.size();
  if (piece.bytes.size() < missing) return;
  --arriving_;
  segment_.post(store_, std::exchange(peer.arriving, Ref{}));
}

bool Router::drain_outbox() {
  int messages = 0;
  for (; messages < kStepMessages; ++messages) {
    const Ref message = segment_.node().outbox.pop(store_);
    if (message == Ref{}) break;
    if (abandoned_) {
      release_message(store_, message);
    } else {
      enqueue(message);
    }
  }
  return messages > 0;
}

void Router::enqueue(Ref message) {
  auto& envelope = store_.at<Envelope>(message);
  const JobShape& shape = segment_.config().shape;
  const int rank = envelope.header.destination;
  if (rank < 0 || rank >= shape.ranks) {
    release_message(store_, message);
    throw std::runtime_error("a message is addressed to rank " + std::to_string(rank) + " of " +
                             std::to_string(shape.ranks));
  }
  envelope.next_unmatched = Ref{};
  const int node = shape.node_of(rank);
  Peer& peer = peers_[node];
  if (peer.first == Ref{}) {
    peer.first = message;
    backlog_.push_back(node);
  } else {
    store_.at<Envelope>(peer.last).next_unmatched = message;
  }
  peer.last = message;
}

Ref Router::dequeue(Peer& peer) {
  peer.sent_bytes = 0;
  return std::exchange(peer.first, store_.at<Envelope>(peer.first).next_unmatched);
}

// One frame for each node in turn. Those that this step does not reach come first in the next.
bool Router::send_data() {
  uint64_t bytes = 0;
  auto next = backlog_.begin();
  for (; next != backlog_.end() && bytes < kStepBytes; ++next) {
    const uint64_t limit = credit_.allowance(*next);
    if (limit == 0) continue;
    Peer& peer = peers_[*next];
    FrameWriter writer;
    while (peer.first != Ref{} && pack(peer, writer, limit)) release_message(store_, dequeue(peer));
    bytes += writer.size();
    credit_.sent(*next, writer.size());
    send(*next, FrameKind::kData, peer.first != Ref{}, std::move(writer));
  }
  std::rotate(backlog_.begin(), next, backlog_.end());
  std::erase_if(backlog_, [this](int node) { return peers_[node].first == Ref{}; });
  return bytes > 0;
}

// Adds what fits of the peer's first message, and tells whether that finished it.
bool Router::pack(Peer& peer, FrameWriter& writer, uint64_t limit) {
  const MessageHeader header = store_.at<Envelope>(peer.first).header;
  const bool opens = peer.sent_bytes == 0;
  const uint64_t used = writer.size() + kPieceHeaderBytes + (opens ? kMessageHeaderBytes : 0);
  if (used >= limit) return false;

  const uint64_t left = header.bytes - peer.sent_bytes;
  uint64_t bytes = std::min(left, limit - used);
  // A cut within a page would have the receiver write that page twice.
  if (bytes < left && bytes > 4 * kPageBytes) bytes -= (peer.sent_bytes + bytes) % kPageBytes;
  std::byte* data = writer.add_piece(opens ? &header : nullptr, static_cast<uint32_t>(bytes));
  read_message(store_, peer.first, peer.sent_bytes, data, bytes);
  peer.sent_bytes += bytes;
  return bytes == left;
}

void Router::send(int node, FrameKind kind, bool more, FrameWriter writer) {
  const CreditUpdate update = credit_.take_update(node, peers_[node].first == Ref{});
  link_.send({node, std::move(writer).finish({kind, more, update})});
}

Duration Router::pause(bool worked) {
  const bool in_transfer = link_.sending() || !backlog_.empty() || arriving_ > 0;
  const Instant now = Clock::now();
  if (worked) last_work_ = now;
  const Duration idle = now - last_work_;
  if (worked || (in_transfer && idle < kTransferPatience)) return Duration::zero();
  const Duration pause = std::clamp(idle / 8, kShortestPause, kLongestPause);
  if (pause == kLongestPause) store_.rest();
  return pause;
}

}  // namespace bdmpi
