#include "bdmprun/link/router.hpp"

#include <sched.h>

#include <algorithm>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "common/store/envelope.hpp"

namespace bdmpi {
namespace {

using std::chrono::microseconds;

// The work of one step, in each direction.
constexpr int kStepFrames = 64;
constexpr uint64_t kStepBytes = 2 * kMiB;
constexpr int kStepMessages = 8192;

// A shorter piece is cheaper to copy into a frame than to send as a body.
constexpr uint64_t kLeastBodyBytes = 32 * kKiB;

// MPICH moves data only while it is polled, and shows no progress within a frame.
constexpr Duration kTransferPatience = microseconds(500);
constexpr Duration kShortestPause = microseconds(50);
constexpr Duration kLongestPause = microseconds(1000);

}  // namespace

Router::Router(Link& link, Segment& segment, MessageStore& store, uint64_t chunk_bytes, NoteHandler on_note)
    : link_(link),
      segment_(segment),
      store_(store),
      chunk_bytes_(std::clamp(chunk_bytes, kKiB, 64 * kMiB)),
      on_note_(std::move(on_note)),
      credit_(link.nodes(), chunk_bytes_),
      peers_(static_cast<size_t>(link.nodes())) {
  traffic_.bytes_to.resize(peers_.size());
}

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
  const bool finished = finish_bodies();
  const bool drained = drain_outbox();
  const bool sent = send_data();
  return pause(received || finished || drained || sent);
}

bool Router::flushed() {
  return segment_.node().outbox.drained() && backlog_.empty() && with_bodies_.empty() && !link_.sending();
}

void Router::abandon() {
  abandoned_ = true;
  backlog_.clear();
  arriving_ = 0;
  for (Peer& peer : peers_) {
    while (peer.first != Ref{}) retire(dequeue(peer));
    // Bodies may still be landing in the unfinished message, so it goes after them.
    const Ref unfinished = std::exchange(peer.arriving, Ref{});
    if (unfinished == Ref{}) continue;
    if (peer.landings.empty()) {
      release_message(store_, unfinished);
    } else {
      peer.landings.push_back({unfinished, true, 0, 0, {}});
    }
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
  if (header.kind == FrameKind::kData || header.kind == FrameKind::kBulk) ++traffic_.frames_received;
  if (header.kind == FrameKind::kBulk) {
    const Piece piece = decoder.next_piece().value_or(Piece{});
    credit_.received(frame.node, header, piece.length);
    if (abandoned_) return await_body(frame.node, {Ref{}, false, 0, piece.length, {}});
    return accept(frame.node, piece);
  }

  const uint64_t data_bytes = header.kind == FrameKind::kData ? frame.bytes.size() : 0;
  credit_.received(frame.node, header, data_bytes);
  // Before the store is touched, so that the peer can finish its sends even if our disk is full.
  credit_.consumed(frame.node, data_bytes);
  report_credit(frame.node);

  if (header.kind == FrameKind::kNote) {
    peer.note.append(reinterpret_cast<const char*>(decoder.text().data()), decoder.text().size());
    if (!header.more) on_note_(frame.node, std::exchange(peer.note, {}));
  } else if (!abandoned_) {
    while (const std::optional<Piece> piece = decoder.next_piece()) accept(frame.node, *piece);
  }
}

void Router::accept(int node, const Piece& piece) {
  Peer& peer = peers_[node];
  const bool is_body = piece.bytes.size() != piece.length;
  try {
    if (piece.opens) open_message(peer, *piece.opens);
  } catch (const std::system_error&) {
    if (is_body) await_body(node, {Ref{}, false, 0, piece.length, {}});
    throw;
  }
  if (peer.arriving == Ref{}) throw MalformedFrame("a piece continues nothing");

  const uint64_t missing = store_.at<Envelope>(peer.arriving).header.bytes - peer.arrived_bytes;
  if (piece.length > missing) throw MalformedFrame("a piece is longer than its message");
  write_message(store_, peer.arriving, peer.arrived_bytes, piece.bytes.data(), piece.bytes.size());
  Landing landing{peer.arriving, piece.length == missing, peer.arrived_bytes, is_body ? piece.length : 0, {}};
  peer.arrived_bytes += piece.length;
  if (landing.is_last) {
    --arriving_;
    peer.arriving = Ref{};
  }
  if (is_body) return await_body(node, std::move(landing));
  if (!landing.is_last) return;
  if (peer.landings.empty()) return deliver(landing.message);
  peer.landings.push_back(std::move(landing));
}

void Router::open_message(Peer& peer, const MessageHeader& header) {
  if (peer.arriving != Ref{}) throw MalformedFrame("a message begins inside another");
  const NodeConfig& config = segment_.config();
  const int rank = header.destination;
  if (rank < config.first_rank() || rank >= config.first_rank() + config.slaves()) {
    throw MalformedFrame("rank " + std::to_string(rank) + " is not on this node");
  }
  peer.arriving = make_message(store_, header);
  peer.arrived_bytes = 0;
  ++arriving_;
}

void Router::await_body(int node, Landing landing) {
  const Payload payload = landing.message == Ref{} ? Payload{} : store_.at<Envelope>(landing.message).payload;
  std::byte* bytes = payload == Payload{} ? nullptr : store_.bytes_in_memory(payload);
  if (bytes == nullptr) landing.staging.resize(landing.body_bytes);
  Landing& kept = peers_[node].landings.emplace_back(std::move(landing));
  if (std::ranges::find(with_bodies_, node) == with_bodies_.end()) with_bodies_.push_back(node);
  link_.receive_body(node, {bytes == nullptr ? kept.staging.data() : bytes + kept.offset, kept.body_bytes});
}

bool Router::finish_bodies() {
  bool any = false;
  for (const int node : with_bodies_) {
    Peer& peer = peers_[node];
    for (; !peer.departures.empty() && link_.body_sent(node); any = true) {
      const Departure departure = peer.departures.front();
      peer.departures.pop_front();
      store_.release(departure.payload);
      if (departure.ends) segment_.sent(*departure.ends);
    }
    for (; !peer.landings.empty() && (peer.landings.front().body_bytes == 0 || link_.body_received(node));
         any = true) {
      const Landing landing = std::move(peer.landings.front());
      peer.landings.pop_front();
      land(node, landing);
    }
  }
  std::erase_if(with_bodies_, [this](int node) {
    return peers_[node].departures.empty() && peers_[node].landings.empty();
  });
  return any;
}

void Router::land(int node, const Landing& landing) {
  credit_.consumed(node, landing.body_bytes);
  report_credit(node);
  if (abandoned_) {
    if (landing.is_last) release_message(store_, landing.message);
  } else if (landing.message != Ref{}) {
    write_message(store_, landing.message, landing.offset, landing.staging.data(), landing.staging.size());
    if (landing.is_last) deliver(landing.message);
  }
}

void Router::report_credit(int node) {
  if (credit_.update_due(node, peers_[node].first == Ref{})) send(node, FrameKind::kCredit, false, {});
}

void Router::deliver(Ref message) {
  ++traffic_.messages_received;
  segment_.post(store_, message);
}

void Router::retire(Ref message) {
  const MessageHeader header = store_.at<Envelope>(message).header;
  release_message(store_, message);
  segment_.sent(header);
}

bool Router::drain_outbox() {
  int messages = 0;
  for (; messages < kStepMessages; ++messages) {
    const Ref message = segment_.node().outbox.pop(store_);
    if (message == Ref{}) break;
    if (abandoned_) {
      retire(message);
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
    retire(message);
    throw std::runtime_error("a message is addressed to rank " + std::to_string(rank) + " of " +
                             std::to_string(shape.ranks));
  }
  ++traffic_.messages_sent;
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
    const bool bulk = limit >= kLeastBodyBytes && bytes_for_body(peers_[*next]) != nullptr;
    bytes += bulk ? send_bulk(*next, limit) : send_packed(*next, limit);
  }
  std::rotate(backlog_.begin(), next, backlog_.end());
  std::erase_if(backlog_, [this](int node) { return peers_[node].first == Ref{}; });
  return bytes > 0;
}

// Where the rest of the peer's first message lies, if it should go as a body; else null.
std::byte* Router::bytes_for_body(const Peer& peer) {
  const Envelope& envelope = store_.at<Envelope>(peer.first);
  if (envelope.payload == Payload{} || envelope.header.bytes - peer.sent_bytes < kLeastBodyBytes)
    return nullptr;
  std::byte* bytes = store_.bytes_in_memory(envelope.payload);
  return bytes == nullptr ? nullptr : bytes + peer.sent_bytes;
}

// These two send one frame, and return what it cost in credit.
uint64_t Router::send_bulk(int node, uint64_t limit) {
  Peer& peer = peers_[node];
  const MessageHeader header = store_.at<Envelope>(peer.first).header;
  const Payload payload = store_.at<Envelope>(peer.first).payload;
  const uint64_t left = header.bytes - peer.sent_bytes;
  const std::span body(bytes_for_body(peer), left <= limit ? left : round_down(limit, kPageBytes));
  FrameWriter writer;
  writer.announce_piece(peer.sent_bytes == 0 ? &header : nullptr, static_cast<uint32_t>(body.size()));
  peer.sent_bytes += body.size();

  store_.retain(payload);
  peer.departures.push_back({payload, body.size() == left ? std::optional(header) : std::nullopt});
  if (std::ranges::find(with_bodies_, node) == with_bodies_.end()) with_bodies_.push_back(node);
  if (body.size() == left) release_message(store_, dequeue(peer));
  credit_.sent(node, body.size());
  send(node, FrameKind::kBulk, peer.first != Ref{}, std::move(writer));
  link_.send_body(node, body);
  traffic_.bytes_to[node] += body.size();
  return body.size();
}

uint64_t Router::send_packed(int node, uint64_t limit) {
  Peer& peer = peers_[node];
  FrameWriter writer;
  while (pack(peer, writer, limit)) {
    retire(dequeue(peer));
    if (peer.first == Ref{} || (limit >= kLeastBodyBytes && bytes_for_body(peer) != nullptr)) break;
  }
  const uint64_t bytes = writer.size();
  credit_.sent(node, bytes);
  send(node, FrameKind::kData, peer.first != Ref{}, std::move(writer));
  return bytes;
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
  Frame frame{node, std::move(writer).finish({kind, more, update})};
  traffic_.bytes_to[node] += frame.bytes.size();
  link_.send(std::move(frame));
}

Duration Router::pause(bool worked) {
  const bool in_transfer = link_.sending() || !backlog_.empty() || arriving_ > 0 || !with_bodies_.empty();
  const Instant now = Clock::now();
  if (worked) last_work_ = now;
  const Duration idle = now - last_work_;
  if (worked) return Duration::zero();
  if (in_transfer && idle < kTransferPatience) {
    sched_yield();  // What the transfer waits for may need this core.
    return Duration::zero();
  }
  const Duration pause = std::clamp(idle / 8, kShortestPause, kLongestPause);
  if (pause == kLongestPause) store_.rest();
  return pause;
}

}  // namespace bdmpi
