// Joins the census to a real node: its segment, its router and its way of failing.
#pragma once

#include <functional>
#include <optional>

#include "bdmprun/link/router.hpp"
#include "bdmprun/stall/census.hpp"

namespace bdmpi {

class StallWatch final : private Census::Node {
 public:
  using Handler = std::function<void(const std::string& message)>;
  struct Handlers {
    Handler say;
    std::function<void(const std::string& message, const std::vector<int>& cycle)> deadlocked;
    Handler cut_off;
  };

  // `router` stays empty on a node that is alone.
  StallWatch(Segment& segment, std::optional<Router>& router, Duration link_timeout, Handlers handlers)
      : router_(router),
        handlers_(std::move(handlers)),
        watch_(segment),
        census_(segment.config().shape, segment.config().node, link_timeout, *this) {}

  Census& census() { return census_; }
  Duration step(Instant now) { return census_.step(now_ = now); }

 private:
  Headcount count() override {
    Headcount count = watch_.count(now_);
    const Router::Traffic traffic = router_ ? router_->traffic() : Router::Traffic{};
    count.arrivals += traffic.frames_received;
    count.sent = traffic.messages_sent;
    count.received = traffic.messages_received;
    return count;
  }
  void ask_all() override { watch_.ask_all(); }
  void give_up() override { watch_.give_up(); }
  std::vector<RankView> views() override { return watch_.views(); }
  void send(int node, std::string_view note) override {
    if (router_) router_->send_note(node, note);
  }
  void say(const std::string& message) override { handlers_.say(message); }
  void deadlocked(const std::string& message, const std::vector<int>& cycle) override {
    handlers_.deadlocked(message, cycle);
  }
  void cut_off(const std::string& message) override { handlers_.cut_off(message); }

  std::optional<Router>& router_;
  Handlers handlers_;
  NodeWatch watch_;
  Census census_;
  Instant now_;
};

}  // namespace bdmpi
