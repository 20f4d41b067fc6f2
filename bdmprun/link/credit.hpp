// Flow control between one master and all the others. A state machine with no I/O.
#pragma once

#include <cstdint>
#include <vector>

#include "bdmprun/link/frame.hpp"

namespace bdmpi {

// Every peer has a standing credit, so a small message never asks first and a stalled peer stops nobody else.
// The standing credits add up to the most that one peer may have. A peer with more to send gets extra credit
// from a pool, and returns it when it has no more. So what a master has in flight, each way, does not grow
// with the number of peers.
class Credit {
 public:
  static constexpr uint64_t kLeastStandingBytes = 4096;

  // All masters pass the same values. `chunk_bytes` is from 1 KiB to 64 MiB.
  Credit(int nodes, uint64_t chunk_bytes);

  // The most that this master has unconsumed at its peers, and that they have at it.
  uint64_t bound() const { return standing_ * (peers_.size() - 1) + pool_; }

  // How long the next data frame may be; zero rather than a sliver.
  uint64_t allowance(int node) const;
  void sent(int node, uint64_t frame_bytes);

  // Accounts for a frame of any kind, which cost its sender `data_bytes`. Throws MalformedFrame when the peer
  // breaks the protocol. The bytes stay in flight until they are `consumed`.
  void received(int node, const FrameHeader& header, uint64_t data_bytes);
  void consumed(int node, uint64_t data_bytes) { peers_[node].consumed += data_bytes; }

  // Whether an update is worth a frame of its own. `idle` says that no data is waiting for the peer.
  bool update_due(int node, bool idle) const;

  // The update for a frame that is about to be sent.
  CreditUpdate take_update(int node, bool idle);

 private:
  struct Peer {
    uint64_t credit = 0;     // What we may send.
    uint64_t in_flight = 0;  // Sent, and not known to be consumed.
    uint64_t granted = 0;    // What it may send, as far as we know.
    uint64_t consumed = 0;   // Not yet reported.
    bool wants_more = false;
  };

  // Sets one of a peer's amounts, and keeps `beyond`, the sum of their parts past the standing credit.
  void set(uint64_t& amount, uint64_t value, uint64_t& beyond) const;

  uint64_t chunk_;
  uint64_t most_a_peer_;
  uint64_t pool_;
  uint64_t standing_;
  uint64_t extra_ = 0;
  uint64_t borrowed_ = 0;
  std::vector<Peer> peers_;
};

}  // namespace bdmpi
