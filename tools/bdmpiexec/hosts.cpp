#include "tools/bdmpiexec/hosts.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <climits>
#include <utility>

#include "launch/options/option_file.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace bdmpi {
namespace {

// The name becomes an argument of ssh, so it must not look like an option.
bool is_host_name(std::string_view name) {
  return !name.empty() && name.front() != '-' && std::all_of(name.begin(), name.end(), [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '.' || c == '_' || c == '@';
  });
}

int slots_in(std::string_view text, std::string_view word, const std::string& origin) {
  const std::optional<uint64_t> slots = parse<uint64_t>(text);
  if (!slots || *slots > INT_MAX)
    throw UsageError(origin + ": '" + std::string(word) + "' has no count of slots");
  return static_cast<int>(*slots);
}

HostEntry entry(std::string_view host, const std::string& origin) {
  const size_t colon = host.find(':');
  if (!is_host_name(host.substr(0, colon)))
    throw UsageError(origin + ": '" + std::string(host) + "' is not a host name");
  HostEntry result{std::string(host.substr(0, colon)), {}, {}};
  if (colon != std::string_view::npos) result.slots = slots_in(host.substr(colon + 1), host, origin);
  return result;
}

void add_setting(HostEntry& host, std::string_view setting, const std::string& origin) {
  const size_t equals = setting.find('=');
  const std::string_view name = equals == std::string_view::npos ? "" : setting.substr(0, equals);
  const std::string_view value = setting.substr(equals + 1);
  if (name == "slots" || name == "cpu" || name == "count") {
    host.slots = slots_in(value, setting, origin);
  } else if (name == "max_slots" || name == "max-slots") {
    host.slots = host.slots.value_or(slots_in(value, setting, origin));
  } else if (name == "user" || name == "username" || name == "user-name") {
    host.settings.append(" user=").append(value);
  } else if (name == "ifhn" || name == "binding") {
    host.settings.append(" ").append(setting);
  } else {
    throw UsageError(origin + ": '" + std::string(setting) +
                     "' is not a setting such as slots=4; give one host a line");
  }
}

std::vector<HostEntry> usable(std::vector<HostEntry> entries, const std::string& origin) {
  std::erase_if(entries, [](const HostEntry& each) { return each.slots == 0; });
  if (entries.empty()) throw UsageError(origin + " names no host");
  return entries;
}

}  // namespace

std::vector<HostEntry> parse_host_list(const std::string& list) {
  std::vector<HostEntry> entries;
  for (const std::string_view host : split(list, ",")) entries.push_back(entry(host, "-hosts"));
  return usable(entries, "-hosts");
}

std::vector<HostEntry> read_host_file(const std::string& path) {
  std::vector<HostEntry> entries;
  for (const OptionLine& line : read_option_file(path)) {
    std::string text;
    for (const std::string& word : line.words) text += word + ' ';
    boost::replace_all(text, " =", "=");
    boost::replace_all(text, "= ", "=");
    const std::vector<std::string_view> words = split(text, " ");
    if (words.empty()) continue;
    entries.push_back(entry(words.front(), line.origin));
    for (size_t index = 1; index < words.size(); ++index)
      add_setting(entries.back(), words[index], line.origin);
  }
  return usable(entries, path);
}

std::string host_file_text(const std::vector<HostEntry>& entries, int nodes) {
  std::string text;
  std::string last_host;
  for (size_t node = 0; std::cmp_less(node, nodes); ++node) {
    const HostEntry& each = entries[node % entries.size()];
    // Hydra merges neighbours of one name and adds up their counts, but refuses to be told a setting twice.
    text += each.name + (std::exchange(last_host, each.name) == each.name ? "" : each.settings) + '\n';
  }
  return text;
}

}  // namespace bdmpi
