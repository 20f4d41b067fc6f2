#include "tools/bdprof/places.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include "common/trace/bindings.hpp"

namespace bdprof {
namespace {

constexpr size_t kMostOwnFrames = 4;
constexpr size_t kMostLibraryFrames = 3;

using Address = std::pair<const ModuleFile*, uint64_t>;

struct Stack {
  std::string call;
  std::string script;
  std::vector<Address> returns;

  auto operator<=>(const Stack&) const = default;
};

enum class Code : uint8_t {
  kHidden,  // Bindings, and the language's own library.
  kLibrary,
  kOwn,
};

// A call in the source. Inlining puts several at one address, and unrolling one at several.
struct Line {
  Code code;
  SourceLine source;
  std::set<const Line*> callers{};
};

bool holds_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != std::string_view::npos; });
}

bool is_interpreter(const ModuleFile* module) {
  return module != nullptr && bdmpi::trace::is_python(module->path);
}

Code code_of(const std::string& module, const SourceLine& source) {
  const std::string& function = source.function;
  if (bdmpi::trace::is_binding(module) || is_system_header(source.file) || function == "_start" ||
      holds_any(module, {"/libc.so", "/libc-", "/libstdc++.", "/libc++.", "/libgfortran.", "/libgomp.",
                         "/ld-linux"}) ||
      function.starts_with("MPI_") || function.starts_with("MPI::") || function.starts_with("std::") ||
      function.starts_with("operator new") || function.starts_with("__pyx_") ||
      function.starts_with("__Pyx_"))
    return Code::kHidden;
  return is_library(module) && (is_installed(module) || source.file.empty()) ? Code::kLibrary : Code::kOwn;
}

class Namer {
 public:
  Namer(const std::map<Stack, uint32_t>& stacks, const KeptSymbols& kept)
      : symbols_(kept), shown_(stacks.size()) {
    for (const auto& [stack, number] : stacks) {
      std::vector<Line*>& lines = shown_[number];
      for (const Address& address : stack.returns) {
        const std::vector<Line*>& more = lines_at(address);
        lines.insert(lines.end(), more.begin(), more.end());
      }
      for (size_t depth = 1; depth < lines.size(); ++depth) lines[depth - 1]->callers.insert(lines[depth]);
    }
  }

  std::string name(const Stack& stack, uint32_t number) const {
    std::span<Line* const> lines = shown_[number];
    const auto own =
        stack.script.empty()
            ? static_cast<size_t>(std::ranges::find(lines, Code::kOwn, &Line::code) - lines.begin())
            : lines.size();
    std::vector<std::string> names;  // From the innermost.
    const size_t inner =
        std::max(count_past_wrappers(lines.first(own), kMostLibraryFrames), std::min<size_t>(own, 1));
    for (size_t depth = 0; depth < own; ++depth) {
      const SourceLine& source = lines[depth]->source;
      const bool is_shown = depth < inner || depth + 1 == own;
      const std::string text = !is_shown ? "..." : source.function.empty() ? source.place : source.function;
      if (names.empty() || names.back() != text) names.push_back(text);
    }
    lines = lines.subspan(own);
    for (const Line* line :
         lines.first(std::max(count_past_wrappers(lines, kMostOwnFrames), count_to_last_fork(lines))))
      names.push_back(line->source.text());
    if (!stack.script.empty()) names.push_back(stack.script);

    if (names.empty() && !stack.call.starts_with("MPI_")) names.emplace_back("the C library or MPI");

    std::string text = stack.call;
    for (auto each = names.rbegin(); each != names.rend(); ++each)
      text.append(each == names.rbegin() ? " in " : " > ").append(*each);
    return text;
  }

 private:
  const std::vector<Line*>& lines_at(const Address& address) {
    const auto [entry, is_new] = by_address_.try_emplace(address);
    if (!is_new || address.first == nullptr) return entry->second;
    for (SourceLine& source : symbols_.lines_at(*address.first, address.second)) {
      const Code code = code_of(address.first->path, source);
      if (code == Code::kHidden) continue;
      const auto key = std::tuple(address.first, source.function, source.place);
      const auto [line, is_first] = lines_.try_emplace(key, Line{code, std::move(source)});
      if (is_first) ++lines_in_function_[line->second.source.function];
      entry->second.push_back(&line->second);
    }
    return entry->second;
  }

  // A function says little by itself if it is called from several places, or makes only this call.
  bool is_wrapper(const Line& line) const {
    const std::string& function = line.source.function;
    return line.callers.size() > 1 || (!function.empty() && lines_in_function_.at(function) == 1);
  }

  // Up to the first line that is no wrapper's.
  size_t count_past_wrappers(std::span<Line* const> lines, size_t most) const {
    size_t count = std::min<size_t>(lines.size(), 1);
    while (count < std::min(lines.size(), most) && is_wrapper(*lines[count - 1])) ++count;
    return count;
  }

  // Up to the outermost near line that tells these callers from others. A wrapper may call a wrapper.
  static size_t count_to_last_fork(std::span<Line* const> lines) {
    size_t count = std::min(lines.size(), kMostOwnFrames);
    while (count > 1 && lines[count - 2]->callers.size() < 2) --count;
    return count;
  }

  Symbols symbols_;
  std::map<std::tuple<const ModuleFile*, std::string, std::string>, Line> lines_;
  std::map<Address, std::vector<Line*>> by_address_;
  std::map<std::string, int> lines_in_function_;
  std::vector<std::vector<Line*>> shown_;  // Of each stack.
};

}  // namespace

Places::Places(const Trace& trace) : of_ranks_(static_cast<size_t>(trace.ranks())) {
  std::map<Stack, uint32_t> stacks;
  trace.read({.module_name =
                  [&](int rank, const bdmpi::trace::ModuleName& name) {
                    of_ranks_[rank].modules.push_back(&*modules_.insert({name.path, name.build_id}).first);
                  },
              .site =
                  [&](int rank, const bdmpi::trace::Site& site) {
                    Stack stack{site.call, site.script, {}};
                    for (const auto& frame : site.frames) {
                      const ModuleFile* file = module(rank, frame.module);
                      if (!is_interpreter(file)) {
                        stack.returns.emplace_back(file, frame.offset);
                        continue;
                      }
                      if (stack.script.empty()) stack.script = "Python";
                      break;
                    }
                    const auto number = static_cast<uint32_t>(stacks.size());
                    of_ranks_[rank].places.push_back(
                        stacks.try_emplace(std::move(stack), number).first->second);
                  }});

  const Namer namer(stacks, trace.symbols);
  std::map<std::string, uint32_t> by_text;
  std::vector<uint32_t> of_stack(stacks.size());
  for (const auto& [stack, number] : stacks) {
    const auto [entry, is_new] = by_text.try_emplace(namer.name(stack, number), texts_.size());
    if (is_new) texts_.push_back(entry->first);
    of_stack[number] = entry->second;
  }
  for (OfRank& rank : of_ranks_) {
    for (uint32_t& place : rank.places) place = of_stack[place];
  }
}

const ModuleFile* Places::module(int rank, uint64_t number) const {
  const std::vector<const ModuleFile*>& modules = of_ranks_[rank].modules;
  return number - 1 < modules.size() ? modules[number - 1] : nullptr;
}

}  // namespace bdprof
