#include "libbdmpi/abi/stacks.hpp"

#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <span>
#include <utility>

#include "support/units.hpp"

namespace bdmpi::abi {
namespace {

constexpr size_t kMostFrames = 48;
constexpr size_t kMostKnown = 8192;
constexpr size_t kMostKnownAtASite = 64;
constexpr uintptr_t kLargestFrameSearched = 4 * kKiB;

struct Loaded {
  uintptr_t address;  // One within it.
  uintptr_t base = 0;
  const char* path = nullptr;
  std::span<const ElfW(Phdr)> headers{};
};

Loaded loaded_at(uintptr_t address) {
  Loaded found{address};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* context) {
        Loaded& module = *static_cast<Loaded*>(context);
        const std::span headers(info->dlpi_phdr, info->dlpi_phnum);
        const auto holds = [&](const ElfW(Phdr) & header) {
          return header.p_type == PT_LOAD &&
                 module.address - info->dlpi_addr - header.p_vaddr < header.p_memsz;
        };
        if (!std::ranges::any_of(headers, holds)) return 0;
        module = {module.address, info->dlpi_addr, info->dlpi_name, headers};
        return 1;
      },
      &found);
  return found;
}

std::string build_id_of(const Loaded& module) {
  for (const ElfW(Phdr) & header : module.headers) {
    if (header.p_type != PT_NOTE || header.p_align > 4) continue;
    const auto* const notes = reinterpret_cast<const char*>(module.base + header.p_vaddr);
    for (uint64_t at = 0; at + sizeof(ElfW(Nhdr)) <= header.p_memsz;) {
      ElfW(Nhdr) note{};
      std::memcpy(&note, notes + at, sizeof note);
      const uint64_t body = at + sizeof note + round_up(note.n_namesz, 4);
      at = body + round_up(note.n_descsz, 4);
      if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && at <= header.p_memsz)
        return {notes + body, note.n_descsz};
    }
  }
  return {};
}

// The program itself has an empty name.
std::string path_of(const Loaded& module) {
  std::array<char, PATH_MAX> path{};
  const char* name = *module.path == '\0' ? "/proc/self/exe" : module.path;
  return realpath(name, path.data()) != nullptr ? path.data() : name;
}

// A return address is saved in the frame of the function that was called, which lies from `low` to `high`.
// Where in it depends on the processor.
const uintptr_t* slot_of(uintptr_t value, uintptr_t low, uintptr_t high) {
  if (low == 0 || high <= low) return nullptr;
  low = std::max(low, high - kLargestFrameSearched);
  for (uintptr_t at = high - sizeof value; at >= low; at -= sizeof value) {
    if (*reinterpret_cast<const uintptr_t*>(at) == value) return reinterpret_cast<const uintptr_t*>(at);
  }
  return nullptr;
}

}  // namespace

Module module_at(uintptr_t address) {
  const Loaded module = loaded_at(address);
  return module.path == nullptr ? Module{} : Module{module.base, path_of(module), build_id_of(module)};
}

std::pair<uintptr_t, uintptr_t> bounds_of_module_at(uintptr_t address) {
  const Loaded module = loaded_at(address);
  std::pair bounds(address, address);
  for (const ElfW(Phdr) & header : module.headers) {
    if (header.p_type != PT_LOAD) continue;
    const uintptr_t first = module.base + header.p_vaddr;
    bounds = {std::min(bounds.first, first), std::max(bounds.second, first + header.p_memsz)};
  }
  return bounds;
}

Stacks::Known Stacks::unwind(const char* call, const char* script) {
  struct Walk {
    std::pair<uintptr_t, uintptr_t> own;
    Stack stack;
    std::vector<Slot> slots{};
    uintptr_t callee_frame = 0;
  };
  Walk walk{bounds_of_module_at(reinterpret_cast<uintptr_t>(&loaded_at)), {call, script, {}}};
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* context) {
        Walk& state = *static_cast<Walk*>(context);
        const uintptr_t address = _Unwind_GetIP(frame);
        const uintptr_t low = std::exchange(state.callee_frame, _Unwind_GetCFA(frame));
        if (address == 0) return _URC_END_OF_STACK;
        if (address >= state.own.first && address < state.own.second) return _URC_NO_REASON;
        // Past a frame that does not hold it, as that of a signal, there may be another stack.
        const uintptr_t* slot = slot_of(address, low, state.callee_frame);
        if (slot != nullptr && state.slots.size() == state.stack.returns.size())
          state.slots.push_back({slot, address});
        state.stack.returns.push_back(address);
        return state.stack.returns.size() < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);

  auto entry = numbers_.find(walk.stack);
  if (entry == numbers_.end() && size() < kMost) {
    entry = numbers_.emplace(std::move(walk.stack), size() + 1).first;
    by_number_.push_back(&entry->first);
  }
  return {call, script, std::move(walk.slots), entry == numbers_.end() ? 0 : entry->second};
}

// A site includes the address of the frame. So the first slot is on this thread's stack, and each further one
// is read only when the frame before it is known to be the same.
__attribute__((no_sanitize("address"))) uint32_t Stacks::number_of(CallSite site, const char* call,
                                                                   const char* script) {
  if (known_count_ >= kMostKnown) {
    known_.clear();
    known_count_ = 0;
  }
  std::vector<Known>& candidates = known_[site];
  for (auto known = candidates.begin(); known != candidates.end(); ++known) {
    bool matches = known->call == call && known->script == script;
    for (auto slot = known->slots.begin(); matches && slot != known->slots.end(); ++slot)
      matches = *slot->address == slot->value;
    if (!matches) continue;
    std::rotate(candidates.begin(), known, known + 1);
    return candidates.front().number;
  }
  if (candidates.size() == kMostKnownAtASite) {
    candidates.pop_back();
  } else {
    ++known_count_;
  }
  return candidates.insert(candidates.begin(), unwind(call, script))->number;
}

}  // namespace bdmpi::abi
