#include "libbdgraph/planner/profile.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "libbdgraph/planner/settings_file.hpp"

namespace bdgraph {
namespace {

constexpr const char* kFormat = "bdgraph profile";
constexpr int kVersion = 1;

// Calls visit(pointer, number, the least that it may be, the most).
template <class Function>
void for_each_field(Profile& profile, Function visit) {
  const auto seconds = [&](const std::string& pointer, double& value) { visit(pointer, value, 0, 100); };
  const auto link = [&](const std::string& pointer, Link& value) {
    seconds(pointer + "/ts", value.ts);
    seconds(pointer + "/tw", value.tw);
  };
  link("/within_node", profile.within_node);
  link("/between_nodes", profile.between_nodes);
  link("/between_hosts", profile.between_hosts);
  visit("/disk_bytes_a_second", profile.disk_bytes_a_second, 1e3, 1e15);
  seconds("/step", profile.step);
  seconds("/row", profile.row);
  seconds("/divide", profile.divide);
  double smaller = 0;
  for (size_t i = 0; i < profile.memory.size(); ++i) {
    const std::string pointer = "/memory/" + std::to_string(i);
    AccessCosts& costs = profile.memory[i];
    visit(pointer + "/table_bytes", costs.table_bytes, smaller + 1, 1e15);
    smaller = costs.table_bytes;
    seconds(pointer + "/read", costs.read);
    seconds(pointer + "/write", costs.write);
    seconds(pointer + "/atomic", costs.atomic);
  }
}

}  // namespace

AccessCosts Profile::access(double table_bytes) const {
  const bool is_small = table_bytes < memory[1].table_bytes;
  const AccessCosts& low = memory[is_small ? 0 : 1];
  const AccessCosts& high = memory[is_small ? 1 : 2];
  const double size = std::clamp(table_bytes, low.table_bytes, high.table_bytes);
  const double way = std::log(size / low.table_bytes) / std::log(high.table_bytes / low.table_bytes);
  return {table_bytes, std::lerp(low.read, high.read, way), std::lerp(low.write, high.write, way),
          std::lerp(low.atomic, high.atomic, way)};
}

std::string own_settings_path(const std::string& name) {
  const char* folder = std::getenv("XDG_CONFIG_HOME");
  if (folder != nullptr && folder[0] == '/') return std::string(folder) + "/bdgraph/" + name;
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::string(home) + "/.config/bdgraph/" + name : "";
}

std::string settings_in_use(const std::string& given, const std::string& name) {
  if (!given.empty()) return given;
  const std::string own = own_settings_path(name);
  return access(own.c_str(), F_OK) == 0 ? own : "";
}

Profile read_profile(const std::string& path) {
  Profile profile;
  if (path.empty()) return profile;
  const SettingsFile json = SettingsFile::read(path, kFormat, kVersion);
  for_each_field(profile, [&](const std::string& pointer, double& value, double least, double most) {
    value = json.number(pointer, least, most);
  });
  return profile;
}

std::string to_json(Profile profile) {
  using Json = nlohmann::ordered_json;
  Json json{{"format", kFormat}, {"version", kVersion}};
  for_each_field(profile, [&](const std::string& pointer, double value, double, double) {
    json[Json::json_pointer(pointer)] = value;
  });
  return json.dump(2) + '\n';
}

}  // namespace bdgraph
