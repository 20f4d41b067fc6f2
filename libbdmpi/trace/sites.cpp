#include "libbdmpi/trace/sites.hpp"

#include <algorithm>
#include <utility>

#include "common/trace/bindings.hpp"
#include "libbdmpi/abi/python.hpp"

namespace bdmpi::trace {
namespace {

struct CurrentCall {
  const char* name = "";
  const char* script = nullptr;
  CallSite site{};
  uint32_t stack = 0;
  bool is_numbered = false;
  bool is_new = false;
};
thread_local CurrentCall current_call;

}  // namespace

void enter_call(const char* name, CallSite site) {
  current_call = {name, abi::has_python() ? abi::python_place() : nullptr, site, 0, false, true};
}

bool Sites::is_new_call() { return std::exchange(current_call.is_new, false); }

uint64_t Sites::current() {
  CurrentCall& call = current_call;
  if (!std::exchange(call.is_numbered, true))
    call.stack = calls_.number_of(call.site, call.name, call.script);
  if (call.stack > sites_of_calls_.size()) sites_of_calls_.push_back(add(calls_[call.stack]));
  return call.stack == 0 ? 0 : sites_of_calls_[call.stack - 1];
}

PathName Sites::caller() {
  PathName name;
  name.region = "(unknown caller)";
  if (current() == 0) return name;
  const abi::Stack& stack = calls_[current_call.stack];
  if (stack.script != nullptr) {
    name.region = stack.script;
    return name;
  }
  for (const uintptr_t address : stack.returns) {
    abi::Module module = abi::module_at(address);
    if (module.path.empty()) break;
    if (is_binding(module.path)) continue;
    return {0, 0, "", std::move(module.path), std::move(module.build_id), address - module.base};
  }
  return name;
}

Frame Sites::frame_at(uintptr_t address) {
  auto entry = modules_.upper_bound(address);
  if (entry == modules_.begin() || address >= (--entry)->second.end) {
    const abi::Module module = abi::module_at(address);
    if (module.path.empty()) return {0, address};
    const auto [first, end] = abi::bounds_of_module_at(address);
    entry = modules_.emplace(first, Placed{end, module.base, modules_.size() + 1}).first;
    outlet_.write(ModuleName{entry->second.number, module.path, module.build_id});
  }
  return {entry->second.number, address - entry->second.base};
}

uint64_t Sites::add(const abi::Stack& stack) {
  Site site{++last_site_, stack.call, stack.script != nullptr ? stack.script : "", {}};
  for (const uintptr_t address : stack.returns) site.frames.push_back(frame_at(address));
  outlet_.write(site);
  return site.number;
}

}  // namespace bdmpi::trace
