// A network of links within one process, on which the test decides when each frame arrives.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <vector>

#include "bdmprun/link/link.hpp"

namespace bdmpi::test {

class FakeNetwork {
 public:
  explicit FakeNetwork(int nodes) : nodes_(nodes), wires_(nodes * nodes), arrived_(nodes) {
    for (int node = 0; node < nodes; ++node) links_.push_back(std::make_unique<End>(*this, node));
  }

  Link& link(int node) { return *links_[node]; }

  // The frames under way from one node to another, oldest first.
  std::deque<Frame>& wire(int from, int to) { return wires_[from * nodes_ + to]; }

  void deliver(int from, int to, size_t most = SIZE_MAX) {
    for (std::deque<Frame>& frames = wire(from, to); most > 0 && !frames.empty();
         --most, frames.pop_front()) {
      arrived_[to].push_back({from, std::move(frames.front().bytes)});
    }
  }

  bool has_arrivals(int node) const { return !arrived_[node].empty(); }
  size_t frames_sent() const { return frames_sent_; }
  size_t longest_frame() const { return longest_frame_; }

 private:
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
    bool sending() override {
      for (int to = 0; to < nodes(); ++to) {
        if (!network_.wire(node_, to).empty()) return true;
      }
      return false;
    }
    void close(int /*status*/) override {}

   private:
    FakeNetwork& network_;
    int node_;
  };

  int nodes_;
  std::vector<std::deque<Frame>> wires_;
  std::vector<std::deque<Frame>> arrived_;
  std::vector<std::unique_ptr<End>> links_;
  size_t frames_sent_ = 0;
  size_t longest_frame_ = 0;
};

}  // namespace bdmpi::test
