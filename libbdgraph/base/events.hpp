// What a program that drives bdgraph is told, such as the Python package: lines of JSON on stderr, if the
// environment asks for them.
#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>

namespace bdgraph {

bool wants_events();

// Calls `describe` only if events are wanted.
void report_event(const std::function<void(nlohmann::ordered_json&)>& describe);

// At most ten a second are passed on. A total of zero is not known. One thread at a time may call.
void report_progress(const std::string& stage, uint64_t done, uint64_t total);

}  // namespace bdgraph
