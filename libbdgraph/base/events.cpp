#include "libbdgraph/base/events.hpp"

#include <chrono>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "support/print.hpp"

namespace bdgraph {

bool wants_events() {
  static const bool wanted = std::getenv("BDGRAPH_EVENTS") != nullptr;
  return wanted;
}

void report_event(const std::function<void(nlohmann::ordered_json&)>& describe) {
  if (!wants_events()) return;
  nlohmann::ordered_json event{{"format", "bdgraph event"}, {"version", 1}};
  describe(event);
  print_error("event: {}\n", event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void report_progress(const std::string& stage, uint64_t done, uint64_t total) {
  if (!wants_events()) return;
  static std::chrono::steady_clock::time_point next;
  const auto now = std::chrono::steady_clock::now();
  if (now < next) return;
  next = now + std::chrono::milliseconds(100);
  report_event([&](nlohmann::ordered_json& event) {
    event["stage"] = stage;
    event["done"] = done;
    event["total"] = total;
  });
}

}  // namespace bdgraph
