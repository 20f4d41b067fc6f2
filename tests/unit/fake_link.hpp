// A network of links within one process, on which the test decides when each frame and body arrives.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <stdexcept>
#include <vector>

#include "bdmprun/link/link.hpp"

namespace bdmpi::test {

class FakeNetwork {
 public:
  explicit FakeNetwork(int nodes)
      : nodes_(nodes), wires_(nodes * nodes), bodies_(nodes * nodes), arrived_(nodes) {
    for (int node = 0; node < nodes; ++node) links_.push_back(std::make_unique<End>(*this, node));
  }

  Link& link(int node) { return *links_[node]; }

  // The frames under way from one node to another, oldest first.
  std::deque<Frame>& wire(int from, int to) { return wires_[from * nodes_ + to]; }

  // A body is copied only now, so memory that either end lets go too early shows as damage.
  void deliver(int from, int to, size_t most = SIZE_MAX) {
    Bodies& bodies = bodies_[from * nodes_ + to];
    for (size_t left = most; left > 0 && !bodies.out.empty() && !bodies.in.empty(); --left) {
      if (bodies.out.front().size() != bodies.in.front().size())
        throw std::logic_error("a body's length differs");
      std::ranges::copy(bodies.out.front(), bodies.in.front().begin());
      bodies.out.pop_front();
      bodies.in.pop_front();
      ++bodies.sent;
      ++bodies.received;
      ++bodies_moved_;
    }
    for (std::deque<Frame>& frames = wire(from, to); most > 0 && !frames.empty();
         --most, frames.pop_front()) {
      arrived_[to].push_back({from, std::move(frames.front().bytes)});
    }
  }

  bool has_arrivals(int node) const { return !arrived_[node].empty(); }
  size_t frames_sent() const { return frames_sent_; }
  size_t bodies_moved() const { return bodies_moved_; }
  size_t body_bytes_under_way(int from, int to) const {
    size_t bytes = 0;
    for (const auto& body : bodies_[from * nodes_ + to].out) bytes += body.size();
    return bytes;
  }
  size_t longest_frame() const { return longest_frame_; }

 private:
  struct Bodies {
    std::deque<std::span<const std::byte>> out;
    std::deque<std::span<std::byte>> in;
    size_t sent = 0;  // Done, and not yet reported.
    size_t received = 0;
  };

  class End final : public Link {
   public:
    End(FakeNetwork& network, int node) : network_(network), node_(node) {}

    int node() const override { return node_; }
    int nodes() const override { return network_.nodes_; }
    void send(Frame frame) override {
      ++network_.frames_sent_;
      network_.longest_frame_ = std::max(network_.longest_frame_, frame.bytes.size());
      network_.wire(node_, frame.node).push_back(std::move(frame));
    }
    std::optional<Frame> receive() override {
      std::deque<Frame>& frames = network_.arrived_[node_];
      if (frames.empty()) return std::nullopt;
      Frame frame = std::move(frames.front());
      frames.pop_front();
      return frame;
    }
    void send_body(int node, std::span<const std::byte> body) override {
      bodies(node_, node).out.push_back(body);
    }
    void receive_body(int node, std::span<std::byte> body) override {
      bodies(node, node_).in.push_back(body);
    }
    bool body_sent(int node) override { return take_one(bodies(node_, node).sent); }
    bool body_received(int node) override { return take_one(bodies(node, node_).received); }
    bool sending() override {
      for (int to = 0; to < nodes(); ++to) {
        if (!network_.wire(node_, to).empty()) return true;
      }
      return false;
    }
    void close(int /*status*/) override {}

   private:
    static bool take_one(size_t& count) { return count > 0 && count-- > 0; }
    Bodies& bodies(int from, int to) { return network_.bodies_[from * nodes() + to]; }

    FakeNetwork& network_;
    int node_;
  };

  int nodes_;
  std::vector<std::deque<Frame>> wires_;
  std::vector<Bodies> bodies_;
  std::vector<std::deque<Frame>> arrived_;
  std::vector<std::unique_ptr<End>> links_;
  size_t frames_sent_ = 0;
  size_t bodies_moved_ = 0;
  size_t longest_frame_ = 0;
};

}  // namespace bdmpi::test
