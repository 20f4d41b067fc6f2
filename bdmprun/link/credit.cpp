#include "bdmprun/link/credit.hpp"

#include <algorithm>

#include "support/units.hpp"

namespace bdmpi {

Credit::Credit(int nodes, uint64_t chunk_bytes)
    : chunk_(chunk_bytes),
      most_a_peer_(4 * chunk_bytes),
      pool_(2 * most_a_peer_),
      standing_(std::max(most_a_peer_ / static_cast<uint64_t>(std::max(nodes - 1, 1)), kLeastStandingBytes)),
      peers_(static_cast<size_t>(nodes), Peer{.credit = standing_, .granted = standing_}) {}

void Credit::set(uint64_t& amount, uint64_t value, uint64_t& beyond) const {
  beyond = beyond - excess(amount, standing_) + excess(value, standing_);
  amount = value;
}

// A peer reports once it has consumed a quarter of the standing credit, so with nothing in flight at least
// three quarters are free.
uint64_t Credit::allowance(int node) const {
  const Peer& peer = peers_[node];
  const uint64_t room = excess(standing_, peer.in_flight) + (pool_ - borrowed_);
  const uint64_t bytes = std::min({chunk_, peer.credit, room});
  return bytes >= std::min(chunk_, standing_ / 2) ? bytes : 0;
}

void Credit::sent(int node, uint64_t frame_bytes) {
  Peer& peer = peers_[node];
  peer.credit -= frame_bytes;
  set(peer.in_flight, peer.in_flight + frame_bytes, borrowed_);
}

void Credit::received(int node, const FrameHeader& header, uint64_t data_bytes) {
  Peer& peer = peers_[node];
  if (data_bytes + header.credit.returned > peer.granted) throw MalformedFrame("it exceeds its credit");
  if (header.credit.consumed > peer.in_flight) throw MalformedFrame("it reports data that was never sent");
  if (peer.credit + header.credit.granted > most_a_peer_)
    throw MalformedFrame("it grants more credit than a peer may have");

  peer.credit += header.credit.granted;
  set(peer.in_flight, peer.in_flight - header.credit.consumed, borrowed_);
  set(peer.granted, peer.granted - data_bytes - header.credit.returned, extra_);
  if (data_bytes != 0) peer.wants_more = header.more;
}

bool Credit::update_due(int node, bool idle) const {
  const Peer& peer = peers_[node];
  return peer.consumed >= standing_ / 4 || (idle && peer.credit > standing_);
}

CreditUpdate Credit::take_update(int node, bool idle) {
  Peer& peer = peers_[node];
  uint64_t target = std::max(peer.granted, standing_);
  if (peer.wants_more) target = std::min(most_a_peer_, target + (pool_ - extra_));
  const CreditUpdate update{.granted = static_cast<uint32_t>(target - peer.granted),
                            .consumed = static_cast<uint32_t>(peer.consumed),
                            .returned = static_cast<uint32_t>(idle ? excess(peer.credit, standing_) : 0)};
  set(peer.granted, target, extra_);
  peer.consumed = 0;
  peer.wants_more = false;
  peer.credit -= update.returned;
  return update;
}

}  // namespace bdmpi
