#include "libbdgraph/base/events.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace bdgraph {

bool wants_events() {
  static const bool wanted = std::getenv("BDGRAPH_EVENTS") != nullptr;
  return wanted;
}

void report_event(const std::function<void(Json&)>& describe) {
  if (!wants_events()) return;
  Json event("bdgraph event", 1);
  describe(event);
  std::fprintf(stderr, "event: %s", event.dump(true).c_str());
}

void report_progress(const std::string& stage, uint64_t done, uint64_t total) {
  if (!wants_events()) return;
  static std::chrono::steady_clock::time_point next;
  const auto now = std::chrono::steady_clock::now();
  if (now < next) return;
  next = now + std::chrono::milliseconds(100);
  report_event([&](Json& event) {
    event.set("/stage", stage);
    event.set("/done", static_cast<double>(done));
    event.set("/total", static_cast<double>(total));
  });
}

}  // namespace bdgraph
