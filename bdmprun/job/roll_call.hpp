// What masters tell each other before there is a Router, whose segment depends on the answers.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bdmprun/job/failure.hpp"
#include "bdmprun/link/link.hpp"

namespace bdmpi {

// Every master makes the same calls in the same order; each is a round trip to master 0, and blocks.
// Afterwards this serves as the Router's link, beginning with the frames that quicker masters sent meanwhile.
class RollCall final : public Link {
 public:
  // With no link, this master is the only one.
  explicit RollCall(std::unique_ptr<Link> link) : link_(std::move(link)) {}

  int count_masters_on(const std::string& host);

  // One instant for all masters: master 0's time of day, and that time on this host's steady clock. Where the
  // hosts' clocks disagree, the latter is off by less than the round trip.
  struct Start {
    std::chrono::system_clock::time_point time_of_day;
    Instant instant;
  };
  Start agree_on_start();

  // The failure of the lowest node that has one, with its message as a whole line.
  std::optional<Failure> first_failure(const std::optional<Failure>& own);

  int node() const override { return link_ ? link_->node() : 0; }
  int nodes() const override { return link_ ? link_->nodes() : 1; }
  void send(Frame frame) override { link_->send(std::move(frame)); }
  std::optional<Frame> receive() override;
  void send_body(int node, std::span<const std::byte> body) override { link_->send_body(node, body); }
  void receive_body(int node, std::span<std::byte> body) override { link_->receive_body(node, body); }
  bool body_sent(int node) override { return link_->body_sent(node); }
  bool body_received(int node) override { return link_->body_received(node); }
  bool sending() override { return link_ && link_->sending(); }
  void close(int status) override {
    if (link_) link_->close(status);
  }

 private:
  using Texts = std::vector<std::string>;

  // Master 0 gathers a text from each node, lets `answer` replace them, and hands them back.
  std::string exchange(const std::string& own, const std::function<void(Texts&)>& answer);
  void send_text(int to, const std::string& text);
  Frame await();

  std::unique_ptr<Link> link_;
  std::deque<Frame> early_;
};

}  // namespace bdmpi
