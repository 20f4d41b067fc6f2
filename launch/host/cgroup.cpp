#include "launch/host/cgroup.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "support/system_files.hpp"
#include "support/text.hpp"

namespace bdmpi {
namespace {

bool lists(std::string_view list, std::string_view name) {
  const auto names = split(list, ",");
  return std::find(names.begin(), names.end(), name) != names.end();
}

// Without its last slash, so that the root is empty and paths join by addition.
std::string trimmed(std::string_view path) {
  return std::string(path.substr(0, path.find_last_not_of('/') + 1));
}

// mountinfo writes a space as \040.
std::string unescaped(std::string_view field) {
  std::string text;
  for (size_t at = 0; at < field.size(); ++at) {
    char c = field[at];
    if (c == '\\' && at + 3 < field.size()) {
      std::from_chars(field.data() + at + 1, field.data() + at + 4, c, 8);
      at += 3;
    }
    text += c;
  }
  return trimmed(text);
}

struct Membership {
  bool unified;
  std::string path;
};

// Lines are "id:controllers:path". On a hybrid system a controller that version 1 lists is version 1's.
std::optional<Membership> membership(std::string_view controller, const std::string& root) {
  std::optional<Membership> found;
  const std::string text = read_file(root + "/proc/self/cgroup");
  for (std::string_view line : split(text, "\n")) {
    line.remove_prefix(line.find(':') + 1);
    const std::string_view controllers = line.substr(0, line.find(':'));
    const std::string path = trimmed(line.substr(line.find(':') + 1));
    if (lists(controllers, controller)) return Membership{false, path};
    if (controllers.empty()) found = Membership{true, path};
  }
  return found;
}

}  // namespace

Cgroups find_cgroups(std::string_view controller, const std::string& root) {
  const std::optional<Membership> member = membership(controller, root);
  if (!member) return {};

  Cgroups best{member->unified, {}};
  const std::string mounts = read_file(root + "/proc/self/mountinfo");
  for (const std::string_view line : split(mounts, "\n")) {
    // "id parent device subtree mount-point options ... - type source super-options"
    const auto fields = split(line, " ");
    const auto dash = std::find(fields.begin(), fields.end(), "-");
    if (dash - fields.begin() < 6 || fields.end() - dash < 3) continue;
    if (member->unified ? dash[1] != "cgroup2" : dash[1] != "cgroup" || !lists(fields.back(), controller)) {
      continue;
    }
    // A container mounts only its own subtree.
    const std::string subtree = unescaped(fields[3]);
    if (!(member->path + '/').starts_with(subtree + '/')) continue;

    const std::string top = root + unescaped(fields[4]);
    std::vector<std::string> folders{top + member->path.substr(subtree.size())};
    while (folders.back().size() > top.size()) {
      folders.push_back(folders.back().substr(0, folders.back().rfind('/')));
    }
    if (folders.size() > best.folders.size()) best.folders = std::move(folders);
  }
  return best;
}

}  // namespace bdmpi
